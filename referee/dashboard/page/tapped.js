// The unit whose model has been tapped: what it has done this turn, and what it may still do.
// @ts-check
/** @import { Prospects, State, Unit } from "shown" */

import { command, once } from "./api.js";
import { button, buttons, html, show } from "./dom.js";
import { mayPlay, selectedUnit, ui } from "./ui.js";
import { abilities, actionMenu } from "./units.js";
import { SIDE_MARKS, inches } from "./words.js";

/** @param {Unit} unit */
function acts({ id, name, actions }, acting) {
  const likely = (ui.likely ?? []).filter((action) => action in actions);
  const others = Object.fromEntries(Object.entries(actions).filter(([action]) => !likely.includes(action)));
  return buttons(
    likely.map((action) => button(actions[action], once(() => command("act", { action, unit: id })))),
    acting === id && button("It has finished", () => command("finish_unit")),
    actionMenu(`More actions of ${name}`, others, id, "More…"),
  );
}

const heads = (...names) => html("tr", {}, names.map((name) => html("th", {}, name)));
const row = (...cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)));

/** @param {Prospects} prospects */
function odds({ charges, threats }) {
  const mayMove = charges.some((charge) => charge.after_moving);
  const chargeRow = ({ target, length, from_here, after_moving }) => row([target, html("small", {}, ` ${inches(length)}`)], from_here ?? "too far", ...(mayMove ? [after_moving] : []));
  return html(
    "table",
    {},
    charges.length > 0 && html("tbody", { class: "charges" }, heads("To charge", "From here", ...(mayMove ? ["After a move"] : [])), charges.map(chargeRow)),
    threats.length > 0 && html("tbody", { class: "threats" }, heads("In range of", "Even odds", "At most"), threats.map(({ unit, even_odds, at_most }) => row(unit, inches(even_odds), inches(at_most)))),
  );
}

/** @param {State} state */
export function drawTapped({ acting, game, arrival }) {
  const unit = selectedUnit();
  const free = mayPlay() && arrival?.unit !== unit?.id;
  show("tapped", [unit, ui.likely, ui.prospects, acting, free, game.setting_up], () => unit && html(
    "div",
    { class: `card side-${unit.side}` },
    html("div", {}, html("b", { class: "large" }, `${SIDE_MARKS[unit.side]} ${unit.name}`), unit.move_inches !== null && html("small", {}, `Move ${unit.move_inches}"`)),
    !game.setting_up && html("p", {}, `This turn: ${unit.done.join(", ") || "nothing yet"}.`),
    html("small", {}, [unit.engaged && "Engaged", ...unit.status].filter(Boolean).join(" · ")),
    abilities(unit),
    free && acts(unit, acting),
    ui.prospects && odds(ui.prospects),
  ));
}
