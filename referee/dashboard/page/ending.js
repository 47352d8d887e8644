// Only players end a game, so the page offers to once its last turn has come, or its models are being packed.
// @ts-check
/** @import { State } from "shown" */

import { command, once } from "./api.js";
import { button, buttons, html, show } from "./dom.js";
import { mayPlay, ui } from "./ui.js";

// In the last turn its last phase is ended as usual, since some missions are counted then.
async function endTheGame() {
  const { round, side, phase, game } = ui.state;
  const last = Object.keys(game.phases).at(-1);
  if (!game.may_end || round > game.rounds) await command("jump_to", { round, side, phase: "over" });
  else if (phase === last || (await command("jump_to", { round, side, phase: last }))) await command("next_phase");
}

/** @param {State} state */
function cause({ game, round, units }) {
  const total = (key) => units.reduce((sum, unit) => sum + unit[key], 0);
  if (game.setting_up) return null;
  if (2 * total("hidden") > total("on_table")) return "Is the table being cleared? The score stands as it was.";
  if (!game.may_end) return null;
  return `${round > game.rounds ? `Round ${game.rounds} was the last` : "This is the last turn"}. End the game before you clear the table.`;
}

/** @param {State} state */
export function drawEnding(state) {
  const [why, isPast] = [mayPlay() && cause(state), state.round > state.game.rounds];
  show("ending", [why, isPast], () => why && [html("p", {}, why), buttons(button("End the game", once(endTheGame), { class: isPast ? "primary" : null }))]);
}
