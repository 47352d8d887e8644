// Each side's army as it is being written. It outlasts closing the dialog and reloading the page.

import { getJson } from "./api.js";
import { ui } from "./ui.js";

// A row is a listed `unit`, with the `id` and `was` (its name) of the game's unit that it stands for, if any.
// `typed` rows were entered by hand, so no imported list takes their place.
const blank = (side) => ({ name: `${ui.state.sides[side]}'s army`, savedAs: null, rows: [], dropped: [], line: "", pasted: "", changed: false });

export const keep = (side, draft) => sessionStorage.setItem(`army-${side}`, JSON.stringify(draft));

async function fielded(side) {
  const units = await getJson("muster", { side });
  return units.map(({ id, unit, has_been_on_the_table }) => ({ id, was: unit.name, standing: has_been_on_the_table, unit }));
}

// Unsent changes are kept. Otherwise the game has the last word, and the draft only knows which rows were typed.
export async function draftOf(side) {
  const inGame = await fielded(side);
  const draft = JSON.parse(sessionStorage.getItem(`army-${side}`)) ?? blank(side);
  const isFor = (row) => ({ id, was }) => id === row.id && was === row.was;
  if (draft.changed) {
    const rows = draft.rows.map((row) => (inGame.some(isFor(row)) ? row : { unit: row.unit, typed: row.typed }));
    const others = inGame.filter((row) => ![...rows, ...draft.dropped].some(isFor(row)));
    return { ...draft, rows: [...rows, ...others], dropped: draft.dropped.filter((row) => inGame.some(isFor(row))) };
  }
  if (!inGame.length) return { ...blank(side), line: draft.line, pasted: draft.pasted };
  const sent = [...draft.rows];
  for (const row of inGame) {
    const index = sent.findIndex(({ unit }) => unit.name === row.was);
    row.typed = index < 0 || sent.splice(index, 1)[0].typed;
  }
  return { ...draft, rows: inGame, dropped: [] };
}

export function without(draft, gone) {
  return { ...draft, rows: draft.rows.filter((row) => !gone.includes(row)), dropped: [...draft.dropped, ...gone.filter(({ id }) => id)] };
}

// What a player has typed over a guess outlasts reading the list again.
function keepingTyped(old, unit) {
  for (const [figure, source] of Object.entries(old?.sources ?? {})) {
    if (source === "typed" && unit.guessed.includes(figure)) [unit[figure], unit.sources[figure]] = [old[figure], source];
  }
  return unit;
}

// A list takes the place of the last one, and of its namesakes. What was typed, or stands on the table, stays.
export function withList(draft, army, savedAs) {
  const spare = [...draft.rows];
  const rows = structuredClone(army.units).map((unit) => {
    const index = spare.findIndex((row) => row.unit.name === unit.name && (row.id || !row.typed));
    const [old] = index < 0 ? [] : spare.splice(index, 1);
    return { ...old, unit: keepingTyped(old?.unit, unit), typed: false, fault: null };
  });
  const rest = without({ ...draft, rows: spare }, spare.filter((row) => !row.typed && !row.standing));
  return { ...rest, name: army.name, savedAs, rows: [...rows, ...rest.rows] };
}
