// Each side's army as it is being written. It outlasts closing the dialog and reloading the page.

import { ui } from "./ui.js";

// A row is a listed `unit`, with the `id` and `was` (its name) of the game's unit that it stands for, if any.
// `typed` rows were entered by hand, so no imported list takes their place.
const blank = (side) => ({ name: `${ui.state.sides[side]}'s army`, savedAs: null, rows: [], dropped: [], line: "", pasted: "", changed: false });

export const keep = (side, draft) => sessionStorage.setItem(`army-${side}`, JSON.stringify(draft));

function fielded(side) {
  return ui.state.units.filter((unit) => unit.side === side).map(({ id, name, type, move_inches, rules, ...places }) => {
    const base = places.waiting_base ?? ui.state.models.find(({ unit }) => unit === id)?.base ?? "32";
    const models = places.on_table + places.unseen + places.reserve + places.casualty;
    return { id, was: name, standing: models > places.reserve, unit: { name, type, move_inches, rules, models, base, guessed: [] } };
  });
}

// Unsent changes are kept. Otherwise the game has the last word, and the draft only knows what was guessed or typed.
export function draftOf(side) {
  const [draft, inGame] = [JSON.parse(sessionStorage.getItem(`army-${side}`)) ?? blank(side), fielded(side)];
  const isFor = (row) => ({ id, was }) => id === row.id && was === row.was;
  if (draft.changed) {
    const rows = draft.rows.map((row) => (inGame.some(isFor(row)) ? row : { unit: row.unit, typed: row.typed }));
    const others = inGame.filter((row) => ![...rows, ...draft.dropped].some(isFor(row)));
    return { ...draft, rows: [...rows, ...others], dropped: draft.dropped.filter((row) => inGame.some(isFor(row))) };
  }
  if (!inGame.length) return { ...blank(side), line: draft.line, pasted: draft.pasted };
  for (const row of inGame) {
    const sent = draft.rows.find(({ unit }) => unit.name === row.was);
    row.typed = sent?.typed ?? !sent;
    row.unit.guessed = (sent?.unit.guessed ?? []).filter((key) => String(sent.unit[key]) === String(row.unit[key]));
  }
  return { ...draft, rows: inGame, dropped: [] };
}

export function without(draft, gone) {
  return { ...draft, rows: draft.rows.filter((row) => !gone.includes(row)), dropped: [...draft.dropped, ...gone.filter(({ id }) => id)] };
}

// A list takes the place of the last one, and of its namesakes. What was typed, or stands on the table, stays.
export function withList(draft, army, savedAs) {
  const spare = [...draft.rows];
  const rows = structuredClone(army.units).map((unit) => {
    const index = spare.findIndex((row) => row.unit.name === unit.name && (row.id || !row.typed));
    return { ...(index >= 0 && spare.splice(index, 1)[0]), unit, typed: false, fault: null };
  });
  const rest = without({ ...draft, rows: spare }, spare.filter((row) => !row.typed && !row.standing));
  return { ...rest, name: army.name, savedAs, rows: [...rows, ...rest.rows] };
}
