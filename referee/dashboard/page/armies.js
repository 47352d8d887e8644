// Importing, pasting, typing, correcting and saving an army.

import { attempt, getJson, post, refuse } from "./api.js";
import { draftOf, keep, withList, without } from "./army_drafts.js";
import { button, buttons, byId, field, fileButton, form, html, menu, show } from "./dom.js";
import { isHost, ui } from "./ui.js";
import { UNIT_TYPES, counted, listOf } from "./words.js";

const MOST_BYTES = 10 * 2 ** 20;
const MARKS = { guessed: ["guess", "A guess"], measured: ["measured", "Measured by the camera"] }; // a class and a title, by source

let [side, draft, before, saved, edition] = [0, null, null, { armies: [], problems: [] }, 0];
let queue = Promise.resolve();

function note(changes = { changed: true }) {
  keep(side, Object.assign(draft, changes));
}

function become(next, undoable = true) {
  [before, draft] = [undoable ? structuredClone(draft) : null, next];
  note();
  draw();
}

// Each job waits for those before it, and then does whatever is still to be done. So no click is lost, or done twice.
const inTurn = (job) => (...given) => (queue = queue.then(() => job(...given)).catch(reportError));

async function importList(file) {
  const army = file.size > MOST_BYTES ? !refuse("That file is over the limit of 10 MB.") : await post("armies/import", file);
  if (army) become(withList(draft, army, null));
  return army;
}

async function readPasted() {
  if (!draft.pasted.trim() || !(await importList(new File([draft.pasted], "list.txt")))) return;
  note({ pasted: "" });
  draw();
}

// Says whether no line is left waiting.
async function addLine() {
  const { line } = draft;
  if (!line.trim()) return true;
  const unit = await post("armies/line", { line });
  // The next line may have been begun in the meantime.
  if (unit) become({ ...draft, line: draft.line.replace(line, ""), rows: [...draft.rows, { unit, typed: true }] }, false);
  return Boolean(unit);
}

// Gives the unit as the referee reads it, or marks the row with why it cannot.
async function checked(row) {
  const { answer, error } = await attempt("armies/unit", row.unit);
  row.fault = error ?? null;
  return answer;
}

async function markFaults(refusal) {
  for (const row of draft.rows) await checked(row);
  if (!draft.rows.some(({ fault }) => fault)) {
    const named = draft.rows.filter(({ unit }) => refusal.startsWith(unit.name)).sort((a, b) => b.unit.name.length - a.unit.name.length);
    if (named[0]) named[0].fault = refusal;
  }
  refuse(draft.rows.some(({ fault }) => fault) ? "Correct the unit that is marked." : refusal);
  draw();
  byId("army").querySelector(".faulty")?.scrollIntoView({ block: "center" });
}

// Only an army that the game has accepted is saved, and a saved one changes only when that is asked for.
async function muster({ replacing }) {
  if (!byId("armies").open) return; // an earlier click has done it
  if (draft.pasted.trim()) return readPasted(); // its guesses are to be seen first
  if (!(await addLine())) return;
  const [units, ids] = [draft.rows.map(({ unit }) => unit), (rows) => rows.map(({ id }) => id ?? null)];
  const { error } = await attempt("muster", { side, units, corrects: ids(draft.rows), dropped: ids(draft.dropped) });
  if (error) return markFaults(error);
  refuse("");
  if (replacing || draft.name !== draft.savedAs) {
    const army = await post(`armies?replacing=${Boolean(replacing) && draft.name === draft.savedAs}`, { name: draft.name, units });
    if (!army) return;
    note({ name: army.name, savedAs: army.name });
  }
  note({ changed: false });
  byId("armies").close();
}

async function forget(name) {
  if (!confirm(`Delete the saved army ${name}?`) || !(await post("armies/delete", { name }))) return;
  saved = await getJson("armies");
  become({ ...draft, savedAs: null }, false);
}

