// Which part of the table is on the screen, and which way up.
/** @import { Page, Point } from "../game/store.js" */

import { prefer, store } from "../game/store.js";

const MARGIN_MM = 22;
const MOST_ZOOM = 10;
const LEAST_LABELS_ACROSS = 32; // label heights across the table: on a small screen, larger ones would bury it
export const ZOOM_STEP = 1.5;

/** @typedef {{ clientX: number, clientY: number }} Pointer */

/** @param {"table" | "world"} id */
const element = (id) => /** @type {SVGGraphicsElement} */ (document.querySelector(`#${id}`));

/** A phone has its own side's edge at the bottom. @param {Pick<Page, "turned" | "view">} page */
export const isTurned = ({ turned, view }) => turned ?? view.viewer.side === (view.game.edges[0] ? 0 : 1);

/** @param {Pick<Page, "view" | "zoom">} page */
const spans = ({ view, zoom }) => view.table.map((side) => (side + 2 * MARGIN_MM) / zoom);

/** @param {Pick<Page, "view" | "zoom" | "offset">} page */
export function viewBox(page) {
  const [[width, depth], [x, y], [across, down]] = [page.view.table, page.offset, spans(page)];
  return [width / 2 + x - across / 2, -depth / 2 + y - down / 2, across, down].join(" ");
}

export function mmPerPixel() {
  const [{ width, height }, [across, down]] = [element("table").getBoundingClientRect(), spans(store.get())];
  return Math.max(across / width, down / height);
}

/** @param {Pointer} pointer @returns {Point} */
export function onTable({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(element("world").getScreenCTM()?.inverse());
  return [x, -y];
}

export function fitLabels() {
  const legible = mmPerPixel() * parseFloat(getComputedStyle(element("table")).fontSize);
  store.set({ labelMm: Number(Math.min(legible, store.get().view.table[0] / LEAST_LABELS_ACROSS).toFixed(1)) });
}

/** @param {number} xPixels @param {number} yPixels */
export function pan(xPixels, yPixels) {
  const [{ view, zoom, offset }, scale] = [store.get(), mmPerPixel()];
  const [x, y] = [xPixels, yPixels].map((pixels, axis) => {
    const most = (view.table[axis] / 2) * (1 - 1 / zoom) + (zoom > 1 ? MARGIN_MM : 0);
    return Math.min(Math.max(offset[axis] - pixels * scale, -most), most);
  });
  store.set({ offset: [x, y] });
}

/** @param {number} times @param {Pointer} [pointer] The point under it stays there. */
export function zoomBy(times, pointer) {
  const { left, top, width, height } = element("table").getBoundingClientRect();
  const before = store.get().zoom;
  const zoom = Math.min(Math.max(before * times, 1), MOST_ZOOM);
  const share = 1 - zoom / before;
  store.set({ zoom });
  pan(
    pointer ? (pointer.clientX - left - width / 2) * share : 0,
    pointer ? (pointer.clientY - top - height / 2) * share : 0,
  );
  fitLabels();
}

/** @param {Point} point */
export function bringIntoView([x, y]) {
  const { left, top, right, bottom } = element("table").getBoundingClientRect();
  const at = new DOMPoint(x, -y).matrixTransform(element("world").getScreenCTM() ?? undefined);
  if (at.x < left || at.x > right || at.y < top || at.y > bottom)
    pan((left + right) / 2 - at.x, (top + bottom) / 2 - at.y);
}

export function turnRound() {
  const [x, y] = store.get().offset;
  prefer({ turned: !isTurned(store.get()) });
  store.set({ offset: [-x, -y] });
}
