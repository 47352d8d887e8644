// Each player's recent rolls, and where they came from.
/** @import { Roll } from "messages" */
/** @import { View } from "../game/store.js" */

import { html } from "../common/html.js";
import { mayAct, store } from "../game/store.js";
import { giveAway } from "./throw.js";

const MOST_ROLLS = 5; // for each side
/** @type {Record<Roll["source"], string>} */
const SOURCES = { device: "dice", screen: "on screen", typed: "typed", camera: "camera" };

/** @param {number | null} side @param {View} view */
function rollsOf(side, view) {
  const own = view.rolls
    .filter((roll) => roll.side === side)
    .slice(-MOST_ROLLS)
    .reverse();
  const thrown = view.counted.filter((each) => each.side === side);
  if (!own.length && !thrown.length) return null;
  return html`<li class="card side-${side}">
    <b>${side === null ? "For the table" : view.sides[side]}</b>
    ${thrown.map((each) => html`<p>${each.faces.join(" ")} <small>${mayAct(view) && giveAway(each, view)}</small></p>`)}
    ${own.map(({ text, why, source }) => html`<p>${text} <small>${why} · ${SOURCES[source]}</small></p>`)}
  </li>`;
}

export function Rolls() {
  const { view } = store.use("view");
  if (!view.rolls.length && !view.counted.length) return null;
  return html`<section id="rolls" aria-label="Rolls"><h2>Rolls</h2><ul>${[0, 1, null].map((side) => rollsOf(side, view))}</ul></section>`;
}
