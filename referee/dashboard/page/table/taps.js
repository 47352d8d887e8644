// What a tap, or a stroke, on the table means just now.
/** @import { Model } from "messages" */
/** @import { Point, WantedTap } from "../game/store.js" */

import { post } from "../common/api.js";
import { answer, command } from "../game/commands.js";
import { ids, letGo, mayAct, mayPlay, store } from "../game/store.js";
import { apart, centre, encloses, halfSizes, least } from "./shapes.js";
import { mmPerPixel } from "./viewport.js";

const FINGER_PX = 9;
const STRAIGHT = 1.25; // a stroke that is less than this many times as long as the way between its ends

const fingerMm = () => FINGER_PX * mmPerPixel();

/** @param {Point} point */
function modelAt(point) {
  const [{ models, unseen }, reach] = [store.get().view, fingerMm()];
  const near = [...models, ...unseen].filter((model) => apart(centre(model), point) - halfSizes(model.base)[0] < reach);
  return least(near, (model) => apart(centre(model), point));
}

/** A wall may be thinner than a finger. @param {Point} point */
function pieceAt([x, y]) {
  const [{ terrain }, reach] = [store.get().view, fingerMm()];
  const around = [
    [x, y],
    [x + reach, y],
    [x - reach, y],
    [x, y + reach],
    [x, y - reach],
  ];
  return around.map((point) => terrain.findLast((piece) => encloses(piece.outline, point))).find(Boolean);
}

/** @param {Point} point */
export const cornerAt = (point) => store.get().outline?.findIndex((corner) => apart(corner, point) < fingerMm()) ?? -1;

/** @returns {WantedTap | null} */
export function wantedTap() {
  const { tapFor, view } = store.get();
  const { question } = view;
  return (
    tapFor ??
    (mayAct(view) && question?.kind === "point" ? { text: question.text, tap: (at) => answer(question, at) } : null)
  );
}

/** A tap on a corner takes it away. Any other goes into the edge that it lengthens least, or ends a new outline.
 * @param {Point[]} corners @param {Point} point */
function reshaped(corners, point) {
  const tapped = cornerAt(point);
  if (tapped >= 0) return corners.toSpliced(tapped, 1);
  if (store.get().piece === "new") return [...corners, point];
  const cheapest = least([...corners.keys()], (index) => {
    const [from, to] = [corners.at(index - 1) ?? point, corners[index]];
    return apart(from, point) + apart(point, to) - apart(from, to);
  });
  return corners.toSpliced(cheapest ?? 0, 0, point);
}

/** @param {WantedTap} wanted @param {Point} point @param {Point} from */
function give(wanted, point, from) {
  store.set({ tapFor: null });
  wanted.tap(point, from);
}

/** @param {number[]} selected */
const select = (selected) => store.set({ selected, piece: null, spot: null });

/** The first tap elsewhere only lets go. @param {Point} point */
function tapTheGround(point) {
  const { view, selected, spot, piece: chosen } = store.get();
  const isFresh = !selected.length && !spot && mayPlay(view);
  const piece = isFresh ? pieceAt(point) : null;
  letGo();
  store.set({ piece: piece ?? null, spot: isFresh && !piece && !chosen ? point : null });
}

/** @param {Point} point */
export function tap(point) {
  const [{ view, measuring, outline, selected }, model, wanted] = [store.get(), modelAt(point), wantedTap()];
  if (measuring)
    store.set({ measuring: [...(measuring.length === 1 ? measuring : []), model ? centre(model) : point] });
  else if (wanted) {
    if (!wanted.isArrow) give(wanted, point, point);
  } else if (outline) store.set({ outline: reshaped(outline, point) });
  else if (!model) tapTheGround(point);
  else if (selected.includes(model.id)) select(selected.filter((id) => id !== model.id));
  // Where the referee only measures, a third model begins the next pair.
  else
    select(view.only_measures && selected.length === 2 && !store.get().unitForm ? [model.id] : [...selected, model.id]);
}

/** In the demo any model can be dragged. In a game, dragging a selected one says where it counts as standing.
 * @param {Point} point */
export function draggable(point) {
  const { view, measuring, outline, demo, selected } = store.get();
  const model = mayAct(view) && !wantedTap() && !measuring && !outline && modelAt(point);
  return model && (demo || (mayPlay(view) && selected.includes(model.id))) ? model : null;
}

/** @param {Model} model @param {Point} at */
export function drop(model, at) {
  letGo();
  if (model.status === "unseen") command("place_by_hand", { model: model.id, at });
  else if (store.get().demo) post("demo/drag", { start: model.stands ?? centre(model), end: at });
  else command("count_as_here", { model: model.id, at });
}

/** @param {Point[]} stroke @returns {[Point, Point]} */
export const endsOf = (stroke) => [stroke[0], stroke[stroke.length - 1]];

/** A straight stroke is the diagonal of a box, and any other is a loop. @param {Point[]} stroke @returns {Point[]} */
export function enclosure(stroke) {
  const [[x0, y0], [x1, y1]] = endsOf(stroke);
  const length = stroke.reduce((sum, point, index) => sum + apart(point, stroke[index - 1] ?? point), 0);
  return length < STRAIGHT * apart(...endsOf(stroke))
    ? [
        [x0, y0],
        [x1, y0],
        [x1, y1],
        [x0, y1],
      ]
    : stroke;
}

/** @param {Point[]} stroke */
export function finishStroke(stroke) {
  const [{ view, measuring, outline, selected }, wanted, [from, to]] = [store.get(), wantedTap(), endsOf(stroke)];
  if (measuring) store.set({ measuring: [from, to] });
  else if (wanted) give(wanted, to, from);
  else if (!outline) {
    const around = enclosure(stroke);
    const circled = view.models.filter((model) => model.status !== "dismissed" && encloses(around, centre(model)));
    select([...new Set([...selected, ...ids(circled)])]);
  }
}
