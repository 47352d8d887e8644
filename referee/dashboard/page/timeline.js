// Playing, stepping and scrubbing through a recorded game.

import { getJson } from "./api.js";
import { examine } from "./dispute.js";
import { button, buttons, byId, html, show } from "./dom.js";
import { ui } from "./ui.js";

const PLAY_MS = 700;

let [marks, loaded, player] = [[], 0, null];

const go = (step) => (ui.step = Math.min(Math.max(step ?? ui.step, 1), ui.state.replay.steps));
const rulings = () => marks.filter(({ call }) => call);

async function load(steps) {
  const first = !loaded;
  loaded = steps;
  marks = await getJson("timeline", { game: ui.game });
  const call = Number(new URLSearchParams(location.search).get("call"));
  if (first && call) examine(call);
}

function togglePlay() {
  const { steps } = ui.state.replay;
  if (!player && ui.step === steps) go(1);
  player = player ? clearInterval(player) : setInterval(() => (ui.step === steps ? togglePlay() : go(ui.step + 1)), PLAY_MS);
}

function tick({ step, kind, text }, steps) {
  const mark = html("span", { class: kind, title: text }, kind === "turn" ? text.replace("Round ", "").replace(/, (.).*/, "$1").replace(/^\D.*/, "") : kind === "fault" ? "✕" : "");
  mark.style.left = `${(100 * (step - 1)) / Math.max(steps - 1, 1)}%`;
  return mark;
}

export function drawTimeline({ replay }) {
  if (!replay) return;
  const { steps, step, seconds } = replay;
  if (loaded !== steps) load(steps).catch(() => (loaded = 0));
  show("timeline", [steps, marks.length, Boolean(player)], () => [
    html(
      "div",
      { class: "track" },
      html("div", { class: "ticks" }, marks.filter(({ kind }) => kind !== "roll" && kind !== "phase").map((mark) => tick(mark, steps))),
      html("input", { id: "scrub", type: "range", min: 1, max: steps, "aria-label": "Step", oninput: ({ target }) => go(target.valueAsNumber) }),
    ),
    buttons(
      button("«", () => go(rulings().findLast((mark) => mark.step < ui.step)?.step), { "aria-label": "Last ruling", title: "Last ruling" }),
      button("‹", () => go(ui.step - 1), { "aria-label": "Back a step" }),
      button(player ? "Pause" : "Play", togglePlay, { class: "primary" }),
      button("›", () => go(ui.step + 1), { "aria-label": "On a step" }),
      button("»", () => go(rulings().find((mark) => mark.step > ui.step)?.step), { "aria-label": "Next ruling", title: "Next ruling" }),
      html("span", { id: "position" }),
    ),
  ]);
  byId("scrub").value = ui.step;
  byId("position").textContent = `${step} of ${steps}, at ${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}
