// What is drawn over the picture of the table.

import { disputeInView } from "./dispute.js";
import { byId, show, svg } from "./dom.js";
import { spreadLabels } from "./labels.js";
import { toneOf } from "./rulings.js";
import { apart, area, centre, dot, halfSizes, label, line, midway, outline, points, topmost } from "./shapes.js";
import { selectedModels, ui } from "./ui.js";
import { drawViewport, labelMm, turned } from "./viewport.js";
import { SIDE_MARKS, inches } from "./words.js";

function terrain(piece) {
  const chosen = ui.piece?.id === piece.id;
  return !(chosen && ui.outline) && [
    svg("polygon", { points: points(piece.outline), class: `terrain ${chosen ? "selected" : ""}` }),
    piece.walls.map((wall) => line(wall, "note")),
    chosen && piece.guessed_walls.map((wall) => line(wall, "dashed illegal")),
    label(piece.at, piece.kind === "terrain" ? "terrain?" : piece.kind, "small faint"),
  ];
}

function model(each, units, asked) {
  const unit = units.find(({ id }) => id === each.unit);
  const name = `${unit?.name ?? "In no unit"}, ${each.base} mm, ${each.hidden ? "hidden from the camera" : `within ${each.error.toFixed(1)} mm`}`;
  const classes = `base ${each.hidden ? "hidden" : each.status} ${unit ? `side-${unit.side}` : ""} ${ui.selected.has(each.id) || asked.includes(each.id) ? "selected" : ""}`;
  return [
    each.stands && [line([each.stands, centre(each)], "dashed note"), dot(centre(each), 3, "marker")],
    outline(each, { class: classes }, svg("title", {}, name)),
  ];
}

function unitName(unit, models) {
  const own = models.filter((each) => each.unit === unit.id);
  const top = own.length > 0 && topmost(own, ({ y }) => y);
  return top && label(centre(top), `${SIDE_MARKS[unit.side]} ${unit.name}`, `small side-${unit.side}`, halfSizes(top.base)[0] + 2);
}

function working(call) {
  const tone = call.topic === "note" ? "note" : call.topic === "outcome" ? "guide" : null;
  return call.reasons.map((reason, index) => {
    const { line: through, measured, allowed, margin, mend, verdict, travelled } = reason;
    const classes = tone ?? (call.verdict === "illegal" && !call.waived && !call.let_stand ? verdict : toneOf(call));
    // A move is labelled where it began, which is now bare ground.
    const middle = through.length && (travelled ? through[0] : midway(through[0], through.at(-1)));
    // Five models that went too far get five arrows, and one figure.
    const firstOfItsRule = call.reasons.findIndex((each) => each.rule === reason.rule && each.verdict === verdict);
    const by = verdict === "illegal" && allowed !== null ? ` (${inches(Math.abs(margin))} ${measured > allowed ? "over" : "short"})` : "";
    return [
      through.length > 1 && line(through, `${classes} ${travelled ? "arrow" : ""}`),
      mend && call.open && outline(mend, { class: "measure dashed guide" }),
      middle && measured && (index === 0 || (by && index === firstOfItsRule) || tone === "guide") && label(middle, inches(measured) + by, classes),
    ];
  });
}

// Open faults, and the working of whatever happened last.
function callsInView({ rulings, round }) {
  const last = rulings.findLast((call) => call.round === round && call.reasons.some((reason) => reason.line.length));
  return rulings.filter((call) => call.open || (call === last && (call.current || call.topic === "note")));
}

function marker({ kind, at, diameter, angle, arc, outline: corners, side }, index, markers) {
  if (kind === "deployment_zone") {
    return ui.state.round <= 2 && svg("polygon", { points: points(corners), class: `zone side-${side} ${ui.state.game.setting_up ? "" : "past"}` });
  }
  const number = kind === "objective" ? ` ${markers.slice(0, index + 1).filter((each) => each.kind === kind).length}` : "";
  const r = Math.max(diameter / 2, 6);
  const arm = (turn) => [at[0] + 120 * Math.cos(((angle + turn) * Math.PI) / 180), at[1] + 120 * Math.sin(((angle + turn) * Math.PI) / 180)];
  return [arc > 0 && line([arm(-arc / 2), at, arm(arc / 2)], "dashed guide"), dot(at, r, "marker"), label(at, kind.replace("_", " ") + number, "small guide", -r)];
}

