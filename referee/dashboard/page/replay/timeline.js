// Playing, stepping and scrubbing through a recorded game. The address keeps the place, for a reload or a bookmark.
/** @import { Mark, Position } from "messages" */

import { PRIMARY, button, buttons, menu, withValue } from "../common/controls.js";
import { h, html, useEffect, useMemo, useState } from "../common/html.js";
import { minutesAndSeconds } from "../common/words.js";
import { store } from "../game/store.js";
import { examine } from "./dispute.js";
import { useRecord } from "./record.js";

const PLAY_MS = 700;
const SETTLED_MS = 350; // Safari allows the address a hundred changes in thirty seconds

/** @param {number} step @param {number | undefined} call */
function keepThePlace(step, call) {
  const place = new URLSearchParams(location.search);
  place.set("step", String(step));
  if (call) place.set("call", String(call));
  else place.delete("call");
  history.replaceState(null, "", `?${place}`);
}

function returnToThePlace() {
  const place = new URLSearchParams(location.search);
  if (Number(place.get("call"))) examine(Number(place.get("call")), Number(place.get("step")) || null);
}

/** A turn is its round and its side's initial. @param {Mark} mark */
const sign = ({ kind, text }) =>
  kind === "turn" ? (/(\d+)(?:, (.))?/.exec(text) ?? []).slice(1).join("") : kind === "fault" ? "✕" : "";

/** @param {Mark} mark @param {number} steps */
function tick(mark, steps) {
  const { step, kind, text, call } = mark;
  const style = { left: `${(100 * (step - 1)) / Math.max(steps - 1, 1)}%` };
  const go = () => (kind === "fault" && call ? examine(call) : store.set({ step }));
  // The buttons for the last and the next ruling serve the keyboard.
  return button(sign(mark), go, {
    class: `mark ${kind}`,
    title: text,
    "aria-label": `Go to: ${text}`,
    style,
    tabindex: kind === "call" ? -1 : 0,
  });
}

/** What a wall hides from one camera, another may have seen. @param {{ cameras: number[] }} props */
function CameraMenu({ cameras }) {
  const { photosFrom } = store.use("photosFrom");
  const options = Object.fromEntries([["", "Latest photo"], ...cameras.map((each) => [each, `Camera ${each + 1}`])]);
  return menu("Photos from", options, String(photosFrom ?? ""), (chosen) =>
    store.set({ photosFrom: chosen ? Number(chosen) : null }),
  );
}

/** @param {{ shown: Position }} props */
function Player({ shown }) {
  const { step: wanted, dispute } = store.use("step", "dispute");
  const [isPlaying, setPlaying] = useState(false);
  const [{ steps }, step] = [shown, wanted ?? shown.step];
  const marks = useRecord("timeline", steps);
  const ticks = useMemo(
    () => marks?.filter(({ kind }) => kind !== "roll" && kind !== "phase").map((mark) => tick(mark, steps)),
    [marks, steps],
  );
  const rulings = marks?.filter(({ call }) => call) ?? [];
  const go = (to = step) => store.set({ step: Math.min(Math.max(to, 1), steps) });
  useEffect(returnToThePlace, []);
  useEffect(() => {
    const timer = setTimeout(keepThePlace, SETTLED_MS, step, dispute?.call.number);
    return () => clearTimeout(timer);
  }, [step, dispute]);
  useEffect(() => {
    if (!isPlaying || shown.step !== step) return; // it waits for each photo
    const timer = setTimeout(() => (step < steps ? go(step + 1) : setPlaying(false)), PLAY_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, step, shown.step]);
  function playOrPause() {
    if (!isPlaying && step === steps) go(1);
    setPlaying(!isPlaying);
  }
  /** @param {string} sign @param {string} words @param {number | undefined} to */
  const stepper = (sign, words, to) => button(sign, () => go(to), { "aria-label": words, title: words });
  return html`<div id="timeline">
    <div class="track">
      <div class="ticks">${ticks}</div>
      <input id="scrub" type="range" min="1" max=${steps} value=${step} aria-label="Step" onInput=${withValue((value) => go(Number(value)))} />
    </div>
    ${buttons(
      stepper("«", "Last ruling", rulings.findLast((mark) => mark.step < step)?.step),
      stepper("‹", "Back a step", step - 1),
      button(isPlaying ? "Pause" : "Play", playOrPause, PRIMARY),
      stepper("›", "On a step", step + 1),
      stepper("»", "Next ruling", rulings.find((mark) => mark.step > step)?.step),
      html`<span id="position">${shown.step} of ${steps}, at ${minutesAndSeconds(shown.seconds)}</span>`,
      shown.cameras.length > 1 && h(CameraMenu, { cameras: shown.cameras }),
    )}
  </div>`;
}

export function Timeline() {
  const { replay } = store.use("view").view;
  return replay ? h(Player, { shown: replay }) : null;
}
