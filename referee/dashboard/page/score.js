// Points, losses and objectives.

import { command } from "./api.js";
import { button, html, show } from "./dom.js";
import { mayAct } from "./ui.js";
import { SIDE_MARKS } from "./words.js";

export function drawScore({ score, sides, game, units }) {
  const shown = score && units.length > 0 && (!game.setting_up || score.points.some(Boolean));
  const add = (side, points, text) => mayAct() && button(text, () => command("add_score", { side, points }), { "aria-label": `${text}1 point for ${sides[side]}` });
  function held(side) {
    const count = (holder) => score.objectives.filter((each) => each === holder).length;
    return score.objectives.length > 0 && ` · holds ${count(side)}${count("too close") ? ` (${count("too close")} too close to call)` : ""}`;
  }
  show("score", [score, shown], () => shown && sides.map((name, side) => html(
    "div",
    { class: `card side-${side}` },
    html("div", {}, html("b", {}, `${SIDE_MARKS[side]} ${name}`), html("span", { class: "buttons" }, add(side, -1, "−"), html("b", { class: "large" }, String(score.points[side])), add(side, 1, "+"))),
    html("small", {}, `${score.lost[side]} lost`, held(side)),
  )));
}
