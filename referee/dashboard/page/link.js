// Keeps `ui.state` and the picture in step with the referee.
// @ts-check
/** @import { State } from "shown" */

import { getJson, loadPicture, repeat, saw } from "./api.js";
import { byId } from "./dom.js";
import { resumeOrSetUp, withdrawOffer } from "./games.js";
import { moment, ui } from "./ui.js";

const RETRY_MS = 1000;
const STEP_MS = 40; // how soon a replay notices that another step is wanted
const SILENCE_MS = 10000; // the referee speaks every four seconds, so two heartbeats have been missed

let [pictureIsStale, pictureStep] = [true, 0];
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// What the page last heard of the devices is no longer known to be true.
function loseTouch(text) {
  ui.outOfTouch = true;
  if (ui.state?.camera) ui.state = { ...ui.state, camera: { ok: false, text }, dice: undefined };
}

/** @param {State & {preparing?: true}} news The game is left out of it if this page has that version. */
function take(news) {
  if (news.preparing) loseTouch("No game is being played");
  if (news.preparing && news.viewer.role === "host" && !ui.forStream) return resumeOrSetUp();
  if (news.preparing) return ui.state ? location.reload() : byId("awaited").replaceChildren("Waiting for the game to begin.");
  withdrawOffer();
  ui.outOfTouch = false;
  ui.state = { ...ui.state, ...news };
  if ("seen" in news) saw(news.seen);
  ui.step = news.replay ? (ui.step ?? news.replay.step) : null;
}

// Resolves once the stream has ended or fallen silent, or the page is out of sight.
function listen(heard) {
  const [stream, listening] = [new EventSource("api/news"), new AbortController()];
  let silence = 0;
  return new Promise((resolve) => {
    function expectMore() {
      clearTimeout(silence);
      silence = setTimeout(resolve, SILENCE_MS);
    }
    stream.addEventListener("message", ({ data }) => {
      expectMore();
      heard(JSON.parse(data));
    });
    stream.addEventListener("picture", () => (pictureIsStale = true));
    stream.addEventListener("error", resolve);
    document.addEventListener("visibilitychange", resolve, { signal: listening.signal });
    expectMore();
  }).finally(() => {
    stream.close();
    listening.abort();
  });
}

async function fetchPicture() {
  const now = moment();
  if (!ui.state || ui.forStream || document.hidden || (now.step ? now.step === pictureStep : !pictureIsStale)) return;
  pictureIsStale = false;
  try {
    await loadPicture(byId("picture"), "href", "picture", now);
    pictureStep = now.step ?? 0;
  } catch {
    pictureIsStale = true;
    await pause(RETRY_MS);
  }
}

// `changed` is told why the referee cannot be reached, if it cannot.
export function keepInStep(changed) {
  function heard(news) {
    take(news);
    changed("");
  }
  // A stream cannot say why it was refused, so each try begins by asking.
  async function follow() {
    do {
      heard(await getJson("state", { game: ui.game, step: ui.step, have: ui.state?.version }));
      while (ui.step && ui.step === ui.state.replay?.step) await pause(STEP_MS);
    } while (ui.step);
    // A browser allows six connections to one server, so forgotten tabs only ask now and then.
    if (!document.hidden) await listen(heard);
  }
  repeat(follow, RETRY_MS, (why = "") => {
    if (why) loseTouch("Not connected to the referee");
    changed(why);
  });
  repeat(fetchPicture, STEP_MS);
}
