// Leads through setting a table up, from the first step that is not remembered.
/** @import { FunctionComponent } from "preact" */
/** @import { Advice } from "messages" */
/** @import { StepId, Wizard } from "./wizard.js" */

import { Alert, reportTrouble } from "../common/alert.js";
import { getPicture, pause, whyItFailed } from "../common/api.js";
import { PRIMARY, button, buttons } from "../common/controls.js";
import { h, html, render } from "../common/html.js";
import { Calibrate, Check, Corners } from "./calibrating.js";
import { Camera } from "./camera.js";
import { Game } from "./game.js";
import { PastGames } from "./past_games.js";
import { Picture } from "./picture.js";
import { Mat, Terrain } from "./table.js";
import { complete, go, refresh, wizard } from "./wizard.js";

const PROGRESS_MS = 500;
const PICTURE_MS = 200;

/** @typedef {Pick<Wizard, "table" | "checked">} Done */
/** @type {Record<StepId, { name?: string, screen: FunctionComponent, needs?: StepId, isDone?: (done: Done) => unknown }>} */
const STEPS = {
  camera: { name: "Camera", screen: Camera, isDone: ({ table }) => table.source },
  calibrate: { name: "Calibrate", screen: Calibrate, needs: "camera", isDone: ({ table }) => table.calibration },
  corners: { screen: Corners }, // one of the ways to calibrate
  check: { name: "Check", screen: Check, needs: "calibrate", isDone: ({ checked }) => checked?.agrees },
  mat: { name: "Empty mat", screen: Mat, needs: "calibrate", isDone: ({ table }) => table.empty },
  terrain: { name: "Terrain", screen: Terrain, needs: "mat", isDone: ({ table }) => table.terrain },
  game: { name: "Game", screen: Game, needs: "mat" },
  games: { name: "Past games", screen: PastGames },
};
/** @type {StepId[]} */
const NEEDED = ["camera", "calibrate", "mat", "terrain"];

function Steps() {
  const now = wizard.use("table", "checked", "step");
  const current = now.step === "corners" ? "calibrate" : now.step;
  const steps = Object.entries(STEPS).map(([id, { name, needs, isDone }]) => {
    const attributes = {
      disabled: needs && !STEPS[needs].isDone?.(now),
      "aria-current": id === current ? "step" : null,
    };
    return name && button(`${isDone?.(now) ? "✓ " : ""}${name}`, () => go(/** @type {StepId} */ (id)), attributes);
  });
  return html`<nav class="buttons" aria-label="Steps">${steps}</nav>`;
}

function Doubt() {
  const { doubt, table } = wizard.use("doubt", "table");
  if (!doubt) return null;
  const keep = table.calibration
    ? button("Keep what is stored", () => complete("take/nothing", table.empty ? "terrain" : "mat"), PRIMARY)
    : button("Check my figures", () => complete("take/nothing", "calibrate"), PRIMARY);
  return html`<div id="doubt" class="card guide" role="alert"><p>${doubt.text}</p>${buttons(keep, button("Use it anyway", doubt.insist))}</div>`;
}

/** @param {Advice} advice */
function tip({ topic, ok, text }) {
  const [tone, sign] = ok === null ? ["", "?"] : ok ? ["legal", "✓"] : ["guide", "⚠"];
  return html`<li class="card ${tone}"><b>${sign} ${topic}</b><small>${text}</small></li>`;
}

function Tips() {
  const {
    table: { camera, waving },
    step,
  } = wizard.use("table", "step");
  // Once the camera is chosen, only what is wrong is worth the room.
  const tips = waving ? [] : (camera?.advice ?? []).filter(({ ok }) => step === "camera" || ok === false);
  return html`<section id="advice">${camera?.problem && html`<p class="card illegal">${camera.problem}</p>`}<ul>${tips.map(tip)}</ul></section>`;
}

function Page() {
  const { step } = wizard.use("step");
  const hasCamera = step !== "games";
  return html`
    <header><b>Table Referee</b>${step && h(Steps, {})}</header>
    ${h(Alert, { otherwise: null })}
    ${step && html`<main>${hasCamera && h(Picture, {})}<aside>${h(STEPS[step].screen, {})}${h(Doubt, {})}${hasCamera && h(Tips, {})}</aside></main>`}
  `;
}

async function followProgress() {
  for (;;) {
    if (!document.hidden || !wizard.get().step)
      await refresh().then(
        () => reportTrouble(""),
        (error) => reportTrouble(whyItFailed(error)),
      );
    const now = wizard.get();
    if (now.table && !now.step)
      go(location.hash === "#games" ? "games" : (NEEDED.find((id) => !STEPS[id].isDone?.(now)) ?? "game"));
    else await pause(PROGRESS_MS);
  }
}

async function followCamera() {
  for (;;) {
    const { table, step } = wizard.get();
    // Why there is no picture is said with the progress.
    if (table?.camera?.size && step !== "games" && !document.hidden)
      await getPicture("setup/picture").then(
        (picture) => wizard.set({ picture }),
        () => {},
      );
    await pause(PICTURE_MS);
  }
}

render(h(Page, {}), document.body);
followProgress();
followCamera();
