// The bars around the table: the turn and devices above, the tools on it, and the demo's or film's controls below.

import { command, once, post, refuse } from "./api.js";
import { button, choice, html, show } from "./dom.js";
import { announce, localVoice, soundChoice } from "./sounds.js";
import { isHost, letGo, mayAct, mayPlay, prefer, ui } from "./ui.js";
import { actionMenu } from "./units.js";
import { turn, zoomBy } from "./viewport.js";

const SOUNDS = { off: "Silent", tones: "Tones", speech: "Speech" };

// On the shared screen both players can agree at once. A phone has to ask the other's.
function undo({ what, takes_back }) {
  const asksBoth = takes_back && isHost();
  if (!asksBoth || confirm(`Undoing ${what} takes back ${takes_back}. Do you both agree?`)) command("undo", { agreed: Boolean(asksBoth) });
}

function undoLabel({ undo: last, viewer, sides }) {
  if (last?.asked_by == null) return "Undo";
  return last.asked_by === viewer.side ? "Undo: waiting for consent" : `${sides[last.asked_by]} asks to Undo`;
}

function turnControls(state) {
  if (state.replay) return html("a", { class: "button", href: ui.game === "live" ? "./" : "setup.html#games" }, ui.game === "live" ? "Back to the game" : "All games");
  if (state.paused) return mayAct() && button(state.astray.length ? "Play on as it stands" : "Play on", () => command("set_pause", { paused: "" }), { class: "primary" });
  return mayAct() && [
    state.game.moving_on && button(state.game.moving_on, once(() => command("next_phase")), { class: state.game.setting_up ? "primary" : null }),
    button(undoLabel(state), once(() => undo(ui.state.undo)), { disabled: !state.undo, title: state.undo && `Undo ${state.undo.what}` }),
    button("Pause", () => command("set_pause", { paused: "by_players" })),
  ];
}

function chooseSound(chosen) {
  prefer("sound", chosen);
  if (chosen === "speech" && !localVoice()) refuse("This browser has no English voice of its own, so there will be tones only.");
  announce("guide", "Speech is on.");
}

function takeTape() {
  letGo();
  ui.measuring = ui.measuring ? null : [];
}

function demoControls({ saying, playing, boxed }) {
  const fromBox = { text: "Tap the table where the model should go.", tap: (end) => post("demo/drag", { start: null, end }) };
  return [
    html("p", {}, saying),
    mayAct() && playing && button("Take over", () => post("demo/take-over")),
    mayAct() && !playing && button(`Put down a model from the box (${boxed})`, () => (ui.tapFor = fromBox), { disabled: !boxed }),
  ];
}

function filmControls({ paused, over }) {
  if (over) return html("p", {}, "The film has ended.");
  return mayAct() && button(paused ? "Play the film" : "Pause the film", () => post("film", { paused: !paused }));
}

function awaited(state) {
  if (ui.outOfTouch) return "No rulings until the game is back.";
  if (ui.measuring) return "Tap two things for the distance between them.";
  if (state.camera?.ok === false) return "No rulings until the camera can see the table.";
  return ui.tapFor?.text ?? state.awaited;
}

export function drawBars(state) {
  const { round, side, sides, phase, phase_name, game, camera, dice, demo, film, viewer } = state;
  show("awaited", awaited(state), () => awaited(state));
  show("turn", [round, side, phase, game], () =>
    [html("b", {}, `Round ${round}`), html("small", {}, side === null ? phase_name : `${sides[side]}: ${phase_name}`)]);
  show("controls", [round, phase, game, state.undo, state.paused, state.astray.length > 0], () => turnControls(state));
  show("devices", [camera, dice], () => [
    !isHost() && html("p", {}, html("b", {}, viewer.side === null ? "Spectating" : `Playing ${sides[viewer.side]}`)),
    [camera, dice].map((device) => device && html("p", { class: device.ok ? null : "down" }, `${device.ok ? "✓" : "⚠"} ${device.text}`)),
  ]);
  show("tools", [Boolean(ui.measuring), soundChoice(), mayPlay() && game.actions], () => [
    button("Measure", takeTape, { "aria-pressed": String(Boolean(ui.measuring)) }),
    button("−", () => zoomBy(1 / 1.5), { "aria-label": "Zoom out" }),
    button("+", () => zoomBy(1.5), { "aria-label": "Zoom in" }),
    button("Rotate", turn),
    !state.replay && choice("Sound", SOUNDS, soundChoice(), chooseSound),
    mayPlay() && actionMenu("Actions on the table", game.actions, null),
  ]);
  show("transport", [demo, film], () => [demo && demoControls(demo), film && filmControls(film)]);
}
