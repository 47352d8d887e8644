// How the mission scores objectives, and the tokens on the table that could be those objectives.
/** @import { Award, Mission as Scoring } from "messages" */
/** @import { Options } from "../common/controls.js" */

import { LINK, button, buttons, once, submitting, withValue } from "../common/controls.js";
import { h, html, useState } from "../common/html.js";
import { counted, marked } from "../common/words.js";
import { command } from "../game/commands.js";
import { mayPlay, store } from "../game/store.js";

/** @type {Record<Award["holding"], string>} */
const HOLDING = {
  each: "each objective",
  one: "one or more",
  two: "two or more",
  three: "three or more",
  more: "more than the foe",
};

/** @param {{ award: Award, mission: Scoring, change: (award: Award) => void, remove: () => void }} props */
function Row({ award, mission, change, remove }) {
  /** @param {string} label @param {"end_of" | "holding"} key @param {Options} options */
  const pick = (
    label,
    key,
    options,
  ) => html`<label>${label}<select value=${award[key]} onChange=${withValue((value) => change({ ...award, [key]: value }))}>
    ${Object.entries(options).map(([value, text]) => html`<option value=${value}>${text}</option>`)}
  </select></label>`;
  /** @param {string} label @param {"points" | "most" | "from_round"} key @param {number} max */
  const figure = (
    label,
    key,
    max,
  ) => html`<label>${label}<input type="number" min="1" max=${max} required=${key !== "most"} value=${award[key] ?? ""}
    onInput=${withValue((text) => change({ ...award, [key]: Number(text) || null }))} /></label>`;
  return html`<li>
    ${pick("At the end of", "end_of", mission.moments)}${pick("For holding", "holding", HOLDING)}
    ${figure("Points", "points", 99)}${figure("At most", "most", 999)}${figure("From round", "from_round", 99)}
    ${button("Remove this row", once(remove), LINK)}
  </li>`;
}

/** @param {Scoring["primaries"][number]} primary */
const primaryCard = ({ side, name, lines }) => html`<div class="card side-${side}">
  <b>${marked(side, name)}</b>${lines.map((line) => html`<small>${line}</small>`)}
</div>`;

export function Mission() {
  const { view } = store.use("view");
  const [edited, edit] = useState(/** @type {Award[] | null} */ (null)); // until they are saved
  const { mission } = view;
  if (!mission || !mayPlay(view) || view.only_measures) return null;
  const awards = edited ?? mission.awards;
  const rows = awards.map((award, index) =>
    h(Row, {
      award,
      mission,
      change: (changed) => edit(awards.with(index, changed)),
      remove: () => edit(awards.toSpliced(index, 1)),
    }),
  );
  const isScored = mission.awards.length + mission.primaries.length > 0;
  return html`<details id="mission">
    <summary>Points for objectives: ${isScored ? "the referee scores them" : "you add them"}</summary>
    ${mission.primaries.map(primaryCard)}
    <form onSubmit=${submitting(async () => (await command("set_mission", { awards })) && edit(null))}>
      <ul class="wide">${rows}</ul>
      <div class="buttons wide">
        ${
          awards.length < mission.most_awards &&
          button(
            "Add a way to score",
            once(() => edit([...awards, mission.usual])),
          )
        }
        ${(edited || awards.length > 0) && html`<button class="primary">Score this way</button>`}
      </div>
    </form>
  </details>`;
}

export function showMission() {
  const details = document.querySelector("#mission");
  details?.setAttribute("open", "");
  details?.scrollIntoView({ block: "center" });
}

/** @param {number[]} models */
export const markObjectives = (models) => command("mark_objectives", { models });

export function Tokens() {
  const { view } = store.use("view");
  const { tokens, markers, game, question } = view;
  // Once play has its objectives, new tokens are more likely Orders or wounds. One can still be tapped.
  const areWanted = game.setting_up
    ? !game.over
    : !view.only_measures && !markers.some(({ kind }) => kind === "objective");
  if (!mayPlay(view) || !areWanted || question?.may_cancel === false || !tokens.length) return null;
  const words =
    tokens.length > 1 ? `Use the ${counted(tokens.length, "token")} as objectives` : "Use the token as an objective";
  return buttons(
    button(
      words,
      once(() => markObjectives(tokens)),
    ),
  );
}
