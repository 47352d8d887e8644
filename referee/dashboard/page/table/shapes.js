// Drawing on the table, in millimetres. The table's y runs up the screen, so it is negated.
/** @import { VNode } from "preact" */
/** @import { Place } from "messages" */
/** @import { Point } from "../game/store.js" */
/** @import { Label } from "./labels.js" */

import { html } from "../common/html.js";

/** @typedef {VNode | Label | false | null | undefined | Marks[]} Marks Shapes and labels, nested in any way. */
/** @typedef {Pick<Place, "x" | "y" | "angle" | "base">} Footprint */
/** @typedef {readonly number[]} Pair */

/** @param {Pair[]} through */
export const points = (through) => through.map(([x, y]) => `${x},${-y}`).join(" ");

/** @param {{ x: number, y: number }} place @returns {Point} */
export const centre = ({ x, y }) => [x, y];

/** @param {Pair} a @param {Pair} b */
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Pair[]} through @returns {Point} Between its ends. */
export function midway(through) {
  const [a, b] = [through[0], through[through.length - 1]];
  return [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
}

/** @template Thing @param {Thing[]} things @param {(thing: Thing) => number} measure @returns {Thing | undefined} */
export function least(things, measure) {
  const measures = things.map(measure);
  return things[measures.reduce((best, each, index) => (each < measures[best] ? index : best), 0)];
}

/** Half its length, and half its width. @param {string} base */
export function halfSizes(base) {
  const [length, width = length] = base.replace("hull:", "").split("x").map(Number);
  return [length / 2, width / 2];
}

/** @param {Footprint} footprint @param {string} classes @param {string} [title] */
export function outline({ x, y, angle, base }, classes, title) {
  const [rx, ry] = halfSizes(base);
  const [transform, tip] = [`translate(${x} ${-y}) rotate(${-angle})`, title && html`<title>${title}</title>`];
  return base.startsWith("hull:")
    ? html`<rect x=${-rx} y=${-ry} width=${2 * rx} height=${2 * ry} transform=${transform} class=${classes}>${tip}</rect>`
    : html`<ellipse rx=${rx} ry=${ry} transform=${transform} class=${classes}>${tip}</ellipse>`;
}

/** @param {Pair[]} through @param {string} classes */
export const line = (through, classes) => html`<polyline points=${points(through)} class="measure ${classes}" />`;

/** @param {Pair[]} corners @param {string} classes */
export const polygon = (corners, classes) => html`<polygon points=${points(corners)} class=${classes} />`;

/** @param {Pair} at @param {number} r @param {string} classes */
export const dot = ([x, y], r, classes) => html`<circle cx=${x} cy=${-y} r=${r} class=${classes} />`;

/** @param {Pair[][]} rings @param {string} classes */
export const area = (rings, classes) =>
  rings.length > 0 && html`<path class=${classes} d=${rings.map((ring) => `M${points(ring)}Z`).join("")} />`;

export const canvas = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {Pair[]} corners @param {Pair} point */
export const encloses = (corners, [x, y]) => canvas.isPointInPath(new Path2D(`M${points(corners)}Z`), x, -y);
