// A side's command points, on its score card.
/** @import { View } from "../game/store.js" */

import { button } from "../common/controls.js";
import { html } from "../common/html.js";
import { command } from "../game/commands.js";
import { mayPlay } from "../game/store.js";

/** @param {number} side @param {View} view */
export function commandPoints(side, view) {
  const held = view.score?.command_points;
  if (!held) return null;
  /** @param {string} sign @param {string} verb @param {number} points */
  const change = (sign, verb, points) =>
    mayPlay(view) &&
    button(sign, () => command("add_command_point", { side, points }), {
      "aria-label": `${view.sides[side]} ${verb} a command point`,
    });
  return html`<div class="buttons command-points">
    ${change("−", "spends", -1)}<b>${held[side]} CP</b>${change("+", "gains", 1)}
  </div>`;
}
