// The units, and what each can do.

import { command } from "./api.js";
import { button, buttons, choice, field, form, html, show } from "./dom.js";
import { orderMenu } from "./orders.js";
import { placeByHand, startEditing, startReserve } from "./selection.js";
import { letGo, mayPlay, ui } from "./ui.js";
import { SIDE_MARKS } from "./words.js";

export function actionMenu(label, actions, unit, prompt = "Actions…") {
  const options = { "": prompt, ...actions };
  return Object.keys(actions).length > 0 && choice(label, options, "", (action) => command("act", { action, unit }));
}

export const abilities = (unit) => unit.abilities.length > 0 && html("small", { class: "abilities" }, `Abilities: ${unit.abilities.join(", ")}`);

function arrivalMenu({ id, name, arrivals }) {
  return Object.keys(arrivals).length > 0 && choice(`Arrival of ${name}`, { "": "Arrive by…", ...arrivals }, "", (way) => command("arrive", { unit: id, way }));
}

function showRanges(unit) {
  letGo();
  for (const { id } of ui.state.models.filter((model) => model.unit === unit.id).slice(0, 1)) ui.selected.add(id);
}

function unitCard(unit, state) {
  const places = { on_table: "on the table", hidden: "of them hidden", unseen: "taken off", reserve: unit.to_deploy ? "to deploy" : unit.off_table, casualty: "lost" };
  const where = Object.entries(places).filter(([key]) => unit[key]).map(([key, text]) => `${unit[key]} ${text}`);
  const move = unit.move_inches !== null && `Move ${unit.move_inches}"`;
  const [rules, status] = [unit.rules.filter((rule) => !unit.abilities.includes(rule)).slice(0, 4), [...unit.done, unit.engaged && "Engaged", ...unit.status]];
  return html(
    "li",
    { class: `card side-${unit.side}` },
    html("div", {}, button(`${SIDE_MARKS[unit.side]} ${unit.name}`, () => showRanges(unit), { class: "plain" }), state.game.orders && !unit.joined && !state.game.setting_up && orderMenu(unit, state)),
    html("small", { title: unit.rules.join(", ") }, [move, ...where, unit.joined && `with ${unit.joined}`, ...status, ...rules].filter(Boolean).join(" · ")),
    abilities(unit),
    mayPlay() && state.arrival?.unit !== unit.id && buttons(
      arrivalMenu(unit),
      actionMenu(`Actions of ${unit.name}`, unit.actions, unit.id),
      state.acting === unit.id && button("It has finished", () => command("finish_unit")),
      unit.joined && button("Leave its unit", () => command("detach", { unit: unit.id })),
      button("Edit", () => startEditing(unit), { "aria-label": `Edit ${unit.name}` }),
      unit.reserve > 0 && button("Disband", () => command("disband", { unit: unit.id })),
    ),
  );
}

export function drawUnits(state) {
  const own = (unit) => unit.side === state.viewer.side;
  show("units", [state.units, state.acting, state.arrival?.unit, state.game, state.paused], () => [
    html("h2", {}, "Units"),
    html("ul", {}, state.units.toSorted((a, b) => own(b) - own(a)).map((unit) => unitCard(unit, state))),
    mayPlay() && [
      buttons(state.game.reserves && button("Add a unit in Reserve", startReserve)),
      html(
        "details",
        {},
        html("summary", {}, "Add a model that the camera cannot find"),
        form(placeByHand, field("Base, mm", "base", "60", { required: true }), html("button", {}, "Place it")),
      ),
    ],
  ]);
}
