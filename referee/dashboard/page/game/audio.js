// A browser makes no sound until the page has been touched.

// A finger counts only as it lifts. An iPhone locks sound again after a call or a sleep, so every touch is used.
const UNLOCKING_EVENTS = ["touchend", "click", "keydown"];

/** @type {AudioContext | null} */
let context = null;
let hasSpoken = false;

/** An iPhone's ring switch mutes a page, unless the page says that it plays media. That also stops the phone's own
 * music, so a silent page does not say so.
 * @param {boolean} isWanted */
function playDespiteRingSwitch(isWanted) {
  const { audioSession } = /** @type {{ audioSession?: { type: string } }} */ (navigator);
  if (audioSession) audioSession.type = isWanted ? "playback" : "auto";
}

// An iPhone lets a page speak by itself only once it has spoken during a tap.
function unlockSpeech() {
  if (hasSpoken || !window.speechSynthesis) return;
  hasSpoken = true;
  speechSynthesis.speak(new SpeechSynthesisUtterance(""));
}

/** @param {() => boolean} isWanted */
export function unlockSoundOnTouch(isWanted) {
  function unlock() {
    playDespiteRingSwitch(isWanted());
    context ??= new AudioContext();
    if (context.state !== "running") context.resume();
  }
  for (const name of UNLOCKING_EVENTS) addEventListener(name, unlock, { capture: true });
  addEventListener("change", () => playDespiteRingSwitch(isWanted())); // after the menu of sounds has had it
  addEventListener("click", unlockSpeech, { capture: true });
}

// Null while sound is locked: tones that were queued then would all play at the next touch.
export const unlockedAudio = () => (context?.state === "running" ? context : null);
