// Leads through setting a table up, from the first step that is not remembered.
/** @import { FunctionComponent } from "preact" */
/** @import { Progress } from "messages" */
/** @import { Doubt, StepId } from "./wizard.js" */

import { Alert, reportTrouble } from "../common/alert.js";
import { pause, whyItFailed } from "../common/api.js";
import { LINK, PRIMARY, button, buttons } from "../common/controls.js";
import { h, html, render } from "../common/html.js";
import { Calibrate, Check, Corners } from "./calibrating.js";
import { Cameras } from "./cameras.js";
import { Game } from "./game.js";
import { PastGames } from "./past_games.js";
import { Mat, Terrain } from "./table.js";
import { Views } from "./views.js";
import { choose, complete, go, refresh, send, wizard } from "./wizard.js";

const PROGRESS_MS = 400;

/** @param {Progress} table */
const isCalibrated = ({ cameras }) => cameras.some(({ calibration }) => calibration);

/** Those with no name are ways of doing the step that they are `partOf`.
 * @type {Record<StepId, { name?: string, partOf?: StepId, screen: FunctionComponent, needs?: StepId, isDone?: (table: Progress) => unknown }>} */
const STEPS = {
  cameras: { name: "Cameras", screen: Cameras, isDone: isCalibrated },
  calibrate: { partOf: "cameras", screen: Calibrate },
  corners: { partOf: "cameras", screen: Corners },
  check: { partOf: "cameras", screen: Check },
  mat: { name: "Empty mat", screen: Mat, needs: "cameras", isDone: ({ empty }) => empty },
  terrain: { name: "Terrain", screen: Terrain, needs: "cameras", isDone: ({ terrain }) => terrain },
  game: { name: "Game", screen: Game, needs: "cameras" },
  games: { name: "Past games", screen: PastGames },
};

/** @param {Progress} table @returns {StepId} */
function firstUndone(table) {
  if (!isCalibrated(table)) return "cameras";
  return table.terrain ? "game" : table.empty ? "terrain" : "mat";
}

/** @param {{ step: StepId }} props */
function Steps({ step }) {
  const { table } = wizard.use("table");
  const steps = Object.entries(STEPS).map(([id, { name, needs, isDone }]) => {
    const attributes = {
      disabled: needs && !STEPS[needs].isDone?.(table),
      "aria-current": id === (STEPS[step].partOf ?? step) ? "step" : null,
    };
    return (
      name && button(`${isDone?.(table) ? "✓ " : ""}${name}`, () => choose(/** @type {StepId} */ (id)), attributes)
    );
  });
  return html`<nav class="buttons" aria-label="Steps">${steps}</nav>`;
}

/** @param {Doubt} doubt @param {Progress} table */
function doubting({ text, insist, retry }, table) {
  const keep = isCalibrated(table)
    ? button("Keep what is stored", () => complete("take/nothing", table.empty ? "terrain" : "mat"), PRIMARY)
    : button("Check my figures", () => complete("take/nothing", "calibrate"), PRIMARY);
  const answers = retry
    ? buttons(button("Try again", retry, PRIMARY), button("Nobody is there", insist))
    : buttons(keep, button("Use it anyway", insist));
  return html`<div id="doubt" class="card guide" role="alert"><p>${text}</p>${answers}</div>`;
}

/** @param {Progress} table */
function doingNow({ work, walk }) {
  if (walk.awaited) return `Stand ${walk.awaited} where it was, and let go.`;
  return walk.is_kept_waiting ? "Step back from the table." : `${work?.doing}…`;
}

// How a long step is going, or why a step did not go as it should.
function Outcome() {
  const { doubt, table } = wizard.use("doubt", "table");
  const { work } = table;
  const doing = doingNow(table);
  if (doubt) return doubting(doubt, table);
  if (work?.is_running)
    return html`<div id="work" class="card guide" role="status">
      <div><b>${doing}</b>${button("Stop", () => send("stop"), LINK)}</div>
      <progress value=${work.share} aria-label=${work.doing} />
    </div>`;
  if (!work?.problem) return null;
  if (work.is_a_doubt)
    return doubting({ text: work.problem, insist: () => complete("take/empty?sure=true", "terrain") }, table);
  return html`<p id="work" class="card illegal" role="alert">${work.problem}</p>`;
}

function Page() {
  const { step } = wizard.use("step");
  return html`
    <header><b>Table Referee</b>${step && h(Steps, { step })}</header>
    ${h(Alert, { otherwise: null })}
    ${step && html`<main>${step !== "games" && h(Views, {})}<aside>${h(Outcome, {})}${h(STEPS[step].screen, {})}</aside></main>`}
  `;
}

/** Goes on from a step that has been done away from this page: a phone has found a mat that is known, or has walked.
 * @param {{ table: Progress | null }} before */
function lead({ table: before }) {
  const { table, step, isLed } = wizard.get();
  if (isLed && step === "cameras" && table.empty && !table.work) go("terrain");
  if (before && table.walk.made > before.walk.made && step !== "games") go("game");
}

async function followProgress() {
  for (;;) {
    if (!document.hidden || !wizard.get().step)
      await refresh().then(
        () => reportTrouble(""),
        (error) => reportTrouble(whyItFailed(error)),
      );
    const { table, step } = wizard.get();
    if (table && !step) go(location.hash === "#games" ? "games" : firstUndone(table));
    else await pause(PROGRESS_MS);
  }
}

wizard.watch(["table"], lead);
render(h(Page, {}), document.body);
followProgress();
