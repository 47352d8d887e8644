// What the phone shows: its picture, and beside that the one thing that matters now.
/** @import { Briefing, Call, WalkSoFar } from "messages" */

import { Alert } from "../common/alert.js";
import { PRIMARY, button, buttons, once } from "../common/controls.js";
import { classes, h, html, useLayoutEffect, useRef } from "../common/html.js";
import { toneOf, verdict } from "../common/verdicts.js";
import { openCamera, useNextLens } from "./lens.js";
import { stillSize, video } from "./pictures.js";
import { outlineInShares } from "./standing.js";
import { isWalking, store } from "./store.js";
import { beginWalk, finishWalk, giveUpWalk } from "./walking.js";

const AIM = "Stand it at one end of the table, as high as you can, with the whole mat in the picture.";
const ENOUGH_PICTURES = 24; // the bar is full after an unhurried walk
const STATUS = { resting: "Watching", moving: "Something is moving", carried: "Picked up" };
const WAKE_ADVICE = {
  held: "",
  refused: "Tap the screen to keep it on. If this stays, turn off battery saving.",
  "unknown to this browser": "This browser cannot keep the screen on. Turn off auto-lock in the phone's settings.",
};

/** Once the phone is aimed, all but the table is blacked out. */
function Viewfinder() {
  const { size, briefing, stir } = store.use("size", "briefing", "stir");
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => frame.current?.prepend(video), []);
  const [width, height] = size ?? [1, 1];
  const sent = size && !isWalking() && stillSize(size, briefing?.size_px);
  const corners = sent && outlineInShares(sent)?.map(([x, y]) => [x * width, y * height]);
  const isAimed = briefing?.size_px && !briefing.advice && stir !== "carried";
  return html`<figure ref=${frame} class=${classes(isAimed && corners && "aimed")}>
    <svg viewBox="0 0 ${width} ${height}" aria-hidden="true">
      ${corners && html`<path d="M-9 -9 H${width + 9} V${height + 9} H-9 Z M${corners.join(" ")} Z" /><polygon points=${corners.join(" ")} />`}
    </svg>
  </figure>`;
}

/** @param {Call} call */
const ruling = (call) => html`<div id="ruling" class="card ${toneOf(call)}">
  ${call.title && html`<div><b>${call.title}</b><span class="verdict">${verdict(call)}</span></div>`}
  <p>${call.text}</p>
</div>`;

/** @param {WalkSoFar} walk */
function walkStep({ whose, count, fewest }) {
  if (whose === "another's") return html`<h1>Another phone is walking round. Leave this one as it is.</h1>`;
  if (whose === "anyone's")
    return html`<h1>Once the terrain is set up, walk one phone round the table.</h1>
      ${buttons(button("Walk round the table", once(beginWalk), PRIMARY))}`;
  return html`<h1>Walk slowly all the way round, with the table in the picture.</h1>
    <p>Then stand the phone where it was. The walk ends by itself.</p>
    <progress value=${count} max=${ENOUGH_PICTURES} aria-label="Pictures taken" />
    ${buttons(button("Done", once(finishWalk), { ...PRIMARY, disabled: count < fewest }), button("Cancel", once(giveUpWalk)))}`;
}

/** @param {Briefing} briefing */
function matter({ advice, size_px: calibrated, walk, ruling: call }) {
  const { size, lenses, stir } = store.get();
  if (walk?.whose === "yours") return walkStep(walk);
  if (size && !stillSize(size, calibrated))
    return html`<h1>Turn the phone back ${calibrated && calibrated[0] > calibrated[1] ? "on its side" : "upright"}, as it stood before.</h1>`;
  if (stir === "carried") return html`<h1>Stand it where it was, with the mat inside the line.</h1>`;
  if (walk) return walkStep(walk);
  const words = advice || (!call && (calibrated ? "Leave it standing here." : AIM));
  return html`${words && html`<h1>${words}</h1>`}${call && ruling(call)}
  ${!calibrated && html`<small>Plug it in if you can.</small>`}
  ${!calibrated && lenses > 1 && buttons(button("Try another lens", once(useNextLens)))}`;
}

function Words() {
  const now = store.use("briefing", "cutOff", "cameraTrouble", "size", "lenses", "stir", "isRetired", "wakeLock");
  const { briefing, cutOff, cameraTrouble, size, stir, isRetired, wakeLock } = now;
  const isWell = size && !cutOff;
  const status = !isWell ? "Not sending" : isWalking() ? "Walking" : STATUS[stir];
  /** @type {unknown} */
  let main = briefing && matter(briefing);
  if (!size) main = html`<h1>Allow the camera when the phone asks.</h1>`;
  if (cameraTrouble) main = html`<h1>${cameraTrouble}</h1>${buttons(button("Try again", openCamera, PRIMARY))}`;
  // A walk goes on through a dead spot in the Wi-Fi, and its pictures follow.
  if (cutOff && (isRetired || !isWalking()))
    main = html`<h1>${cutOff}</h1>${isRetired && buttons(button("Try again", () => location.reload()))}`;
  return html`<main>
    <header class=${isWell ? "legal" : "illegal"}><b>${briefing?.name ?? "Table Referee"}</b><span id="status">${status}</span></header>
    <section aria-live="polite">${main}</section>
    ${WAKE_ADVICE[wakeLock] && html`<p id="awake" class="card amber">${WAKE_ADVICE[wakeLock]}</p>`}
  </main>`;
}

export const Screen = () => html`${h(Viewfinder, {})}${h(Words, {})}${h(Alert, { otherwise: null })}`;
