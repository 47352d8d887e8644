// The first step: the phones are stood, and the mat is found in their pictures.
/** @import { Progress } from "messages" */

import { buttons, field, submitting } from "../common/controls.js";
import { h, html } from "../common/html.js";
import { lastSize } from "./calibrating.js";
import { Webcams } from "./webcams.js";
import { goingBack, send, wizard, work } from "./wizard.js";

/** @param {Record<string, string>} fields */
async function findTheMat({ terrain, ...given }) {
  const read = await send("measures", given);
  if (!read) return;
  wizard.set({ measures: { given, read } });
  work("mat", "terrain", { ...given, is_bare: !terrain });
}

/** @param {Progress} table */
function sizeForm(table) {
  const given = wizard.get().measures?.given;
  const disabled = table.work?.is_running || !table.cameras.some(({ size, problem }) => size && !problem);
  return html`<form onSubmit=${submitting(findTheMat)}>
    ${field("The mat's size", "size", given?.size ?? lastSize(table), { required: true, placeholder: "60x44in", autofocus: true })}
    ${table.needs_height && field("Camera's height above the table", "height", given?.height, { placeholder: "170cm" })}
    <small class="wide">Measure it with a tape: few mats are exactly the size on the box.</small>
    <div class="wide">
      ${buttons(
        html`<button class="primary" disabled=${disabled}>The mat is empty</button>`,
        html`<button name="terrain" value="on it" disabled=${disabled}>The terrain is on it already</button>`,
      )}
    </div>
  </form>`;
}

export function Cameras() {
  const { table } = wizard.use("table");
  const hasWebcam = table.cameras.some(({ kind }) => kind !== "phone");
  const standing = html`
    <img src="setup/stands.svg" alt="A phone on a stand at each short end of the table, about 1.1 m above it" />
    <p>Each player scans the code, and stands their phone at one short end. One phone will do, but two see much more.</p>
  `;
  return html`
    <section id="step">
      <h1>${hasWebcam ? "Aim the camera at the mat" : "Stand a phone at each end"}</h1>
      ${!hasWebcam && standing}${sizeForm(table)}
    </section>
    ${h(Webcams, {})}${goingBack(table)}
  `;
}
