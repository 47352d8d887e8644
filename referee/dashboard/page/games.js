// Resuming a game that was interrupted, and passing games between friends.
// @ts-check
/** @import { Interrupted, State } from "shown" */

import { getJson, lastRefusal, post, query } from "./api.js";
import { button, buttons, byId, fileButton, html, show, showAlert } from "./dom.js";
import { isHost, ui } from "./ui.js";

const setUp = () => location.replace("setup.html");
const dialog = () => /** @type {HTMLDialogElement} */ (byId("interrupted"));
const described = ({ game, round, date }) => `${game}, round ${round}. It began on ${date}, and nothing has been lost.`;

/** @type {Interrupted | null} */
let earlier = null;
/** @type {"between games" | "in a game" | null} */
let askedWhen = null;

async function resume({ target }) {
  target.disabled = true; // opening a camera takes a few seconds
  if (await post("games/interrupted")) location.reload();
  target.disabled = false;
  showAlert(lastRefusal());
}

async function decline() {
  await post("games/interrupted/decline");
  earlier = null;
}

// Says whether it has asked, which it does once each time that a game begins or ends.
async function askForInterrupted(when) {
  if (askedWhen === when) return false;
  askedWhen = when;
  earlier = await getJson("games/interrupted").catch(() => null);
  return askedWhen === when;
}

// For the host, while no game is being played.
export async function resumeOrSetUp() {
  if (!(await askForInterrupted("between games"))) return;
  if (!earlier) return setUp();
  show("interrupted-game", earlier, () => earlier && [
    html("p", {}, described(earlier)),
    buttons(button("Resume the game", resume, { class: "primary" }), button("Set up another", () => decline().then(setUp))),
  ]);
  dialog().onclose = setUp;
  dialog().showModal();
}

/** A command line can begin a game at once. An interrupted one is then offered beside it, until it has units.
 * @param {State} state */
export function drawEarlierGame({ replay, units, demo }) {
  if (ui.outOfTouch && askedWhen === "in a game") askedWhen = null; // it may come back with another game
  const mayResume = isHost() && !ui.outOfTouch && !replay && !demo && !units.length;
  if (mayResume) askForInterrupted("in a game");
  show("earlier-game", mayResume && earlier, () => mayResume && earlier && html(
    "div",
    { class: "card guide" },
    html("b", {}, "An earlier game was interrupted"),
    html("p", {}, described(earlier)),
    buttons(button("Resume that game", resume), button("Stay with this one", decline)),
  ));
}

// It has been resumed, or another has begun, from somewhere else.
export function withdrawOffer() {
  if (askedWhen === "between games") location.reload();
}

export const openGameButton = () => fileButton("Open a game file…", ".game", async (file) => {
  const opened = await post("games/open", file);
  if (opened) location.assign(`./?game=${opened.key}`);
});

/** @param {State} state */
export function drawExports({ replay }) {
  const link = (path, label) => html("a", { class: "button", href: `api/${path}?${query({ game: ui.game })}` }, label);
  show("exports", Boolean(replay), () => replay && buttons(
    link("report", "Battle report"),
    ui.game !== "live" && isHost() && [link("file", "Download the game"), link("events", "Events"), openGameButton()],
  ));
}
