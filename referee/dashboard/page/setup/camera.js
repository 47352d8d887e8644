// Choosing the camera.

import { getJson } from "../api.js";
import { button, buttons, field, form, html, show } from "../dom.js";
import { go, send, wizard } from "./wizard.js";

const note = (text) => html("p", { class: "wide" }, text);

// What is known of one camera's sizes: null until they are asked for, since trying them takes a while.
let sizes = null;

function choose(path, chosen) {
  if (path === "camera") sizes = null;
  return send(path, chosen);
}

function preview({ source, name, jpeg, problem }) {
  if (problem) return note(problem);
  return button([html("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: "" }), name], () => choose("camera", { source }));
}

async function look(place) {
  place.replaceChildren(note("Looking for cameras… If the computer asks whether they may be used, allow it."));
  try {
    const cameras = await getJson("setup/cameras");
    place.replaceChildren(...(cameras.length ? cameras.map(preview) : [note("No USB camera was found.")]));
  } catch (error) {
    place.replaceChildren(note(error.message));
  }
}

async function trySizes() {
  sizes = "trying";
  sizes = await send("modes");
}

function sizeChoice(current) {
  if (sizes === "trying") return note("Trying each size…");
  if (!sizes) return buttons(button("Other sizes…", trySizes));
  const sizeButton = ({ size_px, text }) => button(text, () => choose("mode", { size_px }), { "aria-pressed": String(String(size_px) === String(current)) });
  return [html("small", {}, "A calibration is for one size only."), buttons(sizes.map(sizeButton))];
}

export const camera = {
  name: "Camera",
  done: (table) => Boolean(table.source),
  build() {
    const previews = html("div", { class: "previews" });
    const address = form((chosen) => choose("camera", chosen), field("Or a network camera, or a video file", "source", "", { required: true, placeholder: "192.168.1.20:8080/video" }), html("button", {}, "Use it"));
    address.classList.add("address");
    look(previews);
    return [html("h1", {}, "Pick the camera"), html("p", {}, "Hang it over the middle of the table, high enough to see the whole mat."), previews, buttons(button("Look again", () => look(previews))), address];
  },
  progress: ({ camera: seen, usb }) => show("progress", ["camera", seen?.size, usb, sizes], () => seen?.size && [
    buttons(button("Use this camera", () => go(wizard.table.calibration ? "mat" : "calibrate"), { class: "primary" })),
    usb && sizeChoice(seen.size),
  ]),
};
