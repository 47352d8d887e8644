// Where this browser is in setting up. What has been done lives in the referee.
/** @import { AsRead, Checked, Progress } from "messages" */
/** @import { Point } from "../game/store.js" */

import { get, pause, post } from "../common/api.js";
import { button, buttons } from "../common/controls.js";
import { createStore, unlessSame } from "../common/store.js";

/** @typedef {"cameras" | "calibrate" | "corners" | "check" | "mat" | "terrain" | "game" | "games"} StepId */
/** @typedef {{ text: string, insist: () => unknown, retry?: () => unknown }} Doubt */
/**
 * @typedef {object} Wizard
 * @property {Progress} table Nothing that shows it is drawn until there is a step.
 * @property {StepId | null} step
 * @property {number | null} camera The key of the one that a step is about; or else it is the first.
 * @property {boolean} isLed Players have not chosen a step themselves, so the page goes on when one is done for them.
 * @property {Point[]} picked Points in the picture.
 * @property {boolean} isBordered With room to tap outside the picture.
 * @property {Doubt | null} doubt
 * @property {{ given: Record<string, string>, read: AsRead } | null} measures Of the mat, and the camera's height.
 * @property {Checked | null} checked
 */

const WORK_MS = 50;

/** @type {Wizard} */
const blank = {
  table: /** @type {never} */ (null),
  step: null,
  camera: null,
  isLed: true,
  picked: [],
  isBordered: false,
  doubt: null,
  measures: null,
  checked: null,
};
export const wizard = createStore(blank);

/** The camera that this step is about. @param {Pick<Wizard, "table" | "camera">} now */
export function cameraOf({ table: { cameras, sheet }, camera }) {
  return cameras.find(({ key }) => key === (sheet?.camera ?? camera)) ?? cameras.at(0);
}

/** Whether the camera's picture is shown whole and sharp. @param {Pick<Wizard, "table" | "step">} now */
export const showsTheRoom = ({ step, table }) => step === "corners" || (step === "calibrate" && Boolean(table.sheet));

/** @param {StepId} step @param {number | null} [camera] */
export const go = (step, camera = wizard.get().camera) =>
  wizard.set({ step, camera, picked: [], isBordered: false, doubt: null, ...(step === "check" && { checked: null }) });

/** Players go to this step themselves. @param {StepId} step */
export function choose(step) {
  wizard.set({ isLed: false });
  go(step);
}

let [asked, heard] = [0, 0];

export async function refresh() {
  const [{ step }, turn] = [wizard.get(), ++asked];
  const table = await get("setup", { camera: step !== null && step !== "games" });
  if (turn < heard) return; // a later answer has overtaken it
  heard = turn;
  if (table.playing) location.replace("./");
  wizard.set({ table: unlessSame(wizard.get().table, table) });
}

/** Some steps take a few seconds, and a second tap must not start another.
 * @template {string} Path @param {Path} path @param {object} [body] */
export async function send(path, body) {
  const { classList } = document.body;
  if (classList.contains("busy")) return null;
  classList.add("busy");
  const answer = await post(/** @type {const} */ (`setup/${path}`), body);
  await refresh().catch(() => {});
  classList.remove("busy");
  return answer;
}

/** A step may be doubted twice, for different reasons. @param {string} path */
const surely = (path) => `${path.split("?")[0]}?sure=true`;

/** Goes on to the next step, unless the referee doubts this one.
 * @param {string} path @param {StepId} next @param {object} [body] */
export async function complete(path, next, body) {
  const answer = /** @type {{ doubt?: string, is_in_the_way?: boolean } | null} */ (await send(path, body));
  const insist = () => complete(surely(path), next, body);
  const retry = answer?.is_in_the_way ? () => complete(path, next, body) : undefined;
  if (answer?.doubt) wizard.set({ doubt: { text: answer.doubt, insist, retry } });
  else if (answer) go(next);
}

/** Starts a long step, and goes on to the next once the referee has done it.
 * @param {string} path @param {StepId} next @param {object} [body] */
export async function work(path, next, body) {
  const { step } = wizard.get();
  if (!(await send(path, body))) return;
  wizard.set({ doubt: null });
  while (wizard.get().table.work?.is_running) await pause(WORK_MS);
  const done = wizard.get().step === step ? wizard.get().table.work : null;
  const [insist, retry] = [() => work(surely(path), next, body), () => work(path, next, body)];
  if (done?.problem === null) go(next);
  else if (done?.is_in_the_way) wizard.set({ doubt: { text: done.problem, insist, retry } });
}

/** The calibration and the empty mat go together, since each picture fits only its own calibration.
 * @param {Progress} table @param {() => void} [done] */
export const goingBack = ({ previous }, done) =>
  previous &&
  buttons(
    button("↶ Go back to the previous calibration and mat", async () => (await send("take/previous")) && done?.()),
  );
