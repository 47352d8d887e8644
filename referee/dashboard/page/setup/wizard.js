// Where this browser is in setting up. What has been done lives in the referee.

import { getJson, post } from "../api.js";
import { button, buttons } from "../dom.js";
import { pick } from "./loupe.js";

export const wizard = { table: null, step: null, picking: null, doubt: null, bordered: false, edition: 0 };

export async function refresh() {
  const table = await getJson("setup", { camera: wizard.step !== null && wizard.step !== "games" });
  if (table.playing) location.replace("./");
  wizard.table = table;
}

export function go(step, points = 0) {
  [wizard.step, wizard.picking, wizard.doubt, wizard.bordered] = [step, points || null, null, false];
  pick(points);
}

// Some steps take a few seconds, and a second tap must not start another.
export async function send(path, body, next, points = 0) {
  if (document.body.classList.contains("busy")) return null;
  document.body.classList.add("busy");
  const answer = await post(`setup/${path}`, body);
  await refresh().catch(() => {});
  document.body.classList.remove("busy");
  wizard.doubt = answer?.doubt ? { text: answer.doubt, insist: () => send(`${path}?sure=true`, body, next, points) } : null;
  if (answer && !wizard.doubt && next) go(next, points);
  return answer;
}

// The calibration and the empty mat go together, since each picture fits only its own calibration.
export const goingBack = ({ previous }) =>
  previous && buttons(button("↶ Go back to the previous calibration and mat", async () => (await send("take/previous")) && wizard.edition++));
