// The dice that the camera last saw thrown, with their photo. Tap a die, and then what it really shows.
// @ts-check
/** @import { Die, State, Throw } from "shown" */

import { command, once, query } from "./api.js";
import { button, buttons, html, show, svg } from "./dom.js";
import { askForArrow } from "./step.js";
import { mayAct, mayPlay, moment } from "./ui.js";
import { turned } from "./viewport.js";
import { SIDE_MARKS, counted } from "./words.js";

const FACES = [1, 2, 3, 4, 5, 6];
const A_FEW = 4; // dice are shown large, and added up. More are counted
const RING_MM = 14;

let picked = { throw: 0, die: 0 };

/** @param {Die} die */
function face({ face, angle, unknown }) {
  if (face !== "arrow" || angle === null) return unknown ? "?" : face === "hit" ? "Hit" : String(face);
  const arrow = svg("path", { d: "M-8 0H8M2-6 8 0 2 6", transform: `rotate(${(turned() ? 180 : 0) - angle})` });
  return svg("svg", { viewBox: "-11 -11 22 22" }, arrow);
}

/** @param {Die} die */
const inWords = ({ face, angle, unknown }) => (unknown ? "not read" : face === "arrow" ? `arrow ${Math.round(angle ?? 0)}°` : face);

/** @param {Throw} thrown @param {number} marked */
function photo({ id, dice, re_rolled, photo: [left, bottom, right, top] }, marked) {
  const box = { x: left, y: -top, width: right - left, height: top - bottom };
  const href = `api/throw/${id}?${query({ ...moment(), dice: dice.length + re_rolled })}`;
  return svg(
    "svg",
    { class: turned() ? "photo turned" : "photo", viewBox: Object.values(box).join(" "), role: "img", "aria-label": "The dice as they lay" },
    svg("image", { ...box, href, preserveAspectRatio: "none", onerror: ({ target }) => target.parentElement?.remove() }),
    marked >= 0 && svg("circle", { cx: dice[marked].at[0], cy: -dice[marked].at[1], r: RING_MM }),
  );
}

/** @param {Throw} thrown @param {number} die */
function corrections({ id, dice, hit_needs_its_arrow }, die) {
  async function say(face, angle = null) {
    if (await command("correct_die", { throw: id, die, face, angle })) picked = { throw: 0, die: 0 };
  }
  const pointing = (face) => () => askForArrow((angle) => say(face, angle));
  if (dice[die].face === "symbol") {
    return [html("p", {}, "What does the logo count as? It will be remembered."), buttons([6, 1].map((face) => button(`A ${face}`, once(() => command("set_logo", { face })))))];
  }
  return [
    html("p", {}, "What does the marked die show?"),
    buttons(FACES.map((face) => button(String(face), once(() => say(face)))), button("Hit", hit_needs_its_arrow ? pointing("hit") : () => say("hit")), button("Arrow…", pointing("arrow"))),
  ];
}

/** @param {Throw} thrown */
function tally({ dice, counts, total }) {
  if (dice.length <= A_FEW) return dice.length > 1 && total !== null && html("p", { class: "tally" }, html("span", {}, html("b", {}, String(total)), " in all"));
  return html("p", { class: "tally" }, counts.map(([need, count]) => html("span", {}, html("b", {}, String(count)), need === 6 ? " × 6" : ` × ${need}+`)));
}

export const giveAway = ({ id, side }, sides) => button(`It was ${sides[1 - side]}'s`, once(() => command("give_throw", { throw: id, side: 1 - side })), { class: "link" });

/** @param {Throw} thrown @param {string[]} sides */
function card(thrown, sides) {
  const { id, dice, side, why, re_rolled, is_asked_for } = thrown;
  const mayCorrect = mayPlay() && thrown.may_be_changed;
  // Nobody is nagged about an unread die that decides nothing, but a logo is asked about once.
  const wanted = dice.findIndex((die) => die.unknown && (is_asked_for || die.face === "symbol"));
  const marked = !mayCorrect ? -1 : picked.throw === id && picked.die < dice.length ? picked.die : wanted;
  const pick = (die) => (picked = { throw: die === marked ? 0 : id, die });
  const highFirst = [...dice.keys()].sort((a, b) => (Number(dice[b].face) || 7) - (Number(dice[a].face) || 7));
  const unread = dice.filter((die) => die.unknown).length;
  const notes = [thrown.side_is_a_guess && `landed in ${sides[side]}'s half`, re_rolled && `${re_rolled} thrown again`, unread && `${unread} not read`, thrown.ignored && "not counted"];
  return html(
    "div",
    { class: `card side-${side} ${dice.length > A_FEW ? "many" : ""} ${is_asked_for && unread ? "waiting" : ""}` },
    html("div", {}, html("b", {}, `${SIDE_MARKS[side]} ${why || counted(dice.length, "die", "dice")}`), html("small", {}, notes.filter(Boolean).join(" · "))),
    html(
      "div",
      { class: "thrown" },
      html("div", { class: "dice" }, highFirst.map((die) => button(face(dice[die]), () => pick(die), { disabled: !mayCorrect, "aria-label": `Die: ${inWords(dice[die])}`, "aria-pressed": String(die === marked) }))),
      photo(thrown, marked),
    ),
    marked >= 0 ? corrections(thrown, marked) : tally(thrown),
    mayAct() && buttons(
      mayPlay() && thrown.may_be_used && button("Use this throw", once(() => command("use_throw", { throw: id })), { class: "primary" }),
      giveAway(thrown, sides),
      mayCorrect && !thrown.ignored && button("Do not count it", once(() => command("ignore_throw", { throw: id })), { class: "link" }),
    ),
  );
}

/** @param {State} state */
export function drawThrow({ throw: thrown, sides }) {
  show("throw", [thrown, picked, mayPlay(), turned()], () => thrown && card(thrown, sides));
}
