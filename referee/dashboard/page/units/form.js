// Making a unit, of the selected bases or in Reserve, and editing one.
/** @import { Unit } from "messages" */
/** @import { View } from "../game/store.js" */

import { button, choiceField, field, submitting } from "../common/controls.js";
import { html } from "../common/html.js";
import { UNIT_TYPES, baseForReferee, listOf, pointsIn, withPoints, withoutPoints } from "../common/words.js";
import { command } from "../game/commands.js";
import { ids, letGo, mayPlay, selectedModels, store } from "../game/store.js";

// The next unit is likely to be like the last.
let last = { side: "0", type: "infantry", move: "", count: "5", base: "32" };

/** @param {"selection" | "reserve" | Unit} subject @param {Record<string, string>} fields */
async function save(subject, fields) {
  const { name, side, type, move, rules, points, count, base } = fields;
  const profile = { name, type, move_inches: move.trim() || null, rules: withPoints(listOf(rules), points) };
  if (typeof subject === "object") return (await command("edit_unit", { ...profile, unit: subject.id })) && letGo();
  const members =
    subject === "reserve"
      ? { reserve: Array(Number(count)).fill(baseForReferee(base)) }
      : { models: ids(selectedModels(store.get())) };
  last = { ...last, ...fields };
  return (await command("form_unit", { ...profile, side: Number(side), ...members })) && letGo();
}

/** @param {"selection" | "reserve" | Unit} subject @param {View} view */
function form(subject, { game, sides }) {
  const unit = typeof subject === "object" ? subject : null;
  const rules = unit ? withoutPoints(unit.rules).join(", ") : subject === "reserve" ? game.reserve_rule : "";
  return html`<form key=${unit?.id ?? subject} id="unit-form" class="asking" onSubmit=${submitting((fields) => save(subject, fields))}>
    <h2>${unit ? "This unit" : "New unit"}</h2>
    ${field("Name", "name", unit?.name, { class: "most", required: true, maxlength: 60 })}
    ${field("Points", "points", unit && pointsIn(unit.rules), { inputmode: "numeric" })}
    ${choiceField("Side", "side", Object.fromEntries(sides.entries()), String(unit?.side ?? last.side), { disabled: Boolean(unit) })}
    ${choiceField("Type", "type", UNIT_TYPES, unit?.type ?? last.type)}
    ${field("Move, inches", "move", unit ? unit.move_inches : last.move, { inputmode: "decimal", placeholder: game.move_by_type ? "by type" : "" })}
    ${field("Special rules", "rules", rules, { class: "wide", placeholder: "Deep Strike, Charge after advancing" })}
    ${subject === "reserve" && [field("Models", "count", last.count, { type: "number", min: 1, max: 100 }), field("Base, mm", "base", last.base)]}
    <div class="buttons wide"><button class="primary">${unit ? "Save the unit" : "Make the unit"}</button>${button("Cancel", letGo)}</div>
  </form>`;
}

export function UnitForm() {
  const page = store.use("view", "selected", "unitForm");
  const [{ view, unitForm }, models] = [page, selectedModels(page)];
  const areLoose = !view.only_measures && models.every(({ status, unit }) => status === "on_table" && !unit);
  const subject = unitForm ?? (areLoose ? "selection" : null);
  return subject && mayPlay(view) && (subject !== "selection" || models.length) ? form(subject, view) : null;
}
