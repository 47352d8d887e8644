// Past games.
/** @import { PastGame } from "messages" */

import { address, get, whyItFailed } from "../common/api.js";
import { button, buttons, linkButton } from "../common/controls.js";
import { openGameButton } from "../common/game_files.js";
import { html, useEffect, useState } from "../common/html.js";
import { marked } from "../common/words.js";
import { send } from "./wizard.js";

/** @param {PastGame} past */
function card({ key, problem, date, game, round, is_over, armies = ["", ""], score = [0, 0] }) {
  if (problem) return html`<li class="card illegal">${problem}</li>`;
  const sides = armies.map(
    (army, side) =>
      html`<p class="army side-${side}"><b>${marked(side)}</b><span>${army || "No army"}</span><b>${score[side]}</b></p>`,
  );
  return html`<li class="card">
    <div><b>${game}</b><small>${date} · ${is_over ? "ended" : "stopped"} in round ${round}</small></div>
    ${armies.some(Boolean) && sides}
    ${buttons(
      linkButton("Replay", `./?game=${key}`),
      button("Resume", () => send("resume", { game: key })),
      linkButton("Battle report", address("report", { game: key })),
      linkButton("Download", address("file", { game: key })),
    )}
  </li>`;
}

export function PastGames() {
  const [games, setGames] = useState(/** @type {PastGame[] | string} */ ("Looking…"));
  useEffect(
    () =>
      void get("setup/games")
        .then((all) => (all.length ? all : "None yet."), whyItFailed)
        .then(setGames),
    [],
  );
  return html`<section id="step">
    <h1>Past games</h1>
    <p>Each is one file, which you can send to a friend.</p>
    ${buttons(openGameButton())}
    ${typeof games === "string" ? html`<p>${games}</p>` : html`<ul>${games.map(card)}</ul>`}
  </section>`;
}
