// Resuming a game that a crash interrupted, and passing games between friends.
// @ts-check
/** @import { Interrupted, State } from "shown" */

import { getJson, lastRefusal, post, query } from "./api.js";
import { button, buttons, byId, fileButton, html, show, showAlert } from "./dom.js";
import { isHost, ui } from "./ui.js";

const setUp = () => location.replace("setup.html");
let offered = false;

async function resume({ target }) {
  target.disabled = true; // opening a camera takes a few seconds
  if (await post("games/interrupted")) location.reload();
  target.disabled = false;
  showAlert(lastRefusal());
}

// For the host, while no game is being played.
export async function resumeOrSetUp() {
  if (offered) return;
  offered = true;
  /** @type {Interrupted | null} */
  const found = await getJson("games/interrupted").catch(() => null);
  if (!found) return setUp();
  show("interrupted-game", found, () => [
    html("p", {}, `${found.game}, round ${found.round}. It began on ${found.date}, and nothing has been lost.`),
    buttons(button("Resume the game", resume, { class: "primary" }), button("Set up another", setUp)),
  ]);
  const dialog = /** @type {HTMLDialogElement} */ (byId("interrupted"));
  dialog.addEventListener("close", setUp);
  dialog.showModal();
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
