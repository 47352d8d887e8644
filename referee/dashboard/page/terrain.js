// Saying what a piece of terrain is, and mending, drawing or deleting its outline.

import { command } from "./api.js";
import { button, field, form, html, menu, show } from "./dom.js";
import { letGo, ui } from "./ui.js";
import { listOf } from "./words.js";

// With how high models usually stand on each, in millimetres.
const KINDS = { ruin: 3, wood: 3, hill: 30, building: 60, obstacle: 25, barricade: 25, impassable: 60, crater: 3, difficult: 3, dangerous: 3, fortification: 60, platform: 25 };

const tenths = (mm) => Math.round(mm * 10) / 10;

export const unnamed = ({ terrain }) => terrain.filter(({ kind }) => kind === "terrain");

export function describePiece(piece) {
  letGo();
  ui.piece = piece;
}

export function drawPiece() {
  describePiece({ kind: "ruin", height: null, floors: [] });
  ui.outline = [];
}

async function save({ kind, height, floors, walls }) {
  const [{ id }, outline] = [ui.piece, ui.outline];
  const seen_walls = ui.piece.guessed_walls?.length || ui.piece.walls?.length ? Boolean(walls) : null;
  const next = unnamed(ui.state).find((piece) => piece.id !== id);
  if (await command("describe_piece", { piece: id, kind, height, floors: listOf(floors), outline, seen_walls })) describePiece(ui.state.game.setting_up && !outline ? next ?? null : null);
}

function editor({ id, at, kind, height, floors, handles, walls, guessed_walls }) {
  const known = kind === "terrain" ? "ruin" : kind;
  const kinds = Object.fromEntries([...Object.keys(KINDS), known].map((each) => [each, each[0].toUpperCase() + each.slice(1)]));
  let isTyped = height != null; // a kind only suggests a height
  const onchange = ({ target }) => isTyped || (target.form.elements.height.value = KINDS[target.value] ?? 0);
  return [
    form(
      save,
      html("h2", {}, at ? "This piece of terrain" : "A new piece"),
      html("label", {}, "Kind", menu("kind", kinds, known, { onchange })),
      field("Height, mm", "height", tenths(height ?? KINDS[known] ?? 0), { required: true, inputmode: "decimal", oninput: () => (isTyped = true) }),
      field("Floors, mm", "floors", floors.map(tenths).join(", "), { placeholder: "None" }),
      (guessed_walls?.length > 0 || walls?.length > 0) && html("label", { class: "tick wide" }, html("input", { type: "checkbox", name: "walls", checked: walls.length > 0 }), "The lines on it are its walls"),
      html("small", { class: "wide", id: "piece-hint" }),
      html(
        "div",
        { class: "buttons wide" },
        html("button", { class: "primary" }, "Save"),
        at && button("Mend its outline", () => (ui.outline = structuredClone(handles))),
        at && button("Delete", async () => (await command("delete_piece", { piece: id })) && letGo()),
        button("Cancel", letGo),
      ),
    ),
  ];
}

export function drawTerrain() {
  show("piece", ui.piece, () => ui.piece && editor(ui.piece));
  const hint = ui.outline
    ? "Tap the table to add a corner, drag one to move it, or tap one to take it away."
    : "The height is where models stand on it, or else its top. Measure it and any upper floors, like 75, 150 or 3\", 6\": near an edge, 30 mm shifts a base by 15.";
  if (ui.piece) show("piece-hint", hint, () => hint);
}
