// Which camera has lost the table and what to do about it, and taking one more phone into the game.

import { post } from "../common/api.js";
import { CameraCode } from "../common/camera_code.js";
import { Dialog, LINK, button } from "../common/controls.js";
import { h, html, useState } from "../common/html.js";
import { isHost, store } from "../game/store.js";

/** @param {{ isLink: boolean }} props */
export function AddACamera({ isLink }) {
  const [isOpen, setOpen] = useState(false);
  const { cameras = [] } = store.use("cameras");
  const dialog = { id: "add-a-camera", title: "Add a phone as a camera", onClose: () => setOpen(false) };
  const each = cameras.map(({ ok, text }) => html`<li class="card ${ok ? "legal" : "guide"}">${text}</li>`);
  return html`
    ${button("Add a camera", () => setOpen(true), isLink ? LINK : {})}
    ${isOpen && h(Dialog, dialog, h(CameraCode, {}), html`<ul>${each}</ul>`)}
  `;
}

// A camera that is alone is spoken of beside the dice.
export function CameraTroubles() {
  const { view, cameras = [], demo } = store.use("view", "cameras", "demo");
  const [troubled, mayMend] = [cameras.filter(({ ok }) => !ok), isHost(view) && !demo];
  const another = cameras.length > troubled.length;
  /** @param {string} name */
  const leaveOut = (name) => button("Carry on without it", () => post("cameras/leave-out", { name }), LINK);
  const lines = troubled.map(
    ({ name, text }) => html`<p class="down">⚠ ${text} ${mayMend && another && leaveOut(name)}</p>`,
  );
  return html`${cameras.length > 1 && lines}${mayMend && troubled.length > 0 && !another && h(AddACamera, { isLink: true })}`;
}
