// The ways to give a roll that is being asked for, besides throwing dice where the camera reads them.
/** @import { ComponentChildren } from "preact" */
/** @import { Question } from "messages" */
/** @import { WantedTap } from "../game/store.js" */

import { post } from "../common/api.js";
import { PRIMARY, button, buttons, field, once, submitting, tick, withValue } from "../common/controls.js";
import { html, useState } from "../common/html.js";
import { answer } from "../game/commands.js";
import { store } from "../game/store.js";

/** @param {(degrees: number) => unknown} take */
export function askForArrow(take) {
  /** @type {WantedTap["tap"]} */
  const tap = ([x, y], [x0, y0]) => take(Math.round((Math.atan2(y - y0, x - x0) * 180) / Math.PI + 360) % 360);
  store.set({ tapFor: { text: "Drag on the table the way that the arrow points.", tap, isArrow: true } });
}

/** @param {{ question: Question, children?: ComponentChildren }} props The children are more buttons. */
export function DiceWanted({ question, children }) {
  const { demo, readsDice } = store.use("demo", "readsDice");
  const [angle, setAngle] = useState("");
  const { d6, hit_stays } = question;
  const scatters = question.scatter > 0;
  const useTyped = submitting(({ faces = "", hit }) =>
    answer(question, {
      d6: (faces.match(/[1-6]/g) ?? []).map(Number),
      scatter: scatters ? [{ angle: Number(angle), hit: Boolean(hit) }] : [],
    }),
  );
  const faces = {
    required: true,
    pattern: `[ ,+]*([1-6][ ,+]*){${d6}}`,
    inputmode: "numeric",
    title: `${d6} faces from 1 to 6`,
  };
  const arrow = html`<label title="0° points to Blue's right, and 90° at Red's edge">Arrow, degrees
    <input type="number" min="0" max="360" required value=${angle} onInput=${withValue(setAngle)} />
  </label>`;
  return html`
    <small class="hint">${readsDice ? "Throw your dice on the table for the camera to read, roll here, or type them." : "Roll here, or type what you threw."}</small>
    ${buttons(
      demo && button("Shake the virtual dice", () => post("demo/shake"), PRIMARY),
      button(
        "Roll on screen",
        once(() => post("roll")),
        demo ? {} : PRIMARY,
      ),
      scatters && button("Drag the arrow", () => askForArrow((degrees) => setAngle(String(degrees)))),
      scatters &&
        hit_stays &&
        button(
          "It is a Hit",
          once(() => answer(question, { d6: [], scatter: [{ angle: 0, hit: true }] })),
        ),
      children,
    )}
    <form class="typed" onSubmit=${useTyped}>
      ${d6 > 0 && field(`${d6}D6`, "faces", "", faces)}
      ${scatters && [arrow, !hit_stays && tick("Hit", "hit", false, { title: "A Hit has a small arrow too" })]}
      <button>Use these</button>
    </form>
  `;
}
