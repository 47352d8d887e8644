// What the referee has said, open faults first. The first card is large enough to read across the table.
// @ts-check
/** @import { Call, State } from "shown" */

import { once, send } from "./api.js";
import { examine } from "./dispute.js";
import { button, buttons, choice, html, show } from "./dom.js";
import { mayPlay } from "./ui.js";
import { inches } from "./words.js";

const MOST_CARDS = 60; // the rest are in the replay
const MOST_OTHER_BREACHES = 2;

const isRemark = ({ topic }) => ["note", "outcome", "due"].includes(topic);

/** @param {Call} call */
function verdict(call) {
  if (call.waived) return "Waived";
  if (call.let_stand) return "Let stand";
  if (call.verdict === "illegal") return "✕ Illegal";
  if (isRemark(call)) return "";
  if (call.amber) return "⚠ Check";
  if (call.on_leeway) return "✓ Passes on leeway";
  return call.verdict === "legal" ? "✓ Legal" : "≈ Too close to call: passes";
}

/** @param {Call} call */
export function toneOf(call) {
  if (isRemark(call) || call.waived || call.let_stand) return "note";
  return call.amber ? "amber" : call.verdict;
}

/** @param {Call} call */
function nextSteps({ title, answers, reading, other_readings: others }) {
  const labels = Object.fromEntries([["", `Read as: ${reading}`], ...others.map(({ label }, index) => [`r${index}`, label])]);
  return buttons(
    answers.map(({ label, command }) => button(label, once(() => send(command)))),
    others.length > 0 && choice(`What ${title} did`, labels, "", (key) => send(others[Number(key.slice(1))].command)),
  );
}

// Five models that went too far are one fault.
/** @param {Call} call */
function otherBreaches({ reasons: [first, ...others] }) {
  const breaches = others.filter((reason) => reason.verdict === "illegal" && !(reason.travelled && first.travelled));
  const byRule = new Map(breaches.toReversed().map((reason) => [`${reason.rule} ${reason.travelled}`, reason]));
  return [...byRule.values()].filter((reason) => reason.rule !== first.rule || reason.travelled !== first.travelled).slice(0, MOST_OTHER_BREACHES);
}

/** @param {Call} call @param {State} state */
function beforeAndAfter({ number }, { replay }) {
  if (replay) return button("before and after", () => examine(number), { class: "link" });
  return html("a", { href: `?game=live&call=${number}` }, "before and after");
}

/** @param {Call} call @param {State} state @param {boolean} leads */
function card(call, state, leads) {
  const [first] = call.reasons;
  const isMove = call.topic === "move" || (call.topic === "note" && first?.travelled); // a base in no unit gets a note
  const small = [call.rules.join(", "), first?.error && `±${inches(first.error)}`, `round ${call.round}`];
  return html(
    "li",
    { class: `card ${toneOf(call)} ${call.open ? "open" : ""} ${leads ? "lead" : ""}` },
    call.title && html("div", {}, html("b", {}, call.title), html("span", { class: "verdict" }, verdict(call))),
    html("p", {}, call.text),
    call.open && otherBreaches(call).map((reason) => html("p", {}, reason.text)),
    html("small", {}, small.filter(Boolean).join(" · "), isMove && [" · ", beforeAndAfter(call, state)]),
    call.current && mayPlay() && nextSteps(call),
  );
}

// A move is ruled on again as each model is put down, and only the last word on it is shown. Newest first.
/** @param {Call[]} rulings */
function lastWords(rulings) {
  const subject = (call) => (isRemark(call) && !call.open ? call.number : call.matter);
  return [...new Map(rulings.map((call) => [subject(call), call])).values()].sort((a, b) => b.number - a.number);
}

/** @param {State} state */
export function drawRulings(state) {
  const { rulings, paused } = state;
  show("rulings", [rulings, paused], () => {
    const calls = lastWords(rulings).sort((a, b) => Number(b.open) - Number(a.open)).slice(0, MOST_CARDS);
    return calls.length ? html("ol", {}, calls.map((call, index) => card(call, state, index === 0))) : html("small", {}, "Nothing has moved yet.");
  });
}
