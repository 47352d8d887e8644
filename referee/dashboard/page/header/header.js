// Above the table: the turn, the clock, what the referee is waiting for, and how its camera and dice are.
/** @import { Undo } from "messages" */
/** @import { Page, View } from "../game/store.js" */

import { PRIMARY, button, linkButton, once } from "../common/controls.js";
import { h, html } from "../common/html.js";
import { marked } from "../common/words.js";
import { CameraTroubles } from "./cameras.js";
import { command } from "../game/commands.js";
import { RECORDED_GAME, isHost, mayAct, mayPlay, ownSides, store } from "../game/store.js";
import { Clock } from "./clock.js";
import { Turn } from "./turn.js";

/** On the shared screen both players can agree at once. A phone has to ask the other's.
 * @param {Undo} last @param {View} view */
function undo({ what, takes_back }, view) {
  const asksBoth = Boolean(takes_back) && isHost(view);
  if (!asksBoth || confirm(`Undoing ${what} takes back ${takes_back}. Do you both agree?`))
    command("undo", { agreed: asksBoth });
}

/** @param {View} view */
function undoButton(view) {
  const { undo: last, viewer, sides } = view;
  if (!last) return button("Undo", () => {}, { id: "undo", disabled: true });
  let verb = "Undo";
  if (last.asked_by !== null)
    verb =
      last.asked_by === viewer.side
        ? `Waiting for ${sides[1 - last.asked_by]} to agree to undo`
        : `${sides[last.asked_by]} asks to undo`;
  return button(
    html`${verb} <small>${last.what}</small>`,
    once(() => undo(last, view)),
    { id: "undo" },
  );
}

// The shared screen has one for each player, so that a late tap cannot end the other's turn.
function TurnIsOver() {
  const { view } = store.use("view");
  if (!mayPlay(view) || !view.game.may_end_turn) return null;
  const words = "My turn is over";
  return html`<div id="turn-over" class="buttons">
    ${ownSides(view).map((side) =>
      button(
        marked(side, words),
        once(() => command("end_turn", { side })),
        { class: `side-${side}`, "aria-label": `${view.sides[side]}: ${words}` },
      ),
    )}
  </div>`;
}

/** @param {View} view */
function controls(view) {
  const { replay, paused, astray, game, only_measures } = view;
  if (replay)
    return RECORDED_GAME === "live"
      ? linkButton("Back to the game", "./")
      : linkButton("All games", "setup.html#games");
  if (!mayAct(view)) return null;
  if (paused)
    return button(
      astray.length ? "Resume, with the models where they are" : "Resume",
      () => command("set_pause", { paused: "" }),
      PRIMARY,
    );
  const movingOn = !only_measures && !game.step && game.moving_on; // a guided step has its own button
  return [
    movingOn &&
      button(
        movingOn,
        once(() => command("next_phase")),
        game.setting_up ? PRIMARY : {},
      ),
    undoButton(view),
  ];
}

const Controls = () => html`<div id="controls" class="buttons">${controls(store.use("view").view)}</div>`;

/** @param {Pick<Page, "view" | "link" | "measuring" | "camera" | "tapFor">} page */
function awaited({ view, link, measuring, camera, tapFor }) {
  if (link !== "in step") return "No rulings until the game is back.";
  if (measuring) return "Tap two things for the distance between them.";
  if (camera?.ok === false) return "No rulings until the camera can see the table.";
  if (view.replay) return "This is a replay.";
  return tapFor?.text ?? view.awaited;
}

const Awaited = () =>
  html`<h1 id="awaited" aria-live="polite">${awaited(store.use("view", "link", "measuring", "camera", "tapFor"))}</h1>`;

function Devices() {
  const { view, camera, dice } = store.use("view", "camera", "dice");
  const { side } = view.viewer;
  return html`<div id="devices">
    ${!isHost(view) && html`<p class="seat">${side === null ? "Spectating" : `Playing ${view.sides[side]}`}</p>`}
    ${[camera, !view.only_measures && dice].map((device) => device && html`<p class=${device.ok ? "up" : "down"}>${device.ok ? "✓" : "⚠"} ${device.text}</p>`)}
    ${h(CameraTroubles, {})}
  </div>`;
}

export const Header = () => html`<header>
  ${h(Turn, {})}${h(Clock, {})}${h(TurnIsOver, {})}
  <hr />
  ${h(Awaited, {})}${h(Controls, {})}${h(Devices, {})}
</header>`;
