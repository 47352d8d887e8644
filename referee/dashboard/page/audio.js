// A browser makes no sound until the page has been touched.

// A finger counts only as it lifts. An iPhone locks sound again after a call or a sleep, so every touch is used.
const UNLOCKING_EVENTS = ["touchend", "click", "keydown"];

let context = null;
let hasSpoken = false;

function unlock() {
  context ??= new AudioContext();
  if (context.state !== "running") context.resume();
}

// An iPhone lets a page speak by itself only once it has spoken during a tap.
function unlockSpeech() {
  if (hasSpoken || !window.speechSynthesis) return;
  hasSpoken = true;
  speechSynthesis.speak(new SpeechSynthesisUtterance(""));
}

for (const name of UNLOCKING_EVENTS) addEventListener(name, unlock, { capture: true });
addEventListener("click", unlockSpeech, { capture: true });

// Null while sound is locked: tones that were queued then would all play at the next touch.
export const unlockedAudio = () => (context?.state === "running" ? context : null);
