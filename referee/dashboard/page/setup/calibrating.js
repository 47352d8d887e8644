// Calibrating one camera by hand, by the printed sheet or by the mat's corners, and checking it on something known.
/** @import { Accuracy, Checked, Progress, SheetViews } from "messages" */

import { PRIMARY, button, buttons, field, linkButton, submitting } from "../common/controls.js";
import { html } from "../common/html.js";
import { MM_PER_INCH, counted, inches } from "../common/words.js";
import { cameraOf, complete, go, goingBack, send, wizard } from "./wizard.js";

/** @param {Accuracy} accuracy */
export const howGood = ({ usual, worst }) =>
  `Good to ${usual.toFixed(1)} mm on most of the table, and ${worst.toFixed(1)} mm at worst.`;

/** @param {number} mm */
export const both = (mm) => `${Number((mm / 10).toFixed(1))} cm (${inches(mm)})`;

/** As it would be typed. @param {Progress} table */
export function lastSize({ mat }) {
  const inInches = mat?.map((side) => Number((side / MM_PER_INCH).toFixed(2)));
  if (inInches?.every((side) => Number.isInteger(side * 4))) return `${inInches.join("x")}in`;
  return mat && `${mat.map(Math.round).join("x")}mm`;
}

function asRead() {
  const read = wizard.get().measures?.read;
  return (
    read &&
    html`<small>The mat is ${read.size.map(both).join(" by ")}.${read.height && ` The camera is ${both(read.height)} above it.`}</small>`
  );
}

/** @param {Record<string, string>} fields */
async function begin({ by, ...given }) {
  const read = await send("measures", given);
  if (!read) return;
  wizard.set({ measures: { given, read } });
  if (by === "corners") go("corners");
  else send("sheet", { ...given, camera: cameraOf(wizard.get())?.key });
}

/** @param {Progress} table */
function choosing(table) {
  const [camera, given] = [cameraOf(wizard.get()), wizard.get().measures?.given];
  const calibration = camera?.calibration;
  return html`<section id="step">
    <h1>Calibrate ${camera?.name} by hand</h1>
    ${calibration && html`<p>It is calibrated already, for a mat of ${calibration.size.map(both).join(" by ")}. ${howGood(calibration)}</p>`}
    ${goingBack(table)}
    <form onSubmit=${submitting(begin)}>
      <p class="wide">Measure the mat with a tape: few are exactly the size on the box.</p>
      ${field("The mat's size", "size", given?.size ?? lastSize(table), { required: true, placeholder: "60x44in" })}
      ${field("Camera's height, if known", "height", given?.height, { placeholder: "170cm" })}
      <div class="card wide legal">
        <b>With a printer: about 1 mm</b>
        <small>Print both pages. Glue the chequered sheet to something flat, and cut out the four cards.</small>
        ${buttons(linkButton("Print the two pages", "api/setup/targets.pdf", { target: "_blank" }), html`<button class="primary">Use the printed sheet</button>`)}
      </div>
      <div class="card wide">
        <b>Without one: a few millimetres</b>
        <small>Give the camera's height above too, or models on terrain will be less exact.</small>
        ${buttons(html`<button name="by" value="corners">Tap the corners</button>`)}
      </div>
    </form>
  </section>`;
}

/** @param {SheetViews} views */
const showingTheSheet = ({ advice, cards, sheets, result }) => html`
  <section id="step">
    <h1>Show the camera the printed sheet</h1>
    <p>Lay it in each dashed circle, then hold it a foot up, tilted three different ways. A picture is taken whenever it is still.</p>
    ${asRead()}
  </section>
  <section id="progress" aria-live="polite">
    <p class="card guide">${advice}</p>
    <p>${cards.length ? "✓" : "○"} The corner cards<br />${result ? "✓" : "○"} ${counted(sheets.length, "view")} of the sheet</p>
    ${result && html`<p>${howGood(result)}</p>`}
    ${buttons(
      button("Use this calibration", () => complete("take/sheet", "check"), { ...PRIMARY, disabled: !result }),
      button("Start again", () => send("take/nothing")),
    )}
  </section>
`;

export function Calibrate() {
  const { table } = wizard.use("table");
  return table.sheet ? showingTheSheet(table.sheet) : choosing(table);
}

export function Corners() {
  const { picked, isBordered, measures } = wizard.use("picked", "isBordered", "measures");
  const use = () =>
    complete("corners", "check", { ...measures?.given, corners: picked, camera: cameraOf(wizard.get())?.key });
  const outside = isBordered
    ? html`<p class="card guide">Tap where that corner would be, and drag it until the lines lie along the mat's edges. Only what the camera sees can be measured.</p>`
    : buttons(button("A corner is out of the picture", () => wizard.set({ isBordered: true })));
  return html`
    <section id="step">
      <h1>Tap the mat's four corners</h1>
      <p>In any order. Drag a point, or use the arrow keys, until the magnifier shows it exactly on its corner.</p>
      ${asRead()}
    </section>
    <section id="progress" aria-live="polite">
      ${outside}
      ${buttons(
        button(`Use these corners (${picked.length} of 4)`, use, { ...PRIMARY, disabled: picked.length < 4 }),
        button("Back", () => go("calibrate")),
      )}
    </section>
  `;
}

/** @param {Checked} checked */
function verdict({ measured, error, known, as_read, agrees }) {
  const yours = as_read ? `${as_read} (${known.toFixed(1)} mm)` : `${known.toFixed(1)} mm`;
  const figures = `It measures ${measured.toFixed(1)} mm, give or take ${error.toFixed(1)}, against your ${yours}.`;
  if (agrees) return html`<p class="card legal">✓ ${figures}</p>`;
  return html`<p class="card illegal">✕ ${figures} Check that figure, the two points and the mat's size, or calibrate again.</p>`;
}

const goOn = () => go(wizard.get().table.empty ? "terrain" : "mat");

export function Check() {
  const { picked, checked } = wizard.use("table", "picked", "checked");
  const { calibration, key: camera } = cameraOf(wizard.get()) ?? {};
  return html`
    <section id="step">
      <h1>Measure something known</h1>
      <p>${calibration && howGood(calibration)} Lay a tape flat on the mat, and tap two of its marks, far apart.</p>
      <form onSubmit=${submitting(async ({ length }) => wizard.set({ checked: await send("check", { ends: picked, length, camera }) }))}>
        ${field("The true distance", "length", "", { required: true, placeholder: "24in" })}
        <button disabled=${picked.length < 2}>Check it</button>
      </form>
    </section>
    <section id="progress" aria-live="polite">
      ${checked && verdict(checked)}
      ${buttons(checked?.agrees ? button("Next", goOn, PRIMARY) : button("Skip the check", goOn))}
    </section>
  `;
}
