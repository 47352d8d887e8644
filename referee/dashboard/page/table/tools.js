// Under the table: its tools, and the controls of the demo or of a film.
/** @import { Demo, Film } from "messages" */
/** @import { View, WantedTap } from "../game/store.js" */

import { post } from "../common/api.js";
import { PRIMARY, button, menu } from "../common/controls.js";
import { h, html } from "../common/html.js";
import { command } from "../game/commands.js";
import { SoundMenu } from "../game/sounds.js";
import { letGo, mayAct, mayPlay, store } from "../game/store.js";
import { actionMenu } from "../units/actions.js";
import { ZOOM_STEP, turnRound, zoomBy } from "./viewport.js";

function takeTape() {
  letGo();
  store.set({ measuring: store.get().measuring ? null : [] });
}

export function Tools() {
  const { view, measuring } = store.use("view", "measuring");
  const isPlaying = mayPlay(view) && !view.only_measures;
  return html`<div id="tools" class="buttons">
    ${button("Measure", takeTape, { "aria-pressed": Boolean(measuring) })}
    ${button("−", () => zoomBy(1 / ZOOM_STEP), { "aria-label": "Zoom out", class: "zoom" })}
    ${button("+", () => zoomBy(ZOOM_STEP), { "aria-label": "Zoom in", class: "zoom" })}
    ${button("Rotate", turnRound)}
    ${!view.replay && !view.only_measures && h(SoundMenu, {})}
    ${mayPlay(view) && button("Pause", () => command("set_pause", { paused: "by_players" }))}
    ${isPlaying && actionMenu("Actions on the table", "Actions", view.game.actions, null)}
  </div>`;
}

/** @param {Demo} demo @param {View} view */
function demoControls({ saying, playing, boxed, sequel }, view) {
  /** @type {WantedTap} */
  const fromBox = {
    text: "Tap the table where the model should go.",
    tap: (end) => post("demo/drag", { start: null, end }),
  };
  const hands = playing
    ? button("Take over", () => post("demo/take-over"))
    : button(`Put down a model from the box (${boxed})`, () => store.set({ tapFor: fromBox }), { disabled: !boxed });
  /** @param {string} rules */
  const restart = (rules) => post("demo/restart", { rules });
  const games = menu("Restart the demo", { "": "Restart", ...view.game.choices }, "", restart);
  return html`<p>${saying}</p>${mayAct(view) && [sequel && button(sequel[1], () => restart(sequel[0]), PRIMARY), hands, games]}`;
}

/** @param {Film} film @param {View} view */
function filmControls({ paused, over }, view) {
  if (over) return html`<p>The film has ended.</p>`;
  return mayAct(view) && button(paused ? "Play the film" : "Pause the film", () => post("film", { paused: !paused }));
}

export function Transport() {
  const { view, demo, film } = store.use("view", "demo", "film");
  return demo || film
    ? html`<div id="transport">${demo && demoControls(demo, view)}${film && filmControls(film, view)}</div>`
    : null;
}
