// Points, losses and objectives.
// @ts-check
/** @import { State } from "shown" */

import { command, once } from "./api.js";
import { button, buttons, html, show } from "./dom.js";
import { mayPlay } from "./ui.js";
import { SIDE_MARKS } from "./words.js";

const STEPS = [-1, 1, 2, 5]; // any score up to seven, and ten, in two taps

function add(side, name, points) {
  const text = `${points < 0 ? "−" : "+"}${Math.abs(points)}`;
  const label = `${text} ${Math.abs(points) === 1 ? "point" : "points"} for ${name}`;
  return button(text, () => command("add_score", { side, points }), { "aria-label": label });
}

/** @param {State} state */
export function drawScore({ score, sides, game, units }) {
  const shown = score && units.length > 0 && (!game.setting_up || score.points.some(Boolean));
  const objectives = score?.objectives ?? [];
  function held(side) {
    const count = (holder) => objectives.filter((each) => each === holder).length;
    return objectives.length > 0 && ` · holds ${count(side)}${count("too close") ? ` (${count("too close")} too close to call)` : ""}`;
  }
  function given(side) {
    const last = score?.latest.find((each) => each.side === side && each.points > 0);
    return last && html("small", {}, `+${last.points} in round ${last.round} `, mayPlay() && button("take back", once(() => command("strike_score", { score: last.id })), { class: "link" }));
  }
  show("score", [score, shown, mayPlay()], () => shown && sides.map((name, side) => html(
    "div",
    { class: `card side-${side}` },
    html("div", {}, html("p", {}, html("b", {}, `${SIDE_MARKS[side]} ${name}`), html("small", {}, `${score.lost[side]} lost`, held(side))), html("b", { class: "points" }, String(score.points[side]))),
    given(side),
    mayPlay() && buttons(STEPS.map((points) => add(side, name, points))),
  )));
}
