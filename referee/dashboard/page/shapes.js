// Drawing on the table, in millimetres. The table's y runs up the screen, so it is negated.

import { svg } from "./dom.js";
import { labelMm, turned } from "./viewport.js";

export const points = (line) => line.map(([x, y]) => `${x},${-y}`).join(" ");
export const centre = (footprint) => [footprint.x, footprint.y];
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const midway = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export function halfSizes(base) {
  const sizes = base.replace("hull:", "").split("x").map((size) => size / 2);
  return [sizes[0], sizes.at(-1)];
}

export function outline(footprint, attributes, ...children) {
  const [rx, ry] = halfSizes(footprint.base);
  const transform = `translate(${footprint.x} ${-footprint.y}) rotate(${-footprint.angle})`;
  return footprint.base.startsWith("hull:")
    ? svg("rect", { x: -rx, y: -ry, width: 2 * rx, height: 2 * ry, transform, ...attributes }, children)
    : svg("ellipse", { rx, ry, transform, ...attributes }, children);
}

export const line = (through, classes) => svg("polyline", { points: points(through), class: `measure ${classes}` });
export const dot = ([x, y], r, classes) => svg("circle", { cx: x, cy: -y, r, class: classes });
export const area = (rings, classes) => rings.length > 0 && svg("path", { class: classes, d: rings.map((ring) => `M${points(ring)}Z`).join("") });

// So far above a point, as the screen has it.
export function label([x, y], text, classes = "", above = 0) {
  const raised = y + (turned() ? -1 : 1) * (above + Math.sign(above) * labelMm * 0.7);
  return svg("text", { x, y: -raised, class: classes }, text);
}

export const topmost = (places, heightOf) => places.reduce((best, each) => (heightOf(each) > heightOf(best) !== turned() ? each : best));

const canvas = document.createElement("canvas").getContext("2d");
export const encloses = (corners, [x, y]) => canvas.isPointInPath(new Path2D(`M${points(corners)}Z`), x, -y);
