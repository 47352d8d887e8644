// Playing, stepping and scrubbing through a recorded game.

import { getJson, query } from "./api.js";
import { button, buttons, byId, html, show } from "./dom.js";
import { isHost, ui } from "./ui.js";

const PLAY_MS = 700;

let [marks, loaded, player, dispute] = [[], 0, null, null];

const go = (step) => (ui.step = Math.min(Math.max(step ?? ui.step, 1), ui.state.replay.steps));
const rulings = () => marks.filter(({ call }) => call);

export function examine(number) {
  dispute = marks.find(({ call }) => call === number) ?? null;
  if (dispute) go(dispute.step);
}

async function load(steps) {
  const first = !loaded;
  loaded = steps;
  marks = await getJson("timeline", { game: ui.game });
  if (first) examine(Number(new URLSearchParams(location.search).get("call")));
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
  const exported = (path, label) => html("a", { class: "button", href: `api/${path}?${query({ game: ui.game })}` }, label);
  show("timeline", [steps, marks.length, dispute, Boolean(player)], () => [
    html(
      "div",
      { class: "track" },
      html("div", { class: "ticks" }, marks.filter(({ kind }) => kind !== "roll" && kind !== "phase").map((mark) => tick(mark, steps))),
      html("input", { id: "scrub", type: "range", min: 1, max: steps, "aria-label": "Step", oninput: ({ target }) => go(target.valueAsNumber) }),
    ),
    buttons(
      button("Last ruling", () => go(rulings().findLast((mark) => mark.step < ui.step)?.step)),
      button("‹", () => go(ui.step - 1), { "aria-label": "Back a step" }),
      button(player ? "Pause" : "Play", togglePlay, { class: "primary" }),
      button("›", () => go(ui.step + 1), { "aria-label": "On a step" }),
      button("Next ruling", () => go(rulings().find((mark) => mark.step > ui.step)?.step)),
      html("span", { id: "position" }),
      exported("report", "Battle report"),
      ui.game !== "live" && isHost() && exported("events", "Events"),
    ),
    dispute && buttons(button("Before", () => go(dispute.before)), button("After", () => go(dispute.step)), html("span", {}, dispute.text)),
  ]);
  byId("scrub").value = ui.step;
  byId("position").textContent = `Step ${step} of ${steps}, at ${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}
