// Saying what a piece of terrain is, and redrawing, drawing or deleting its outline.
/** @import { Piece } from "messages" */
/** @import { View } from "../game/store.js" */

import { button, choiceField, field, submitting, tick, withValue } from "../common/controls.js";
import { h, html, useState } from "../common/html.js";
import { command } from "../game/commands.js";
import { letGo, store } from "../game/store.js";
import { DangerMenus } from "../units/sight.js";

/** @type {Record<string, number | undefined>} Each kind, with how high models usually stand on it, in millimetres. */
const KINDS = {
  ruin: 3,
  wood: 3,
  hill: 30,
  building: 60,
  obstacle: 25,
  barricade: 25,
  impassable: 60,
  crater: 3,
  difficult: 3,
  dangerous: 3,
  fortification: 60,
  platform: 25,
};
const UNNAMED = "terrain";
const OUTLINE_HINT = "Tap the table to add a corner, drag one to move it, or tap one to take it away.";
const HEIGHT_HINT = `The height is where models stand on it, or else its top. Measure it and any upper floors, like 75, 150 or 3", 6": near an edge, 30 mm shifts a base by 15.`;

/** @param {number} mm */
const tenths = (mm) => Math.round(mm * 10) / 10;

/** @param {View} view */
export const unnamed = ({ terrain }) => terrain.filter(({ kind }) => kind === UNNAMED);

/** @param {Piece | "new" | null} piece */
export function describePiece(piece) {
  letGo();
  store.set({ piece, outline: piece === "new" ? [] : null });
}

export const drawPiece = () => describePiece("new");

/** Whether the piece has walls of its own, and not from a layout. @param {Piece | null} piece */
const hasWalls = (piece) =>
  Boolean(
    piece && !store.get().view.layout?.walled.includes(piece.id) && (piece.walls.length || piece.guessed_walls.length),
  );

/** While setting up, the next piece with no name is then opened.
 * @param {Piece | null} piece @param {Record<string, string>} fields */
async function save(piece, { kind, height, floors, walls }) {
  const { outline, view } = store.get();
  const described = {
    piece: piece?.id,
    kind,
    height,
    floors,
    outline,
    seen_walls: hasWalls(piece) ? Boolean(walls) : null,
  };
  const next = view.game.setting_up && !outline ? unnamed(view).find(({ id }) => id !== piece?.id) : null;
  if (await command("describe_piece", described)) describePiece(next ?? null);
}

/** @param {{ piece: Piece | null, isDrawing: boolean }} props With no piece, it is a new one. */
function Editor({ piece, isDrawing }) {
  const [kind, setKind] = useState(piece && piece.kind !== UNNAMED ? piece.kind : "ruin");
  const kinds = Object.fromEntries(
    [...Object.keys(KINDS), kind].map((each) => [each, each[0].toUpperCase() + each.slice(1)]),
  );
  // A kind only suggests a height: a field that has been typed in no longer follows its default.
  const height = tenths(piece?.height ?? KINDS[kind] ?? 0);
  return html`<form id="piece" class="asking" aria-label="Terrain" onSubmit=${submitting((fields) => save(piece, fields))}>
    <h2>${piece ? "This piece of terrain" : "A new piece"}</h2>
    ${choiceField("Kind", "kind", kinds, kind, { onChange: withValue(setKind) })}
    ${field("Height, mm", "height", height, { required: true, inputmode: "decimal" })}
    ${field("Floors, mm", "floors", piece?.floors.map(tenths).join(", "), { placeholder: "None" })}
    ${hasWalls(piece) && html`<div class="wide">${tick("The lines on it are its walls", "walls", Boolean(piece?.walls.length))}</div>`}
    <small class="wide">${isDrawing ? OUTLINE_HINT : HEIGHT_HINT}</small>
    <div class="buttons wide">
      <button class="primary">Save</button>
      ${piece && button("Redraw its outline", () => store.set({ outline: piece.handles }))}
      ${piece && button("Delete", async () => (await command("delete_piece", { piece: piece.id })) && letGo())}
      ${button("Cancel", letGo)}
      ${piece && !isDrawing && h(DangerMenus, {})}
    </div>
  </form>`;
}

export function PieceForm() {
  const { piece: chosen, outline } = store.use("piece", "outline");
  const piece = chosen === "new" ? null : chosen;
  return chosen && h(Editor, { key: piece?.id ?? "new", piece, isDrawing: Boolean(outline) });
}
