// Choosing the camera.

import { getJson } from "../api.js";
import { button, buttons, field, form, html, show } from "../dom.js";
import { go, send, wizard } from "./wizard.js";

function preview({ source, jpeg }) {
  const name = /^\d+$/.test(source) ? `Camera ${Number(source) + 1}` : "This camera";
  return button([html("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: "" }), name], () => send("camera", { source }));
}

async function look(place) {
  place.replaceChildren("Looking for cameras…");
  const cameras = await getJson("setup/cameras").catch(() => []);
  place.replaceChildren(...(cameras.length ? cameras.map(preview) : [html("p", { class: "wide" }, "No USB camera was found. Plug one in, and close other programs that use it.")]));
}

export const camera = {
  name: "Camera",
  done: (table) => Boolean(table.source),
  build() {
    const previews = html("div", { class: "previews" });
    const address = form((chosen) => send("camera", chosen), field("Or a network camera, or a video file", "source", "", { required: true, placeholder: "http://192.168.1.20:8080/video" }), html("button", {}, "Use it"));
    address.classList.add("address");
    look(previews);
    return [html("h1", {}, "Pick the camera"), html("p", {}, "Hang it over the middle of the table, high enough to see the whole mat."), previews, buttons(button("Look again", () => look(previews))), address];
  },
  progress: ({ camera: seen }) => show("progress", ["camera", Boolean(seen?.size)], () =>
    seen?.size && buttons(button("Use this camera", () => go(wizard.table.calibration ? "mat" : "calibrate"), { class: "primary" }))),
};
