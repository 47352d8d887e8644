// Correcting the selected bases, or a bare spot where the camera has missed one.
/** @import { Model } from "messages" */
/** @import { Point, View } from "../game/store.js" */

import { button, buttons, menu } from "../common/controls.js";
import { h, html } from "../common/html.js";
import { baseInMm, counted, inches, marked } from "../common/words.js";
import { command } from "../game/commands.js";
import { ids, letGo, mayAct, mayPlay, selectedModels, store, unitOf } from "../game/store.js";
import { markObjectives } from "../panel/mission.js";
import { waitingUnits } from "./claim.js";
import { DangerMenus } from "./sight.js";

const COMMON_BASES = ["25", "32"];

/** Sends a correction, and lets go of the selection if it is accepted. @param {string} name @param {object} fields */
const correct = async (name, fields) => (await command(name, fields)) && letGo();

/** @param {{ model: number } | { base: string }} which */
export const placeByHand = (which) =>
  store.set({
    tapFor: {
      text: "Tap the table where the middle of its base is.",
      tap: (at) => correct("place_by_hand", { ...which, at }),
    },
  });

/** @param {number} model */
const sayWhereItShouldStand = (model) =>
  store.set({
    tapFor: {
      text: "Tap where the model would stand if it could. It is measured from there.",
      tap: (at) => correct("count_as_here", { model, at }),
    },
  });

/** @param {Model} model */
const isStanding = ({ status }) => status === "on_table" || status === "hidden";

/** @param {Model} model */
function ofOneModel(model) {
  const { id, unit, status, floors, stands } = model;
  return [
    status === "unseen" && button("Place it by hand", () => placeByHand({ model: id })),
    isStanding(model) &&
      button("Wobbly model…", () => sayWhereItShouldStand(id), { title: "It cannot stand where it should" }),
    stands && button("Measure from where it stands", () => correct("count_as_here", { model: id })),
    floors.map((z) =>
      button(z ? `It is ${inches(z, 1)} up` : "It is on the ground", () => correct("pick_floor", { model: id, z })),
    ),
    unit !== null && button("Break up its unit", () => correct("disband", { unit })),
  ];
}

/** @param {number[]} models @param {View} view */
function unitMenu(models, { units }) {
  const homes = Object.fromEntries([
    ["", "Belongs to"],
    ...units.map(({ id, name, side }) => [id, marked(side, name)]),
    ["none", "No unit"],
  ]);
  return (
    units.length > 0 &&
    menu("Which unit it belongs to", homes, "", (key) => correct("assign", { models, unit: Number(key) || null }))
  );
}

/** @param {Model[]} models @param {View} view */
function corrections(models, view) {
  const standing = ids(models.filter(isStanding));
  const dismissed = ids(models.filter(({ status }) => status === "dismissed"));
  const fighting = ids(models.filter(({ unit, status }) => unit && status !== "casualty"));
  const [areLoose, areSeveral] = [standing.length > 0 && !fighting.length, standing.length > 1];
  const mayBeObjectives = mayPlay(view) && areLoose && !view.only_measures && "place_objective" in view.game.actions;
  return buttons(
    areLoose && waitingUnits(view, standing, view.units),
    mayBeObjectives &&
      button(
        areSeveral ? "They are objectives" : "It is an objective",
        async () => (await markObjectives(standing)) && letGo(),
      ),
    mayPlay(view) &&
      fighting.length > 0 &&
      button(fighting.length > 1 ? "Casualties" : "Casualty", () => correct("mark_casualties", { models: fighting })),
    standing.length > 0 && [
      unitMenu(standing, view),
      button(areSeveral ? "Not models" : "Not a model", () => correct("dismiss", { models: standing })),
    ],
    dismissed.length > 0 && button("It is a model", () => correct("dismiss", { models: dismissed, undo: true })),
    mayPlay(view) && models.length === 1 && ofOneModel(models[0]),
    mayPlay(view) &&
      (fighting.length > 0 || (areLoose && view.only_measures)) &&
      button("Make a new unit", () => store.set({ unitForm: "selection" })),
  );
}

/** @param {Point} at @param {View} view */
function missedModel(at, view) {
  const bases = new Set([...COMMON_BASES, ...view.models.map(({ base }) => base)]);
  const missing = new Map(view.unseen.map(({ unit, id }) => [unitOf(view, unit)?.name, id]));
  return buttons(
    [...missing].map(([name, model]) => button(`One of ${name}`, () => correct("place_by_hand", { model, at }))),
    [...bases].map((base) => button(baseInMm(base), () => correct("place_by_hand", { base, at }))),
    button("No", letGo),
  );
}

export function Selection() {
  const page = store.use("view", "selected", "spot");
  const [{ view, spot }, models] = [page, selectedModels(page)];
  if (!(spot ? mayPlay(view) : models.length && mayAct(view))) return null;
  const name = models.length === 1 && unitOf(view, models[0].unit)?.name;
  const title = name ? `One of ${name}` : `${counted(models.length, "base")} selected`;
  return html`<section id="selection" class="asking" aria-label="Selected bases">
    <h2>${spot ? "Is there a model here?" : title}</h2>
    ${spot ? missedModel(spot, view) : corrections(models, view)}
    ${spot && buttons(h(DangerMenus, {}))}
  </section>`;
}
