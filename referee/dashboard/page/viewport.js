// Which part of the table is on the screen, and which way up.

import { byId } from "./dom.js";
import { prefer, preference, ui } from "./ui.js";

const MARGIN = 22;
const MOST_ZOOM = 10;
const LEAST_LABELS_ACROSS = 32; // label heights across the table: on a small screen, larger ones would bury it

let [zoom, offset] = [1, [0, 0]];
export let labelMm = 20;

export const turned = () => preference("turned", ui.state.viewer.side === (ui.state.game.edges[0] ? 0 : 1));

export function onTable({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(byId("world").getScreenCTM().inverse());
  return [x, -y];
}

export const mmPerPixel = () => 1 / Math.abs(byId("table").getScreenCTM().a);

export function drawViewport() {
  const [table, size] = [byId("table"), ui.state.table];
  const spans = size.map((side) => (side + 2 * MARGIN) / zoom);
  offset = offset.map((along, axis) => Math.sign(along) * Math.min(Math.abs(along), (size[axis] / 2) * (1 - 1 / zoom) + MARGIN * (zoom > 1)));
  table.setAttribute("viewBox", [size[0] / 2 + offset[0] - spans[0] / 2, -size[1] / 2 + offset[1] - spans[1] / 2, ...spans].join(" "));
  table.classList.toggle("turned", turned());
  byId("world").setAttribute("transform", `rotate(${turned() ? 180 : 0} ${size[0] / 2} ${-size[1] / 2})`);
  for (const [name, value] of Object.entries({ y: -size[1], width: size[0], height: size[1] })) byId("picture").setAttribute(name, value);
  labelMm = Math.min(mmPerPixel() * parseFloat(getComputedStyle(table).fontSize), size[0] / LEAST_LABELS_ACROSS);
  table.style.setProperty("--label", `${labelMm.toFixed(1)}px`);
}

export function pan(xPixels, yPixels) {
  offset = [offset[0] - xPixels * mmPerPixel(), offset[1] - yPixels * mmPerPixel()];
  drawViewport();
}

// The point under the pointer stays there.
export function zoomBy(times, pointer) {
  const { left, top, width, height } = byId("table").getBoundingClientRect();
  const before = zoom;
  zoom = Math.min(Math.max(zoom * times, 1), MOST_ZOOM);
  const share = before / zoom - 1;
  pan(pointer ? (pointer.clientX - left - width / 2) * share : 0, pointer ? (pointer.clientY - top - height / 2) * share : 0);
}

export function turn() {
  prefer("turned", !turned());
  offset = offset.map((along) => -along);
  drawViewport();
}
