// What the referee has said, open faults first.

import { command } from "./api.js";
import { button, buttons, html, show } from "./dom.js";
import { examine } from "./timeline.js";
import { mayAct, ui } from "./ui.js";
import { ORDERS, inches } from "./words.js";

const MOST_CARDS = 60; // the rest are in the replay

function verdict(call) {
  if (call.topic === "note") return "";
  if (call.topic === "sequence") return "?";
  if (call.waived) return "Waived";
  if (call.verdict === "illegal") return "✕ Illegal";
  if (call.topic === "outcome") return "";
  if (call.on_leeway) return "✓ Passes on leeway";
  return call.verdict === "legal" ? "✓ Legal" : "≈ Too close to call: passes";
}

function itsMovementPhase(unit, { game, units, round, side, phase }) {
  const own = game.uses_orders ? 0 : units.find(({ id }) => id === unit)?.side;
  const stillToCome = own > side || game.phases.indexOf(phase) < game.phases.indexOf("movement");
  return { round: stillToCome ? round : round + 1, side: own, phase: "movement", after_moving: true };
}

function take(action, unit, { unseen }) {
  if (unit === null) return command("mark_casualties", { models: unseen.map(({ id }) => id) });
  return command("act", { action, unit });
}

function nextSteps(call, state) {
  return buttons(
    call.open && [
      call.permitted_by.map((order) => button(`Its Order is ${ORDERS[order]}`, () => command("give_order", { unit: call.unit, order }))),
      button("Waive", () => command("waive", { matter: call.matter })),
      call.rules.map((rule) => button(`Switch ${rule} off`, () => command("switch_rule", { rule, on: false }))),
    ],
    !call.open && !call.waived && call.permitted_by.length > 0 && button("No, it is Advancing", () => command("give_order", { unit: call.unit, order: "advance" })),
    call.offers.map((action) => button(action, () => take(action, call.unit, ui.state))),
    call.topic === "sequence" && call.unit && button("Yes, it is", () => command("jump_to", itsMovementPhase(call.unit, state))),
  );
}

function beforeAndAfter({ number }, { replay }) {
  if (replay) return button("before and after", () => examine(number), { class: "link" });
  return html("a", { href: `?game=live&call=${number}` }, "before and after");
}

function card(call, state) {
  const [first, ...others] = call.reasons;
  const small = [call.rules.join(", "), first?.error && `±${inches(first.error)}`, `round ${call.round}`];
  const tone = ["note", "outcome", "sequence"].includes(call.topic) || call.waived ? "note" : call.verdict;
  return html(
    "li",
    { class: `card ${tone} ${call.open ? "open" : call.current || call.topic === "note" ? "" : "past"}` },
    call.title && html("div", {}, html("b", {}, call.title), html("span", { class: "verdict" }, verdict(call))),
    html("p", {}, call.text),
    call.open && others.filter((reason) => reason.verdict === "illegal").slice(0, 4).map((reason) => html("p", {}, reason.text)),
    html("small", {}, small.filter(Boolean).join(" · "), call.topic === "move" && [" · ", beforeAndAfter(call, state)]),
    call.current && mayAct() && nextSteps(call, state),
  );
}

export function drawRulings(state) {
  const { rulings } = state;
  const calls = rulings.toReversed().sort((a, b) => b.open - a.open).slice(0, MOST_CARDS);
  show("rulings", rulings, () => [
    html("h2", {}, "Rulings"),
    calls.length ? html("ol", {}, calls.map((call) => card(call, state))) : html("small", {}, "Nothing has moved yet."),
  ]);
}
