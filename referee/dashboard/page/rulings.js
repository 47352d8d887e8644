// What the referee has said, open faults first.

import { command } from "./api.js";
import { button, buttons, html, show } from "./dom.js";
import { ORDERS, inches } from "./words.js";

function verdict(call) {
  if (call.topic === "note") return "";
  if (call.topic === "sequence") return "?";
  if (call.waived) return "Waived";
  if (call.verdict === "illegal") return "✕ Illegal";
  if (call.topic === "outcome") return "";
  if (call.on_leeway) return "✓ Passes on leeway";
  return call.verdict === "legal" ? "✓ Legal" : "≈ Too close to call: passes";
}

function nextSteps(call, { game, units, side }) {
  const own = units.find(({ id }) => id === call.unit)?.side;
  // Its own Movement phase may be a whole turn further on.
  const turn = game.uses_orders || own !== side ? game.next_turn : { ...game.next_turn, side, round: call.round + 1 };
  return buttons(
    call.open && [
      call.permitted_by.map((order) => button(`Its Order is ${ORDERS[order]}`, () => command("give_order", { unit: call.unit, order }))),
      button("Waive", () => command("waive", { matter: call.matter })),
    ],
    call.offers.map((action) => button(action, () => command("act", { action, unit: call.unit }))),
    call.topic === "sequence" && button("Yes, it is", () => command("jump_to", { ...turn, after_moving: true })),
  );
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
    html("small", {}, small.filter(Boolean).join(" · ")),
    call.current && !state.replay && nextSteps(call, state),
  );
}

export function drawRulings(state) {
  const { rulings } = state;
  const calls = rulings.toReversed().sort((a, b) => b.open - a.open);
  show("rulings", rulings, () => [
    html("h2", {}, "Rulings"),
    calls.length ? html("ol", {}, calls.map((call) => card(call, state))) : html("small", {}, "Nothing has moved yet."),
  ]);
}
