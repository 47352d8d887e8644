// How the terrain compares with the chosen layout: as a list, and lettered on the table while setting up.
/** @import { View } from "../game/store.js" */
/** @import { Marks } from "../table/shapes.js" */

import { button, buttons } from "../common/controls.js";
import { html } from "../common/html.js";
import { act } from "../game/commands.js";
import { isBeingSetUp } from "../game/store.js";
import { label } from "../table/labels.js";
import { dot, line } from "../table/shapes.js";

const MOST_LISTED = 6; // more would push the armies off the screen; the rest follow as these are put right
const DOT_MM = 4;

/** @param {number} index */
const letter = (index) => String.fromCharCode("A".charCodeAt(0) + index);

/** @param {View} view */
export function layoutItem({ layout }) {
  if (!layout) return null;
  const { name, advice, has_walls, lacks_floors } = layout;
  const listed = advice.slice(0, MOST_LISTED);
  return html`<li id="layout">
    <p><b>${advice.length ? "○" : "✓"} ${name}</b> <small>${!advice.length && "The terrain matches it."}</small></p>
    ${listed.map(({ text }, index) => html`<p><b>${letter(index)}</b> ${text}.</p>`)}
    ${advice.length > listed.length && html`<small>And ${advice.length - listed.length} more.</small>`}
    ${buttons(
      advice.some((each) => each.is_missing) && button("It is there: draw it in", () => act("fill_layout")),
      lacks_floors && button("Give the ruins' floors", () => act("layout_floors")),
      button(has_walls ? "Our walls differ" : "Use its walls", () => act("layout_walls")),
    )}
  </li>`;
}

/** @param {View} view @returns {Marks} */
export const layoutMarks = (view) =>
  isBeingSetUp(view) &&
  view.layout?.advice.map(({ at, places, to }, index) => [
    places.map((corners) => line([...corners, corners[0]], "dashed guide layout")),
    to && [line([at, to], "guide"), dot(to, DOT_MM, "marker")],
    index < MOST_LISTED && label(at, letter(index), "name", "guide"),
  ]);
