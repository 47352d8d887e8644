// Each camera's picture with what is known of it, and the code for one more phone.
/** @import { Advice, CameraView } from "messages" */
/** @import { StepId } from "./wizard.js" */

import { CameraCode } from "../common/camera_code.js";
import { LINK, button, buttons } from "../common/controls.js";
import { h, html, useState } from "../common/html.js";
import { Picture } from "./picture.js";
import { TerrainFound } from "./table.js";
import { Sizes } from "./webcams.js";
import { cameraOf, choose, go, send, showsTheRoom, wizard } from "./wizard.js";

const USUAL_PHONES = 2;
/** @type {(StepId | null)[]} */
const OF_ONE_CAMERA = ["calibrate", "corners", "check"];

/** @param {Advice} advice */
function tip({ topic, ok, text }) {
  const [tone, sign] = ok === null ? ["", "?"] : ok ? ["legal", "✓"] : ["guide", "⚠"];
  return html`<li class="card ${tone}"><b>${sign} ${topic}</b><small>${text}</small></li>`;
}

/** @param {CameraView} camera */
function standing({ size, problem, is_being_placed, calibration, is_on_its_mat, outline }) {
  if (problem) return "";
  if (!size) return "Opening…";
  if (is_being_placed) return "Finding its place…";
  if (calibration && is_on_its_mat) return `✓ Measures to ${calibration.usual.toFixed(1)} mm`;
  if (outline) return calibration ? "It has moved, or this is another mat" : "✓ Sees the mat";
  return "Blurred until the whole mat shows";
}

/** @param {CameraView} camera */
function ways(camera) {
  const { key, kind, size, calibration } = camera;
  return buttons(
    size && button("Calibrate by hand", () => go("calibrate", key), LINK),
    calibration && button("Check against a tape", () => go("check", key), LINK),
    size && kind === "usb" && h(Sizes, { camera }),
  );
}

/** @param {{ camera: CameraView, isAlone: boolean }} props */
function View({ camera, isAlone }) {
  const { step, table } = wizard.use("step", "table");
  const { key, name, kind, size, problem, refusal, advice } = camera;
  // Only while a webcam is being aimed is good news worth the room.
  const isAimed = step === "cameras" && kind !== "phone";
  const tips = table.sheet || problem ? [] : advice.filter(({ ok }) => isAimed || ok === false);
  const trouble = problem ?? (!OF_ONE_CAMERA.includes(step) && refusal !== table.work?.problem && refusal);
  return html`<div class="camera">
    <div class="title">
      <b>${name}</b><small>${!showsTheRoom({ step, table }) && standing(camera)}</small>
      ${(step === "cameras" || trouble) && button("Remove", () => send("remove", { camera: key }), { ...LINK, "aria-label": `Remove ${name}` })}
    </div>
    ${size && h(Picture, { camera, size, isAlone })}
    ${trouble && html`<p class="card illegal">${trouble}</p>`}
    ${(step === "cameras" || (trouble && !problem)) && ways(camera)}
    <ul class="advice">${tips.map(tip)}</ul>
  </div>`;
}

export function Views() {
  const now = wizard.use("table", "step", "camera");
  const [isInviting, setInviting] = useState(false);
  const { table, step } = now;
  const one = OF_ONE_CAMERA.includes(step) && cameraOf(now);
  const shown = one ? [one] : table.cameras;
  const phones = table.cameras.filter(({ kind }) => kind === "phone").length;
  const wantsPhones = phones === table.cameras.length && phones < (step === "game" ? 1 : USUAL_PHONES);
  const showsCode = !one && (wantsPhones || isInviting);
  return html`<div id="views" class=${shown.length + Number(showsCode) > 1 ? "several" : null}>
    ${step === "game" && h(TerrainFound, {})}
    ${table.warnings.map((warning) => html`<div class="card guide wide"><p>${warning} ${step !== "cameras" && button("Find the mat again", () => choose("cameras"), LINK)}</p></div>`)}
    ${shown.map((camera) => h(View, { key: camera.key, camera, isAlone: shown.length === 1 }))}
    ${showsCode ? h(CameraCode, {}) : !one && buttons(button("Add a phone", () => setInviting(true)))}
  </div>`;
}
