// Importing, pasting, typing, correcting and saving the army that is open.
/** @import { Shelf } from "messages" */
/** @import { Draft, Row } from "./drafts.js" */

import { refuse } from "../common/alert.js";
import { attempt, get, post, whyItFailed } from "../common/api.js";
import { createStore } from "../common/store.js";
import { isHost, store } from "../game/store.js";
import { draftOf, keep, newKey, withList } from "./drafts.js";

const MOST_MB = 10;

/** @type {{ side: number | null, draft: Draft, before: Draft | null, shelf: Shelf }} With no side, none is open. */
const closed = { side: null, draft: /** @type {never} */ (null), before: null, shelf: { armies: [], problems: [] } };
export const army = createStore(closed);

/** @param {number} side */
export async function openArmy(side) {
  try {
    const shelf = isHost(store.get().view) ? await get("armies") : closed.shelf;
    army.set({ side, draft: await draftOf(side), before: null, shelf });
  } catch (error) {
    refuse(whyItFailed(error));
  }
}

export const closeArmy = () => army.set({ side: null });

/** @param {Partial<Draft>} changes */
export function note(changes) {
  const { side, draft } = army.get();
  army.set({ draft: { ...draft, ...changes } });
  if (side !== null) keep(side, army.get().draft);
}

/** @param {Draft} next @param {boolean} mayBeUndone */
export function become(next, mayBeUndone = true) {
  army.set({ before: mayBeUndone ? army.get().draft : null });
  note({ ...next, changed: true });
}

/** @param {number} key @param {(row: Row) => Row} change */
export const changeRow = (key, change) =>
  note({ rows: army.get().draft.rows.map((row) => (row.key === key ? change(row) : row)), changed: true });

let queue = Promise.resolve();

/** Each job waits for those before it, and then does whatever is still to be done. So no click is lost, or done twice.
 * @param {() => Promise<unknown>} job */
export const inTurn = (job) =>
  (queue = queue.then(async () => void (army.get().side === null || (await job()))).catch(reportError));

/** Whether the file is too large. If so, the player is told. @param {File} file */
function isTooLarge(file) {
  if (file.size <= MOST_MB * 2 ** 20) return false;
  refuse(`That file is over the limit of ${MOST_MB} MB.`);
  return true;
}

/** Says whether it could be read. @param {File} file */
export async function importList(file) {
  const list = isTooLarge(file) ? null : await post("armies/import", file);
  if (list) become(withList(army.get().draft, list, null));
  return Boolean(list);
}

/** @param {File} file */
export async function addCatalogue(file) {
  const said = isTooLarge(file) ? null : await post("armies/catalogue", file);
  if (said) note({ notes: [said] });
}

export async function readPasted() {
  const { pasted } = army.get().draft;
  if (pasted.trim() && (await importList(new File([pasted], "list.txt")))) note({ pasted: "" });
}

// Says whether no line is left waiting.
export async function addLine() {
  const { line } = army.get().draft;
  if (!line.trim()) return true;
  const unit = await post("armies/line", { line });
  const { draft } = army.get(); // the next line may have been begun in the meantime
  if (unit)
    become(
      { ...draft, line: draft.line.replace(line, ""), rows: [...draft.rows, { key: newKey(), unit, typed: true }] },
      false,
    );
  return Boolean(unit);
}

/** Shows the row as the referee reads it, or marks it with why it cannot. @param {number} key */
export async function check(key) {
  const sent = army.get().draft.rows.find((row) => row.key === key)?.unit;
  if (!sent) return;
  const { answer, error = null } = await attempt("armies/unit", sent);
  // A row that is being typed in is left as it is typed.
  const isInHand = document.activeElement?.closest("[data-row]")?.getAttribute("data-row") === String(key);
  const column = isInHand ? document.activeElement?.getAttribute("data-column") : null;
  changeRow(key, (row) => {
    if (!answer || row.unit !== sent) return { ...row, fault: error };
    return {
      ...row,
      fault: null,
      unit: answer,
      texts: Object.fromEntries(Object.entries(row.texts ?? {}).filter(([each]) => each === column)),
    };
  });
}

/** @param {string} refusal Of the whole army. */
async function markFaults(refusal) {
  for (const { key } of army.get().draft.rows) await check(key);
  const { rows } = army.get().draft;
  const isMarked = rows.some(({ fault }) => fault);
  const [named] = rows
    .filter(({ unit }) => refusal.startsWith(unit.name))
    .sort((a, b) => b.unit.name.length - a.unit.name.length);
  if (named && !isMarked) changeRow(named.key, (row) => ({ ...row, fault: refusal }));
  refuse(isMarked || named ? "Correct the unit that is marked." : refusal);
  requestAnimationFrame(() => document.querySelector(".faulty")?.scrollIntoView({ block: "center" }));
}

/** Only an army that the game has accepted is saved, and a saved one changes only when that is asked for.
 * @param {boolean} replacesSaved */
export async function muster(replacesSaved) {
  if (army.get().draft.pasted.trim()) return readPasted(); // its guesses are to be seen first
  if (!(await addLine())) return;
  const {
    side,
    draft: { rows, dropped, name, savedAs },
  } = army.get();
  const units = rows.map(({ unit }) => unit);
  const { error } = await attempt("muster", {
    side,
    units,
    corrects: rows.map(({ id }) => id ?? null),
    dropped: dropped.map(({ id }) => id),
  });
  if (error) return markFaults(error);
  refuse("");
  if (replacesSaved || name !== savedAs) {
    const saved = await post(`armies?replacing=${replacesSaved && name === savedAs}`, { name, units });
    if (!saved) return;
    note({ name: saved.name, savedAs: saved.name });
  }
  note({ changed: false, notes: [], unread: [] });
  closeArmy();
}

/** @param {string} name */
export async function forget(name) {
  if (!confirm(`Delete the saved army ${name}?`) || !(await post("armies/delete", { name }))) return;
  army.set({ shelf: await get("armies") });
  become({ ...army.get().draft, savedAs: null }, false);
}
