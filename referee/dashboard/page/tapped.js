// The unit whose model has been tapped: what it has done this turn, and what it may still do.
// @ts-check
/** @import { State, Unit } from "shown" */

import { command, once } from "./api.js";
import { button, buttons, html, show } from "./dom.js";
import { mayPlay, selectedUnit, ui } from "./ui.js";
import { actionMenu } from "./units.js";
import { SIDE_MARKS } from "./words.js";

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

/** @param {State} state */
export function drawTapped({ acting, game, arrival }) {
  const unit = selectedUnit();
  const free = mayPlay() && arrival?.unit !== unit?.id;
  show("tapped", [unit, ui.likely, acting, free, game.setting_up], () => unit && html(
    "div",
    { class: `card side-${unit.side}` },
    html("div", {}, html("b", { class: "large" }, `${SIDE_MARKS[unit.side]} ${unit.name}`), unit.move_inches !== null && html("small", {}, `Move ${unit.move_inches}"`)),
    !game.setting_up && html("p", {}, `This turn: ${unit.done.join(", ") || "nothing yet"}.`),
    html("small", {}, [unit.engaged && "Engaged", ...unit.status].filter(Boolean).join(" · ")),
    free && acts(unit, acting),
  ));
}
