// What has gone wrong, at the foot of any screen.

import { html } from "./html.js";
import { createStore } from "./store.js";

const REFUSAL_MS = 9000; // long enough to look up from the table and read it

const alerts = createStore({ trouble: "", refusal: "" });
let fading = 0;

/** Says why the last tap did nothing. @param {string} refusal */
export function refuse(refusal) {
  alerts.set({ refusal });
  clearTimeout(fading);
  if (refusal) fading = setTimeout(() => alerts.set({ refusal: "" }), REFUSAL_MS);
}

/** Says why the referee cannot be reached, until it is called with nothing. @param {string} trouble */
export const reportTrouble = (trouble) => alerts.set({ trouble });

/** @param {{ otherwise?: string | null }} props */
export function Alert({ otherwise }) {
  const { trouble, refusal } = alerts.use("trouble", "refusal");
  const text = trouble || refusal || otherwise;
  return html`<p class="alert" role="alert" hidden=${!text}>${text}</p>`;
}
