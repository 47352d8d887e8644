// Draws each part of the page.

import { lastRefusal } from "./api.js";
import { drawBars } from "./bars.js";
import { drawDispute } from "./dispute.js";
import { showAlert } from "./dom.js";
import { drawEnding } from "./ending.js";
import { drawEarlierGame, drawExports } from "./games.js";
import { watchGestures } from "./gestures.js";
import { drawGuide } from "./guide.js";
import { keepInStep } from "./link.js";
import { drawMeasures } from "./measures.js";
import { drawMission } from "./mission.js";
import { drawOrders } from "./orders.js";
import { drawRolls } from "./rolls.js";
import { drawRulings } from "./rulings.js";
import { drawScore } from "./score.js";
import { drawSelection, watchUnitForm } from "./selection.js";
import { drawSettings } from "./settings.js";
import { drawSounds } from "./sounds.js";
import { drawStep } from "./step.js";
import { drawTable } from "./table.js";
import { drawTapped } from "./tapped.js";
import { drawTerrain } from "./terrain.js";
import { drawThrow } from "./throw.js";
import { drawTimeline } from "./timeline.js";
import { ui } from "./ui.js";
import { drawUnits } from "./units.js";

const PARTS = [drawEarlierGame, drawStep, drawOrders, drawEnding, drawThrow, drawDispute, drawExports, drawMeasures, drawTapped, drawSelection, drawTable, drawBars, drawTimeline, drawGuide, drawTerrain, drawScore, drawMission, drawRulings, drawUnits, drawRolls, drawSettings, drawSounds];
const REDRAW_MS = 100; // for what changes in this browser alone, such as a selection

let [trouble, attention] = ["", ""];

// What has just been tapped, asked or broken is dealt with at the top of the panel.
function bringIntoView() {
  const now = JSON.stringify([ui.selected.size > 0, ui.piece?.kind, ui.spot, ui.addingReserve, ui.editing, ui.dispute?.after, ui.state.question?.number, ui.state.game.setting_up && ui.state.unclaimed[0]?.[0], ui.state.throw?.is_asked_for && ui.state.throw.id, ui.state.rulings.findLast((call) => call.open)?.matter]);
  if (now !== attention) document.querySelector("aside").scrollTo(0, 0);
  attention = now;
}

function draw() {
  showAlert(trouble || lastRefusal() || ui.state?.problem);
  if (!ui.state) return;
  for (const part of PARTS) part(ui.state);
  bringIntoView();
}

document.documentElement.classList.toggle("for-stream", ui.forStream);
watchGestures(draw);
watchUnitForm();
keepInStep((why) => {
  trouble = why;
  draw();
});
setInterval(draw, REDRAW_MS);
