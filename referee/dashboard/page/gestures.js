// The mouse, fingers and keyboard on the table.

import { byId } from "./dom.js";
import { apart, centre, dot, label, line, outline } from "./shapes.js";
import { cornerAt, draggable, drop, enclosure, finishStroke, tap } from "./taps.js";
import { letGo, ui } from "./ui.js";
import { labelMm, onTable, pan, turn, turned, zoomBy } from "./viewport.js";
import { inches } from "./words.js";

const TAP_PX = 6;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const sketch = (...shapes) => byId("gesture").replaceChildren(...shapes);
const pixels = ({ clientX, clientY }) => [clientX, clientY];

function carriedTo({ model, stroke }) {
  return centre(model).map((along, axis) => along + stroke.at(-1)[axis] - stroke[0][axis]);
}

function sketchPress(press) {
  const { model, stroke, corner } = press;
  if (corner >= 0) ui.outline[corner] = stroke.at(-1);
  else if (model) {
    const [x, y] = carriedTo(press);
    const moved = inches(apart([x, y], centre(model)));
    sketch(line([centre(model), [x, y]], "dashed guide"), outline({ ...model, x, y }, { class: "measure guide" }), label([x, y], moved, "guide", 20));
  } else if (ui.measuring || ui.tapFor?.arrow) sketch(line([stroke[0], stroke.at(-1)], "guide arrow"));
  else if (!ui.tapFor && !ui.outline) sketch(line([...enclosure(stroke), stroke[0]], "dashed guide"));
}

function watchPointers(table, redraw) {
  const down = new Map();
  let press = null;
  table.addEventListener("pointerdown", (event) => {
    if (!ui.state) return;
    down.set(event.pointerId, event);
    table.setPointerCapture(event.pointerId);
    const at = onTable(event);
    press = down.size === 1 && !event.button && !event.shiftKey ? { event, stroke: [at], model: draggable(at), corner: cornerAt(at) } : null;
    sketch();
  });
  table.addEventListener("pointermove", (event) => {
    const before = down.get(event.pointerId);
    if (!before) return;
    const other = [...down.values()].find((each) => each !== before);
    down.set(event.pointerId, event);
    if (!press) {
      pan((event.clientX - before.clientX) / down.size, (event.clientY - before.clientY) / down.size);
      if (other) zoomBy(apart(pixels(event), pixels(other)) / (apart(pixels(before), pixels(other)) || 1), other);
    } else if (press.stroke.length > 1 || apart(pixels(event), pixels(press.event)) > TAP_PX) {
      press.stroke.push(onTable(event));
      sketchPress(press);
    }
  });
  function release(event) {
    down.delete(event.pointerId);
    if (press && event.type === "pointerup") {
      if (press.stroke.length === 1) tap(press.stroke[0]);
      else if (press.model) drop(press.model, carriedTo(press));
      else finishStroke(press.stroke);
    }
    press = null;
    sketch();
    redraw();
  }
  table.addEventListener("pointerup", release);
  table.addEventListener("pointercancel", release);
  table.addEventListener("contextmenu", (event) => event.preventDefault());
  table.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (ui.state) zoomBy(Math.exp(-event.deltaY / 400), event);
  }, { passive: false });
}

// The arrows move a cursor, N takes it to the next base, and Enter taps.
function watchKeys(table, redraw) {
  let [cursor, visited] = [null, -1];
  table.addEventListener("keydown", (event) => {
    const [arrow, { models, table: size }] = [ARROWS[event.key], ui.state];
    cursor ??= size.map((side) => side / 2);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) cursor = cursor.map((along, axis) => Math.min(Math.max(along + arrow[axis] * (turned() ? -1 : 1) * (event.shiftKey ? 2 : 25.4), 0), size[axis]));
    else if (event.key === "n" && models.length) cursor = centre(models[++visited % models.length]);
    else if (event.key === "Enter" || event.key === " ") tap(cursor);
    else if ("+=-".includes(event.key)) zoomBy(event.key === "-" ? 1 / 1.5 : 1.5);
    else if (event.key === "t") turn();
    else return;
    event.preventDefault();
    sketch(dot(cursor, labelMm / 2, "measure guide"));
    const [{ x, y }, { left, top, right, bottom }] = [byId("gesture").getBoundingClientRect(), table.getBoundingClientRect()];
    if (x < left || x > right || y < top || y > bottom) pan((left + right) / 2 - x, (top + bottom) / 2 - y);
    redraw();
  });
  table.addEventListener("blur", () => sketch());
  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || !ui.state) return;
    letGo();
    ui.measuring = null;
    if (ui.state.question?.kind !== "point") ui.tapFor = null;
    redraw();
  });
}

export function watchGestures(redraw) {
  watchPointers(byId("table"), redraw);
  watchKeys(byId("table"), redraw);
}
