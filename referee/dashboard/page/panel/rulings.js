// What the referee has said, open faults first. The first card is large enough to read across the table.
/** @import { ComponentChildren } from "preact" */
/** @import { Button, Call } from "messages" */
/** @import { View } from "../game/store.js" */

import { address } from "../common/api.js";
import { LINK, button, buttons, menu, once } from "../common/controls.js";
import { classes, h, html, useState } from "../common/html.js";
import { isRemark, toneOf, verdict } from "../common/verdicts.js";
import { dotted, inches } from "../common/words.js";
import { send } from "../game/commands.js";
import { FOR_STREAM, RECORDED_GAME, mayPlay, store } from "../game/store.js";
import { examine } from "../replay/dispute.js";

const FEW_CARDS = 6; // until more are asked for
const MOST_CARDS = 60; // the rest are in the replay
const MOST_OTHER_BREACHES = 2;
const GLANCED_AT = 60; // letters. More are read from close by, and would not fit in large type

/** Five models that went too far are one fault. @param {Call} call */
function otherBreaches({ reasons: [first, ...others] }) {
  const breaches = others.filter((reason) => reason.verdict === "illegal" && !(reason.travelled && first.travelled));
  const byRule = new Map(breaches.toReversed().map((reason) => [`${reason.rule} ${reason.travelled}`, reason]));
  return [...byRule.values()]
    .filter(({ rule, travelled }) => rule !== first.rule || travelled !== first.travelled)
    .slice(0, MOST_OTHER_BREACHES);
}

/** @param {Button} answer */
const sending = ({ label, command }) =>
  button(
    label,
    once(() => send(command)),
  );

/** @param {Call} call */
function answers({ title, answers, reading, other_readings: others }) {
  const readings = Object.fromEntries([["", `Not “${reading}”?`], ...others.map(({ label }, index) => [index, label])]);
  const abilities = answers.filter(({ command }) => command.do === "add_rule");
  return [
    buttons(
      answers.filter((each) => !abilities.includes(each)).map(sending),
      others.length > 0 && menu(`What ${title} did`, readings, "", (index) => send(others[Number(index)].command)),
    ),
    abilities.length > 0 && buttons(html`<small>Or it has the ability:</small>`, abilities.map(sending)),
  ];
}

/** @param {Call} call @param {View} view */
function beforeAndAfter({ number, topic, reasons }, { replay }) {
  const isMove = topic === "move" || (topic === "note" && reasons[0]?.travelled); // a base in no unit gets a note
  if (!isMove) return null;
  return replay
    ? button("Before and after", () => examine(number), LINK)
    : html`<a href="?game=live&call=${number}">Before and after</a>`;
}

/** @param {Call} call @param {View} view */
function details({ rules, rule_names, reasons: [first], round, switches, current }, view) {
  const named = rules.map((rule, index) => `${rule_names[index]} (${rule})`);
  return html`<div class="details">
    <small>${dotted(...named, first?.error && `measured to ±${inches(first.error)}`, !view.only_measures && `round ${round}`)}</small>
    ${
      current &&
      mayPlay(view) &&
      buttons(
        switches.map(({ label, command }) =>
          button(
            label,
            once(() => send(command)),
          ),
        ),
      )
    }
  </div>`;
}

/** @param {Call} call */
const wrong = ({ number }) => html`<p class="details">
  <small>Tell us what really happened, and send this file with it. It holds the table's pictures and this moment of the game, but no secret Orders. Nothing is sent from here. </small>
  <a href=${address(`wrong/${number}`, { game: RECORDED_GAME })}>Save the file</a>
</p>`;

/** @param {{ call: Call, view: View, leads: boolean }} props */
function Card({ call, view, leads }) {
  const [opened, setOpened] = useState("");
  /** @param {string} name */
  const opener = (name) =>
    button(name, () => setOpened(opened === name ? "" : name), { ...LINK, "aria-expanded": opened === name });
  const isLarge = leads && call.text.length <= GLANCED_AT && (call.topic !== "note" || call.reasons.length > 0);
  const mayReport = view.viewer.role !== "spectator" && (call.title || call.reasons.length > 0);
  return html`<li class=${classes("card", toneOf(call), call.open && "open", leads && "lead", isLarge && "large-type")}>
    ${call.title && html`<div><b>${call.title}</b><span class="verdict">${verdict(call)}</span></div>`}
    <p class="said">${call.text}</p>
    ${call.open && otherBreaches(call).map((reason) => html`<p>${reason.text}</p>`)}
    ${call.passes_because && html`<p>${call.passes_because}</p>`}
    ${call.current && mayPlay(view) && answers(call)}
    ${
      !FOR_STREAM &&
      html`<small class="links">
      ${call.open && html`<span>${call.rule_names.join(", ")}</span>`}
      ${beforeAndAfter(call, view)}${(call.rules.length > 0 || call.reasons.length > 0) && opener("Details")}${mayReport && opener("That was wrong")}
    </small>`
    }
    ${opened === "Details" && details(call, view)}${opened === "That was wrong" && wrong(call)}
  </li>`;
}

/** A move is ruled on again as each model is put down, and only the last word on it is shown.
 * @param {Call[]} rulings */
function lastWords(rulings) {
  const last = new Map(rulings.map((call) => [isRemark(call) && !call.open ? call.number : call.matter, call]));
  return [...last.values()].sort((a, b) => Number(b.open) - Number(a.open) || b.number - a.number);
}

/** @param {{ children?: ComponentChildren }} props They stand between the cards that matter now and the earlier ones. */
export function Rulings({ children }) {
  const { view } = store.use("view");
  const [showsAll, setShowsAll] = useState(false);
  const calls = lastWords(view.rulings).slice(0, FOR_STREAM ? 1 : MOST_CARDS);
  const pressing = Math.max(calls.filter((call) => call.open).length, 1);
  const cards = calls.map((call, index) =>
    h(Card, { key: call.open ? call.matter : call.number, call, view, leads: index === 0 }),
  );
  const earlier = cards.slice(pressing, showsAll ? undefined : pressing + FEW_CARDS);
  return html`<section id="rulings" aria-label="Rulings">
    <ol>${cards.slice(0, pressing)}</ol>
    ${children}
    <ol>${earlier}</ol>
    ${cards.length > pressing + FEW_CARDS && button(showsAll ? "Fewer rulings" : "Earlier rulings", () => setShowsAll(!showsAll))}
  </section>`;
}
