// Each side's secondary missions. One that the table shows to be met says so here, and nowhere else.
/** @import { Held, Secondaries as Cards } from "messages" */
/** @import { View } from "../game/store.js" */

import { LINK, PRIMARY, button, buttons, menu, once } from "../common/controls.js";
import { html } from "../common/html.js";
import { marked } from "../common/words.js";
import { command } from "../game/commands.js";
import { mayPlay, ownSides, store } from "../game/store.js";

/** @param {Held} held @param {number} side @param {boolean} mayScore */
function card({ id, name, points, offered, why, choice }, side, mayScore) {
  /** @param {number} worth */
  const score = (worth) =>
    button(
      worth === offered ? `Score ${worth}` : `+${worth}`,
      once(() => command("score_secondary", { side, card: id, points: worth })),
      { "aria-label": `Score ${worth} for ${name}`, ...(worth === offered && PRIMARY) },
    );
  const discard = button(
    "discard",
    once(() => command("hold_secondary", { side, card: id, held: false })),
    { ...LINK, "aria-label": `Discard ${name}` },
  );
  const pick =
    choice &&
    menu(
      `${name}: ${choice.question}`,
      { "": choice.question, ...choice.options },
      String(choice.chosen ?? ""),
      (picked) => picked && command("hold_secondary", { side, card: id, choice: Number(picked) }),
    );
  const choices = [...new Set(offered ? [offered, ...points] : points)];
  return html`<div key=${id}>
    <p>${name} ${mayScore && html`<small>${discard}</small>`} ${offered > 0 && html`<small class="met">✓ ${why}</small>`}</p>
    ${mayScore && buttons(pick, choices.map(score))}
  </div>`;
}

/** @param {Cards} secondaries @param {number} side @param {View} view */
function hand({ deck, hands, points }, side, view) {
  const isOwn = mayPlay(view) && ownSides(view).includes(side);
  const others = Object.entries(deck).filter(([id]) => !hands[side].some((held) => held.id === id));
  const draw = menu(
    `Draw a card for ${view.sides[side]}`,
    { "": "Draw a card", ...Object.fromEntries(others) },
    "",
    (id) => command("hold_secondary", { side, card: id }),
  );
  return html`<div class="card side-${side}">
    <b>${marked(side, `Secondaries: ${points[side]}`)}</b>
    ${hands[side].map((held) => card(held, side, isOwn))} ${isOwn && buttons(draw)}
  </div>`;
}

export function Secondaries() {
  const { view } = store.use("view");
  const secondaries = view.score?.secondaries;
  if (!secondaries || !view.units.length || (view.game.setting_up && !view.game.over)) return null;
  return html`<section id="secondaries" aria-label="Secondary missions">
    ${view.sides.map((_, side) => hand(secondaries, side, view))}
  </section>`;
}
