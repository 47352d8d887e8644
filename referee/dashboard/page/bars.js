// The bars around the table: the turn and devices above; the demo, film or replay controls below.

import { command, post } from "./api.js";
import { button, byId, choice, html, show } from "./dom.js";
import { ui } from "./ui.js";

const LEEWAY = { friendly: 'Friendly leeway: 0.25"', tournament: 'Tournament leeway: 0.1"' };

function nextPhase({ phase, game, round }) {
  if (!game.phases.includes(phase)) return game.stages[game.stages.indexOf(phase) + 1] === game.phases[0] ? `Start round ${round}` : "Next step";
  if (phase !== game.phases.at(-1)) return `End ${phase[0].toUpperCase()}${phase.slice(1)}`;
  return game.next_turn.round > round ? "Next round" : "Next turn";
}

function settings({ game, leeway, round, sides }) {
  const rounds = [round - 1, round, round + 1].filter(Boolean);
  const stops = rounds.flatMap((each) => (game.uses_orders ? [0] : [0, 1]).flatMap((side) =>
    game.phases.map((phase) => [JSON.stringify({ round: each, side, phase }), `Round ${each}, ${game.uses_orders ? "" : sides[side]} ${phase}`])));
  const setup = game.stages.slice(0, -game.phases.length).map((phase) => [JSON.stringify({ round: 1, phase }), `Set-up: ${phase}`]);
  const jumps = Object.fromEntries([["", "Jump to…"], ...setup, ...stops]);
  return [
    round === 1 && choice("Rule set", game.choices, game.rules, (rules) => command("set_rules", { rules })),
    choice("Leeway", LEEWAY, leeway, (chosen) => command("set_leeway", { leeway: chosen })),
    choice("Jump to a phase", jumps, "", (stop) => command("jump_to", JSON.parse(stop))),
  ];
}

function demoControls({ saying, playing, boxed }) {
  const fromBox = { text: "Tap the table where the model should go.", tap: (end) => post("demo/drag", { start: null, end }) };
  return [
    html("p", {}, saying),
    playing && button("Take over", () => post("demo/take-over")),
    !playing && button(`Put down a model from the box (${boxed})`, () => (ui.tapFor = fromBox), { disabled: !boxed }),
  ];
}

function filmControls({ paused, over }) {
  if (over) return html("p", {}, "The film has ended.");
  return button(paused ? "Play the film" : "Pause the film", () => post("film", { paused: !paused }));
}

function replayControls({ steps }) {
  const go = (step) => (ui.step = Math.min(Math.max(step, 1), steps));
  const oninput = (event) => go(event.target.valueAsNumber);
  return [
    button("◀ Back", () => go(ui.step - 1)),
    html("input", { id: "scrub", type: "range", min: 1, max: steps, "aria-label": "Step", oninput }),
    button("Forward ▶", () => go(ui.step + 1)),
    html("span", { id: "position" }),
  ];
}

export function drawBars(state) {
  const { round, side, sides, phase, game, leeway, camera, dice, demo, film, replay } = state;
  const awaited = ui.tapFor?.text ?? state.awaited;
  show("awaited", awaited, () => awaited);
  show("turn", [round, side, phase, game], () => [
    html("div", {}, html("b", {}, `Round ${round}`), html("small", {}, `${game.uses_orders || !game.phases.includes(phase) ? "" : `${sides[side]}: `}${phase}`)),
    !replay && button(nextPhase(state), () => command("next_phase")),
  ]);
  show("devices", [camera, dice], () =>
    [camera, dice].map((device) => device && html("p", { class: device.ok ? null : "down" }, `${device.ok ? "●" : "⚠"} ${device.text}`)));
  show("settings", [leeway, round, side, phase, game], () => !replay && [html("h2", {}, "Game"), settings(state)]);
  show("transport", [demo, film, replay?.steps], () =>
    [demo && demoControls(demo), film && filmControls(film), replay && replayControls(replay)]);
  if (replay) {
    const seconds = String(Math.floor(replay.seconds % 60)).padStart(2, "0");
    byId("scrub").value = ui.step;
    byId("position").textContent = `Step ${replay.step} of ${replay.steps}, at ${Math.floor(replay.seconds / 60)}:${seconds}`;
  }
}
