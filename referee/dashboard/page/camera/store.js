// What the camera page knows.
/** @import { Briefing } from "messages" */

import { createStore } from "../common/store.js";

/** @typedef {[number, number]} Size */

export const store = createStore({
  briefing: /** @type {Briefing | null} */ (null),
  cutOff: "", // why the referee cannot be reached, or will not listen
  cameraTrouble: "",
  size: /** @type {Size | null} */ (null), // of the camera's picture, while it has one
  lenses: 0,
  isRetired: false, // it has given up on the referee, and let the camera and the screen go
  stir: /** @type {"resting" | "moving" | "carried"} */ ("resting"),
  /** @type {"held" | "refused" | "unknown to this browser"} */
  wakeLock: "held",
});

export const isWalking = () => store.get().briefing?.walk?.whose === "yours";
