// The game's settings, and joining by phone.
/** @import { Seat } from "messages" */
/** @import { Page } from "../game/store.js" */

import { getOrSayWhy, post } from "../common/api.js";
import { Dialog, button, buttons, field, fileButton, linkButton, menu, submitting } from "../common/controls.js";
import { h, html, useState } from "../common/html.js";
import { LEEWAY, marked } from "../common/words.js";
import { command } from "../game/commands.js";
import { isBeingSetUp, isHost, mayPlay, store } from "../game/store.js";
import { AddACamera } from "../header/cameras.js";
import { closeGameButton } from "./ending.js";
import { gameMenu } from "./guide.js";

/** @type {Record<string, string>} */
const SEATS = { blue: marked(0), red: marked(1), spectator: "Spectators" };
const LOGOS = Object.fromEntries([1, 2, 3, 4, 5, 6].map((face) => [face, `A logo on a die is a ${face}`]));
const USUAL_MINUTES = 90; // half of a tournament's round
const MOST_HOUSE_BYTES = 65000; // just over what the referee takes, so that it says why

/** @param {Seat[]} seats */
function codes(seats) {
  const watching = seats.find(({ seat }) => seat === "spectator");
  if (!watching)
    return html`<p>Phones cannot reach this referee. Start it again with <code>referee play --lan</code>, and resume the game.</p>`;
  return html`
    ${seats.map(({ seat, link, code }) => html`<a href=${link}><img src=${code} alt="" />${SEATS[seat]}</a>`)}
    <p>For a stream overlay: <code>${watching.link}&overlay</code></p>
  `;
}

function JoinByPhone() {
  const [seats, setSeats] = useState(/** @type {Seat[] | null} */ (null));
  return html`
    ${button("Join by phone", async () => setSeats(await getOrSayWhy("join")))}
    ${seats && h(Dialog, { id: "phones", title: "Scan your own code, on the same Wi-Fi", onClose: () => setSeats(null) }, html`<div id="codes">${codes(seats)}</div>`)}
  `;
}

function ClockSetting() {
  const minutes = store.use("clock").clock?.minutes;
  return html`<form onSubmit=${submitting((given) => command("set_clock", { minutes: Number(given.minutes) }))}>
    ${field("Minutes each", "minutes", minutes ?? USUAL_MINUTES, { type: "number", min: 1, max: 600, required: true })}
    <div class="buttons most">
      <button>${minutes ? "Change the clock" : "Use a chess clock"}</button>
      ${Boolean(minutes) && button("Remove it", () => command("set_clock", { minutes: 0 }))}
    </div>
  </form>`;
}

/** @param {Page["view"]} view */
function choices(view) {
  const { game, leeway, round, logo } = view;
  /** @param {File} file */
  const takeHouseRules = async (file) => post("house-rules", { toml: await file.slice(0, MOST_HOUSE_BYTES).text() });
  return html`
    ${h(ClockSetting, {})}
    ${buttons(
      round === 1 && !isBeingSetUp(view) && gameMenu(view),
      menu("Leeway", LEEWAY, leeway, (chosen) => command("set_leeway", { leeway: chosen })),
      logo !== null &&
        menu("A logo on a die", LOGOS, String(logo), (face) => command("set_logo", { face: Number(face) })),
      game.off.map((rule, index) =>
        button(`Check “${game.off_names[index]}” again`, () => command("switch_rule", { rule, on: true })),
      ),
      fileButton("House rules…", ".toml", takeHouseRules),
    )}
  `;
}

export function Settings() {
  const { view, demo, diceNote } = store.use("view", "demo", "diceNote");
  if (view.replay) return null;
  return html`<section id="settings" aria-label="Settings">
    <h2>Game</h2>
    ${mayPlay(view) && !view.only_measures && choices(view)}
    ${buttons(
      linkButton("Replay so far", "?game=live"),
      !view.only_measures && linkButton("Stream overlay", "?overlay", { target: "_blank" }),
      isHost(view) && h(JoinByPhone, {}),
      isHost(view) && !demo && h(AddACamera, { isLink: false }),
      isHost(view) && !demo && closeGameButton(),
    )}
    ${diceNote && !view.only_measures && html`<details><summary>Why the camera cannot read every die</summary><small>${diceNote}</small></details>`}
  </section>`;
}
