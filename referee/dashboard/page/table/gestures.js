// The mouse, fingers and keyboard on the table.
/** @import { Model } from "messages" */
/** @import { Point } from "../game/store.js" */
/** @import { Marks } from "./shapes.js" */

import { MM_PER_INCH, inches } from "../common/words.js";
import { letGo, store } from "../game/store.js";
import { label } from "./labels.js";
import { apart, centre, dot, halfSizes, line, outline } from "./shapes.js";
import { cornerAt, draggable, drop, enclosure, endsOf, finishStroke, tap, wantedTap } from "./taps.js";
import { ZOOM_STEP, bringIntoView, isTurned, onTable, pan, turnRound, zoomBy } from "./viewport.js";

const TAP_PX = 6; // a finger that goes farther is drawing
const FINE_STEP_MM = 2;
/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @typedef {{ event: PointerEvent, stroke: Point[], model: Model | null, corner: number }} Press */

/** @type {Map<number, PointerEvent>} */
const down = new Map();
/** @type {Press | null} With none, the pointers that are down pan and zoom. */
let press = null;
/** @type {Point | null} */
let cursor = null;
let visited = -1;

/** @param {Marks} marks */
const sketch = (marks) => store.set({ sketch: marks });

/** @param {PointerEvent} a @param {PointerEvent} b */
const pixelsApart = (a, b) => apart([a.clientX, a.clientY], [b.clientX, b.clientY]);

/** @param {Model} model @param {Point[]} stroke @returns {Point} */
function carriedTo({ x, y }, stroke) {
  const [[x0, y0], [x1, y1]] = endsOf(stroke);
  return [x + x1 - x0, y + y1 - y0];
}

/** @param {Press} press */
function sketchPress({ model, stroke, corner }) {
  const [{ outline: corners, measuring }, wanted] = [store.get(), wantedTap()];
  if (corners && corner >= 0) store.set({ outline: corners.with(corner, endsOf(stroke)[1]) });
  else if (model) {
    const to = carriedTo(model, stroke);
    const moved = label(to, inches(apart(to, centre(model))), "figure", "guide", halfSizes(model.base)[0]);
    sketch([
      line([centre(model), to], "dashed guide"),
      outline({ ...model, x: to[0], y: to[1] }, "measure guide"),
      moved,
    ]);
  } else if (measuring || wanted?.isArrow) sketch(line(endsOf(stroke), "guide arrow"));
  else if (!wanted && !corners) sketch(line([...enclosure(stroke), stroke[0]], "dashed guide"));
}

/** @param {PointerEvent & { currentTarget: Element }} event */
function onPointerDown(event) {
  down.set(event.pointerId, event);
  event.currentTarget.setPointerCapture(event.pointerId);
  const at = onTable(event);
  press =
    down.size === 1 && !event.button && !event.shiftKey
      ? { event, stroke: [at], model: draggable(at), corner: cornerAt(at) }
      : null;
  sketch(null);
}

/** @param {PointerEvent} event */
function onPointerMove(event) {
  const before = down.get(event.pointerId);
  if (!before) return;
  const other = [...down.values()].find((each) => each !== before);
  down.set(event.pointerId, event);
  if (!press) {
    pan((event.clientX - before.clientX) / down.size, (event.clientY - before.clientY) / down.size);
    if (other) zoomBy(pixelsApart(event, other) / (pixelsApart(before, other) || 1), other);
  } else if (press.stroke.length > 1 || pixelsApart(event, press.event) > TAP_PX) {
    press.stroke.push(onTable(event));
    sketchPress(press);
  }
}

/** @param {PointerEvent} event */
function release(event) {
  down.delete(event.pointerId);
  if (press && event.type === "pointerup") {
    if (press.stroke.length === 1) tap(press.stroke[0]);
    else if (press.model) drop(press.model, carriedTo(press.model, press.stroke));
    else finishStroke(press.stroke);
  }
  press = null;
  sketch(null);
}

/** @param {WheelEvent} event */
function onWheel(event) {
  event.preventDefault();
  zoomBy(Math.exp(-event.deltaY / 400), event);
}

/** The arrows move a cursor, N takes it to the next base, and Enter taps. @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const [arrow, page] = [ARROWS[event.key], store.get()];
  const { models, table: size } = page.view;
  cursor ??= [size[0] / 2, size[1] / 2];
  if (arrow) {
    const step = (isTurned(page) ? -1 : 1) * (event.shiftKey ? FINE_STEP_MM : MM_PER_INCH);
    const [x, y] = cursor.map((along, axis) => Math.min(Math.max(along + arrow[axis] * step, 0), size[axis]));
    cursor = [x, y];
  } else if (event.key === "n" && models.length) cursor = centre(models[++visited % models.length]);
  else if (event.key === "Enter" || event.key === " ") tap(cursor);
  else if ("+=-".includes(event.key)) zoomBy(event.key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP);
  else if (event.key === "t") turnRound();
  else return;
  event.preventDefault();
  sketch(dot(cursor, page.labelMm / 2, "measure guide"));
  bringIntoView(cursor);
}

/** @param {KeyboardEvent} event */
export function letGoOnEscape({ key }) {
  if (key !== "Escape") return;
  letGo();
  store.set({ measuring: null, tapFor: null });
}

export const GESTURES = {
  ...{ onPointerDown, onPointerMove, onWheel, onKeyDown },
  onPointerUp: release,
  onPointerCancel: release,
  onContextMenu: (/** @type {Event} */ event) => event.preventDefault(),
  onBlur: () => sketch(null),
};
