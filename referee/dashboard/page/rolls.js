// Each player's recent rolls, and where they came from.

import { html, show } from "./dom.js";

const SOURCES = { device: "dice", screen: "on screen", typed: "typed", camera: "camera" };

export function drawRolls({ rolls, sides }) {
  function rollsOf(side) {
    const own = rolls.filter((roll) => roll.side === side).slice(-5).reverse();
    return own.length > 0 && html(
      "li",
      { class: `card side-${side}` },
      html("b", {}, sides[side] ?? "For the table"),
      own.map(({ text, why, source }) => html("p", {}, text, " ", html("small", {}, `${why} · ${SOURCES[source]}`))),
    );
  }
  show("rolls", rolls, () => rolls.length > 0 && [html("h2", {}, "Rolls"), html("ul", {}, [0, 1, null].map(rollsOf))]);
}
