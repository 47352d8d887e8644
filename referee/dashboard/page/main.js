// Keeps the page in step with the referee.

import { get, lastRefusal } from "./api.js";
import { drawBars } from "./bars.js";
import { byId } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { drawRolls } from "./rolls.js";
import { drawRulings } from "./rulings.js";
import { drawStep } from "./step.js";
import { drawTable } from "./table.js";
import { ui } from "./ui.js";
import { drawUnits, watchUnitForm } from "./units.js";

const PAUSE_MS = 150;
let [connected, pictureStep] = [true, null];

function draw() {
  const trouble = connected ? lastRefusal() || ui.state?.problem : "The referee is not answering. Trying again…";
  byId("alert").hidden = !trouble;
  byId("alert").textContent = trouble ?? "";
  if (ui.state) for (const part of [drawBars, drawTable, drawStep, drawRulings, drawUnits, drawRolls]) part(ui.state);
}

async function fetchState() {
  if (ui.step && ui.step === ui.state.replay?.step) return;
  ui.state = await (await get("state", ui.step)).json();
  ui.step = ui.state.replay ? (ui.step ?? ui.state.replay.step) : null;
}

async function fetchPicture() {
  const step = ui.state?.replay?.step;
  if (!ui.state || (step && step === pictureStep)) return;
  const [jpeg, picture] = [await (await get("picture", step)).blob(), byId("picture")];
  const [before, image] = [picture.getAttribute("href"), new Image()];
  if (jpeg.size) {
    image.src = URL.createObjectURL(jpeg);
    await image.decode(); // or the table would blink
  }
  picture.setAttribute("href", image.src);
  URL.revokeObjectURL(before);
  pictureStep = step;
}

async function repeat(job, done = () => {}) {
  for (;;) {
    if (!document.hidden) done(await job().then(() => true, () => false));
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
}

watchGestures(draw);
watchUnitForm();
repeat(fetchPicture);
repeat(fetchState, (answered) => {
  connected = answered;
  draw();
});
