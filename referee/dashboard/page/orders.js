// Giving Orders, and agreeing to have them shown.
// @ts-check
/** @import { State, Unit } from "shown" */

import { command, once } from "./api.js";
import { button, buttons, choice, html, show } from "./dom.js";
import { mayPlay, ui } from "./ui.js";
import { SIDE_MARKS, counted } from "./words.js";

/** @param {Unit} unit @param {State} state */
export function orderMenu({ id, name, side, order, order_is_secret: isSecret }, { viewer, game }) {
  const orders = game.orders ?? {};
  const shown = order ? { hidden: "Hidden", ...orders }[order] : "";
  if (!mayPlay() || ![null, side].includes(viewer.side)) return shown;
  // One that has been shown is not left selected, or the same could not be chosen for the next round.
  const chosen = isSecret && order && order in orders ? order : "";
  const options = chosen ? orders : { "": `Order: ${shown || "by token"}`, ...orders };
  return choice(`Order for ${name}`, options, chosen, (given) => command("give_order", { unit: id, order: given }));
}

// A phone speaks for its own side, and the shared screen for both.
/** @param {boolean[]} ready */
function readyButton(ready) {
  const { viewer: { side }, sides } = ui.state;
  if (side === null) return button("Show the Orders", () => confirm("Are you both ready? This shows both sides' Orders.") && command("ready"));
  if (ready[side]) return html("small", {}, `Waiting for ${sides[1 - side]}.`);
  return button("Ready", once(() => command("ready")), { class: "primary" });
}

/** @param {State} state */
export function drawOrders({ ready, sides, units }) {
  const given = sides.map((_, side) => units.filter((unit) => unit.side === side && unit.order_is_secret).length);
  show("orders", [ready, given, mayPlay()], () => ready && [
    html("h2", {}, "Secret Orders"),
    sides.map((name, side) => html("p", {}, html("b", {}, `${SIDE_MARKS[side]} ${name} is ${ready[side] ? "ready ✓" : "not ready"}`), html("small", {}, ` ${counted(given[side], "Order")}`))),
    mayPlay() && buttons(readyButton(ready)),
  ]);
}
