// What this one browser is in the middle of. The game itself lives in the referee.
// @ts-check
/** @import { Dispute, Prospects, State } from "shown" */

const asked = new URLSearchParams(location.search);

export const ui = {
  state: /** @type {State} */ (/** @type {unknown} */ (null)), // nothing is drawn until it has come
  outOfTouch: false, // so `state` is only the last that was heard
  game: asked.get("game"), // a recorded one
  forStream: asked.has("overlay"), // no controls, and nothing behind it
  step: /** @type {number | null} */ (null), // in a replay
  dispute: /** @type {Dispute | null} */ (null), // the move that is being looked into, in a replay
  selected: new Set(),
  piece: null, // the piece of terrain that is being described
  outline: null, // and its corners, while they are being drawn
  spot: null, // bare ground that has been tapped
  measuring: null, // the points tapped so far, while the tape is in hand
  ground: null, // where the selected model can go
  distance: null,
  ranges: null,
  prospects: /** @type {Prospects | null} */ (null), // the selected unit's charges, and the threats to it
  likely: /** @type {string[] | null} */ (null), // the ids of what the selected unit may still do
  odds: null,
  addingReserve: false,
  editing: null, // the unit whose profile is in the form
  tapFor: null, // {text, tap(point)} while the next tap on the table is an answer
};

export const moment = () => ({ game: ui.game, step: ui.state?.replay?.step });
export const mayAct = () => !ui.state.replay && !ui.forStream && ui.state.viewer.role !== "spectator";
export const mayPlay = () => mayAct() && !ui.state.paused;
export const isHost = () => ui.state.viewer.role === "host";
export const ids = (models) => models.map(({ id }) => id);
export const selectedModels = () => [...ui.state.models, ...ui.state.unseen].filter((model) => ui.selected.has(model.id));

// If all that is selected is of one unit. A character counts as the unit that it has joined.
export function selectedUnit() {
  const unit = (number) => ui.state.units.find(({ id }) => id === number);
  const hosts = new Set(selectedModels().map((model) => unit(model.unit)?.host));
  return (hosts.size === 1 && unit([...hosts][0])) || null;
}

export function letGo() {
  ui.selected.clear();
  ui.piece = ui.outline = ui.spot = null;
}

// Kept by this browser.
export const preference = (name, otherwise) => JSON.parse(localStorage.getItem(name) ?? "null") ?? otherwise;
export const prefer = (name, value) => localStorage.setItem(name, JSON.stringify(value));
