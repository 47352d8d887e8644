// What a tap, or a stroke, on the table means just now.

import { command, post } from "./api.js";
import { apart, centre, encloses, halfSizes } from "./shapes.js";
import { letGo, mayAct, mayPlay, ui } from "./ui.js";
import { mmPerPixel } from "./viewport.js";

const FINGER_PX = 9;

function modelAt(point) {
  const beyond = (model) => apart(centre(model), point) - halfSizes(model.base)[0];
  const near = [...ui.state.models, ...ui.state.unseen].filter((model) => beyond(model) < FINGER_PX * mmPerPixel());
  return near.sort((a, b) => apart(centre(a), point) - apart(centre(b), point))[0];
}

// A wall may be thinner than a finger.
function pieceAt([x, y]) {
  const reach = FINGER_PX * mmPerPixel();
  const under = ([dx, dy]) => ui.state.terrain.findLast((each) => encloses(each.outline, [x + dx * reach, y + dy * reach]));
  return [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]].map(under).find(Boolean);
}

export const cornerAt = (point) => ui.outline?.findIndex((corner) => apart(corner, point) < FINGER_PX * mmPerPixel()) ?? -1;

// A tap on a corner takes it away; any other goes into the edge that it lengthens least.
function redraw(point) {
  const [corners, tapped] = [ui.outline, cornerAt(point)];
  const detours = corners.map((corner, n) => apart(corners.at(n - 1), point) + apart(point, corner) - apart(corners.at(n - 1), corner));
  if (tapped >= 0) corners.splice(tapped, 1);
  else corners.splice(ui.piece.at ? detours.indexOf(Math.min(...detours)) : corners.length, 0, point);
}

function answer(point, from) {
  const { tap } = ui.tapFor;
  if (ui.state.question?.kind !== "point") ui.tapFor = null;
  tap(point, from);
}

export function tap(point) {
  const model = modelAt(point);
  if (ui.measuring) ui.measuring = [...(ui.measuring.length === 1 ? ui.measuring : []), model ? centre(model) : point];
  else if (ui.tapFor) return ui.tapFor.arrow || answer(point);
  else if (ui.outline) redraw(point);
  else if (model) {
    ui.piece = ui.spot = null;
    if (!ui.selected.delete(model.id)) ui.selected.add(model.id);
  } else {
    // The first tap elsewhere only lets go.
    const fresh = !ui.selected.size && !ui.spot && mayPlay();
    const piece = fresh && pieceAt(point);
    const bare = fresh && !piece && !ui.piece;
    letGo();
    [ui.piece, ui.spot] = [piece || null, bare ? point : null];
  }
}

// In the demo any model can be dragged. In a game, dragging a selected one says where it counts as standing.
export function draggable(point) {
  const model = mayAct() && !ui.tapFor && !ui.measuring && !ui.outline && modelAt(point);
  return model && (ui.state.demo || (mayPlay() && ui.selected.has(model.id))) ? model : null;
}

export function drop(model, at) {
  letGo();
  if (model.status === "unseen") command("place_by_hand", { model: model.id, at });
  else if (ui.state.demo) post("demo/drag", { start: model.stands ?? centre(model), end: at });
  else command("count_as_here", { model: model.id, at });
}

// A straight stroke is the diagonal of a box, and any other is a loop.
export function enclosure(stroke) {
  const [[x0, y0], [x1, y1]] = [stroke[0], stroke.at(-1)];
  const length = stroke.reduce((sum, point, n) => sum + apart(point, stroke[n - 1] ?? point), 0);
  const straight = length < 1.25 * apart(stroke[0], stroke.at(-1));
  return straight ? [[x0, y0], [x1, y0], [x1, y1], [x0, y1]] : stroke;
}

export function finishStroke(stroke) {
  if (ui.measuring) ui.measuring = [stroke[0], stroke.at(-1)];
  else if (ui.tapFor) answer(stroke.at(-1), stroke[0]);
  else if (!ui.outline) {
    const around = enclosure(stroke);
    ui.piece = ui.spot = null;
    for (const model of ui.state.models) if (model.status !== "dismissed" && encloses(around, centre(model))) ui.selected.add(model.id);
  }
}
