// Each side's army as it is being written. It outlasts closing the dialog and reloading the page.
/** @import { Army, ArmyUnit, Roster } from "messages" */

import { get } from "../common/api.js";
import { SIDE_NAMES } from "../common/words.js";

/**
 * @typedef {object} Row
 * @property {number} key
 * @property {ArmyUnit} unit As far as the referee has understood it.
 * @property {Record<string, string>} [texts] What has been typed over its figures, by column.
 * @property {boolean} [typed] It was entered by hand, so no imported list takes its place.
 * @property {string | null} [fault]
 * @property {number} [id] Of the game's unit that it stands for, if any,
 * @property {string} [was] and that unit's name,
 * @property {boolean} [standing] and whether it has been on the table.
 */
/**
 * @typedef {object} Draft
 * @property {string} name
 * @property {string | null} savedAs
 * @property {Row[]} rows
 * @property {Row[]} dropped
 * @property {string} line A unit that is being typed.
 * @property {string} pasted
 * @property {string[]} [notes] On the list that was last read,
 * @property {string[]} [unread] and its lines that look like a unit and were left out.
 * @property {boolean} changed Since the game was last sent it.
 */

export const newKey = () => Math.random();

/** @param {number} side @returns {Draft} */
const blank = (side) => ({
  name: `${SIDE_NAMES[side]}'s army`,
  savedAs: null,
  rows: [],
  dropped: [],
  line: "",
  pasted: "",
  changed: false,
});

/** @param {number} side @param {Draft} draft */
export const keep = (side, draft) => sessionStorage.setItem(`army-draft-${side}`, JSON.stringify(draft));

/** @param {Row} row @returns {(other: Row) => boolean} */
const isFor =
  (row) =>
  ({ id, was }) =>
    id === row.id && was === row.was;

/** Unsent changes are kept. Otherwise the game has the last word, and the draft only knows which rows were typed.
 * @param {number} side @returns {Promise<Draft>} */
export async function draftOf(side) {
  /** @type {Row[]} */
  const inGame = (await get("muster", { side })).map(({ id, unit, has_been_on_the_table: standing }) => ({
    key: newKey(),
    id,
    was: unit.name,
    standing,
    unit,
  }));
  /** @type {Draft} */
  const draft = JSON.parse(sessionStorage.getItem(`army-draft-${side}`) ?? "null") ?? blank(side);
  if (draft.changed) {
    const rows = draft.rows.map((row) =>
      inGame.some(isFor(row)) ? row : { key: row.key, unit: row.unit, texts: row.texts, typed: row.typed },
    );
    const others = inGame.filter((row) => ![...rows, ...draft.dropped].some(isFor(row)));
    return { ...draft, rows: [...rows, ...others], dropped: draft.dropped.filter((row) => inGame.some(isFor(row))) };
  }
  if (!inGame.length) return { ...blank(side), line: draft.line, pasted: draft.pasted };
  const sent = [...draft.rows];
  const rows = inGame.map((row) => {
    const index = sent.findIndex(({ unit }) => unit.name === row.was);
    return { ...row, typed: index < 0 || sent.splice(index, 1)[0].typed };
  });
  return { ...draft, rows, dropped: [] };
}

/** @param {Draft} draft @param {Row[]} gone @returns {Draft} */
export const without = (draft, gone) => ({
  ...draft,
  rows: draft.rows.filter((row) => !gone.some(({ key }) => key === row.key)),
  dropped: [...draft.dropped, ...gone.filter(({ id }) => id)],
});

/** What a player has typed over a guess outlasts reading the list again.
 * @param {ArmyUnit | undefined} old @param {ArmyUnit} unit @returns {ArmyUnit} */
function keepingTyped(old, unit) {
  const kept = unit.guessed.filter((figure) => old?.sources[figure] === "typed");
  const [figures, sources] = [kept.map((figure) => [figure, old?.[figure]]), kept.map((figure) => [figure, "typed"])];
  return { ...unit, ...Object.fromEntries(figures), sources: { ...unit.sources, ...Object.fromEntries(sources) } };
}

/** A list takes the place of the last one, and of its namesakes. What was typed, or stands on the table, stays.
 * @param {Draft} draft @param {Army & Partial<Roster>} army @param {string | null} savedAs @returns {Draft} */
export function withList(draft, army, savedAs) {
  const spare = [...draft.rows];
  const rows = army.units.map((unit) => {
    const index = spare.findIndex((row) => row.unit.name === unit.name && (row.id || !row.typed));
    const old = index < 0 ? undefined : spare.splice(index, 1)[0];
    return { ...old, key: newKey(), unit: keepingTyped(old?.unit, unit), texts: {}, typed: false, fault: null };
  });
  const rest = without(
    { ...draft, rows: spare },
    spare.filter((row) => !row.typed && !row.standing),
  );
  return { ...rest, name: army.name, savedAs, notes: army.notes, unread: army.unread, rows: [...rows, ...rest.rows] };
}
