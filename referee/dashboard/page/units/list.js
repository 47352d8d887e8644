// The units, and what each can do.
/** @import { Unit } from "messages" */
/** @import { View } from "../game/store.js" */

import { button, buttons, field, menu, submitting } from "../common/controls.js";
import { html } from "../common/html.js";
import { baseForReferee, dotted, marked, pointsIn, withoutPoints } from "../common/words.js";
import { command } from "../game/commands.js";
import { ids, letGo, mayPlay, store } from "../game/store.js";
import { abilities, actionMenu, credit, finishButton } from "./actions.js";
import { orderMenu } from "./orders.js";
import { placeByHand } from "./selection.js";

const MOST_RULES = 4; // on its card. Edit shows them all

/** @param {Unit} unit @param {View} view */
function showRanges(unit, view) {
  letGo();
  store.set({ selected: ids(view.models.filter((model) => model.unit === unit.id).slice(0, 1)) });
}

/** @param {Unit | "reserve"} unitForm */
function openForm(unitForm) {
  letGo();
  store.set({ unitForm });
}

/** @param {Unit} unit */
function facts(unit) {
  /** @type {[number, string][]} */
  const places = [
    [unit.on_table, "on the table"],
    [unit.hidden, "of them hidden"],
    [unit.unseen, "taken off"],
    [unit.reserve, unit.to_deploy ? "to deploy" : unit.off_table],
    [unit.casualty, "lost"],
  ];
  return dotted(
    unit.move_inches !== null && `Move ${unit.move_inches}"`,
    pointsIn(unit.rules) && `${pointsIn(unit.rules)} points`,
    ...places.map(([count, where]) => count && `${count} ${where}`),
    unit.joined && `with ${unit.joined}`,
    ...[...unit.done, unit.engaged && "Engaged", ...unit.status],
    ...withoutPoints(unit.rules)
      .filter((rule) => !unit.abilities.includes(rule) && !unit.done.includes(rule))
      .slice(0, MOST_RULES),
  );
}

/** @param {Unit} unit @param {View} view */
function controls(unit, view) {
  const { id, name, arrivals } = unit;
  return buttons(
    Object.keys(arrivals).length > 0 &&
      menu(`Arrival of ${name}`, { "": "Arrive by", ...arrivals }, "", (way) => command("arrive", { unit: id, way })),
    actionMenu(`Actions of ${name}`, "Actions", unit.actions, id),
    view.acting === id && finishButton(),
    unit.joined && button("Leave its unit", () => command("detach", { unit: id })),
    button("Edit", () => openForm(unit), { "aria-label": `Edit ${name}` }),
    unit.reserve > 0 &&
      button("Remove", () => command("disband", { unit: id }), { "aria-label": `Remove from the game: ${name}` }),
  );
}

/** @param {Unit} unit @param {View} view */
const card = (unit, view) => html`<li key=${unit.id} class="card side-${unit.side}">
  <div>
    ${button(marked(unit.side, unit.name), () => showRanges(unit, view), { class: "plain" })}
    ${view.game.orders && !unit.joined && !view.game.setting_up && orderMenu(unit, view)}
  </div>
  <small>${facts(unit)}</small>
  ${abilities(unit)}
  ${mayPlay(view) && view.arrival?.unit !== unit.id && controls(unit, view)}
</li>`;

/** @param {View} view */
const adding = ({ game }) => html`
  ${buttons(game.reserves && button("Add a unit in Reserve", () => openForm("reserve")))}
  <details>
    <summary>Add a model that the camera cannot find</summary>
    <form onSubmit=${submitting(({ base }) => placeByHand({ base: baseForReferee(base) }))}>
      ${field("Base, mm", "base", "60", { required: true })}<button>Place it</button>
    </form>
  </details>
`;

export function Units() {
  const { view } = store.use("view");
  if (view.only_measures || !(view.units.length || mayPlay(view))) return null;
  /** @param {Unit} unit */
  const own = (unit) => Number(unit.side === view.viewer.side);
  return html`<section id="units" aria-label="Units">
    <h2>Units</h2>
    <ul>${view.units.toSorted((a, b) => own(b) - own(a)).map((unit) => card(unit, view))}</ul>
    ${credit(view)}
    ${mayPlay(view) && adding(view)}
  </section>`;
}
