// Points, losses and objectives.
/** @import { Score as Points } from "messages" */
/** @import { View } from "../game/store.js" */

import { LINK, button, buttons, once } from "../common/controls.js";
import { html } from "../common/html.js";
import { counted, dotted, marked } from "../common/words.js";
import { command } from "../game/commands.js";
import { mayPlay, store } from "../game/store.js";
import { commandPoints } from "./command_points.js";

const STEPS = [-1, 1, 2, 5]; // any score up to seven, and ten, in two taps

/** @param {number} side @param {string} name @param {number} points */
function add(side, name, points) {
  const [sign, size] = [points < 0 ? "−" : "+", Math.abs(points)];
  return button(`${sign}${size}`, () => command("add_score", { side, points }), {
    "aria-label": `${sign}${counted(size, "point")} for ${name}`,
  });
}

/** @param {Points} score @param {number} side */
function held({ objectives }, side) {
  const [own, unsure] = [side, "too close"].map((holder) => objectives.filter((each) => each === holder).length);
  return objectives.length > 0 && `holds ${own}${unsure ? ` (${unsure} too close to call)` : ""}`;
}

/** @param {Points} score @param {number} side @param {View} view */
function card(score, side, view) {
  const last = score.latest.find((each) => each.side === side && each.points > 0);
  const takeBack =
    last &&
    mayPlay(view) &&
    button(
      "take back",
      once(() => command("strike_score", { score: last.id })),
      LINK,
    );
  return html`<div class="card side-${side}">
    <div>
      <p><b>${marked(side, view.sides[side])}</b><small>${dotted(`${score.lost[side]} lost`, held(score, side))}</small></p>
      <b class="points">${score.points[side]}</b>
    </div>
    ${last && html`<small>+${last.points} in round ${last.round} ${takeBack}</small>`}
    ${mayPlay(view) && buttons(STEPS.map((points) => add(side, view.sides[side], points)))}
    ${commandPoints(side, view)}
  </div>`;
}

export function Score() {
  const { view } = store.use("view");
  const { score, game, units, sides } = view;
  if (!score || !units.length || (game.setting_up && !game.over && !score.points.some(Boolean))) return null;
  return html`<section id="score" aria-label="Score">${sides.map((_, side) => card(score, side, view))}</section>`;
}
