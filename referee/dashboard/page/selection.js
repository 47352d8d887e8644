// Correcting the selected bases, and making a unit of them.

import { command } from "./api.js";
import { button, buttons, byId, choice, html, menu, show } from "./dom.js";
import { waitingUnits } from "./guide.js";
import { markObjectives } from "./mission.js";
import { ids, letGo, mayAct, mayPlay, selectedModels, ui } from "./ui.js";
import { SIDE_MARKS, UNIT_TYPES, counted, listOf } from "./words.js";

let regrouping = false;

async function withSelection(name, fields) {
  if (await command(name, fields)) ui.selected.clear();
}

export function placeByHand(which) {
  ui.tapFor = { text: "Tap the table where the middle of its base is.", tap: (at) => withSelection("place_by_hand", { ...which, at }) };
}

function countAsHere({ id }) {
  ui.tapFor = { text: "Tap where it counts as standing.", tap: (at) => withSelection("count_as_here", { model: id, at }) };
}

function ofOneModel(model) {
  const { id, unit, status, floors, stands } = model;
  return [
    status === "unseen" ? button("Place it by hand", () => placeByHand({ model: id })) : ["on_table", "hidden"].includes(status) && button("Counts as here…", () => countAsHere(model)),
    stands && button("It is where it stands", () => withSelection("count_as_here", { model: id })),
    floors.map((z) => button(z ? `It is ${z} mm up` : "It is on the ground", () => withSelection("pick_floor", { model: id, z }))),
    unit && button("Disband its unit", () => withSelection("disband", { unit })),
  ];
}

function corrections(models, units) {
  const standing = ids(models.filter(({ status }) => status === "on_table" || status === "hidden"));
  const [dismissed, fighting] = [ids(models.filter(({ status }) => status === "dismissed")), ids(models.filter(({ unit, status }) => unit && status !== "casualty"))];
  const homes = Object.fromEntries([["", "Hand to…"], ...units.map(({ id, name, side }) => [`u${id}`, `${SIDE_MARKS[side]} ${name}`]), ["none", "No unit"]]);
  const handTo = (key) => withSelection("assign", { models: standing, unit: Number(key.slice(1)) || null });
  return buttons(
    standing.length > 0 && !fighting.length && waitingUnits(standing, units),
    mayPlay() && standing.length > 0 && !fighting.length && "place_objective" in ui.state.game.actions
      && button(standing.length > 1 ? "They are objectives" : "It is an objective", async () => (await markObjectives(standing)) && letGo()),
    mayPlay() && fighting.length > 0 && button(fighting.length > 1 ? "Casualties" : "Casualty", () => withSelection("mark_casualties", { models: fighting })),
    standing.length > 0 && [
      units.length > 0 && choice("Hand to a unit", homes, "", handTo),
      button(standing.length > 1 ? "Not models" : "Not a model", () => withSelection("dismiss", { models: standing })),
    ],
    dismissed.length > 0 && button("It is a model", () => withSelection("dismiss", { models: dismissed, undo: true })),
    mayPlay() && models.length === 1 && ofOneModel(models[0]),
    mayPlay() && fighting.length > 0 && button("Make a new unit", () => (regrouping = true)),
  );
}

export function startReserve() {
  const { rules } = byId("unit-form").elements;
  ui.addingReserve = true;
  rules.value ||= ui.state.game.reserve_rule;
}

export function startEditing(unit) {
  const { name, side, type, move, rules } = byId("unit-form").elements;
  letGo();
  ui.editing = unit.id;
  [name.value, side.value, type.value, move.value, rules.value] = [unit.name, unit.side, unit.type, unit.move_inches ?? "", unit.rules.join(", ")];
}

export function watchUnitForm() {
  const form = byId("unit-form");
  form.elements.type.replaceWith(menu("type", UNIT_TYPES));
  form.addEventListener("reset", (event) => {
    event.preventDefault(); // the next unit is likely to be like this one
    form.elements.name.value = form.elements.rules.value = "";
    [ui.addingReserve, ui.editing] = [false, null];
    ui.selected.clear();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { name, side, type, move, rules, count, base } = Object.fromEntries(new FormData(form));
    const members = ui.addingReserve ? { reserve: Array(Number(count)).fill(base) } : { models: ids(selectedModels()) };
    const profile = { name, type, move_inches: move.trim() || null, rules: listOf(rules) };
    const sent = ui.editing ? command("edit_unit", { ...profile, unit: ui.editing }) : command("form_unit", { ...profile, side: Number(side), ...members });
    if (await sent) form.reset();
  });
}

function missedModel(at, { models, unseen }) {
  const place = (which) => command("place_by_hand", { ...which, at }).then(letGo);
  const bases = new Set(["25", "32", ...models.map(({ base }) => base)]);
  const missing = new Map(unseen.map((model) => [ui.state.units.find(({ id }) => id === model.unit).name, model.id]));
  return [
    html("h2", {}, "Is there a model here?"),
    buttons([...missing].map(([name, model]) => button(`One of ${name}`, () => place({ model }))), [...bases].map((base) => button(`${base} mm`, () => place({ base }))), button("No", letGo)),
  ];
}

export function drawSelection({ units, game }) {
  const [models, form] = [selectedModels(), byId("unit-form")];
  regrouping &&= models.length > 0;
  const loose = models.length > 0 && models.every(({ status, unit }) => status === "on_table" && !unit);
  form.hidden = !mayPlay() || !(ui.addingReserve || ui.editing || loose || regrouping);
  form.elements.side.disabled = Boolean(ui.editing);
  show("unit-form-title", ui.editing, () => (ui.editing ? "This unit" : "New unit"));
  show("unit-form-submit", ui.editing, () => (ui.editing ? "Save the unit" : "Make the unit"));
  form.elements.move.placeholder = game.move_by_type ? "by type" : "";
  for (const field of form.querySelectorAll(".reserve")) field.hidden = !ui.addingReserve;
  const title = models.length === 1 && units.find(({ id }) => id === models[0].unit)?.name;
  show("selection", [models, units, ui.spot, mayPlay(), game.actions], () => ui.spot && mayPlay()
    ? missedModel(ui.spot, ui.state)
    : models.length > 0 && mayAct() && [html("h2", {}, title ? `One of ${title}` : `${counted(models.length, "base")} selected`), corrections(models, units)]);
}