function listed(row) {
  const { unit } = row;
  const [fault, written] = [html("small", { class: "fault wide" }, row.fault), (value) => [value ?? ""].flat().join(", ")];
  function cell(label, key, control, read = (text) => text) {
    const [mark, title] = MARKS[unit.sources?.[key]] ?? [];
    const holder = html("label", { class: mark ? `${key} ${mark}` : key, title }, html("span", {}, label), control);
    control.addEventListener("input", () => {
      unit[key] = read(control.value);
      if (key !== "name") unit.sources = { ...unit.sources, [key]: "typed" };
      holder.className = key;
      holder.removeAttribute("title");
      note();
    });
    // The row is changed in place: drawing it again would swallow the click that ended the typing.
    control.addEventListener("change", inTurn(async () => {
      const [sent, understood] = [control.value, await checked(row)];
      if (understood && control.value === sent) control.value = written((unit[key] = understood[key]));
      fault.textContent = row.fault;
      fault.parentElement.classList.toggle("faulty", !understood);
    }));
    return holder;
  }
  const input = (key, attributes = {}) => html("input", { value: written(unit[key]), ...attributes });
  return html(
    "li",
    { class: row.fault ? "faulty" : null },
    cell("Unit", "name", input("name", { required: true, maxlength: 60 })),
    cell("Models", "models", input("models", { required: true, type: "number", min: 1, max: 100 })),
    cell("Base, mm", "base", input("base", { required: true })),
    cell("Move", "move_inches", input("move_inches", { inputmode: "decimal" }), (text) => text.trim() || null),
    cell("Type", "type", menu(null, UNIT_TYPES, unit.type)),
    cell("Rules", "rules", input("rules"), listOf),
    button("✕", ({ detail }) => detail > 1 || become(without(draft, [row])), { "aria-label": `Remove ${unit.name}` }),
    fault,
  );
}

function confirming() {
  const mayChangeSaved = draft.savedAs && isHost();
  const has = (source) => draft.rows.some(({ unit }) => Object.values(unit.sources ?? {}).includes(source));
  return form(
    inTurn(muster),
    html("small", { class: "wide" }, has("guessed") && "A yellow ? marks a guess: check each Move, and add rules such as Deep Strike, or abilities such as Charge after advancing. ", has("measured") && "A yellow ≈ marks what the camera measured. ", "Write a base as 32, 75x42, or hull:115x75 for a vehicle's length and width."),
    html("ul", { class: "listed wide" }, draft.rows.map(listed)),
    field("Save it as", null, draft.name, { required: true, maxlength: 60, oninput: ({ target }) => note({ name: target.value, changed: true }) }),
    html(
      "div",
      { class: "buttons most" },
      // The first click of a double click may only read a pasted list, whose guesses the second must not accept unseen.
      html("button", { class: "primary", onclick: (event) => event.detail > 1 && event.preventDefault() }, "Use this army"),
      mayChangeSaved && html("label", { class: "tick" }, html("input", { type: "checkbox", name: "replacing" }), "Change the saved army too"),
      mayChangeSaved && button("Delete the saved army", () => forget(draft.savedAs)),
    ),
  );
}

function draw() {
  const noting = (key) => ({ target }) => note({ [key]: target.value });
  show("army", edition++, () => [
    html("h1", {}, `${ui.state.sides[side]}'s army`),
    buttons(
      fileButton("Import from a file…", ".txt,.ros,.rosz,.json", inTurn(importList)),
      saved.armies.map((each) => button(`${each.name} (${counted(each.units.length, "unit")})`, ({ detail }) => detail > 1 || become(withList(draft, each, each.name)))),
      before && button("↶ Put the list back as it was", () => become(before, false)),
    ),
    saved.problems.map((problem) => html("small", {}, problem)),
    form(
      inTurn(readPasted),
      html("label", { class: "most" }, "Or paste a list", html("textarea", { required: true, rows: 2, placeholder: "From the official app, New Recruit or Legion Builder", oninput: noting("pasted") }, draft.pasted)),
      html("button", {}, "Read it"),
    ),
    form(inTurn(addLine), field("Or type a unit", "line", draft.line, { required: true, placeholder: "10 Tactical Squad, 32mm, move 6, Deep Strike", oninput: noting("line") }, "most"), html("button", {}, "Add")),
    draft.rows.length > 0 && confirming(),
  ]);
}

export async function openArmies(chosen) {
  if (isHost()) saved = await getJson("armies");
  [side, draft, before] = [chosen, await draftOf(chosen), null];
  draw();
  byId("armies").showModal();
}
