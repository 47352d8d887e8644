// The units, and making and correcting them from the selected bases.

import { command, get } from "./api.js";
import { button, buttons, byId, choice, html, show } from "./dom.js";
import { selectedModels, ui } from "./ui.js";
import { ORDERS, counted } from "./words.js";

const ids = (models) => models.map(({ id }) => id);

function actionMenu(label, actions, unit) {
  const options = Object.fromEntries([["", "Actions…"], ...actions.map((name) => [name, name])]);
  return actions.length > 0 && choice(label, options, "", (action) => command("act", { action, unit }));
}

function unitCard(unit, state) {
  const places = { on_table: "on the table", unseen: "unseen", reserve: unit.off_table, casualty: "lost" };
  const where = Object.entries(places).filter(([key]) => unit[key]).map(([key, text]) => `${unit[key]} ${text}`);
  const unseen = ids(state.unseen.filter((model) => model.unit === unit.id));
  const move = unit.move_inches !== null && `Move ${unit.move_inches}"`;
  const striking = state.strike?.unit === unit.id;
  return html(
    "li",
    { class: `card side-${unit.side}` },
    html(
      "div",
      {},
      html("b", {}, unit.name),
      state.game.uses_orders && (state.replay
        ? ORDERS[unit.order] ?? "Hidden"
        : choice(`Order for ${unit.name}`, unit.order === "hidden" ? { hidden: "Hidden", ...ORDERS } : ORDERS, unit.order, (order) => command("give_order", { unit: unit.id, order }))),
    ),
    html("small", {}, [state.sides[unit.side], move, ...where, unit.joined && `with ${unit.joined}`, ...unit.rules, ...unit.status].filter(Boolean).join(" · ")),
    !state.replay && !striking && buttons(
      Object.entries(unit.arrivals).map(([way, name]) =>
        button(name, () => command("declare_strike", { unit: unit.id, way }))),
      actionMenu(`Actions of ${unit.name}`, unit.actions, unit.id),
      state.acting === unit.id && button("It has finished", () => command("finish_unit")),
      unseen.length > 0 && button(`Mark ${unseen.length} as lost`, () => command("mark_casualties", { models: unseen })),
      unit.reserve > 0 && button("Disband", () => command("disband", { unit: unit.id })),
    ),
  );
}

async function withSelection(name, fields) {
  if (await command(name, fields)) ui.selected.clear();
}

function placeByHand(which) {
  ui.tapFor = { text: "Tap the table where the middle of its base is.", tap: (at) => withSelection("place_by_hand", { ...which, at }) };
}

function addByHand() {
  const base = html("input", { value: "60", required: true });
  function onsubmit(event) {
    event.preventDefault();
    placeByHand({ base: base.value });
  }
  const form = html("form", { onsubmit }, html("label", {}, "Base, mm", base), html("button", {}, "Place it"));
  return html("details", {}, html("summary", {}, "Add a model that the camera cannot find"), form);
}

function corrections(models, units) {
  const [first] = models;
  const standing = ids(models.filter(({ status }) => status === "on_table" || status === "hidden"));
  const dismissed = ids(models.filter(({ status }) => status === "dismissed"));
  const homes = Object.fromEntries([["", "Hand to…"], ...units.map(({ id, name }) => [`u${id}`, name]), ["none", "No unit"]]);
  const handTo = (key) => withSelection("assign", { models: standing, unit: Number(key.slice(1)) || null });
  return buttons(
    standing.length > 0 && [
      units.length > 0 && choice("Hand to a unit", homes, "", handTo),
      button(standing.length > 1 ? "Not models" : "Not a model", () => withSelection("dismiss", { models: standing })),
    ],
    models.length === 1 && first.status === "unseen" && button("Place it by hand", () => placeByHand({ model: first.id })),
    models.length === 1 && first.unit && button("Show where it can go", async () => (ui.ground = await (await get(`ground/${first.id}`)).json())),
    dismissed.length > 0 && button("It is a model", () => withSelection("dismiss", { models: dismissed, undo: true })),
    models.length === 1 && first.floors.map((z) =>
      button(z ? `It is ${z} mm up` : "It is on the ground", () => withSelection("pick_floor", { model: first.id, z }))),
    models.length === 1 && first.unit && button("Disband its unit", () => withSelection("disband", { unit: first.unit })),
  );
}

function startReserve() {
  const { rules } = byId("unit-form").elements;
  ui.addingReserve = true;
  if (!rules.value && ui.state.game.reserves) rules.value = "Deep Strike";
}

export function watchUnitForm() {
  const form = byId("unit-form");
  form.addEventListener("reset", (event) => {
    event.preventDefault(); // the next unit is likely to be like this one
    form.elements.name.value = form.elements.rules.value = "";
    ui.addingReserve = false;
    ui.selected.clear();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { name, side, type, move, rules, count, base } = Object.fromEntries(new FormData(form));
    const members = ui.addingReserve ? { reserve: Array(Number(count)).fill(base) } : { models: ids(selectedModels()) };
    // Commas inside brackets belong to the rule.
    const special = rules.split(/[,;](?![^(]*\))/).filter((rule) => rule.trim());
    const unit = { name, side: Number(side), type, move_inches: move.trim() || null, rules: special };
    if (await command("form_unit", { ...unit, ...members })) form.reset();
  });
}

export function drawUnits(state) {
  const [models, form] = [selectedModels(), byId("unit-form")];
  if (models.length !== 1) ui.ground = [];
  form.hidden = !ui.addingReserve && !models.some(({ status }) => status === "on_table");
  form.elements.move.placeholder = ["w7", "w3"].includes(state.game.rules) ? "by type" : "";
  for (const field of form.querySelectorAll(".reserve")) field.hidden = !ui.addingReserve;
  show("selection", [models, state.units], () =>
    models.length > 0 && [html("h2", {}, `${counted(models.length, "base")} selected`), corrections(models, state.units)]);
  show("units", [state.units, state.unseen, state.acting, state.strike?.unit, state.game], () => [
    html("h2", {}, "Units"),
    html("ul", {}, state.units.map((unit) => unitCard(unit, state))),
    !state.replay && buttons(state.game.reserves && button("Add a unit in Reserve", startReserve), actionMenu("Actions on the table", state.game.actions, null)),
    !state.replay && addByHand(),
  ]);
}
