// Each player's recent rolls, and where they came from.

import { html, show } from "./dom.js";
import { giveAway } from "./throw.js";
import { mayAct } from "./ui.js";

const SOURCES = { device: "dice", screen: "on screen", typed: "typed", camera: "camera" };

export function drawRolls({ rolls, counted, sides }) {
  function rollsOf(side) {
    const own = rolls.filter((roll) => roll.side === side).slice(-5).reverse();
    const thrown = counted.filter((each) => each.side === side);
    return own.length + thrown.length > 0 && html(
      "li",
      { class: `card side-${side}` },
      html("b", {}, sides[side] ?? "For the table"),
      thrown.map((each) => html("p", {}, each.faces.join(" "), " ", html("small", {}, mayAct() && giveAway(each, sides)))),
      own.map(({ text, why, source }) => html("p", {}, text, " ", html("small", {}, `${why} · ${SOURCES[source]}`))),
    );
  }
  show("rolls", [rolls, counted], () => rolls.length + counted.length > 0 && [html("h2", {}, "Rolls"), html("ul", {}, [0, 1, null].map(rollsOf))]);
}
