// The empty mat, the terrain, and the game to be played.

import { button, buttons, field, form, html, menu } from "../dom.js";
import { LEEWAY, counted } from "../words.js";
import { go, goingBack, send, wizard } from "./wizard.js";

const BASES = ["25", "28.5", "32", "40", "50", "60", "80", "100", "60x35", "75x42", "90x52", "105x70", "120x92"];

const ONLY_MEASURE = "Skip the rest: only measure";

const tick = (label, name, checked, value = null) => html("label", { class: "tick" }, html("input", { type: "checkbox", name, value, checked }), label);

export const mat = {
  name: "Empty mat",
  done: (table) => table.empty,
  build: (table) => [
    html("h1", {}, "Clear the mat"),
    html("p", {}, "Take everything off it, cards and tape too, and step back. The picture is kept for later games, until you change the mat."),
    buttons(button("The mat is empty", () => send("take/empty", {}, "terrain"), { class: "primary" }), table.empty && button("Keep the last picture", () => go("terrain"))),
    table.empty && html("figure", {}, html("img", { src: `api/setup/empty?at=${Date.now()}`, alt: "" }), html("figcaption", {}, html("small", {}, "The picture that is stored"))),
    goingBack(table),
  ],
};

export const terrain = {
  name: "Terrain",
  done: (table) => Boolean(table.terrain),
  build: (table) => [
    html("h1", {}, "Set up the terrain"),
    html("p", {}, "With no models yet, and no hands in view. You will name the pieces on the table's picture, and can still move them during the game."),
    html("small", {}, "A printed mat is found again if it or the camera has shifted. On a plain cloth, calibrate again unless the green outline is on its edges."),
    buttons(button("The terrain is set up", () => send("take/terrain", {}, "game"), { class: "primary" }), button("Models are on the table already", () => send("take/crowded", {}, "game"))),
    buttons(button(ONLY_MEASURE, () => send("start", { ...table.choices, only_measure: true }))),
  ],
};

const hiddenGround = (share) =>
  `If the pieces are 3" tall, the ground in red is hidden behind terrain: ${share < 0.01 ? "under 1" : Math.round(share * 100)}% of the table. A model that goes there is kept, but cannot be measured. A higher camera sees more.`;

function start({ rules, leeway, dice, plain, house, more, corrections }, { elements }, only_measure) {
  const bases = [...elements.base].filter((box) => box.checked).map((box) => box.value);
  const others = more.split(/;|,(?!\d(?!\d))/).filter((each) => each.trim()); // the comma in 28,5 is a decimal point
  const remembered = wizard.table.dice?.name === dice && wizard.table.dice.plain === Boolean(plain); // so it need not be plugged in yet
  send("start", { rules, leeway, dice: remembered ? null : dice, plain: Boolean(plain), house_rules: Boolean(house), corrections: Boolean(corrections), only_measure, bases: [...bases, ...others] });
}

export const game = {
  name: "Game",
  done: () => false,
  build(table) {
    const { choices, systems, dice, ports, terrain: seen } = table;
    const devices = Object.fromEntries([["none", "On screen, or your own"], ...[dice, ...ports].filter(Boolean).map(({ name, about }) => [name, about ? `${about} on ${name}` : name])]);
    let onlyMeasure = false;
    return [
      html("h1", {}, "Choose the game"),
      seen?.pieces != null && html("p", {}, `${counted(seen.pieces, "piece")} of terrain found${seen.known ? `, ${seen.known} as in the last game` : ""}.`),
      seen?.hidden.length > 0 && html("p", {}, hiddenGround(seen.hidden_share)),
      form(
        (given, sent) => start(given, sent, onlyMeasure),
        html("label", { class: "wide" }, "Rule set", menu("rules", systems, choices.rules)),
        html("label", { class: "wide" }, "Leeway", menu("leeway", LEEWAY, choices.leeway)),
        html("label", { class: "wide" }, "Dice", menu("dice", devices, dice?.name)),
        Object.keys(devices).length > 1 && html("div", { class: "wide" }, tick("These dice print bare numbers", "plain", dice?.plain)),
        table.house_rules && html("div", { class: "wide" }, tick(`Keep our house rules${table.off.length ? `, with ${table.off.join(", ")} off` : ""}`, "house", true)),
        table.corrections > 0 && html("div", { class: "wide" }, tick(`Keep the ${counted(table.corrections, "piece")} of terrain that we drew, mended or deleted`, "corrections", table.as_before)),
        html(
          "details",
          { class: "wide", open: choices.bases.length > 0 },
          html("summary", {}, "Look only for some bases"),
          html("small", {}, "With none ticked, any base or hull is measured. Tick sizes, in mm, to have all else ignored. An army's own are added by themselves."),
          html("div", { class: "buttons" }, [...new Set([...BASES, ...choices.bases])].map((base) => tick(base, "base", choices.bases.includes(base), base))),
          field("Others", "more", "", { placeholder: "hull:115x75, 170x105" }),
        ),
        html("div", { class: "buttons wide" }, html("button", { class: "primary", onclick: () => (onlyMeasure = false) }, "Start the game"), html("button", { onclick: () => (onlyMeasure = true) }, ONLY_MEASURE)),
      ),
    ];
  },
};
