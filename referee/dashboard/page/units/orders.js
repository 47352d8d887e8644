// Giving Orders, and agreeing to have them shown.
/** @import { Unit } from "messages" */
/** @import { View } from "../game/store.js" */

import { PRIMARY, button, buttons, menu, once } from "../common/controls.js";
import { html } from "../common/html.js";
import { counted, marked } from "../common/words.js";
import { command } from "../game/commands.js";
import { mayPlay, store } from "../game/store.js";

/** @param {Unit} unit @param {View} view */
export function orderMenu({ id, name, side, order, order_is_secret: isSecret }, view) {
  const orders = view.game.orders ?? {};
  const shown = order && `Order: ${orders[order] ?? "Hidden"}`;
  if (!mayPlay(view) || view.viewer.side === 1 - side) return shown;
  // One that has been shown is not left selected, or the same could not be chosen for the next round.
  const chosen = isSecret && order && order in orders ? order : "";
  const options = chosen ? orders : { "": shown || "Enter an Order", ...orders };
  return menu(`Order for ${name}`, options, chosen, (given) => command("give_order", { unit: id, order: given }));
}

/** A phone speaks for its own side, and the shared screen for both. @param {boolean[]} ready @param {View} view */
function readyButton(ready, { viewer: { side }, sides }) {
  if (side === null)
    return button(
      "Show the Orders",
      () => confirm("Are you both ready? This shows both sides' Orders.") && command("ready"),
    );
  if (ready[side]) return html`<small>Waiting for ${sides[1 - side]}.</small>`;
  return button(
    "Ready",
    once(() => command("ready")),
    PRIMARY,
  );
}

export function Orders() {
  const { view } = store.use("view");
  const { ready, sides, units } = view;
  if (!ready) return null;
  const lines = sides.map((name, side) => {
    const given = units.filter((unit) => unit.side === side && unit.order_is_secret).length;
    return html`<p><b>${marked(side, name)} is ${ready[side] ? "ready ✓" : "not ready"}</b> <small>${counted(given, "Order")}</small></p>`;
  });
  return html`<section id="orders" class="asking" aria-label="Secret Orders">
    <h2>Secret Orders</h2>
    ${lines}${mayPlay(view) && buttons(readyButton(ready, view))}
  </section>`;
}
