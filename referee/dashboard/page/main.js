// Keeps the page in step with the referee.

import { getJson, lastRefusal, loadPicture, repeat, saw } from "./api.js";
import { drawBars } from "./bars.js";
import { byId, showAlert } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { drawGuide } from "./guide.js";
import { drawMeasures } from "./measures.js";
import { drawRolls } from "./rolls.js";
import { drawRulings } from "./rulings.js";
import { drawScore } from "./score.js";
import { drawSelection, watchUnitForm } from "./selection.js";
import { drawSettings } from "./settings.js";
import { drawSounds } from "./sounds.js";
import { drawStep } from "./step.js";
import { drawTable } from "./table.js";
import { drawTerrain } from "./terrain.js";
import { drawTimeline } from "./timeline.js";
import { isHost, moment, ui } from "./ui.js";
import { drawUnits } from "./units.js";

const PARTS = [drawStep, drawMeasures, drawSelection, drawTable, drawBars, drawTimeline, drawGuide, drawTerrain, drawScore, drawRulings, drawUnits, drawRolls, drawSettings, drawSounds];
const PAUSE_MS = 120;
const GUEST_PICTURE_MS = 600; // phones share the Wi-Fi

let [trouble, picturedAt, pictureStep, attention] = ["", 0, null, ""];

// What has just been tapped is dealt with at the top of the panel.
function bringIntoView() {
  const now = JSON.stringify([ui.selected.size > 0, ui.piece?.kind, ui.spot, ui.addingReserve, ui.editing, ui.state.question?.number]);
  if (now !== attention) document.querySelector("aside").scrollTo(0, 0);
  attention = now;
}

function draw() {
  showAlert(trouble || lastRefusal() || ui.state?.problem);
  if (!ui.state) return;
  for (const part of PARTS) part(ui.state);
  bringIntoView();
}

async function fetchState() {
  if (ui.step && ui.step === ui.state.replay?.step) return;
  const news = await getJson("state", { game: ui.game, step: ui.step, have: ui.state?.version });
  if (news.preparing && news.viewer.role === "host") return location.replace("setup.html");
  if (news.preparing) return ui.state ? location.reload() : byId("awaited").replaceChildren("Waiting for the game to begin.");
  ui.state = { ...ui.state, ...news };
  if ("seen" in news) saw(news.seen);
  ui.step = news.replay ? (ui.step ?? news.replay.step) : null;
}

async function fetchPicture() {
  const now = moment();
  if (!ui.state || document.hidden || (now.step ? now.step === pictureStep : !isHost() && Date.now() < picturedAt + GUEST_PICTURE_MS)) return;
  await loadPicture(byId("picture"), "href", "picture", now);
  [pictureStep, picturedAt] = [now.step, Date.now()];
}

watchGestures(draw);
watchUnitForm();
repeat(fetchPicture, PAUSE_MS);
repeat(fetchState, PAUSE_MS, (why) => {
  trouble = why;
  draw();
});
