// What is still to be set up once the camera is watching: terrain, mission and armies.

import { command } from "./api.js";
import { openArmies } from "./armies.js";
import { button, buttons, html, show } from "./dom.js";
import { showMission } from "./mission.js";
import { describePiece, drawPiece, unnamed } from "./terrain.js";
import { mayAct, mayPlay, ui } from "./ui.js";
import { SIDE_MARKS, counted } from "./words.js";

const item = (done, title, text, ...controls) => html("li", {}, html("b", {}, `${done ? "✓" : "○"} ${title}`), html("small", {}, text), buttons(controls));

function steps(state) {
  const { terrain, markers, units, sides, game } = state;
  const [nameless, marked] = [unnamed(state).length, (kind) => markers.filter((marker) => marker.kind === kind).length];
  const action = (id) => id in game.actions && button(game.actions[id], () => command("act", { action: id }));
  const sizes = sides.map((_, side) => units.filter((unit) => unit.side === side).length);
  return html(
    "ul",
    {},
    item(!nameless, "Terrain", `${counted(terrain.length, "piece")}${nameless ? `, ${nameless} not named` : ""}. Tap one to change it.`,
      nameless > 0 && button("Name the pieces", () => describePiece(unnamed(ui.state)[0])), button("Draw a piece", drawPiece)),
    item(markers.length > 0, "Mission", `${counted(marked("objective"), "objective")}, and ${marked("deployment_zone") ? "two" : "no"} deployment zones.`,
      action("place_objective"), action("set_zones"), state.mission && button("How it scores", showMission)),
    item(sizes.every(Boolean), "Armies", sides.map((name, side) => `${name} has ${counted(sizes[side], "unit")}.`).join(" "),
      sides.map((name, side) => button(`${SIDE_MARKS[side]} ${name}'s army`, () => openArmies(side)))),
  );
}

// Those that fit best come first.
export function waitingUnits(models, units) {
  const base = ui.state.models.find(({ id }) => id === models[0])?.base;
  const misfit = (unit) => Math.abs(unit.reserve - models.length) + 100 * (unit.waiting_base !== base);
  return units.filter((unit) => unit.to_deploy && unit.reserve).sort((a, b) => misfit(a) - misfit(b)).map((unit) =>
    button(`${SIDE_MARKS[unit.side]} ${unit.name} (${unit.reserve})`, async () => (await command("assign", { models, unit: unit.id })) && ui.selected.clear()));
}

function claim(group, units) {
  const choices = waitingUnits(group, units.filter((unit) => unit.reserve >= group.length));
  return [
    html("h2", {}, `Whose ${group.length > 1 ? `are these ${group.length} bases` : "is this base"}?`),
    !choices.length && html("p", {}, "No unit has so many to put down. Circle one unit's bases on the table."),
    buttons(choices, button("Not a model", () => command("dismiss", { models: group }))),
  ];
}

export function drawGuide(state) {
  const { game, terrain, markers, units, unclaimed: [group] } = state;
  const [leading, asking] = [game.setting_up && !game.over, mayAct() && group && !ui.selected.size];
  show("claim", [asking && group, units], () => asking && claim(group, units));
  const shown = [leading, terrain.map(({ kind }) => kind), markers.length, units.length, game.actions, mayPlay()];
  show("guide", shown, () => mayPlay() && leading && [
    html("h2", {}, "Set up"),
    steps(state),
    buttons(button("Skip all this: only measure", () => command("jump_to", { round: 1, phase: "movement" }))),
  ]);
  show("later", shown, () => mayPlay() && !leading && html("details", {}, html("summary", {}, "Terrain, mission and armies"), steps(state)));
}
