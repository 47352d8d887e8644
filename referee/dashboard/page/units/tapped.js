// The unit whose model has been tapped: what it has done this turn, what it may still do, and what has been measured.
/** @import { ComponentChildren } from "preact" */
/** @import { Prospects, Unit } from "messages" */
/** @import { View } from "../game/store.js" */

import { button, buttons, once } from "../common/controls.js";
import { h, html } from "../common/html.js";
import { dotted, inches, marked } from "../common/words.js";
import { act } from "../game/commands.js";
import { mayPlay, selectedModels, selectedUnit, store } from "../game/store.js";
import { heightOf } from "../table/board.js";
import { abilities, actionMenu, credit, finishButton } from "./actions.js";
import { ShadeMenu } from "./sight.js";

/** @param {Unit} unit @param {string[]} likely @param {View} view */
function acts({ id, name, actions }, likely, view) {
  const others = Object.fromEntries(Object.entries(actions).filter(([action]) => !likely.includes(action)));
  return [
    likely.map(
      (action) =>
        action in actions &&
        button(
          actions[action],
          once(() => act(action, id)),
        ),
    ),
    view.acting === id && finishButton(),
    actionMenu(`More actions of ${name}`, "More", others, id),
  ];
}

/** @param {string} kind @param {string[]} heads @param {ComponentChildren[][]} rows Cells past the heads are left out. */
const part = (kind, heads, rows) =>
  rows.length > 0 &&
  html`<tbody class=${kind}>
    <tr>${heads.map((head) => html`<th>${head}</th>`)}</tr>
    ${rows.map((cells) => html`<tr>${heads.map((_, index) => html`<td>${cells[index]}</td>`)}</tr>`)}
  </tbody>`;

/** @param {Prospects} prospects */
function odds({ charges, threats }) {
  const heads = ["To charge", "From here", ...(charges.some((charge) => charge.after_moving) ? ["After a move"] : [])];
  return html`<table>
    ${part(
      "charges",
      heads,
      charges.map((each) => [
        html`${each.target} <small>${inches(each.length)}</small>`,
        each.from_here ?? "too far",
        each.after_moving,
      ]),
    )}
    ${part(
      "threats",
      ["In range of", "Even odds", "At most"],
      threats.map(({ unit, even_odds, at_most }) => [unit, inches(even_odds), inches(at_most)]),
    )}
  </table>`;
}

export function Tapped() {
  const page = store.use("view", "selected", "likely", "prospects");
  const [{ view, likely, prospects }, unit, models] = [page, selectedUnit(page), selectedModels(page)];
  if (!unit) return null;
  return html`<section id="tapped" class="card side-${unit.side}" aria-label="The tapped unit">
    <div><b class="large">${marked(unit.side, unit.name)}</b>${unit.move_inches !== null && html`<small>Move ${unit.move_inches}"</small>`}</div>
    ${!view.game.setting_up && html`<p>This turn: ${unit.done.join(", ") || "nothing yet"}.</p>`}
    <small>${dotted(models.length === 1 && heightOf(models[0]), unit.engaged && "Engaged", ...unit.status)}</small>
    ${abilities(unit)}
    ${buttons(mayPlay(view) && view.arrival?.unit !== unit.id && acts(unit, likely ?? [], view), h(ShadeMenu, { side: view.viewer.side ?? unit.side }))}
    ${prospects && odds(prospects)}
    ${credit(view)}
  </section>`;
}

export function Measures() {
  const { distance, ranges, sighting } = store.use("distance", "ranges", "sighting");
  const coherency = ranges?.coherency;
  return html`<section id="measures" class="card guide" aria-label="Measured" aria-live="polite">
    ${distance && html`<b class="length">${inches(distance.length)}<small> ±${inches(distance.error)}</small></b><small>${distance.to}${sighting && ", between the two tapped bases"}</small>`}
    ${coherency && html`<p>${coherency.verdict === "illegal" ? "✕" : "✓"} ${coherency.text}</p>`}
  </section>`;
}
