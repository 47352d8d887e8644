// All that the page shows: the referee's view of the game, and what this one browser is in the middle of.
/** @import { Beside, Dispute, Distance, Model, Piece, Prospects, Ranges, Sighting, State, Unit } from "messages" */
/** @import { Marks } from "../table/shapes.js" */

import { createStore } from "../common/store.js";

/** @typedef {[number, number]} Point Millimetres on the table, or pixels on the screen. */
/** @typedef {Omit<State, keyof Beside>} View */
/** @typedef {{ text: string, tap: (at: Point, from: Point) => unknown, isArrow?: boolean }} WantedTap */

const asked = new URLSearchParams(location.search);
export const RECORDED_GAME = asked.get("game");
export const FOR_STREAM = asked.has("overlay"); // no controls, and nothing behind it

/** @template Value @param {string} name @returns {Value | null} */
const preference = (name) => JSON.parse(localStorage.getItem(name) ?? "null");

/**
 * @typedef {object} Page
 * @property {"connecting" | "no game" | "in step" | "out of touch"} link
 * @property {boolean} isHostBetweenGames
 * @property {View} view Nothing that shows it is drawn until it has come.
 * @property {Beside["camera"]} camera
 * @property {Beside["cameras"]} cameras
 * @property {Beside["dice"]} dice
 * @property {Beside["reads_dice"]} readsDice
 * @property {Beside["dice_note"]} diceNote
 * @property {Beside["film"]} film
 * @property {Beside["problem"]} problem
 * @property {Beside["demo"]} demo
 * @property {Beside["clock"]} clock
 * @property {string} picture
 *
 * @property {number | null} step That is wanted, in a replay.
 * @property {number | null} photosFrom The camera that is wanted, in a replay. With none, it is the last that took a photo.
 * @property {Dispute | null} dispute The move that is being looked into, in a replay.
 *
 * @property {number[]} selected Models.
 * @property {Piece | "new" | null} piece The terrain that is being described,
 * @property {Point[] | null} outline and its corners, while they are being drawn.
 * @property {Point | null} spot Bare ground that has been tapped.
 * @property {Point[] | null} measuring The points tapped so far, while the tape is in hand.
 * @property {WantedTap | null} tapFor While the next tap on the table is an answer.
 * @property {"selection" | "reserve" | Unit | null} unitForm What a unit is being made of, or the unit being edited.
 * @property {{ what: string, side: number } | null} shade The ground that is wanted, and by whom.
 * @property {Marks} sketch What a finger is drawing.
 *
 * @property {Distance | null} distance These are the referee's answers about what is selected.
 * @property {Ranges | null} ranges
 * @property {number[][][] | null} ground Where the selected model can go.
 * @property {string[] | null} likely The ids of what its unit may still do.
 * @property {Prospects | null} prospects
 * @property {string | null} odds
 * @property {Sighting | null} sighting
 * @property {number[][][] | null} shaded
 *
 * @property {number} zoom
 * @property {Point} offset
 * @property {number} labelMm How tall a label is on the table, to be legible on the screen.
 * @property {boolean | null} turned
 * @property {"off" | "tones" | "turns" | "speech" | null} sound
 */

/** @type {Page} */
const blank = {
  link: "connecting",
  isHostBetweenGames: false,
  view: /** @type {never} */ (null),
  cameras: undefined,
  ...{ camera: undefined, dice: undefined, diceNote: null, film: null, problem: null, demo: undefined, clock: null },
  readsDice: false,
  picture: "",
  step: Number(asked.get("step")) >= 1 && RECORDED_GAME ? Math.floor(Number(asked.get("step"))) : null,
  photosFrom: null,
  dispute: null,
  selected: [],
  ...{ piece: null, outline: null, spot: null, measuring: null, tapFor: null, unitForm: null, sketch: null },
  ...{ distance: null, ranges: null, ground: null, likely: null, prospects: null, odds: null },
  ...{ shade: null, sighting: null, shaded: null },
  zoom: 1,
  offset: [0, 0],
  labelMm: 20,
  turned: preference("turned"),
  sound: preference("sound"),
};

export const store = createStore(blank);

/** This browser keeps it. @param {Partial<Pick<Page, "turned" | "sound">>} chosen */
export function prefer(chosen) {
  for (const [name, value] of Object.entries(chosen)) localStorage.setItem(name, JSON.stringify(value));
  store.set(chosen);
}

export const letGo = () =>
  store.set({ selected: [], piece: null, outline: null, spot: null, unitForm: null, shade: null });

/** What to add to a question, so that it is about the moment on the screen. @param {View} view */
export const moment = (view) => ({ game: RECORDED_GAME, step: view.replay?.step });

/** @param {View} view */
export const mayAct = (view) => !view.replay && !FOR_STREAM && view.viewer.role !== "spectator";

/** @param {View} view */
export const mayPlay = (view) => mayAct(view) && !view.paused;

/** `setting_up` alone holds after the game too. @param {View} view */
export const isBeingSetUp = ({ game }) => game.setting_up && !game.over;

/** @param {View} view */
export const isHost = (view) => view.viewer.role === "host";

/** A phone speaks for one side, and the shared screen for both. @param {View} view */
export const ownSides = ({ viewer: { side } }) => (side === null ? [0, 1] : [side]);

/** @param {{ id: number }[]} things */
export const ids = (things) => things.map(({ id }) => id);

/** @param {View} view @param {number | null} number */
export const unitOf = (view, number) => view.units.find(({ id }) => id === number);

/** @param {Pick<Page, "view" | "selected">} page @returns {Model[]} */
export const selectedModels = ({ view, selected }) =>
  [...view.models, ...view.unseen].filter(({ id }) => selected.includes(id));

/** The selected units, in the order that they were tapped. A character counts as the unit that it has joined.
 * @param {Pick<Page, "view" | "selected">} page */
function selectedUnits(page) {
  const { view, selected } = page;
  const models = selectedModels(page).sort((a, b) => selected.indexOf(a.id) - selected.indexOf(b.id));
  return [...new Set(models.map((model) => unitOf(view, unitOf(view, model.unit)?.host ?? null)))];
}

/** The selected unit, if all that is selected is of one. @param {Pick<Page, "view" | "selected">} page */
export function selectedUnit(page) {
  const units = selectedUnits(page);
  return units.length === 1 ? units[0] : undefined;
}

/** The two units, if one has been tapped and then an enemy. @param {Pick<Page, "view" | "selected">} page */
export function selectedPair(page) {
  const [unit, target, ...others] = selectedUnits(page);
  return unit && target && unit.side !== target.side && !others.length ? { unit, target } : null;
}
