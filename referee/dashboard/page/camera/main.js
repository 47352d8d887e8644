// The camera page, which makes a phone's browser one of the referee's cameras.

import { h, render } from "../common/html.js";
import { stayAwake } from "./awake.js";
import { GLANCE_PIXELS, Glance } from "./change.js";
import { keepFilming, track } from "./lens.js";
import { keepInTouch, outdateStill } from "./link.js";
import { Locks } from "./locks.js";
import { shrunk, small, stillSize } from "./pictures.js";
import { Screen } from "./screen.js";
import { Standing } from "./standing.js";
import { isWalking, store } from "./store.js";
import { Walking } from "./walking.js";

const GLANCE_EVERY_MS = 90; // a hand is caught at once, and the phone stays cool

/** @type {Standing | Walking | null} */
let job = null;
/** @type {Locks | null} */
let locks = null;
let glancedAt = -Infinity;

/** @param {number} now */
function look(now) {
  const { size, briefing } = store.get();
  if (!size || !briefing || !track || now < glancedAt + GLANCE_EVERY_MS) return;
  glancedAt = now;
  const glance = new Glance(small.take(shrunk(size, GLANCE_PIXELS)).pixels());
  const sent = stillSize(size, briefing.size_px);
  job ??= isWalking() ? new Walking(glance, size, now) : sent && new Standing(glance, sent, now);
  job?.see(glance, now);
  if (locks?.track !== track) locks = new Locks(track, glance);
  locks.see(glance, job ? now - job.movedAt : 0, job instanceof Standing && Boolean(briefing.size_px));
}

function startAfresh() {
  job = null;
  store.set({ stir: "resting" });
  outdateStill();
}

store.watch(["size"], startAfresh);
store.watch(["briefing"], ({ briefing: before }) => {
  const { size, briefing } = store.get();
  const isResized = size && String(stillSize(size, before?.size_px)) !== String(stillSize(size, briefing?.size_px));
  if (isResized || isWalking() !== (before?.walk?.whose === "yours")) startAfresh();
});
render(h(Screen, {}), document.body);
stayAwake();
keepFilming(look);
keepInTouch();
