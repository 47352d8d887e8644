// The figures of a listed unit, as players read and type them.
/** @import { ArmyUnit } from "messages" */
/** @import { Row } from "./drafts.js" */

import { baseForPlayers, baseForReferee, listOf, pointsIn, withPoints, withoutPoints } from "../common/words.js";

/**
 * @typedef {object} Column
 * @property {string} label
 * @property {(unit: ArmyUnit) => string} written
 * @property {(text: string, unit: ArmyUnit) => object} read Gives fields for the referee, which checks them.
 * @property {Record<string, unknown>} [attributes]
 */

/** @type {Record<string, Column>} Each but `name` and `points` is named for its figure. */
export const COLUMNS = {
  name: {
    label: "Unit",
    written: ({ name }) => name,
    read: (name) => ({ name }),
    attributes: { required: true, maxlength: 60 },
  },
  models: {
    label: "Models",
    written: ({ models }) => String(models),
    read: (models) => ({ models }),
    attributes: { required: true, type: "number", min: 1, max: 100 },
  },
  base: {
    label: "Base, mm",
    written: ({ base }) => baseForPlayers(base),
    read: (text) => ({ base: baseForReferee(text) }),
    attributes: { required: true },
  },
  move_inches: {
    label: "Move",
    written: (unit) => String(unit.move_inches ?? ""),
    read: (text) => ({ move_inches: text.trim() || null }),
    attributes: { inputmode: "decimal" },
  },
  type: { label: "Type", written: ({ type }) => type, read: (type) => ({ type }) },
  points: {
    label: "Points",
    written: ({ rules }) => pointsIn(rules),
    read: (text, { rules }) => ({ rules: withPoints(withoutPoints(rules), text) }),
    attributes: { inputmode: "numeric" },
  },
  rules: {
    label: "Rules",
    written: ({ rules }) => withoutPoints(rules).join(", "),
    read: (text, { rules }) => ({ rules: withPoints(listOf(text), pointsIn(rules)) }),
  },
};

/** @param {Row} row @param {string} column @param {string} text @returns {Row} */
export function typedOver(row, column, text) {
  const { unit } = row;
  const sources = column in unit.sources ? { ...unit.sources, [column]: /** @type {const} */ ("typed") } : unit.sources;
  return {
    ...row,
    texts: { ...row.texts, [column]: text },
    unit: { ...unit, ...COLUMNS[column].read(text, unit), sources },
  };
}
