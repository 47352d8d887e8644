// The dialog in which a side's army is entered.
/** @import { Draft, Row } from "./drafts.js" */

import {
  Dialog,
  HAS_A_MOUSE,
  button,
  buttons,
  fileButton,
  once,
  submitting,
  tick,
  withValue,
} from "../common/controls.js";
import { classes, h, html } from "../common/html.js";
import { SIDE_NAMES, UNIT_TYPES, counted } from "../common/words.js";
import { isHost, store } from "../game/store.js";
import { credit } from "../units/actions.js";
import { COLUMNS, typedOver } from "./columns.js";
import { withList, without } from "./drafts.js";
import {
  addCatalogue,
  addLine,
  army,
  become,
  changeRow,
  check,
  closeArmy,
  forget,
  importList,
  inTurn,
  muster,
  note,
  readPasted,
} from "./editing.js";

/** @type {Record<string, [string, string] | undefined>} A class and a title, by the figure's source. */
const MARKS = { guessed: ["guess", "A guess"], measured: ["measured", "Measured by the camera"] };

/** @param {Row} row @param {string} column */
function cell({ key, unit, texts }, column) {
  const [{ label, written, attributes }, [mark, title] = []] = [COLUMNS[column], MARKS[unit.sources[column]]];
  const common = {
    "data-column": column,
    value: texts?.[column] ?? written(unit),
    onInput: withValue((text) => changeRow(key, (row) => typedOver(row, column, text))),
    onChange: () => inTurn(() => check(key)),
  };
  const types = Object.entries(UNIT_TYPES).map(([value, text]) => html`<option value=${value}>${text}</option>`);
  return html`<label class=${classes(column, mark)} title=${title}>
    <span>${label}</span>
    ${column === "type" ? html`<select ...${common}>${types}</select>` : html`<input ...${common} ...${attributes} />`}
  </label>`;
}

/** @param {Row} row */
const listed = (row) => html`<li key=${row.key} data-row=${row.key} class=${classes(row.fault && "faulty")}>
  ${Object.keys(COLUMNS).map((column) => cell(row, column))}
  ${button(
    "✕",
    once(() => become(without(army.get().draft, [row]))),
    { "aria-label": `Remove ${row.unit.name}` },
  )}
  ${row.fault && html`<small class="fault wide">${row.fault}</small>`}
</li>`;

// The first click of a double click may only read a pasted list, whose guesses the second must not accept unseen.
const notTwice = (/** @type {MouseEvent} */ event) => event.detail > 1 && event.preventDefault();

/** @param {Draft} draft */
function confirming({ rows, name, savedAs }) {
  /** @param {"guessed" | "measured"} source */
  const has = (source) => rows.some(({ unit }) => Object.values(unit.sources).includes(source));
  const mayChangeSaved = savedAs && isHost(store.get().view);
  return html`<form onSubmit=${submitting(({ replacing }) => inTurn(() => muster(Boolean(replacing))))}>
    <small class="wide">
      ${has("guessed") && "A yellow ? marks a guess: check each Move, and add rules such as Deep Strike, or abilities such as Charge after advancing. "}
      ${has("measured") && "A yellow ≈ marks what the camera measured. "}
      Write a base as 32 or 75x42. For a vehicle with no base, give its length and width, as 115x75 hull.
    </small>
    <ul class="listed wide">${rows.map(listed)}</ul>
    <label>Save it as<input value=${name} required maxlength="60" onInput=${withValue((name) => note({ name, changed: true }))} /></label>
    <div class="buttons most">
      <button class="primary" onClick=${notTwice}>Use this army</button>
      ${mayChangeSaved && [tick("Change the saved army too", "replacing", false), button("Delete the saved army", () => forget(savedAs))]}
    </div>
  </form>`;
}

/** A list that is pasted into the empty box is read at once. @param {InputEvent & { currentTarget: HTMLTextAreaElement }} event */
function onPastedInput({ inputType, currentTarget }) {
  const isWhole = inputType === "insertFromPaste" && !army.get().draft.pasted.trim();
  note({ pasted: currentTarget.value });
  if (isWhole) inTurn(readPasted);
}

export function ArmyDialog() {
  const { side, draft, before, shelf } = army.use("side", "draft", "before", "shelf");
  if (side === null) return null;
  const { view } = store.get();
  const catalogue =
    !view.game.credit &&
    isHost(view) &&
    fileButton("Add a BattleScribe catalogue…", ".cat .catz", (file) => inTurn(() => addCatalogue(file)));
  const saved = shelf.armies.map((each) =>
    button(
      `${each.name} (${counted(each.units.length, "unit")})`,
      once(() => become(withList(draft, each, each.name))),
    ),
  );
  const body = html`<div id="army">
    ${buttons(
      fileButton("Import from a file…", ".txt .csv .ros .rosz .json", (file) => inTurn(() => importList(file))),
      saved,
      catalogue,
      before && button("↶ Put the list back as it was", () => become(before, false)),
    )}
    ${shelf.problems.map((problem) => html`<small>${problem}</small>`)}
    <form onSubmit=${submitting(() => inTurn(readPasted))}>
      <label class="most">Or paste a list
        <textarea required rows="2" placeholder="From the official app, New Recruit, Legion Builder or your notes" value=${draft.pasted}
          autofocus=${!draft.rows.length && HAS_A_MOUSE} onInput=${onPastedInput} />
      </label>
      <button>Read it</button>
    </form>
    <form onSubmit=${submitting(() => inTurn(addLine))}>
      <label class="most">Or type a unit
        <input required autocomplete="off" placeholder="10 Tactical Squad, 32mm, move 6, Deep Strike" value=${draft.line} onInput=${withValue((line) => note({ line }))} />
      </label>
      <button>Add</button>
    </form>
    ${draft.notes?.map((text) => html`<p class="card guide">${text}</p>`)}
    ${draft.unread?.map((line) => html`<p class="card illegal unread">Not read: ${line}</p>`)}
    ${draft.rows.length > 0 && confirming(draft)}
    ${credit(view)}
  </div>`;
  return h(Dialog, { id: "armies", title: `${SIDE_NAMES[side]}'s army`, onClose: closeArmy }, body);
}
