// What is drawn for whatever a player has tapped: its reach, its dangers, and the tape.
/** @import { Distance, Prospects, Ranges, Sighting } from "messages" */
/** @import { Page, Point, View } from "../game/store.js" */
/** @import { Marks, Pair } from "./shapes.js" */

import { inches } from "../common/words.js";
import { selectedModels } from "../game/store.js";
import { label, labelOn } from "./labels.js";
import { area, centre, dot, line, midway, outline, polygon } from "./shapes.js";

/** Where an outline is cut off by the table's edge, it is no limit. @param {Pair[][]} rings @param {Point} size */
const offTheEdges = (rings, size) =>
  rings.flat().filter((point) => point.every((along, axis) => along > 1 && along < size[axis] - 1));

/** @param {Ranges} ranges @param {Point} size @returns {Marks} */
function rings({ rings, engagement, coherency }, size) {
  const middle = midway([[0, 0], size]);
  return [
    area(engagement, "engagement"),
    rings.map(({ name, rings: each }) => [
      area(each, "measure ring note"),
      labelOn(offTheEdges(each, size), middle, name),
    ]),
    coherency && coherency.line.length > 1 && line(coherency.line, coherency.verdict),
  ];
}

/** @param {Prospects} prospects @param {Point} tapped @param {Point} size @returns {Marks} */
function charges({ charges, likely_threat: likely, farthest_threat: farthest }, tapped, size) {
  /** @param {Pair[][]} rings @param {string} classes @param {string} words */
  const threat = (rings, classes, words) => [
    area(rings, classes),
    labelOn(offTheEdges(rings, size), tapped, words, "threat"),
  ];
  const isCertain = JSON.stringify(likely) === JSON.stringify(farthest); // no dice are rolled for a charge
  return [
    threat(likely, "threat likely", isCertain ? "enemy charge range" : "enemy charge: even odds"),
    !isCertain && threat(farthest, "threat", "enemy charge: at most"),
    charges.map(({ line: way, from_here }) => [
      line(way, "guide dashed charge"),
      from_here ? label(midway(way), from_here, "name", "guide") : null,
    ]),
  ];
}

/** @param {Sighting} sighting @param {View} view @returns {Marks} */
const lineOfSight = ({ line: ends, is_clear, blocking }, { terrain }) => [
  terrain.filter(({ id }) => blocking.includes(id)).map((piece) => polygon(piece.outline, "blocking")),
  ends.length > 1 && line(ends, is_clear ? "sight legal arrow" : "sight illegal dashed"),
];

/** These lie under the models.
 * @param {Pick<Page, "view" | "selected" | "prospects" | "ground" | "ranges" | "shaded" | "sighting">} page @returns {Marks} */
export function reach(page) {
  const { view, prospects, ground, ranges, shaded, sighting } = page;
  if (shaded) return area(shaded, "shaded"); // alone, or it could not be told from the rest
  if (sighting) return lineOfSight(sighting, view);
  const [tapped] = selectedModels(page);
  return [
    prospects && tapped && charges(prospects, centre(tapped), view.table),
    ground && area(ground, "ground"),
    ranges && rings(ranges, view.table),
  ];
}

/** @param {Distance} distance @param {number} labelMm @returns {Marks} */
const tape = ({ line: ends, length, error }, labelMm) => [
  line(ends, "guide"),
  ends.map((end) => dot(end, labelMm / 6, "marker")),
  label(midway(ends), `${inches(length)} ±${inches(error)}`, "figure", "guide", 2),
];

/** @param {Pick<Page, "view" | "selected" | "piece" | "outline" | "spot" | "distance" | "sighting" | "measuring" | "labelMm">} page
 * @returns {Marks} */
export function picked({ view, selected, piece, outline: corners, spot, distance, sighting, measuring, labelMm }) {
  const models = selectedModels({ view, selected: [...selected, ...(view.unclaimed[0] ?? [])] });
  return [
    models.map((model) => outline(model, "selected")),
    piece &&
      piece !== "new" &&
      !corners && [polygon(piece.outline, "selected"), piece.guessed_walls.map((wall) => line(wall, "dashed illegal"))],
    corners && [polygon(corners, "selected"), corners.map((corner) => dot(corner, labelMm / 2.5, "marker"))],
    spot && dot(spot, labelMm / 3, "marker"),
    // The tape would lie on the line of sight.
    distance ? !sighting && tape(distance, labelMm) : measuring?.map((point) => dot(point, labelMm / 4, "marker")),
  ];
}
