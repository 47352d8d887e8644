// Leads through setting a table up, from the first step that is not remembered.

import { lastRefusal, loadPicture, repeat } from "../api.js";
import { button, buttons, byId, html, show, showAlert } from "../dom.js";
import { calibrate, check, marks } from "./calibrating.js";
import { camera } from "./camera.js";
import { games } from "./games.js";
import { game, mat, terrain } from "./table.js";
import { go, refresh, send, wizard } from "./wizard.js";

const STEPS = { camera, calibrate, check, mat, terrain, game, games };
const NEEDS = { calibrate: camera, check: calibrate, mat: calibrate, terrain: mat, game: mat };
const BORDER = 0.4; // of the picture's length, on each side: room to tap a corner that the camera does not see

let trouble = "";

function stepButton([key, step], table) {
  const attributes = { disabled: NEEDS[key] && !NEEDS[key].done(table), "aria-current": key === wizard.step && "step" };
  return button(`${step.done(table) ? "✓ " : ""}${step.name}`, () => go(key, step.points), attributes);
}

const advice = ({ topic, ok, text }) =>
  html("li", { class: `card ${ok ? "legal" : ok === null ? "" : "guide"}` }, html("b", {}, `${ok ? "✓" : ok === null ? "?" : "⚠"} ${topic}`), html("small", {}, text));

const doubted = ({ text, insist }) =>
  html("div", { class: "card guide" }, html("p", {}, text), buttons(
    button("Keep what is stored", () => send("take/nothing", {}, wizard.table.empty ? "terrain" : "mat"), { class: "primary" }),
    button("Replace it anyway", insist),
  ));

function draw() {
  const { table, picking } = wizard;
  showAlert(trouble || lastRefusal());
  if (!table) return;
  if (!wizard.step) go(location.hash === "#games" ? "games" : ["camera", "calibrate", "mat", "terrain"].find((key) => !STEPS[key].done(table)) ?? "game");
  const [step, size] = [STEPS[wizard.step], table.camera?.size];
  byId("camera").hidden = step === games || !size;
  if (size) {
    const border = wizard.bordered ? BORDER * Math.max(...size) : 0;
    byId("view").setAttribute("viewBox", [-0.5 - border, -0.5 - border, ...size.map((side) => side + 2 * border)].join(" "));
    for (const [name, value] of Object.entries({ x: -0.5, y: -0.5, width: size[0], height: size[1] })) byId("frame").setAttribute(name, value);
  }
  show("steps", [wizard.step, Object.values(STEPS).map((each) => each.done(table))], () => Object.entries(STEPS).map((entry) => stepButton(entry, table)));
  show("step", [wizard.step, picking, Boolean(table.waving), wizard.edition], () => step.build(table));
  show("doubt", [wizard.doubt?.text], () => wizard.doubt && doubted(wizard.doubt));
  (step.progress ?? (() => show("progress", null, () => null)))(table);
  show("marks", [table.waving, table.calibration, table.terrain, picking, size], () => marks(table));
  // Once the camera is chosen, only what is wrong is worth the room.
  const tips = step === games || table.waving ? [] : (table.camera?.advice ?? []).filter(({ ok }) => step === camera || ok === false);
  show("advice", [tips, table.camera?.problem], () =>
    [table.camera?.problem && html("p", { class: "card illegal" }, table.camera.problem), tips.length > 0 && html("ul", {}, tips.map(advice))]);
}

repeat(refresh, 500, (why) => (trouble = why));
repeat(async () => byId("camera").hidden || document.hidden || loadPicture(byId("frame"), "href", "setup/picture"), 200);
setInterval(draw, 100);
