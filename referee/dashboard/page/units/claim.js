// Asking whose the bases are that have just been put down.
/** @import { Unit } from "messages" */
/** @import { View } from "../game/store.js" */

import { button, buttons, menu, once } from "../common/controls.js";
import { html } from "../common/html.js";
import { marked } from "../common/words.js";
import { command } from "../game/commands.js";
import { ids, letGo, mayAct, store } from "../game/store.js";

/** A button for each that is still to deploy, those that fit best first.
 * @param {View} view @param {number[]} models @param {Unit[]} units */
export function waitingUnits(view, models, units) {
  const base = view.models.find(({ id }) => id === models[0])?.base;
  /** @param {Unit} unit */
  const misfit = (unit) => Math.abs(unit.reserve - models.length);
  return units
    .filter((unit) => unit.to_deploy && unit.reserve)
    .sort((a, b) => Number(b.waiting_base === base) - Number(a.waiting_base === base) || misfit(a) - misfit(b))
    .map(({ id, side, name, reserve }) =>
      button(
        marked(side, `${name} (${reserve})`),
        async () => (await command("assign", { models, unit: id })) && letGo(),
      ),
    );
}

export function Claim() {
  const { view, selected } = store.use("view", "selected");
  const [group] = view.unclaimed;
  if (!group || !mayAct(view) || selected.length) return null;
  const roomy = view.units.filter((unit) => (unit.to_deploy || !view.game.setting_up) && unit.reserve >= group.length);
  const likely = view.claimants.filter(([id]) => ids(roomy).includes(id));
  const others = roomy
    .filter((unit) => !likely.some(([id]) => id === unit.id))
    .map(({ id, side, name, reserve }) => [id, marked(side, `${name} (${reserve})`)]);
  /** @param {number} unit */
  const assign = (unit) => command("assign", { models: group, unit });
  const choices = [
    likely.map(([id, words]) =>
      button(
        words,
        once(() => assign(id)),
      ),
    ),
    others.length > 0 &&
      menu("Another unit", Object.fromEntries([["", "Another unit"], ...others]), "", (id) => assign(Number(id))),
  ];
  return html`<section id="claim" class="asking" aria-label="New bases">
    <h2>Whose ${group.length > 1 ? `are these ${group.length} bases` : "is this base"}?</h2>
    ${!roomy.length && html`<p>No unit has so many to put down. Circle one unit's bases on the table.</p>`}
    ${buttons(
      choices,
      button("Not a model", () => command("dismiss", { models: group })),
    )}
  </section>`;
}