function arrival({ ground, aim, landing, within, tape, stage, formation }) {
  const spot = landing && stage !== "others" && centre(landing);
  const reach = spot && within + halfSizes(landing.base)[0];
  return [
    formation.map((each) => outline(each, { class: "measure dashed guide" })),
    !formation.length && area(ground, "ground"),
    aim && stage !== "others" && [outline(aim, { class: "measure dashed note aim" }), spot && line([centre(aim), spot], "guide arrow")],
    tape && [line([tape.start, tape.landmark], "dashed guide"), dot(tape.landmark, 7, "measure guide")],
    spot && [outline(landing, { class: "measure guide landing" }), dot(spot, reach, "measure dashed guide"), label(spot, "Lands here", "guide", -reach)],
  ];
}

function ranges({ rings, engagement, coherency }) {
  const middle = midway([0, 0], ui.state.table);
  return [
    area(engagement, "engagement"),
    rings.map(({ name, rings: each }) => {
      const [inward] = each.flat().sort((a, b) => apart(a, middle) - apart(b, middle));
      return [area(each, "measure ring note"), inward && label(inward, name, "small")];
    }),
    coherency?.line.length > 1 && line(coherency.line, coherency.verdict),
  ];
}

// A label is put on the part of an outline that is nearest to the tapped model.
function prospects({ charges, likely_threat: likely, farthest_threat: farthest }) {
  const [tapped] = selectedModels().map(centre);
  const nearest = (rings) => rings.flat().filter(isOffTheEdge).sort((a, b) => apart(a, tapped) - apart(b, tapped))[0];
  const threat = (rings, classes, words) => [area(rings, classes), tapped && nearest(rings) && label(nearest(rings), words, "small threat")];
  const isCertain = JSON.stringify(likely) === JSON.stringify(farthest); // no dice are rolled for a charge
  return [
    threat(likely, "threat likely", isCertain ? "enemy charge range" : "enemy charge: even odds"),
    !isCertain && threat(farthest, "threat", "enemy charge: at most"),
    charges.map(({ line: way, from_here }) => [line(way, "guide dashed charge"), from_here && label(midway(way[0], way.at(-1)), from_here, "small guide")]),
  ];
}

const isOffTheEdge = (point) => point.every((along, axis) => along > 1 && along < ui.state.table[axis] - 1);

const distance = ({ line: ends, length, error }) => [
  line(ends, "guide"),
  ends.map((end) => dot(end, labelMm / 6, "marker")),
  label(midway(ends[0], ends.at(-1)), `${inches(length)} ±${inches(error)}`, "guide", 2),
];

const drawing = (corners) => [svg("polygon", { points: points(corners), class: "terrain selected" }), corners.map((corner) => dot(corner, labelMm / 2.5, "marker"))];

function boxAround({ x, y, base }) {
  const across = 2 * halfSizes(base)[1];
  return { x, y: -y, width: across, height: across };
}

export function drawTable(state) {
  if (ui.forStream) return;
  drawViewport();
  const dispute = disputeInView();
  const [[width, depth], calls, asked] = [state.table, dispute ? [dispute.call] : state.paused ? [] : callsInView(state), state.unclaimed[0] ?? []];
  const own = [dispute?.call.number, [...ui.selected], ui.ground, ui.piece, ui.spot, ui.outline, ui.distance, ui.ranges, ui.prospects, ui.measuring, turned(), labelMm.toFixed(1)];
  const redrawn = show("overlay", [state.version, state.replay?.step, own], () => [
    svg("rect", { y: -depth, width, height: depth, class: "rim" }),
    [-3, depth + 3].map((y, side) => svg("line", { x2: width, y1: -y, y2: -y, class: `edge side-${state.game.edges[side]}` })),
    ui.prospects && prospects(ui.prospects),
    ui.ground && area(ui.ground, "ground"),
    state.arrival && arrival(state.arrival),
    state.markers.map(marker),
    state.terrain.map(terrain),
    ui.ranges && ranges(ui.ranges),
    state.astray.map((place) => outline(place, { class: "measure dashed guide astray" })),
    [...state.unseen.filter(() => !state.paused), ...state.models].map((each) => model(each, state.units, asked)),
    state.units.map((unit) => unitName(unit, [...state.models, ...state.astray])),
    dispute?.moved.map(({ start, end }) => [outline(start, { class: "measure dashed note stood" }), outline(end, { class: "measure note went" })]),
    calls.map(working),
    state.question?.line.length > 0 && [line(state.question.line, "guide"), label(state.question.line[0], "Measure this", "guide")],
    ui.spot && dot(ui.spot, labelMm / 3, "marker"),
    ui.outline && drawing(ui.outline),
    ui.distance ? distance(ui.distance) : ui.measuring?.map((point) => dot(point, labelMm / 4, "marker")),
  ]);
  if (redrawn) spreadLabels(byId("overlay"), state.table, [...state.models, ...(dispute?.moved.map(({ start }) => start) ?? [])].map(boxAround));
}
