// What a camera sees, with what has been found in it. Points are picked in it to a pixel, under a magnifier.
/** @import { CameraView, Progress, SheetViews } from "messages" */
/** @import { Point } from "../game/store.js" */
/** @import { StepId } from "./wizard.js" */

import { address, getPicture, pause } from "../common/api.js";
import { classes, html, useEffect, useMemo, useRef, useState } from "../common/html.js";
import { showsTheRoom, wizard } from "./wizard.js";

const MAGNIFIED = 5;
const MAGNIFIER_PX = 220;
const PICTURE_MS = 200;
const GRAB_PX = 24;
const BORDER = 0.4; // of the picture's length, on each side: room to tap a corner that the camera does not see
/** @type {Partial<Record<StepId, number>>} How many points each step wants. */
const POINTS = { corners: 4, check: 2 };
/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {number[][]} corners @param {string} [kind] */
const polygon = (corners, kind) => html`<polygon points=${corners.join(" ")} class=${kind} />`;

/** @param {number[]} at @param {number} r @param {string} [kind] */
const circle = ([cx, cy], r, kind) => html`<circle cx=${cx} cy=${cy} r=${r} class=${kind} />`;

/** @param {number[]} a @param {number[]} b */
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** Six places for the sheet to lie, each dashed until a view has been captured near it. @param {SheetViews} views */
function wantedPlaces({ cards, sheets }) {
  if (!cards.length) return null;
  /** @param {number[]} a @param {number[]} b @param {number} share */
  const between = (a, b, share) => a.map((along, axis) => along + (b[axis] - along) * share);
  const places = [0.1, 0.5, 0.9].flatMap((u) =>
    [0.12, 0.88].map((v) => between(between(cards[0], cards[1], u), between(cards[3], cards[2], u), v)),
  );
  const reach = apart(cards[0], cards[1]) / 9;
  return places
    .filter((place) => !sheets.flat().some((corner) => apart(corner, place) < reach))
    .map((place) => circle(place, reach / 1.5, "wanted"));
}

/** @param {CameraView} camera @param {Progress["sheet"]} sheet @param {number} width */
function found({ outline, is_on_its_mat, hidden }, sheet, width) {
  if (sheet)
    return [
      wantedPlaces(sheet),
      sheet.sheets.map((view) => polygon(view)),
      sheet.cards.map((card) => circle(card, width / 60)),
    ];
  return [
    outline && polygon(outline, is_on_its_mat ? "table" : "wanted"),
    outline &&
      is_on_its_mat &&
      [0, 1].map((side) => polygon(outline.slice(2 * side, 2 * side + 2), `edge side-${side}`)),
    hidden.map((patch) => polygon(patch, "unseen")),
  ];
}

/** Its address in this browser. A picture of the table is fetched when it changes, and one of the room all the time.
 * @param {CameraView} camera @param {string} path */
function useNewest({ key, picture: version }, path) {
  const [picture, setPicture] = useState("");
  const wanted = useRef(version);
  wanted.current = version;
  useEffect(() => () => URL.revokeObjectURL(picture), [picture]);
  useEffect(() => {
    let [isShown, fetched] = [true, 0];
    (async () => {
      while (isShown) {
        const asked = wanted.current;
        if (!document.hidden && (asked !== fetched || path === "setup/room"))
          await getPicture(path, { camera: key }).then(
            (fresh) => (isShown ? (setPicture(fresh), (fetched = asked)) : URL.revokeObjectURL(fresh)),
            () => {}, // why there is no picture is said with the progress
          );
        await pause(PICTURE_MS);
      }
    })();
    return () => (isShown = false);
  }, [key, path]);
  return picture;
}

/** Going round their middle, so that the lines between them can be laid along the mat's edges. @param {Point[]} points */
function inOrder(points) {
  const [x0, y0] = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  return points.toSorted((a, b) => Math.atan2(a[1] - y0, a[0] - x0) - Math.atan2(b[1] - y0, b[0] - x0));
}

const toScreen = () =>
  /** @type {SVGSVGElement | null} */ (document.querySelector("#view"))?.getScreenCTM() ?? new DOMMatrix();

/** @param {PointerEvent} event @returns {Point} */
function inPicture({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toScreen().inverse());
  return [x, y];
}

/** Pixel centres are whole numbers, so a pixel's corner is half a pixel back. @param {string} href @param {Point} size */
const photo = (href, [width, height]) =>
  href && html`<image href=${href} x="-0.5" y="-0.5" width=${width} height=${height} />`;

