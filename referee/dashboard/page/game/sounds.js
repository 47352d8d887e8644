// Tones and speech, so that nobody has to watch the screen.
/** @import { Page, View } from "./store.js" */

import { refuse } from "../common/alert.js";
import { menu } from "../common/controls.js";
import { unlockSoundOnTouch, unlockedAudio } from "./audio.js";
import { FOR_STREAM, isHost, prefer, store } from "./store.js";

const SOUNDS = { off: "Silent", tones: "Tones", turns: "Say turns", speech: "Say all" };
// In hertz. When several things happen at once, only the first of these is played.
const TUNES = {
  fault: [330, 247],
  query: [392],
  turn: [392, 523, 659],
  cleared: [523, 784],
  landed: [660, 880],
  guide: [660],
};
const NOTE_S = 0.16;

/** @typedef {{ tune: keyof typeof TUNES, words: string }} Announcement */

/** @type {Set<string>} The matters of the faults that have been announced. */
const sounded = new Set();
/** @type {Set<string>} And of the queries. */
const queried = new Set();
/** @type {Set<SpeechSynthesisUtterance>} What is still to be said, but for directions. */
const unsaid = new Set();

/** @param {Pick<Page, "sound" | "view">} page */
const soundOf = ({ sound, view }) => sound ?? (view && isHost(view) ? "turns" : "off");

// Only a voice on this device will do: the others send the words away.
const localVoice = () =>
  window.speechSynthesis?.getVoices().find((voice) => voice.localService && voice.lang.startsWith("en"));

/** @param {number[]} tune */
function play(tune) {
  const audio = unlockedAudio();
  if (!audio) return;
  tune.forEach((frequency, index) => {
    const [tone, loudness] = [new OscillatorNode(audio, { frequency, type: "triangle" }), new GainNode(audio)];
    const start = audio.currentTime + index * NOTE_S;
    loudness.gain.setValueAtTime(0.3, start).exponentialRampToValueAtTime(0.01, start + 2 * NOTE_S);
    tone.connect(loudness).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 2 * NOTE_S);
  });
}

/** Rulings wait their turn. Directions go stale, so whatever comes next cuts them short.
 * @param {Announcement} announcement */
function speak({ tune, words }) {
  const voice = localVoice();
  if (!voice) return;
  if (!unsaid.size) speechSynthesis.cancel();
  const utterance = Object.assign(new SpeechSynthesisUtterance(words.replaceAll('"', " inches")), { voice });
  if (tune !== "guide") unsaid.add(utterance);
  utterance.onend = utterance.onerror = () => unsaid.delete(utterance);
  speechSynthesis.speak(utterance);
}

/** @param {Announcement[]} news */
function announce(news) {
  const sound = soundOf(store.get());
  const [, tune] = Object.entries(TUNES).find(([name]) => news.some((each) => each.tune === name)) ?? [];
  if (sound === "off" || !tune) return;
  play(tune);
  news.filter((each) => sound === "speech" || (sound === "turns" && each.tune === "turn")).forEach(speak);
}

/** @param {View} view @returns {Generator<Announcement>} */
function* newRulings({ rulings }) {
  const open = rulings.filter((call) => call.open);
  for (const matter of sounded) {
    if (open.some((call) => call.matter === matter)) continue;
    sounded.delete(matter);
    if (!rulings.findLast((call) => call.matter === matter)?.let_stand) yield { tune: "cleared", words: "Cleared." };
  }
  for (const { matter, topic, finished, title, text } of open) {
    // A move sounds once, when its unit has finished.
    if (sounded.has(matter) || (topic === "move" && !finished)) continue;
    sounded.add(matter);
    yield { tune: "fault", words: `${title}. ${text}` };
  }
  for (const { matter, amber, current, title, text } of rulings) {
    if (!amber || !current || queried.has(matter)) continue;
    queried.add(matter);
    yield { tune: "query", words: `${title}. ${text}` };
  }
}

/** @param {View} view @param {View} before @returns {Announcement[]} */
function newTurn({ turn_name, game, only_measures }, before) {
  const isWorthSaying = !only_measures && (!game.setting_up || game.over);
  return isWorthSaying && turn_name !== before.turn_name ? [{ tune: "turn", words: `${turn_name}.` }] : [];
}

/** @param {View} view @param {View} before @returns {Announcement[]} */
function newDirections({ arrival, question, awaited }, before) {
  if (arrival?.spoken && arrival.spoken !== before.arrival?.spoken) return [{ tune: "guide", words: arrival.spoken }];
  if (before.arrival?.stage === "landing" && arrival?.stage !== "landing")
    return [{ tune: "landed", words: "On the spot." }];
  return question?.kind === "dice" && question.number !== before.question?.number
    ? [{ tune: "guide", words: awaited }]
    : [];
}

export function soundTheNews() {
  if (FOR_STREAM) return;
  unlockSoundOnTouch(() => soundOf(store.get()) !== "off");
  store.watch(["view"], ({ view: before }) => {
    const { view } = store.get();
    if (view.replay) return;
    const rulings = [...newRulings(view)]; // those that stood as the page opened are noted, and not said
    if (before) announce([...newTurn(view, before), ...rulings, ...newDirections(view, before)]);
  });
}

/** @param {string} chosen */
function chooseSound(chosen) {
  prefer({ sound: /** @type {keyof typeof SOUNDS} */ (chosen) });
  if (["turns", "speech"].includes(chosen) && !localVoice())
    refuse("This browser has no English voice of its own, so there will be tones only.");
  announce([{ tune: chosen === "turns" ? "turn" : "guide", words: "Speech is on." }]);
}

export const SoundMenu = () => menu("Sound", SOUNDS, soundOf(store.use("sound", "view")), chooseSound);
