// Picking points in the camera's picture, to a pixel, under a loupe.

import { byId, svg } from "../dom.js";

const MAGNIFIED = 5;
const GRAB_PX = 24;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const [view, loupe, still] = [byId("view"), byId("loupe"), new Image()];
let [wanted, held, dragging] = [0, -1, null];

export let picked = [];

export function pick(count) {
  [wanted, picked, held] = [count, [], -1];
  if (count) still.src = `api/setup/picture?whole=true&at=${Date.now()}`;
  view.classList.toggle("picking", count > 0);
  loupe.hidden = true;
  draw();
}

function draw() {
  const r = view.viewBox.baseVal.width / 110;
  const outline = picked.length === 4 ? [svg("polygon", { points: inOrder(picked).join(" ") })] : [];
  byId("picked").replaceChildren(...outline, ...picked.map(([cx, cy]) => svg("circle", { cx, cy, r })));
}

// Going round their middle, so that the lines between them can be laid along the mat's edges.
function inOrder(points) {
  const middle = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  const bearing = ([x, y]) => Math.atan2(y - middle[1], x - middle[0]);
  return [...points].sort((a, b) => bearing(a) - bearing(b));
}

function inPicture({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(view.getScreenCTM().inverse());
  return [x, y];
}

// Pixel centres are whole numbers, so a pixel's corner is half a pixel back.
function magnify([x, y]) {
  const [context, side] = [loupe.getContext("2d"), loupe.width];
  const [span, screen] = [side / MAGNIFIED, new DOMPoint(x, y).matrixTransform(view.getScreenCTM())];
  context.clearRect(0, 0, side, side);
  if (still.naturalWidth) context.drawImage(still, x + 0.5 - span / 2, y + 0.5 - span / 2, span, span, 0, 0, side, side);
  context.fillStyle = "#ffd24a";
  context.fillRect(side / 2 - 0.5, 0, 1, side);
  context.fillRect(0, side / 2 - 0.5, side, 1);
  loupe.style.left = `${Math.min(Math.max(screen.x - side / 2, 0), innerWidth - side)}px`;
  loupe.style.top = `${screen.y > side + 40 ? screen.y - side - 30 : screen.y + 30}px`;
  loupe.hidden = false;
}

function move(point) {
  picked[held] = point;
  magnify(point);
  draw();
}

view.addEventListener("pointerdown", (event) => {
  if (!wanted) return;
  const at = inPicture(event);
  const gaps = picked.map(([x, y]) => Math.hypot(x - at[0], y - at[1]) * view.getScreenCTM().a);
  const grabbed = Math.min(...gaps) < GRAB_PX;
  held = grabbed || picked.length === wanted ? gaps.indexOf(Math.min(...gaps)) : picked.length;
  move(grabbed ? picked[held] : at);
  dragging = at;
  view.setPointerCapture(event.pointerId);
});

// A point follows the pointer slowly, so that it can be put on a pixel.
view.addEventListener("pointermove", (event) => {
  const at = inPicture(event);
  if (dragging) move(picked[held].map((along, axis) => along + (at[axis] - dragging[axis]) / MAGNIFIED));
  else if (wanted) magnify(at);
  dragging &&= at;
});

for (const end of ["pointerup", "pointercancel"]) view.addEventListener(end, () => (dragging = null));
for (const away of ["pointerleave", "blur"]) view.addEventListener(away, () => (loupe.hidden = true));

view.addEventListener("keydown", (event) => {
  const [arrow, { width, height }] = [ARROWS[event.key], view.viewBox.baseVal];
  if (wanted && event.key === "Enter") {
    held = picked.length < wanted ? picked.length : (held + 1) % wanted;
    move(picked[held] ?? [width / 2, height / 2]);
  } else if (arrow && held >= 0) {
    event.preventDefault();
    move(picked[held].map((along, axis) => along + arrow[axis] * (event.shiftKey ? 25 : 0.5)));
  }
});
