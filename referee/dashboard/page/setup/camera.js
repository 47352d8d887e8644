// Choosing the camera.
/** @import { CameraOffer, ModeOffer } from "messages" */

import { get, whyItFailed } from "../common/api.js";
import { PRIMARY, button, buttons, field, submitting } from "../common/controls.js";
import { h, html, useEffect, useState } from "../common/html.js";
import { go, send, wizard } from "./wizard.js";

const LOOKING = "Looking for cameras… If the computer asks whether they may be used, allow it.";

/** @param {string} text */
const note = (text) => html`<p class="wide">${text}</p>`;

/** @param {CameraOffer} offer */
const preview = ({ source, name, jpeg, problem }) =>
  problem
    ? note(problem)
    : button(html`<img src="data:image/jpeg;base64,${jpeg}" alt="" />${name}`, () => send("camera", { source }));

/** They are not known until they are asked for, since trying them takes a while. @param {{ current: number[] }} props */
function Sizes({ current }) {
  const [sizes, setSizes] = useState(/** @type {ModeOffer[] | "trying" | null} */ (null));
  async function tryThem() {
    setSizes("trying");
    setSizes(await send("modes"));
  }
  if (sizes === "trying") return note("Trying each size…");
  if (!sizes) return buttons(button("Other sizes…", tryThem));
  const choices = sizes.map(({ size_px, text }) =>
    button(text, () => send("mode", { size_px }), { "aria-pressed": String(size_px) === String(current) }),
  );
  return html`<small>A calibration is for one size only.</small>${buttons(choices)}`;
}

export function Camera() {
  const { table } = wizard.use("table");
  const [found, setFound] = useState(/** @type {CameraOffer[] | string} */ (LOOKING));
  async function look() {
    setFound(LOOKING);
    setFound(await get("setup/cameras").then((all) => (all.length ? all : "No USB camera was found."), whyItFailed));
  }
  useEffect(() => void look(), []);
  const size = table.camera?.size;
  return html`
    <section id="step">
      <h1>Pick the camera</h1>
      <p>Hang it over the middle of the table, high enough to see the whole mat.</p>
      <div class="previews">${typeof found === "string" ? note(found) : found.map(preview)}</div>
      ${buttons(button("Look again", look))}
      <form class="address" onSubmit=${submitting((chosen) => send("camera", chosen))}>
        ${field("Or a network camera, or a video file", "source", "", { required: true, placeholder: "192.168.1.20:8080/video" })}
        <button>Use it</button>
      </form>
    </section>
    <section id="progress" aria-live="polite">
      ${size && buttons(button("Use this camera", () => go(table.calibration ? "mat" : "calibrate"), PRIMARY))}
      ${size && table.usb && h(Sizes, { key: table.source, current: size })}
    </section>
  `;
}
