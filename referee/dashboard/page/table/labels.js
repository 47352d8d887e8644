// Finds room for each label on the table: off the other labels, off the models, and off what it points to.
/** @import { Footprint, Pair } from "./shapes.js" */

import { html } from "../common/html.js";
import { apart, canvas, centre, halfSizes, least } from "./shapes.js";

/** @typedef {{ x: number, y: number, width: number, height: number, unit?: number | null }} Box By its middle. */

/** The size of each kind, in label heights. Those that come first here are given room first. */
const SIZES = { figure: 1.1, name: 0.85, terrain: 0.7 };
const HALO = 0.3; // of a label's size: its dark outline
// Which way to try it, as the screen has them.
const SIDES = [
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
];
const MOST_TRIES = 16; // places along a line
const FARTHEST = 2; // label heights from what it names. Any farther, and it would seem to name something else
const AS_NEAR_MM = 2; // ranks end level with each other, and a name at the end of one is as near to the next

export class Label {
  /** @param {Box[]} about What it names. @param {string} text @param {keyof typeof SIZES} kind @param {string} classes */
  constructor(about, text, kind, classes) {
    this.about = about;
    this.text = text;
    this.kind = kind;
    this.classes = classes;
  }
}

/** @param {Pair} at @param {number} radius @returns {Box} */
export const boxAt = ([x, y], radius = 0) => ({ x, y, width: 2 * radius, height: 2 * radius });

/** @param {Footprint & { unit?: number | null }} footprint @returns {Box} */
export function boxAround({ x, y, angle, base, unit }) {
  const [long, short] = halfSizes(base);
  const [cos, sin] = [Math.cos, Math.sin].map((ratio) => Math.abs(ratio((angle * Math.PI) / 180)));
  const span = base.startsWith("hull:") ? (/** @type {number} */ a, /** @type {number} */ b) => a + b : Math.hypot;
  return { x, y, unit, width: 2 * span(long * cos, short * sin), height: 2 * span(long * sin, short * cos) };
}

/** A label goes on its point if there is room, or else beside it. With a radius, it stays outside that circle.
 * @param {Pair} at @param {string} text @param {keyof typeof SIZES} kind */
export const label = (at, text, kind, classes = "", radius = 0) => new Label([boxAt(at, radius)], text, kind, classes);

/** Somewhere on a line, as near to that point as there is room.
 * @param {Pair[]} through @param {Pair} near @param {string} text */
export function labelOn(through, near, text, classes = "") {
  const stride = Math.ceil(through.length / MOST_TRIES);
  const places = through.toSorted((a, b) => apart(a, near) - apart(b, near)).filter((_, index) => index % stride === 0);
  return (
    places.length > 0 &&
    new Label(
      places.map((at) => boxAt(at)),
      text,
      "name",
      classes,
    )
  );
}

/** @type {Map<string, number>} */
const widths = new Map();

/** The width of a text, in heights of its letters. @param {string} text */
function widthOf(text) {
  if (!widths.has(text)) {
    canvas.font = "600 100px system-ui, sans-serif";
    widths.set(text, canvas.measureText(text).width / 100);
  }
  return widths.get(text) ?? 0;
}

/** @param {number} along @param {number} span @param {number} most */
const within = (along, span, most) => Math.min(Math.max(along, span / 2), most - span / 2);

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** Below zero if they overlap. @param {Box} a @param {Box} b */
const gap = (a, b) =>
  Math.max(Math.abs(a.x - b.x) - (a.width + b.width) / 2, Math.abs(a.y - b.y) - (a.height + b.height) / 2);

/** @param {Box} box @param {Box[]} others */
const clearance = (box, others) => others.reduce((nearest, other) => Math.min(nearest, gap(box, other)), Infinity);

/** Nearest first. @param {Box[]} about @param {number} width @param {number} height @param {number} up */
function* placesBeside(about, width, height, up) {
  const middle = [sum(about.map(({ x }) => x)), sum(about.map(({ y }) => y))].map((total) => total / about.length);
  if (!about[0].width) yield* about;
  if (!about[0].width && about.length > 1) return; // beside a line, it could be taken for the next one's
  for (let out = 0.05; out < FARTHEST + 1; out++) {
    for (const [right, above] of SIDES) {
      const [dx, dy] = [right * up, above * up];
      // The one that is farthest that way; or of a rank, the one in its middle.
      const edge = least(about, (box) => apart(centre(box), middle) / 4 - box.x * dx - box.y * dy) ?? about[0];
      yield {
        x: edge.x + dx * ((edge.width + width) / 2 + out * height),
        y: edge.y + dy * ((edge.height + height) / 2 + out * height),
      };
    }
  }
  yield about[0];
}

/** One that has no room is left out, until the table is zoomed in.
 * @param {Label[]} labels
 * @param {{ size: Pair, labelMm: number, isTurned: boolean, bases: Box[], keptClear: Box[] }} table */
export function placed(labels, { size, labelMm, isTurned, bases, keptClear }) {
  const [taken, kinds] = [[...keptClear], Object.keys(SIZES)];
  const inOrder = labels.toSorted((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
  return inOrder.map(({ about, text, kind, classes }) => {
    const fontMm = labelMm * SIZES[kind];
    const [width, height] = [fontMm * (widthOf(text) + HALO), fontMm * (1.15 + HALO)];
    const places = [...placesBeside(about, width, height, isTurned ? -1 : 1)].map(({ x, y }) => ({
      x: within(x, width, size[0]),
      y: within(y, height, size[1]),
      width,
      height,
    }));
    const { unit } = about[0];
    const others = unit ? bases.filter((base) => base.unit !== unit) : [];
    /** On or beside another unit's models, a name would say that they are its own. @param {Box} place */
    const isFree = (place) =>
      clearance(place, taken) >= 0 && clearance(place, others) >= Math.max(clearance(place, about) - AS_NEAR_MM, 0);
    // Failing bare ground, a figure may cover any model, and a name its own.
    const place =
      places.find((each) => isFree(each) && clearance(each, bases) >= 0) ??
      ((kind === "figure" || unit) && places.find(isFree));
    if (!place) return null;
    taken.push(place);
    return html`<text x=${place.x} y=${-place.y} font-size=${fontMm.toFixed(1)} class="${kind}-label ${classes}">${text}</text>`;
  });
}
