// Keeps the store in step with the referee. While nothing changes, nothing here runs but the heartbeat.
/** @import { Beside, Gets, State } from "messages" */
/** @import { Page } from "./store.js" */

import { reportTrouble } from "../common/alert.js";
import { get, getPicture, pause, whyItFailed } from "../common/api.js";
import { unlessSame } from "../common/store.js";
import { FOR_STREAM, RECORDED_GAME, store } from "./store.js";

const RETRY_MS = 1000;
const SILENCE_MS = 10000; // the referee speaks every four seconds, so two heartbeats have been missed

let [pictureIsStale, isFetchingPicture] = [false, false];

store.watch(["picture"], ({ picture }) => URL.revokeObjectURL(picture));

/** What the page last heard of the devices is no longer known to be true.
 * @param {Page["link"]} link @param {string} text */
function loseTouch(link, text) {
  const { camera } = store.get();
  store.set({ link, camera: camera && unlessSame(camera, { ok: false, text }), cameras: undefined, dice: undefined });
}

/** @param {Beside} news @returns {Partial<Page>} */
function beside(news) {
  const { camera, cameras, dice, film, demo, clock } = store.get();
  return {
    camera: unlessSame(camera, news.camera),
    cameras: unlessSame(cameras, news.cameras),
    dice: unlessSame(dice, news.dice),
    film: unlessSame(film, news.film),
    demo: unlessSame(demo, news.demo),
    clock: unlessSame(clock, news.clock),
    readsDice: news.reads_dice,
    diceNote: news.dice_note,
    problem: news.problem,
  };
}

/** @param {State} view @returns {Partial<Page>} */
function game(view) {
  const before = store.get().view;
  if (view.version && view.version === before?.version) return {};
  return view.question?.number === before?.question?.number ? { view } : { view, tapFor: null };
}

/** @param {Gets["state"]} news The game is left out of it if this page has that version.
 * @param {Partial<Page>} along */
function take(news, along = {}) {
  const { view, demo } = store.get();
  reportTrouble("");
  if ("preparing" in news) {
    if (news.is_the_demo) return loseTouch("no game", "The demo is starting again");
    // Only the host is offered the game back. Other pages begin afresh with the next one.
    if (view && (FOR_STREAM || news.viewer.role !== "host")) location.reload();
    store.set({ isHostBetweenGames: news.viewer.role === "host" && !FOR_STREAM });
    loseTouch("no game", "No game is being played");
  } else if (demo && news.demo && demo.run !== news.demo.run) location.reload();
  else
    store.set({
      link: "in step",
      isHostBetweenGames: false,
      ...beside(news),
      ...("seen" in news ? game(news) : {}),
      ...along,
    });
}

async function fetchPicture() {
  pictureIsStale = true;
  if (isFetchingPicture || FOR_STREAM) return;
  isFetchingPicture = true;
  while (pictureIsStale) {
    pictureIsStale = false;
    try {
      store.set({ picture: await getPicture("picture") });
    } catch {
      pictureIsStale = store.get().link === "in step";
      await pause(RETRY_MS);
    }
  }
  isFetchingPicture = false;
}

// Resolves once the stream has ended or fallen silent, or the page is out of sight.
function listen() {
  const [stream, listening] = [new EventSource("api/news"), new AbortController()];
  let silence = 0;
  return new Promise((resolve) => {
    function expectMore() {
      clearTimeout(silence);
      silence = setTimeout(resolve, SILENCE_MS);
    }
    stream.addEventListener("message", ({ data }) => {
      expectMore();
      take(JSON.parse(data));
    });
    stream.addEventListener("picture", fetchPicture);
    stream.addEventListener("error", resolve);
    document.addEventListener("visibilitychange", resolve, { signal: listening.signal });
    expectMore();
  }).finally(() => {
    stream.close();
    listening.abort();
  });
}

/** @returns {Promise<void>} */
function anotherPhoto() {
  return new Promise((resolve) => {
    const stop = store.watch(["step", "photosFrom"], () => resolve(stop()));
  });
}

/** A step is shown only together with its own photo.
 * @param {State} first @param {number | null} asked The step that was wanted when it was asked for. */
async function followReplay(first, asked) {
  let news = first;
  while (news.replay) {
    const { step } = news.replay;
    const { photosFrom } = store.get();
    const picture = await getPicture("picture", { game: RECORDED_GAME, step, camera: photosFrom });
    take(news, store.get().step === asked ? { picture, step } : { picture });
    if (store.get().step === step && store.get().photosFrom === photosFrom) await anotherPhoto();
    asked = store.get().step;
    news = /** @type {State} */ (await get("state", { game: RECORDED_GAME, step: asked }));
  }
}

// A stream cannot say why it was refused, so each try begins by asking.
async function follow() {
  const { step, view } = store.get();
  const news = await get("state", { game: RECORDED_GAME, step, have: view?.version });
  if ("replay" in news) return followReplay(news, step);
  take(news);
  // A browser allows six connections to one server, so forgotten tabs only ask now and then.
  if (!document.hidden) await listen();
}

export async function keepInStep() {
  for (;;) {
    try {
      await follow();
    } catch (error) {
      reportTrouble(whyItFailed(error));
      if (store.get().view) loseTouch("out of touch", "Not connected to the referee");
    }
    await pause(RETRY_MS);
  }
}
