// The table from above. Drawn in millimetres; the table's y runs up the screen, so it is negated.

import { byId, show, svg } from "./dom.js";
import { ui } from "./ui.js";
import { inches } from "./words.js";

const MARGIN = 22;
const points = (line) => line.map(([x, y]) => `${x},${-y}`).join(" ");
const centre = (footprint) => [footprint.x, footprint.y];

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

export function label([x, y], text, classes = "", scale = 1) {
  const [width, depth] = ui.state.table;
  const size = (Math.max(width, depth * 1.4) / 70) * scale;
  const half = text.length * size * 0.3;
  const inside = Math.min(Math.max(x, half), width - half);
  return svg("text", { x: inside, y: -Math.min(y, depth + MARGIN - size), class: classes, "font-size": size }, text);
}

function terrain(piece) {
  const [xs, ys] = [0, 1].map((axis) => piece.outline.map((corner) => corner[axis]));
  return [
    svg("polygon", { points: points(piece.outline), class: "terrain" }),
    label([(Math.min(...xs) + Math.max(...xs)) / 2, Math.min(...ys) - 14], piece.kind, "", 0.7),
  ];
}

function model(each, units) {
  const unit = units.find(({ id }) => id === each.unit);
  const name = `${unit?.name ?? "In no unit"}, ${each.base} mm, within ${each.error.toFixed(1)} mm`;
  const classes = `base ${each.status} ${unit ? `side-${unit.side}` : ""} ${ui.selected.has(each.id) ? "selected" : ""}`;
  return outline(each, { class: classes, "data-model": each.id }, svg("title", {}, name));
}

function unitName(unit, models) {
  const own = models.filter((each) => each.unit === unit.id);
  if (!own.length) return null;
  const top = own.reduce((highest, each) => (each.y > highest.y ? each : highest));
  return label([top.x, top.y + halfSizes(top.base)[0] + 7], unit.name, `side-${unit.side}`, 0.8);
}

function working(call) {
  const tone = call.topic === "note" ? "note" : call.topic === "outcome" ? "guide" : null;
  return call.reasons.map((reason, index) => {
    const { line: through, measured, allowed, margin, mend, verdict, travelled } = reason;
    const classes = tone ?? (call.waived ? "note" : verdict);
    // A move is labelled where it began, which is now bare ground.
    const middle = through.length && (travelled ? through[0] : [0, 1].map((axis) => (through[0][axis] + through.at(-1)[axis]) / 2));
    const by = verdict === "illegal" && allowed !== null ? ` (${inches(Math.abs(margin))} ${measured > allowed ? "over" : "short"})` : "";
    return [
      through.length > 1 && line(through, `${classes} ${travelled ? "arrow" : ""}`),
      mend && call.open && outline(mend, { class: "measure dashed guide" }),
      middle && measured && (index === 0 || by) && label(middle, inches(measured) + by, classes),
    ];
  });
}

// Open faults, and the working of whatever happened last.
function callsInView({ rulings, round }) {
  const last = rulings.findLast((call) => call.round === round && call.reasons.some((reason) => reason.line.length));
  return rulings.filter((call) => call.open || (call === last && (call.current || call.topic === "note")));
}

const shaded = (rings) => rings.length > 0 && svg("path", { class: "ground", d: rings.map((ring) => `M${points(ring)}Z`).join("") });

function marker({ kind, at: [x, y], diameter, angle }, index, markers) {
  const number = kind === "objective" ? ` ${markers.slice(0, index + 1).filter((each) => each.kind === kind).length}` : "";
  const r = Math.max(diameter / 2, 6);
  const arm = (turn) => [x + 120 * Math.cos(((angle + turn) * Math.PI) / 180), y + 120 * Math.sin(((angle + turn) * Math.PI) / 180)];
  return [kind === "bastion_gun" && line([arm(-45), [x, y], arm(45)], "dashed guide"), svg("circle", { cx: x, cy: -y, r, class: "marker" }), label([x, y - r - 14], kind.replace("_", " ") + number, "guide", 0.7)];
}

function strike({ ground, landing, within, tape, stage, formation }) {
  const spot = landing && stage !== "others" && centre(landing);
  return [
    formation.map((each) => outline(each, { class: "measure dashed guide" })),
    !formation.length && shaded(ground),
    tape && [
      line([tape.start, tape.landmark], "dashed guide"),
      svg("circle", { cx: tape.landmark[0], cy: -tape.landmark[1], r: 7, class: "measure guide" }),
    ],
    spot && [
      outline(landing, { class: "measure guide landing" }),
      svg("circle", { cx: spot[0], cy: -spot[1], r: within + halfSizes(landing.base)[0], class: "measure dashed guide" }),
      label([spot[0], spot[1] - within - halfSizes(landing.base)[0] - 18], "Lands here", "guide"),
    ],
  ];
}

export function drawTable(state) {
  const [width, depth] = state.table;
  const calls = callsInView(state);
  show("overlay", [state.table, state.terrain, state.markers, state.models, state.unseen, state.units, calls, state.strike, state.question, [...ui.selected], ui.ground, state.game.edges], () => {
    byId("table").setAttribute("viewBox", `${-MARGIN} ${-depth - MARGIN} ${width + 2 * MARGIN} ${depth + 2 * MARGIN}`);
    for (const [name, value] of Object.entries({ y: -depth, width, height: depth })) byId("picture").setAttribute(name, value);
    return [
      [-3, depth + 3].map((y, side) => svg("line", { x2: width, y1: -y, y2: -y, class: `edge side-${state.game.edges[side]}` })),
      shaded(ui.ground),
      state.strike && strike(state.strike),
      state.terrain.map(terrain),
      state.markers.map(marker),
      [...state.unseen, ...state.models].map((each) => model(each, state.units)),
      state.units.map((unit) => unitName(unit, state.models)),
      calls.map(working),
      state.question?.line.length > 0 && [line(state.question.line, "guide"), label(state.question.line[0], "Measure this", "guide")],
    ];
  });
}
