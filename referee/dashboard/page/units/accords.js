// Playing by intent: one player says it, and the other agrees.
/** @import { Accord, Unit } from "messages" */
/** @import { View } from "../game/store.js" */

import { LINK, PRIMARY, button, buttons, menu, once } from "../common/controls.js";
import { html } from "../common/html.js";
import { marked } from "../common/words.js";
import { command } from "../game/commands.js";
import { mayPlay, ownSides, selectedPair, selectedUnit, store } from "../game/store.js";

const DISTANCES = [1, 2, 3, 6, 8, 9, 12, 15, 18, 24, 30, 36, 48]; // inches, that rules and weapons turn on

/** A phone speaks for its own unit, and the shared screen for the one that was tapped first.
 * @param {{ unit: Unit, target: Unit }} pair @param {View} view */
export function sayAccord({ unit, target }, view) {
  if (!mayPlay(view)) return null;
  const [own, other] = ownSides(view).includes(unit.side) ? [unit, target] : [target, unit];
  /** @param {number | null} over_inches */
  const say = (over_inches) => command("say_accord", { unit: own.id, other: other.id, over_inches });
  const distances = Object.fromEntries(DISTANCES.map((each) => [each, `Over ${each}" away`]));
  return buttons(
    button(marked(own.side, "I am out of sight"), () => say(null)),
    menu("I am over a distance away", { "": marked(own.side, "I am over…"), ...distances }, "", (over) =>
      say(Number(over)),
    ),
  );
}

/** @param {Accord} accord @param {View} view */
function card({ unit, other, over_inches, side, text, is_agreed }, view) {
  /** @param {boolean} agrees */
  const answer = (agrees) => once(() => command("answer_accord", { unit, other, over_inches, agrees }));
  if (is_agreed)
    return html`<p class="card legal">
      <span>Agreed until either moves: ${text}. ${mayPlay(view) && button("take back", answer(false), LINK)}</span>
    </p>`;
  const [hearer, mayAgree] = [view.sides[1 - side], ownSides(view).includes(1 - side)];
  const answers = mayAgree
    ? [button(`${hearer} agrees`, answer(true), PRIMARY), button("No", answer(false))]
    : [html`<small>Waiting for ${hearer} to agree.</small>`, button("take back", answer(false), LINK)];
  return html`<div class="card side-${side}"><b>${text}?</b>${mayPlay(view) && buttons(answers)}</div>`;
}

/** Shows the accords that wait for an answer, and those of the units that are picked. */
export function Accords() {
  const page = store.use("view", "selected");
  const [{ view }, pair] = [page, selectedPair(page)];
  const picked = (pair ? [pair.unit, pair.target] : [selectedUnit(page)]).map((unit) => unit?.id);
  const shown = view.accords.filter(
    ({ is_agreed, unit, other }) => !is_agreed || picked.every((id) => id === unit || id === other),
  );
  if (!shown.length) return null;
  return html`<section id="accords" aria-label="Playing by intent" aria-live="polite">
    ${shown.map((accord) => card(accord, view))}
  </section>`;
}
