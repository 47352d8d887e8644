// Tones, and speech if it is wanted, so that nobody has to watch the screen.

import { unlockedAudio } from "./audio.js";
import { isHost, preference, ui } from "./ui.js";

const TUNES = { fault: [330, 247], query: [392], cleared: [523, 784], guide: [660], landed: [660, 880] };
const NOTE_S = 0.16;

let before = null;
const [sounded, queried] = [new Set(), new Set()];

export const soundChoice = () => preference("sound", isHost() ? "tones" : "off");

function play(tune) {
  const audio = unlockedAudio();
  if (!audio) return;
  TUNES[tune].forEach((frequency, index) => {
    const [tone, loudness, start] = [new OscillatorNode(audio, { frequency, type: "triangle" }), new GainNode(audio), audio.currentTime + index * NOTE_S];
    loudness.gain.setValueAtTime(0.3, start).exponentialRampToValueAtTime(0.01, start + 2 * NOTE_S);
    tone.connect(loudness).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 2 * NOTE_S);
  });
}

// Only a voice on this device will do: the others send the words away.
export const localVoice = () => window.speechSynthesis?.getVoices().find((voice) => voice.localService && voice.lang.startsWith("en"));

export function announce(tune, words) {
  if (soundChoice() === "off") return;
  play(tune);
  if (soundChoice() !== "speech" || !localVoice()) return;
  speechSynthesis.cancel();
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(words.replaceAll('"', " inches")), { voice: localVoice() }));
}

export function drawSounds(state) {
  if (state.replay || ui.forStream || state.version === before?.version) return;
  const [open, say] = [state.rulings.filter((call) => call.open), before ? announce : () => {}];
  for (const matter of sounded) {
    if (open.some((call) => call.matter === matter)) continue;
    sounded.delete(matter);
    if (!state.rulings.findLast((call) => call.matter === matter)?.let_stand) say("cleared", "Cleared.");
  }
  // A move sounds once, when its unit has finished.
  for (const call of open.filter(({ matter, topic, finished }) => !sounded.has(matter) && (topic !== "move" || finished))) {
    sounded.add(call.matter);
    say("fault", `${call.title}. ${call.text}`);
  }
  for (const call of state.rulings.filter(({ amber, current, matter }) => amber && current && !queried.has(matter))) {
    queried.add(call.matter);
    say("query", `${call.title}. ${call.text}`);
  }
  if (state.arrival?.spoken && state.arrival.spoken !== before?.arrival?.spoken) say("guide", state.arrival.spoken);
  else if (before?.arrival?.stage === "landing" && state.arrival?.stage !== "landing") say("landed", "On the spot.");
  else if (state.question?.kind === "dice" && state.question.number !== before?.question?.number) say("guide", state.awaited);
  before = state;
}
