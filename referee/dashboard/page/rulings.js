// What the referee has said, open faults first.

import { command } from "./api.js";
import { button, buttons, html, show } from "./dom.js";
import { ORDERS, inches } from "./words.js";

function verdict(call) {
  if (call.topic === "note") return "";
  if (call.waived) return "Waived";
  if (call.verdict === "illegal") return "✕ Illegal";
  if (call.topic === "scatter") return call.verdict === "legal" ? "Scatter" : "≈ Too close to call";
  if (call.on_leeway) return "✓ Passes on leeway";
  return call.verdict === "legal" ? "✓ Legal" : "≈ Too close to call: passes";
}

function card(call, live) {
  const [first, ...others] = call.reasons;
  const small = [call.rules.join(", "), first?.error && `±${inches(first.error)}`, `round ${call.round}`];
  const tone = call.topic === "note" || call.waived ? "note" : call.verdict;
  return html(
    "li",
    { class: `card ${tone} ${call.open ? "open" : call.current || call.topic === "note" ? "" : "past"}` },
    call.title && html("div", {}, html("b", {}, call.title), html("span", { class: "verdict" }, verdict(call))),
    html("p", {}, call.text),
    call.open && others.filter((reason) => reason.verdict === "illegal").slice(0, 4).map((reason) => html("p", {}, reason.text)),
    html("small", {}, small.filter(Boolean).join(" · ")),
    call.open && live && buttons(
      call.permitted_by.map((order) => button(`Its Order is ${ORDERS[order]}`, () => command("give_order", { unit: call.unit, order }))),
      button("Waive", () => command("waive", { matter: call.matter })),
    ),
  );
}

export function drawRulings({ rulings, replay }) {
  const calls = rulings.toReversed().sort((a, b) => b.open - a.open);
  show("rulings", rulings, () => [
    html("h2", {}, "Rulings"),
    calls.length ? html("ol", {}, calls.map((call) => card(call, !replay))) : html("small", {}, "Nothing has moved yet."),
  ]);
}
