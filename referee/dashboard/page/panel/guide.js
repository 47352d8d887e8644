// What is still to be set up once the camera is watching: the game, terrain, mission and armies.
/** @import { ComponentChildren } from "preact" */
/** @import { View } from "../game/store.js" */

import { openArmy } from "../armies/editing.js";
import { button, buttons, menu } from "../common/controls.js";
import { html } from "../common/html.js";
import { counted, marked } from "../common/words.js";
import { act, command } from "../game/commands.js";
import { isBeingSetUp, mayPlay, store } from "../game/store.js";
import { layoutItem } from "./layout.js";
import { showMission } from "./mission.js";
import { describePiece, drawPiece, unnamed } from "./terrain.js";

/** @param {boolean} isDone @param {string} title @param {string} text @param {ComponentChildren[]} controls */
const item = (isDone, title, text, ...controls) =>
  html`<li><p><b>${isDone ? "✓" : "○"} ${title}</b> <small>${text}</small></p>${buttons(...controls)}</li>`;

/** @param {View} view */
function terrain(view) {
  const nameless = unnamed(view);
  const text = `${counted(view.terrain.length, "piece")}${nameless.length ? `, ${nameless.length} not named` : ""}. Tap one to change it.`;
  return item(
    !nameless.length,
    "Terrain",
    text,
    nameless.length > 0 && button("Name the pieces", () => describePiece(nameless[0])),
    button("Draw a piece", drawPiece),
  );
}

/** @param {View} view */
function mission({ markers, game, mission }) {
  /** @param {string} kind */
  const count = (kind) => markers.filter((marker) => marker.kind === kind).length;
  const text = `${counted(count("objective"), "objective")}, and ${count("deployment_zone") ? "two" : "no"} deployment zones.`;
  const actions = ["set_up_mission", "place_objective", "set_zones"].map(
    (id) => id in game.actions && button(game.actions[id], () => act(id)),
  );
  return item(markers.length > 0, "Mission", text, actions, mission && button("How it scores", showMission));
}

/** @param {View} view */
function armies({ units, sides }) {
  const sizes = sides.map((_, side) => units.filter((unit) => unit.side === side).length);
  const text = sides.map((name, side) => `${name} has ${counted(sizes[side], "unit")}.`).join(" ");
  return item(
    sizes.every(Boolean),
    "Armies",
    text,
    sides.map((name, side) => button(marked(side, `${name}'s army`), () => openArmy(side))),
  );
}

/** @param {View} view */
export const gameMenu = ({ game }) =>
  menu("Which game", game.choices, game.rules, (rules) => command("set_rules", { rules }));

/** @param {View} view */
const checklist = (view) =>
  html`<ul class="checklist">${layoutItem(view)}${terrain(view)}${mission(view)}${armies(view)}</ul>`;

export function Guide() {
  const { view } = store.use("view");
  if (!mayPlay(view) || !isBeingSetUp(view)) return null;
  return html`<section id="guide" aria-label="Setting up">
    ${buttons(html`<b>Which game?</b>`, gameMenu(view))}
    ${checklist(view)}
    ${!view.units.length && buttons(button("Skip all this: only measure", () => command("jump_to", { round: 1, phase: "movement" })))}
  </section>`;
}

export function Later() {
  const { view } = store.use("view");
  if (!mayPlay(view) || isBeingSetUp(view)) return null;
  return html`<details id="later"><summary>Terrain, mission and armies</summary>${checklist(view)}</details>`;
}
