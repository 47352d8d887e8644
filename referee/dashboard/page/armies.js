// Importing, typing, confirming and saving an army.

import { getJson, post, refuse } from "./api.js";
import { button, buttons, byId, field, fileButton, form, html, menu, show } from "./dom.js";
import { isHost, ui } from "./ui.js";
import { UNIT_TYPES, counted, listOf } from "./words.js";

const MOST_BYTES = 10 * 2 ** 20;

let [side, army, loadedAs, saved, edition] = [0, null, null, { armies: [], problems: [] }, 0];

function load(next, name = null) {
  [army, loadedAs] = [structuredClone(next), name];
  draw();
}

async function importFile(file) {
  const read = file.size > MOST_BYTES ? !refuse("That file is over the limit of 10 MB.") : await post("armies/import", file);
  if (read) load(read);
}

async function addLine({ line }) {
  const unit = await post("armies/line", { line });
  if (!unit) return;
  army.units.push(unit);
  draw();
}

// Only an army that the game has accepted is saved, so that trying again cannot replace another of its name.
async function muster() {
  if (!(await post("muster", { side, units: army.units }))) return;
  await post(`armies?replacing=${army.name === loadedAs}`, army);
  byId("armies").close();
}

async function forget(name) {
  if (confirm(`Delete the saved army ${name}?`) && (await post("armies/delete", { name }))) await openArmies(side);
}

function row(unit, index) {
  function cell(label, key, attributes = {}, read = (text) => text) {
    const oninput = ({ target }) => (unit[key] = read(target.value));
    return html("label", { class: key }, html("span", {}, label), html("input", { value: [unit[key] ?? ""].flat().join(", "), oninput, ...attributes }));
  }
  const remove = () => army.units.splice(index, 1) && draw();
  return html(
    "li",
    {},
    cell("Unit", "name", { required: true, maxlength: 60 }),
    cell("Models", "models", { required: true, type: "number", min: 1, max: 100 }),
    cell("Base, mm", "base", { required: true }),
    cell("Move", "move_inches", { inputmode: "decimal" }, (text) => text.trim() || null),
    html("label", {}, html("span", {}, "Type"), menu(null, UNIT_TYPES, unit.type, { onchange: ({ target }) => (unit.type = target.value) })),
    cell("Rules", "rules", {}, listOf),
    button("✕", remove, { "aria-label": `Remove ${unit.name}` }),
  );
}

function draw() {
  show("army", edition++, () => [
    html("h1", {}, `${ui.state.sides[side]}'s army`),
    buttons(
      fileButton("Import from BattleScribe or New Recruit…", ".ros,.rosz,.json", importFile),
      saved.armies.map((each) => button(`${each.name} (${counted(each.units.length, "unit")})`, () => load(each, each.name))),
    ),
    saved.problems.map((problem) => html("small", {}, problem)),
    form(addLine, field("Or type a unit", "line", "", { required: true, placeholder: "10 Tactical Squad, 32mm, move 6, Deep Strike" }, "most"), html("button", {}, "Add")),
    army.units.length > 0 && form(
      muster,
      html("small", { class: "wide" }, "Check the counts, moves and rules. Rosters give no bases, so those are guesses: write 32, 75x42, or hull:115x75 for a vehicle's length and width."),
      html("ul", { class: "listed wide" }, army.units.map(row)),
      field("Save it as", null, army.name, { required: true, maxlength: 60, oninput: ({ target }) => (army.name = target.value) }),
      html("div", { class: "buttons most" }, html("button", { class: "primary" }, "Use this army"), loadedAs && isHost() && button("Delete the saved army", () => forget(loadedAs))),
    ),
  ]);
}

export async function openArmies(chosen) {
  side = chosen;
  if (isHost()) saved = await getJson("armies");
  load({ name: `${ui.state.sides[side]}'s army`, units: [] });
  byId("armies").showModal();
}
