// Choosing a webcam, a network camera or a video file, in place of phones or beside them.
/** @import { CameraOffer, CameraView, ModeOffer } from "messages" */

import { get, whyItFailed } from "../common/api.js";
import { button, buttons, field, submitting, tick } from "../common/controls.js";
import { h, html, useEffect, useState } from "../common/html.js";
import { send, wizard } from "./wizard.js";

const LOOKING = "Looking for cameras… If the computer asks whether they may be used, allow it.";

/** @param {string} text */
const note = (text) => html`<p class="wide">${text}</p>`;

/** They are not known until they are asked for, since trying them takes a while. @param {{ camera: CameraView }} props */
export function Sizes({ camera: { key: camera, size } }) {
  const [sizes, setSizes] = useState(/** @type {ModeOffer[] | "trying" | null} */ (null));
  async function tryThem() {
    setSizes("trying");
    setSizes(await send("modes", { camera }));
  }
  if (sizes === "trying") return note("Trying each size…");
  if (!sizes) return button("Other sizes…", tryThem);
  const choices = sizes.map(({ size_px, text }) =>
    button(text, () => send("mode", { camera, size_px }), { "aria-pressed": String(size_px) === String(size) }),
  );
  return html`${choices}<small>A calibration is for one size only.</small>`;
}

/** @param {{ done: () => void }} props */
function Choosing({ done }) {
  const { table } = wizard.use("table");
  const [found, setFound] = useState(/** @type {CameraOffer[] | string} */ (LOOKING));
  const [isBeside, setBeside] = useState(false);
  async function look() {
    setFound(LOOKING);
    setFound(await get("setup/cameras").then((all) => (all.length ? all : "No USB camera was found."), whyItFailed));
  }
  useEffect(() => void look(), []);
  /** @param {string} source */
  const choose = async (source) => (await send("camera", { source, beside_the_others: isBeside })) && done();
  /** @param {CameraOffer} offer */
  const offered = ({ source, name, jpeg, problem }) =>
    problem
      ? note(problem)
      : button(html`<img src="data:image/jpeg;base64,${jpeg}" alt="" />${name}`, () => choose(source));
  const hasOne = table.cameras.some(({ kind }) => kind !== "phone");
  return html`<section id="webcams">
    <h2>Webcams</h2>
    <p>Hang it over the middle of the table, high enough to see the whole mat.</p>
    ${hasOne && tick("Keep the camera that is chosen, too", "beside", false, { onChange: () => setBeside(!isBeside) })}
    <div class="previews">${typeof found === "string" ? note(found) : found.map(offered)}</div>
    ${buttons(button("Look again", look))}
    <form class="address" onSubmit=${submitting(({ source }) => choose(source))}>
      ${field("Or a network camera, or a video file", "source", "", { required: true, placeholder: "192.168.1.20:8080/video" })}
      <button>Use it</button>
    </form>
  </section>`;
}

// No webcam is opened until it is asked for, since a laptop's own faces the players.
export function Webcams() {
  const [isOpen, setOpen] = useState(false);
  return isOpen ? h(Choosing, { done: () => setOpen(false) }) : buttons(button("Use a webcam", () => setOpen(true)));
}
