// The picture of the table, and the layers that are drawn over it.
/** @import { VNode } from "preact" */
/** @import { Marks } from "./shapes.js" */

import { classes, h, html, useLayoutEffect, useMemo, useRef } from "../common/html.js";
import { store } from "../game/store.js";
import { disputeInView } from "../replay/dispute.js";
import { board } from "./board.js";
import { GESTURES, letGoOnEscape } from "./gestures.js";
import { Label, boxAround, placed } from "./labels.js";
import { picked, reach } from "./selected.js";
import { fitLabels, isTurned, viewBox } from "./viewport.js";
import { landingSpots, workings } from "./workings.js";

/** @param {Marks} marks @returns {(VNode | Label)[]} */
const flattened = (marks) => (Array.isArray(marks) ? marks.flatMap(flattened) : marks ? [marks] : []);

/** Its labels are kept apart, since those of all layers are placed together. @param {Marks} marks */
function layer(marks) {
  const all = flattened(marks);
  return {
    shapes: h(
      "g",
      {},
      all.filter((mark) => !(mark instanceof Label)),
    ),
    labels: all.filter((mark) => mark instanceof Label),
  };
}

function Picture() {
  const { view, picture } = store.use("view", "picture");
  const [width, depth] = view.table;
  return picture
    ? html`<image id="picture" href=${picture} y=${-depth} width=${width} height=${depth} preserveAspectRatio="none" />`
    : null;
}

function Overlay() {
  const page = store.use(
    "view",
    "dispute",
    "selected",
    "prospects",
    "ground",
    "ranges",
    "shaded",
    "sighting",
    "piece",
    "outline",
    "spot",
    "distance",
    "measuring",
    "labelMm",
    "turned",
  );
  const { view, labelMm } = page;
  const dispute = disputeInView(page);
  // Hundreds of models are not drawn again for a tap.
  const standing = useMemo(() => layer(board(view)), [view]);
  const bases = useMemo(
    () => [...view.models, ...(dispute?.moved.map(({ start }) => start) ?? [])].map(boxAround),
    [view, dispute],
  );
  const ruled = useMemo(() => layer(workings(view, dispute)), [view, dispute]);
  const [under, over] = [reach(page), picked(page)].map(layer);
  const turned = isTurned(page);
  // Nor are the labels placed again, unless the tap has brought some of its own.
  const tapped = under.labels.length + over.labels.length > 0 ? page : null;
  const labels = useMemo(() => {
    const room = { size: view.table, labelMm, isTurned: turned, bases, keptClear: landingSpots(view.arrival) };
    const all = [over, ruled, standing, under].flatMap((each) => each.labels);
    return h("g", {}, placed(all, room));
  }, [view, ruled, bases, labelMm, turned, tapped]);
  return html`<g id="overlay">${under.shapes}${standing.shapes}${ruled.shapes}${over.shapes}${labels}</g>`;
}

function Sketch() {
  const page = store.use("sketch", "view", "labelMm", "turned");
  const { shapes, labels } = layer(page.sketch);
  const room = { size: page.view.table, labelMm: page.labelMm, isTurned: isTurned(page), bases: [], keptClear: [] };
  return html`<g id="gesture">${shapes}${placed(labels, room)}</g>`;
}

// Made once, so that panning does not draw them again.
const LAYERS = [h(Picture, {}), h(Overlay, {}), h(Sketch, {})];
const DESCRIPTION = "The table from above. The arrow keys move a cursor, N takes it to the next base, and Enter taps.";

export function Table() {
  const page = store.use("view", "zoom", "offset", "turned", "step");
  const table = useRef(/** @type {SVGSVGElement | null} */ (null));
  useLayoutEffect(() => {
    const observer = new ResizeObserver(fitLabels);
    if (table.current) observer.observe(table.current);
    fitLabels();
    addEventListener("keydown", letGoOnEscape);
    return () => {
      observer.disconnect();
      removeEventListener("keydown", letGoOnEscape);
    };
  }, []);
  const {
    table: [width, depth],
    replay,
  } = page.view;
  const look = classes(isTurned(page) && "turned", replay && replay.step !== page.step && "loading");
  return html`<svg id="table" ref=${table} class=${look} viewBox=${viewBox(page)} tabindex="0" role="application" aria-label=${DESCRIPTION} ...${GESTURES}>
    <marker id="arrowhead" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="4" markerHeight="4" orient="auto">
      <path d="M0 0 10 5 0 10z" fill="context-stroke" />
    </marker>
    <g id="world" transform="rotate(${isTurned(page) ? 180 : 0} ${width / 2} ${-depth / 2})">${LAYERS}</g>
  </svg>`;
}
