// Keeps one lens on the back of the phone open, at the best size that it gives.

import { video } from "./pictures.js";
import { store } from "./store.js";

// A browser takes the nearest that it has. This shape uses all of the sensor, and few frames keep the phone cool.
const BEST = { width: { ideal: 4032 }, height: { ideal: 3024 }, frameRate: { ideal: 15 }, resizeMode: "none" };
const BLENDED = /dual|triple/i; // an iPhone's cameras that change lens by themselves
const FROZEN_MS = 6000;
const CHOICE = "lens";
/** @type {Record<string, string>} */
const TROUBLES = {
  NotAllowedError: "The camera was not allowed. Allow it in this page's settings, beside the address, then try again.",
  NotFoundError: "This device has no camera.",
};
const BUSY = "The camera is busy with a call or another app. It will start again by itself.";

/** @type {MediaStreamTrack | null} */
export let track = null;
let [isOpening, wasForbidden, framedAt] = [false, false, 0];

/** The usual lens comes first: it has the shortest name on an iPhone, and the lowest number on Android. */
async function backLenses() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  /** @param {MediaDeviceInfo & Partial<InputDeviceInfo>} device */
  const facesBack = (device) =>
    device.getCapabilities?.().facingMode?.includes("environment") || /back|rear/i.test(device.label);
  return devices
    .filter((device) => device.kind === "videoinput" && facesBack(device) && !BLENDED.test(device.label))
    .sort((a, b) => a.label.length - b.label.length || a.label.localeCompare(b.label));
}

/** @param {MediaTrackConstraints} which */
async function start(which) {
  closeCamera(); // a phone opens one at a time
  const stream = await navigator.mediaDevices.getUserMedia({ video: { ...BEST, ...which } });
  track = stream.getVideoTracks()[0];
  return stream;
}

/** The lenses have names only once the camera has been allowed, so any is opened first. */
async function openChosenLens() {
  let stream = await start({ facingMode: "environment" });
  const lenses = await backLenses();
  const chosen = lenses.find(({ label }) => label === localStorage.getItem(CHOICE)) ?? lenses.at(0);
  if (chosen && chosen.deviceId !== track?.getSettings().deviceId)
    stream = await start({ deviceId: { exact: chosen.deviceId } });
  video.srcObject = stream;
  video.play().catch(() => {}); // if it does not play, no frames come, and it is opened again
  store.set({ lenses: lenses.length, cameraTrouble: "" });
}

export async function openCamera() {
  if (isOpening || store.get().isRetired) return;
  isOpening = true;
  try {
    await openChosenLens();
    wasForbidden = false;
    if (document.hidden || store.get().isRetired) closeCamera();
  } catch (error) {
    const { name } = /** @type {Error} */ (error);
    closeCamera();
    wasForbidden = name === "NotAllowedError";
    const unable = !navigator.mediaDevices && "This browser cannot use the camera. Open the code in Safari or Chrome.";
    store.set({ cameraTrouble: unable || (TROUBLES[name] ?? BUSY) });
  }
  [isOpening, framedAt] = [false, performance.now()];
}

export function closeCamera() {
  track?.stop();
  track = null;
  store.set({ size: null });
}

export async function useNextLens() {
  const lenses = await backLenses();
  const now = lenses.findIndex(({ deviceId }) => deviceId === track?.getSettings().deviceId);
  localStorage.setItem(CHOICE, lenses[(now + 1) % lenses.length].label);
  await openCamera();
}

/** A call mutes the camera, ends it or just stops its frames, as the phone pleases. Each is mended by opening it again.
 * @param {(now: number) => void} look It is called for each live frame. */
export function keepFilming(look) {
  let request = 0;
  function awaitFrame() {
    video.cancelVideoFrameCallback(request);
    request = video.requestVideoFrameCallback(() => {
      awaitFrame();
      if (!track || track.muted || isOpening || !video.videoWidth) return;
      framedAt = performance.now();
      const [width, height] = store.get().size ?? [];
      if (width !== video.videoWidth || height !== video.videoHeight)
        store.set({ size: [video.videoWidth, video.videoHeight], cameraTrouble: "" });
      look(framedAt);
    });
  }
  function check() {
    if (document.hidden || isOpening || wasForbidden) return;
    if (track?.muted) store.set({ size: null, cameraTrouble: BUSY });
    if (track?.readyState === "ended" || performance.now() > framedAt + FROZEN_MS) openCamera();
  }
  video.addEventListener("loadeddata", awaitFrame);
  document.addEventListener("visibilitychange", () => (document.hidden ? closeCamera() : openCamera()));
  store.watch(["isRetired"], closeCamera);
  setInterval(check, 500);
  openCamera();
}