/** @param {Point | null} point @param {string} still @param {Point} size */
function magnifier(point, still, size) {
  const [[x, y], span] = [point ?? [0, 0], MAGNIFIER_PX / MAGNIFIED];
  const screen = new DOMPoint(x, y).matrixTransform(toScreen());
  const left = Math.min(Math.max(screen.x - MAGNIFIER_PX / 2, 0), innerWidth - MAGNIFIER_PX);
  const top = screen.y > MAGNIFIER_PX + 40 ? screen.y - MAGNIFIER_PX - 30 : screen.y + 30; // clear of the finger
  const style = { left: `${left}px`, top: `${top}px`, visibility: point ? "visible" : "hidden" };
  return html`<svg id="magnifier" width=${MAGNIFIER_PX} height=${MAGNIFIER_PX} viewBox="${x - span / 2} ${y - span / 2} ${span} ${span}" style=${style}>
    ${photo(still, size)}<path d="M${x - span} ${y}H${x + span}M${x} ${y - span}V${y + span}" />
  </svg>`;
}

/** The handlers for picking so many points.
 * @param {number} wanted @param {Point} size @param {(point: Point | null) => void} magnify */
function usePicking(wanted, size, magnify) {
  const hand = useRef({ held: -1, from: /** @type {Point | null} */ (null) }).current;
  /** @param {Point} point */
  function put(point) {
    wizard.set({ picked: wizard.get().picked.toSpliced(hand.held, 1, point) });
    magnify(point);
  }
  /** @param {number} dx @param {number} dy */
  function nudge(dx, dy) {
    const point = wizard.get().picked[hand.held];
    if (point) put([point[0] + dx, point[1] + dy]);
  }
  return {
    /** @param {PointerEvent & { currentTarget: Element }} event */
    onPointerDown(event) {
      const [at, { picked }] = [inPicture(event), wizard.get()];
      const gaps = picked.map((point) => apart(point, at) * toScreen().a);
      const isGrabbed = Math.min(...gaps) < GRAB_PX;
      hand.held = isGrabbed || picked.length === wanted ? gaps.indexOf(Math.min(...gaps)) : picked.length;
      hand.from = at;
      put(isGrabbed ? picked[hand.held] : at);
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    /** A point follows the pointer slowly, so that it can be put on a pixel. @param {PointerEvent} event */
    onPointerMove(event) {
      const at = inPicture(event);
      if (hand.from) nudge((at[0] - hand.from[0]) / MAGNIFIED, (at[1] - hand.from[1]) / MAGNIFIED);
      else magnify(at);
      hand.from &&= at;
    },
    onPointerUp: () => (hand.from = null),
    onPointerCancel: () => (hand.from = null),
    onPointerLeave: () => magnify(null),
    onBlur: () => magnify(null),
    /** @param {KeyboardEvent} event */
    onKeyDown(event) {
      const [arrow, { picked }] = [ARROWS[event.key], wizard.get()];
      if (event.key === "Enter") {
        hand.held = picked.length < wanted ? picked.length : (hand.held + 1) % wanted;
        put(picked[hand.held] ?? [size[0] / 2, size[1] / 2]);
      } else if (arrow) {
        const pixels = event.shiftKey ? 25 : 0.5;
        event.preventDefault();
        nudge(arrow[0] * pixels, arrow[1] * pixels);
      }
    },
  };
}

/** @param {{ camera: CameraView, size: Point, isAlone: boolean }} props */
export function Picture({ camera, size, isAlone }) {
  const { table, step, picked, isBordered } = wizard.use("table", "step", "picked", "isBordered");
  const [magnified, magnify] = useState(/** @type {Point | null} */ (null));
  const wanted = (step && POINTS[step]) ?? 0;
  const picking = usePicking(wanted, size, magnify);
  // Only calibrating by hand needs more than the table.
  const path = showsTheRoom({ step, table }) ? "setup/room" : "setup/picture";
  const picture = useNewest(camera, path);
  const still = useMemo(() => address(path, { camera: camera.key, whole: true, at: Date.now() }), [step, camera.key]);
  const border = isBordered ? BORDER * Math.max(...size) : 0;
  const box = [-0.5 - border, -0.5 - border, ...size.map((side) => side + 2 * border)];
  const keys = { tabindex: 0, role: "application", ...picking };
  return html`
    <svg id=${isAlone ? "view" : null} class=${classes("view", wanted > 0 && "picking", camera.problem && "stale")} viewBox=${box.join(" ")} role="img"
      aria-label="What ${camera.name} sees.${wanted ? " Enter adds a point, and the arrow keys nudge it." : ""}" ...${wanted ? keys : {}}>
      ${photo(picture, size)}
      <g class="marks">${step !== "corners" && found(camera, step === "calibrate" ? table.sheet : null, size[0])}</g>
      <g class="picked">${picked.length === 4 && polygon(inOrder(picked))}${picked.map((point) => circle(point, box[2] / 110))}</g>
    </svg>
    ${wanted > 0 && magnifier(magnified, still, size)}
  `;
}
