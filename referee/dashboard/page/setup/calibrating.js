// Calibrating, by the printed sheet or by the mat's corners, and checking it on something known.

import { button, buttons, field, form, html, show, svg } from "../dom.js";
import { counted, inches } from "../words.js";
import { picked } from "./loupe.js";
import { go, goingBack, send, wizard } from "./wizard.js";

let [measures, read, checked] = [null, null, null];

const accuracy = ({ usual, worst }) => `Good to ${usual.toFixed(1)} mm on most of the table, and ${worst.toFixed(1)} mm at worst.`;
const primary = (label, onclick, disabled = false) => button(label, onclick, { class: "primary", disabled });

const both = (mm) => `${Number((mm / 10).toFixed(1))} cm (${inches(mm)})`;
const asRead = () => read && html("small", {}, `The mat is ${read.size.map(both).join(" by ")}.`, read.height && ` The camera is ${both(read.height)} above it.`);

function choose(table) {
  const { calibration } = table;
  const size = measures?.size ?? (calibration ? `${calibration.size.map(Math.round).join("x")}mm` : "");
  let bySheet = true;
  async function begin(given) {
    [measures, read] = [given, await send("measures", given)];
    if (!read) return;
    if (bySheet) send("wave", measures);
    else go("calibrate", 4);
  }
  return [
    html("h1", {}, "Calibrate"),
    calibration && html("p", {}, `It is calibrated already, for a mat of ${calibration.size.map(both).join(" by ")}. ${accuracy(calibration)}`),
    goingBack(table),
    form(
      begin,
      html("p", { class: "wide" }, "Measure the mat with a tape: few are exactly the size on the box."),
      field("The mat's size", "size", size, { required: true, placeholder: "60x44in" }),
      field("Camera's height, if known", "height", measures?.height, { placeholder: "170cm" }),
      html("div", { class: "card wide legal" },
        html("b", {}, "With a printer: about 1 mm"),
        html("small", {}, "Print both pages. Glue the sheet to something flat, and cut out the four cards."),
        buttons(html("a", { class: "button", href: "api/setup/targets.pdf", target: "_blank" }, "Print the targets"), html("button", { class: "primary", onclick: () => (bySheet = true) }, "Wave the sheet"))),
      html("div", { class: "card wide" },
        html("b", {}, "Without one: a few millimetres"),
        html("small", {}, "Give the camera's height above too, or models on terrain will be less exact."),
        buttons(html("button", { onclick: () => (bySheet = false) }, "Tap the corners"))),
    ),
  ];
}

function waved({ advice, cards, sheets, result }) {
  return [
    html("p", { class: "card guide" }, advice),
    html("p", {}, `${cards.length ? "✓" : "○"} The corner cards`, html("br", {}), `${result ? "✓" : "○"} ${counted(sheets.length, "view")} of the sheet`),
    result && html("p", {}, accuracy(result)),
    buttons(primary("Use this calibration", () => send("take/waved", {}, "check", 2), !result), button("Start again", () => send("take/nothing"))),
  ];
}

const tapped = () => [
  wizard.bordered
    ? html("p", { class: "card guide" }, "Tap where that corner would be, and drag it until the lines lie along the mat's edges. Only what the camera sees can be measured.")
    : buttons(button("A corner is out of the picture", () => (wizard.bordered = true))),
  buttons(primary(`Use these corners (${picked.length} of 4)`, () => send("corners", { ...measures, corners: picked }, "check", 2), picked.length < 4), button("Back", () => go("calibrate"))),
];

// Six places for the sheet to lie, each dashed until a view has been captured near it.
function wantedPlaces({ cards, sheets }) {
  const between = (a, b, share) => a.map((along, axis) => along + (b[axis] - along) * share);
  const place = (u, v) => between(between(cards[0], cards[1], u), between(cards[3], cards[2], u), v);
  const reach = cards.length && Math.hypot(cards[1][0] - cards[0][0], cards[1][1] - cards[0][1]) / 9;
  const places = cards.length ? [0.1, 0.5, 0.9].flatMap((u) => [place(u, 0.12), place(u, 0.88)]) : [];
  return places.filter(([x, y]) => !sheets.flat().some(([sx, sy]) => Math.hypot(sx - x, sy - y) < reach)).map(([cx, cy]) => svg("circle", { cx, cy, r: reach / 1.5, class: "wanted" }));
}

export function marks({ waving, calibration, camera, terrain }) {
  const outline = (corners, kind) => svg("polygon", { points: corners.join(" "), class: kind });
  if (!waving) return calibration && wizard.picking !== 4 && [outline(calibration.corners, "table"), terrain?.hidden.map((patch) => outline(patch, "unseen"))];
  return [
    wantedPlaces(waving),
    waving.sheets.map((sheet) => svg("polygon", { points: sheet.join(" ") })),
    waving.cards.map(([cx, cy]) => svg("circle", { cx, cy, r: (camera?.size?.[0] ?? 0) / 60 })),
  ];
}

export const calibrate = {
  name: "Calibrate",
  done: (table) => Boolean(table.calibration),
  build(table) {
    if (table.waving) return [html("h1", {}, "Wave the sheet"), html("p", {}, "Each view is captured by itself when it is still. Lay the sheet in each dashed circle, then hold it a foot up, tilted three different ways."), asRead()];
    if (!wizard.picking) return choose(table);
    return [html("h1", {}, "Tap the mat's four corners"), html("p", {}, "In any order. Drag a point, or use the arrow keys, to put it exactly on its corner under the loupe."), asRead()];
  },
  progress: ({ waving }) => show("progress", ["calibrate", waving, wizard.picking, wizard.bordered, picked.length], () => (waving ? waved(waving) : wizard.picking && tapped())),
};

function verdict({ measured, error, known, as_read, agrees }) {
  const yours = as_read ? `${as_read} (${known.toFixed(1)} mm)` : `${known.toFixed(1)} mm`;
  const figures = `It measures ${measured.toFixed(1)} mm, give or take ${error.toFixed(1)}, against your ${yours}.`;
  return html("p", { class: `card ${agrees ? "legal" : "illegal"}` }, agrees ? `✓ ${figures}` : `✕ ${figures} Check that figure, the two points and the mat's size, or calibrate again.`);
}

export const check = {
  name: "Check",
  points: 2,
  done: () => Boolean(checked?.agrees),
  build({ calibration }) {
    checked = null;
    return [
      html("h1", {}, "Measure something known"),
      html("p", {}, accuracy(calibration), " Lay a tape flat on the mat, and tap two of its marks, far apart."),
      form(async ({ length }) => (checked = await send("check", { ends: picked, length })), field("The true distance", "length", "", { required: true, placeholder: "24in" }), html("button", { id: "check" }, "Check it")),
    ];
  },
  progress() {
    document.getElementById("check").disabled = picked.length < 2;
    show("progress", ["check", checked], () => [checked && verdict(checked), buttons(button(checked?.agrees ? "Next" : "Skip the check", () => go("mat"), { class: checked?.agrees ? "primary" : null }))]);
  },
};
