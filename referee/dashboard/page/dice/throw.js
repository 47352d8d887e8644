// The dice that the camera last saw thrown, with their photo. Tap a die, and then what it really shows.
/** @import { Die, Throw } from "messages" */
/** @import { View } from "../game/store.js" */

import { address } from "../common/api.js";
import { LINK, PRIMARY, button, buttons, once } from "../common/controls.js";
import { classes, h, html, useState } from "../common/html.js";
import { counted, dotted, marked } from "../common/words.js";
import { command } from "../game/commands.js";
import { mayAct, mayPlay, moment, store } from "../game/store.js";
import { isTurned } from "../table/viewport.js";
import { askForArrow } from "./wanted.js";

const FACES = [1, 2, 3, 4, 5, 6];
const A_FEW = 4; // dice are shown large, and added up. More are counted
const RING_MM = 14;

/** @param {Die} die @param {boolean} turned */
function face({ face, angle, unknown }, turned) {
  if (face !== "arrow" || angle === null) return unknown ? "?" : face === "hit" ? "Hit" : String(face);
  return html`<svg viewBox="-11 -11 22 22"><path d="M-8 0H8M2-6 8 0 2 6" transform="rotate(${(turned ? 180 : 0) - angle})" /></svg>`;
}

/** @param {Die} die */
const inWords = ({ face, angle, unknown }) =>
  unknown ? "not read" : face === "arrow" ? `arrow ${Math.round(angle ?? 0)}°` : face;

/** @param {{ thrown: Throw, ringed: Die | undefined, view: View, turned: boolean }} props */
function Photo({
  thrown: {
    id,
    dice,
    re_rolled,
    photo: [left, bottom, right, top],
  },
  ringed,
  view,
  turned,
}) {
  const [missing, setMissing] = useState("");
  const box = { x: left, y: -top, width: right - left, height: top - bottom };
  const href = address(`throw/${id}`, { ...moment(view), dice: dice.length + re_rolled });
  if (missing === href) return null;
  return html`<svg class=${classes("photo", turned && "turned")} viewBox=${Object.values(box).join(" ")} role="img" aria-label="The dice as they lay">
    <image ...${box} href=${href} preserveAspectRatio="none" onError=${() => setMissing(href)} />
    ${ringed && html`<circle cx=${ringed.at[0]} cy=${-ringed.at[1]} r=${RING_MM} />`}
  </svg>`;
}

/** @param {Throw} thrown @param {number} die @param {() => void} done */
function corrections({ id, dice, hit_needs_its_arrow }, die, done) {
  /** @param {Die["face"]} face @param {number | null} angle */
  const say = async (face, angle = null) => (await command("correct_die", { throw: id, die, face, angle })) && done();
  /** @param {Die["face"]} face */
  const pointing = (face) => () => askForArrow((angle) => say(face, angle));
  if (dice[die].face === "symbol") {
    const faces = [6, 1].map((face) =>
      button(
        `A ${face}`,
        once(async () => (await command("set_logo", { face })) && done()),
      ),
    );
    return html`<p>What does the logo count as? It will be remembered.</p>${buttons(faces)}`;
  }
  const hit = button("Hit", hit_needs_its_arrow ? pointing("hit") : () => say("hit"));
  return html`<p>What does the marked die show?</p>
    ${buttons(
      FACES.map((face) =>
        button(
          face,
          once(() => say(face)),
        ),
      ),
      hit,
      button("Arrow…", pointing("arrow")),
    )}`;
}

/** @param {Throw} thrown */
function tally({ dice, counts, total }) {
  if (dice.length <= A_FEW)
    return dice.length > 1 && total !== null && html`<p class="tally"><span><b>${total}</b> in all</span></p>`;
  return html`<p class="tally">${counts.map(([need, count]) => html`<span><b>${count}</b> × ${need}${need < 6 && "+"}</span>`)}</p>`;
}

/** @param {{ id: number, side: number }} thrown @param {View} view */
export const giveAway = ({ id, side }, { sides }) =>
  button(
    `It was ${sides[1 - side]}'s`,
    once(() => command("give_throw", { throw: id, side: 1 - side })),
    LINK,
  );

/** @param {{ thrown: Throw, view: View, turned: boolean }} props */
function Card({ thrown, view, turned }) {
  const [picked, pick] = useState(-1);
  const { id, dice, side, why, re_rolled, is_asked_for } = thrown;
  const mayCorrect = mayPlay(view) && thrown.may_be_changed;
  // Nobody is nagged about an unread die that decides nothing, but a logo is asked about once.
  const wanted = dice.findIndex((die) => die.unknown && (is_asked_for || die.face === "symbol"));
  const ringed = mayCorrect ? (dice[picked] ? picked : wanted) : -1;
  const highFirst = [...dice.keys()].sort((a, b) => (Number(dice[b].face) || 7) - (Number(dice[a].face) || 7));
  const unread = dice.filter((die) => die.unknown).length;
  const notes = dotted(
    thrown.side_is_a_guess && `landed in ${view.sides[side]}'s half`,
    re_rolled && `${re_rolled} thrown again`,
    unread && `${unread} not read`,
    thrown.ignored && "not counted",
  );
  /** @param {number} die */
  const dieButton = (die) =>
    button(face(dice[die], turned), () => pick(die === ringed ? -1 : die), {
      disabled: !mayCorrect,
      "aria-label": `Die: ${inWords(dice[die])}`,
      "aria-pressed": die === ringed,
    });
  const controls = buttons(
    mayPlay(view) &&
      thrown.may_be_used &&
      button(
        "Use this throw",
        once(() => command("use_throw", { throw: id })),
        PRIMARY,
      ),
    giveAway(thrown, view),
    mayCorrect &&
      !thrown.ignored &&
      button(
        "Do not count it",
        once(() => command("ignore_throw", { throw: id })),
        LINK,
      ),
  );
  const isWaiting = mayPlay(view) && ((is_asked_for && unread > 0) || thrown.may_be_used);
  return html`<div id="throw" class=${classes("card", `side-${side}`, dice.length > A_FEW && "many", isWaiting && "waiting")} role="group" aria-label="The last throw">
    <div><b>${marked(side, why || counted(dice.length, "die", "dice"))}</b><small>${notes}</small></div>
    <div class="thrown"><div class="dice">${highFirst.map(dieButton)}</div>${h(Photo, { thrown, ringed: dice[ringed], view, turned })}</div>
    ${ringed >= 0 ? corrections(thrown, ringed, () => pick(-1)) : tally(thrown)}
    ${mayAct(view) && controls}
  </div>`;
}

export function LastThrow() {
  const page = store.use("view", "turned");
  const { view } = page;
  return view.throw && h(Card, { key: view.throw.id, thrown: view.throw, view, turned: isTurned(page) });
}
