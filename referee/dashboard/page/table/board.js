// What stands on the table: its edges, zones, markers, terrain and models.
/** @import { Marker, Model, Piece, Unit } from "messages" */
/** @import { View } from "../game/store.js" */
/** @import { Marks } from "./shapes.js" */

import { classes, html } from "../common/html.js";
import { baseInMm, dotted, inches, marked } from "../common/words.js";
import { layoutMarks } from "../panel/layout.js";
import { Label, boxAround, label } from "./labels.js";
import { centre, dot, halfSizes, line, outline, polygon } from "./shapes.js";

const UPSTAIRS_MM = 12; // lower than this is the base of a piece of terrain
const ARC_MM = 120; // long enough to show which way a gun faces
const ZONES_UNTIL_ROUND = 2; // after which no rule looks at them

/** @param {View} view @returns {Marks} */
const edges = ({ table: [width, depth], game }) => [
  html`<rect y=${-depth} width=${width} height=${depth} class="rim" />`,
  [-3, depth + 3].map((y, edge) => html`<line x2=${width} y1=${-y} y2=${-y} class="edge side-${game.edges[edge]}" />`),
];

/** @param {Marker} marker @param {View} view @returns {Marks} */
function marker(marker, { markers, round, game }) {
  const { kind, at, diameter, angle, arc, outline: corners, side } = marker;
  if (kind === "deployment_zone")
    return round <= ZONES_UNTIL_ROUND && polygon(corners, classes("zone", `side-${side}`, !game.setting_up && "past"));
  const number = kind === "objective" ? ` ${markers.filter((each) => each.kind === kind).indexOf(marker) + 1}` : "";
  const radius = Math.max(diameter / 2, 6);
  /** @param {number} degrees */
  const arm = (degrees) => [
    at[0] + ARC_MM * Math.cos((degrees * Math.PI) / 180),
    at[1] + ARC_MM * Math.sin((degrees * Math.PI) / 180),
  ];
  return [
    arc > 0 && line([arm(angle - arc / 2), at, arm(angle + arc / 2)], "dashed guide"),
    corners.length > 0 && line([...corners, corners[0]], "dashed guide"),
    dot(at, radius, "marker"),
    label(at, kind.replaceAll("_", " ") + number, "name", "guide", radius),
  ];
}

/** @param {Piece} piece @returns {Marks} */
function terrain({ outline: corners, walls, at, name, floors }) {
  const upstairs = floors.filter((floor) => floor >= UPSTAIRS_MM).map((floor) => inches(floor, 1));
  const text = upstairs.length
    ? `${name}, ${upstairs.length > 1 ? "floors" : "floor"} at ${upstairs.join(", ")}`
    : name;
  return [
    polygon(corners, classes("terrain", upstairs.length > 0 && "storeyed")),
    walls.map((wall) => line(wall, "note")),
    label(at, text, "terrain"),
  ];
}

/** @param {Model} model */
export const heightOf = ({ z }) => z >= UPSTAIRS_MM && `${inches(z, 1)} up`;

/** @param {Model} model @param {Unit | undefined} unit @returns {Marks} */
function standing(model, unit) {
  const { x, y, z, base, hidden, status, stands } = model;
  const title = dotted(unit?.name ?? "In no unit", baseInMm(base), heightOf(model), hidden && "hidden from the camera");
  return [
    stands && [line([stands, centre(model)], "dashed note"), dot(centre(model), 3, "marker")],
    outline(model, classes("base", hidden ? "hidden" : status, unit && `side-${unit.side}`), title),
    z >= UPSTAIRS_MM &&
      html`<text x=${x} y=${-y} font-size=${Math.min(halfSizes(base)[1], 20) * 0.85} class="storey">↑${inches(z, 0)}</text>`,
  ];
}

/** @param {Unit} unit @param {View} view @returns {Marks} */
function unitName({ id, side, name }, { models, astray }) {
  const own = [...models, ...astray].filter((model) => model.unit === id);
  return own.length > 0 && new Label(own.map(boxAround), marked(side, name), "name", `side-${side}`);
}

/** @param {View} view @returns {Marks} */
export function board(view) {
  const units = new Map(view.units.map((unit) => [unit.id, unit]));
  return [
    edges(view),
    view.markers.map((each) => marker(each, view)),
    view.terrain.map(terrain),
    layoutMarks(view),
    view.astray.map((place) => outline(place, "measure dashed guide astray")),
    [...(view.paused ? [] : view.unseen), ...view.models].map((model) => standing(model, units.get(model.unit ?? 0))),
    view.units.map((unit) => unitName(unit, view)),
  ];
}
