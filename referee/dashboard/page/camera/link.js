// Sends to the referee, one thing at a time so that nothing overtakes: pictures when there are any, else heartbeats.
/** @import { Briefing, Receipt } from "messages" */

import { refuse } from "../common/alert.js";
import { pause } from "../common/api.js";
import { unlessSame } from "../common/store.js";
import { stillSize } from "./pictures.js";
import { isWalking, store } from "./store.js";

const HEARTBEAT_MS = 1000;
const EAGER = { everyMs: 250, forMs: 2000 }; // after a still, while its ruling is likely to come
const PATIENCE_MS = { words: 4000, picture: 20000 };
const MOST_FAILURES = 600; // in a row, which take ten minutes or more. By then the referee has been put away
const GLIMPSES = { mostWaiting: 20, sentForMs: 500 }; // on slow Wi-Fi they give way to the still
const NO_ANSWER = "The referee is not answering. Check the Wi-Fi. If that is sound, scan the camera code again.";
const [UNKNOWN_PHONE, TOO_FAST] = [401, 429];

/** @typedef {{ path: string, jpeg?: Promise<Blob | null> }} Errand */
/** @typedef {{ jpeg: Promise<Blob | null>, settled: boolean }} Still */

/** @type {Still | null} Only the newest still matters. */
let still = null;
/** @type {{ jpeg: Promise<Blob | null>, takenAt: number }[]} */
let glimpses = [];
/** @type {Errand[]} The steps of a walk all matter, and in order. */
const errands = [];
/** @type {string | null} For the still that shows the table as it is now, if the referee has that. */
let receipt = null;
let [stillSentAt, hasNews, wake] = [-Infinity, false, () => {}];

function hurry() {
  hasNews = true;
  wake();
}

/** @param {Promise<Blob | null>} jpeg @param {boolean} settled */
export function sendStill(jpeg, settled) {
  [still, receipt] = [{ jpeg, settled }, null];
  hurry();
}

/** @param {Promise<Blob | null>} jpeg */
export function sendGlimpse(jpeg) {
  glimpses = [...glimpses, { jpeg, takenAt: performance.now() }].slice(-GLIMPSES.mostWaiting);
  hurry();
}

/** The table has changed, or the camera has stopped, so whatever still was sent or is waiting is out of date. */
export function outdateStill() {
  [still, receipt] = [null, null];
}

export const owesStill = () => !still && !receipt;

/** @param {Errand} errand */
export function sendInTurn(errand) {
  errands.push(errand);
  hurry();
}

function doing() {
  const { size, briefing, stir } = store.get();
  if (document.hidden) return "hidden";
  if (!size) return "blocked";
  if (isWalking()) return "walking";
  if (!stillSize(size, briefing?.size_px)) return "turned";
  if (stir === "carried") return stir;
  return receipt ? "resting" : "moving";
}

/** Throws if the referee is out of reach, or does not know this phone. It waits and asks again if it was too fast.
 * @param {string} path @param {Blob | object} body @returns {Promise<Receipt & Briefing & { error?: string }>} */
async function post(path, body) {
  const isPicture = body instanceof Blob;
  const response = await fetch(`api/${path}`, {
    method: "POST",
    signal: AbortSignal.timeout(isPicture ? PATIENCE_MS.picture : PATIENCE_MS.words),
    ...(isPicture ? { body } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } }),
    keepalive: !isPicture, // so that word of a locked screen gets out
  });
  const answer = response.status === 204 ? {} : await response.json();
  if (response.status === UNKNOWN_PHONE) {
    store.set({ isRetired: true });
    throw new Error("Turned away", { cause: answer.error });
  }
  store.set({ cutOff: "" });
  if (response.status !== TOO_FAST) return answer;
  await pause(HEARTBEAT_MS);
  return post(path, body);
}

/** Nobody need hear of one picture that was refused, or that came just after the walk had ended.
 * @param {Errand} errand */
async function run({ path, jpeg }) {
  if (!jpeg) return refuse((await post(path, {})).error ?? "");
  const picture = await jpeg;
  if (picture) await post(path, picture);
}

/** The last is always sent, since it goes with any still that is waiting. Nobody need hear of one that was refused. */
async function deliverGlimpses() {
  const [sending, giveWayAt] = [glimpses.splice(0), performance.now() + GLIMPSES.sentForMs];
  for (const glimpse of sending) {
    if (performance.now() > giveWayAt && glimpse !== sending.at(-1)) continue;
    const picture = await glimpse.jpeg;
    if (picture) await post(`glimpse?age_s=${(performance.now() - glimpse.takenAt) / 1000}`, picture);
  }
}

/** @param {Still} sending */
async function deliver(sending) {
  const picture = await sending.jpeg;
  const answer = picture && (await post(`still?settled=${sending.settled}`, picture));
  if (still === sending) [still, receipt] = [null, (sending.settled && answer?.receipt) || null];
  stillSentAt = performance.now();
  if (answer?.receipt) return;
  refuse(answer?.error ?? "This phone is short of memory. Close its other tabs.");
  await pause(HEARTBEAT_MS);
}

async function beat() {
  const shown = receipt;
  const briefing = await post("heartbeat", { doing: doing(), receipt });
  if (briefing.error) throw new Error("Refused", { cause: briefing.error });
  if (briefing.wants_still && receipt === shown) receipt = null;
  store.set({ briefing: unlessSame(store.get().briefing, briefing) });
}

async function sendWhatIsDue() {
  if (errands.length) {
    await run(errands[0]);
    errands.shift();
  } else {
    const waiting = still;
    await deliverGlimpses();
    if (still && still === waiting) await deliver(still);
  }
  await beat();
}

/** A hidden page says so once and is then silent, since the phone may have opened the code in another tab. */
export async function keepInTouch() {
  document.addEventListener("visibilitychange", hurry);
  store.watch(["stir", "size"], hurry);
  let failures = 0;
  while (!store.get().isRetired) {
    hasNews = false;
    try {
      await sendWhatIsDue();
      failures = 0;
    } catch (error) {
      store.set({ cutOff: String(/** @type {Error} */ (error).cause ?? NO_ANSWER) });
      if (++failures > MOST_FAILURES) store.set({ isRetired: true });
      await pause(HEARTBEAT_MS);
    }
    if (hasNews || (!document.hidden && (still || errands.length))) continue;
    await new Promise((resolve) => {
      wake = () => resolve(null);
      const isEager = performance.now() < stillSentAt + EAGER.forMs;
      if (!document.hidden) setTimeout(resolve, isEager ? EAGER.everyMs : HEARTBEAT_MS);
    });
  }
}
