// Only players end a game, so the page offers to once its last turn has come, or its models are being packed.
// Afterwards it offers the battle report.
/** @import { View } from "../game/store.js" */

import { address, post } from "../common/api.js";
import { PRIMARY, button, buttons, linkButton, once } from "../common/controls.js";
import { html } from "../common/html.js";
import { command } from "../game/commands.js";
import { isHost, mayPlay, store } from "../game/store.js";

/** In the last turn its last phase is ended as usual, since some missions are counted then. @param {View} view */
async function endTheGame({ round, side, phase, game }) {
  const last = Object.keys(game.phases).at(-1);
  if (!game.may_end || round > game.rounds) await command("jump_to", { round, side, phase: "over" });
  else if (phase === last || (await command("jump_to", { round, side, phase: last }))) await command("next_phase");
}

/** @param {View} view */
function cause({ game, round, units }) {
  /** @param {"hidden" | "on_table"} key */
  const total = (key) => units.reduce((sum, unit) => sum + unit[key], 0);
  if (game.setting_up) return null;
  if (2 * total("hidden") > total("on_table")) return "Is the table being cleared? The score stands as it was.";
  if (game.goes_on_with) return `This may be the last turn. After it, the game goes on with a ${game.goes_on_with}+.`;
  if (!game.may_end) return null;
  return `${round > game.rounds ? `Round ${game.rounds} was the last` : "This is the last turn"}. End the game before you clear the table.`;
}

/** @param {View} view */
function result({ score, sides }) {
  const [first, second] = score?.points ?? [0, 0];
  if (first === second) return first ? `It is level, at ${first} points each.` : "No points were scored.";
  return `${sides[Number(second > first)]} has the most points: ${Math.max(first, second)} to ${Math.min(first, second)}.`;
}

export const closeGameButton = () =>
  button("Close the game", () => post("setup/put-away"), { title: "It stays among the past games" });

export function Ending() {
  const { view, demo } = store.use("view", "demo");
  if (view.game.over && !view.replay) {
    const see = linkButton("See the battle report", address("report", { show: true }), {
      class: "button primary",
      target: "_blank",
    });
    return html`<section id="report" class="asking" aria-label="The battle report">
      <p>${result(view)}</p>
      ${buttons(see, linkButton("Save it", address("report")), isHost(view) && !demo && closeGameButton())}
    </section>`;
  }
  const why = mayPlay(view) && cause(view);
  if (!why) return null;
  return html`<section id="ending" class="asking" aria-label="The end of the game">
    <p>${why}</p>
    ${buttons(
      button(
        "End the game",
        once(() => endTheGame(view)),
        view.round > view.game.rounds ? PRIMARY : {},
      ),
    )}
  </section>`;
}
