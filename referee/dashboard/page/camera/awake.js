// Keeps the screen on, since a phone stops its camera when it locks.

import { store } from "./store.js";

/** @type {WakeLockSentinel | null} */
let lock = null;

async function hold() {
  if (document.hidden || store.get().isRetired || (lock && !lock.released)) return;
  if (!navigator.wakeLock) return store.set({ wakeLock: "unknown to this browser" });
  try {
    lock = await navigator.wakeLock.request("screen");
    lock.addEventListener("release", hold);
    store.set({ wakeLock: "held" });
  } catch {
    store.set({ wakeLock: "refused" });
  }
}

/** Safari may refuse until the page has been tapped, and a phone lets go whenever the page is hidden. */
export function stayAwake() {
  document.addEventListener("visibilitychange", hold);
  document.addEventListener("click", hold);
  store.watch(["isRetired"], () => lock?.release());
  hold();
}
