// The units, and what each can do.

import { command } from "./api.js";
import { button, buttons, choice, field, form, html, show } from "./dom.js";
import { placeByHand, startReserve } from "./selection.js";
import { ids, letGo, mayAct, ui } from "./ui.js";
import { ORDERS, SIDE_MARKS } from "./words.js";

function actionMenu(label, actions, unit) {
  const options = Object.fromEntries([["", unit ? "Actions…" : "Actions on the table…"], ...actions.map((name) => [name, name])]);
  return actions.length > 0 && choice(label, options, "", (action) => command("act", { action, unit }));
}

function order({ id, name, side, order: given }, { viewer }) {
  const shown = given ? { hidden: "Hidden", ...ORDERS }[given] : "";
  if (!mayAct() || ![null, side].includes(viewer.side)) return shown;
  const options = given in ORDERS ? ORDERS : { "": shown || "Order: by token", ...ORDERS };
  return choice(`Order for ${name}`, options, given in ORDERS ? given : "", (chosen) => command("give_order", { unit: id, order: chosen }));
}

function showRanges(unit) {
  letGo();
  for (const { id } of ui.state.models.filter((model) => model.unit === unit.id).slice(0, 1)) ui.selected.add(id);
}

function unitCard(unit, state) {
  const places = { on_table: "on the table", unseen: "unseen", reserve: unit.to_deploy ? "to deploy" : unit.off_table, casualty: "lost" };
  const where = Object.entries(places).filter(([key]) => unit[key]).map(([key, text]) => `${unit[key]} ${text}`);
  const unseen = ids(state.unseen.filter((model) => model.unit === unit.id));
  const move = unit.move_inches !== null && `Move ${unit.move_inches}"`;
  const [rules, status] = [unit.rules.slice(0, 4), unit.status.filter((each) => each !== "To deploy")];
  return html(
    "li",
    { class: `card side-${unit.side}` },
    html("div", {}, button(`${SIDE_MARKS[unit.side]} ${unit.name}`, () => showRanges(unit), { class: "plain" }), state.game.uses_orders && !state.game.setting_up && order(unit, state)),
    html("small", { title: unit.rules.join(", ") }, [move, ...where, unit.joined && `with ${unit.joined}`, ...status, ...rules].filter(Boolean).join(" · ")),
    mayAct() && state.strike?.unit !== unit.id && buttons(
      Object.entries(state.game.setting_up ? {} : unit.arrivals).map(([way, name]) => button(name, () => command("declare_strike", { unit: unit.id, way }))),
      actionMenu(`Actions of ${unit.name}`, unit.actions, unit.id),
      state.acting === unit.id && button("It has finished", () => command("finish_unit")),
      unseen.length > 0 && button(`Mark ${unseen.length} as lost`, () => command("mark_casualties", { models: unseen })),
      unit.reserve > 0 && button("Disband", () => command("disband", { unit: unit.id })),
    ),
  );
}

export function drawUnits(state) {
  const own = (unit) => unit.side === state.viewer.side;
  show("units", [state.units, state.unseen, state.acting, state.strike?.unit, state.game], () => [
    html("h2", {}, "Units"),
    html("ul", {}, state.units.toSorted((a, b) => own(b) - own(a)).map((unit) => unitCard(unit, state))),
    mayAct() && [
      buttons(state.game.reserves && button("Add a unit in Reserve", startReserve), actionMenu("Actions on the table", state.game.actions, null)),
      html(
        "details",
        {},
        html("summary", {}, "Add a model that the camera cannot find"),
        form(placeByHand, field("Base, mm", "base", "60", { required: true }), html("button", {}, "Place it")),
      ),
    ],
  ]);
}
