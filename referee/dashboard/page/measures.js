// Distances, reach and range rings for whatever is selected, asked for again as the table changes.

import { getJson } from "./api.js";
import { moveBetween } from "./dispute.js";
import { html, show } from "./dom.js";
import { centre } from "./shapes.js";
import { moment, selectedModels, selectedUnit, ui } from "./ui.js";
import { inches } from "./words.js";

const [asked, paths] = [{}, {}];

function keep(name, path, fields) {
  const key = JSON.stringify([path, fields, ui.state.version, moment()]);
  if (asked[name] === key) return;
  asked[name] = key;
  if (path !== paths[name]) ui[name] = null; // or one unit's answer would be shown for another
  paths[name] = path;
  if (path) getJson(path, { ...fields, ...moment() }).then((answer) => asked[name] === key && (ui[name] = answer), () => (ui[name] = null));
}

export function drawMeasures() {
  const models = selectedModels();
  const ends = ui.measuring ?? models.map(centre);
  const [[x0, y0] = [], [x1, y1] = []] = ends;
  const move = moveBetween(ends);
  keep("distance", ends.length === 2 && !move && "measure", { x0, y0, x1, y1 });
  if (move) ui.distance = move;
  else if (!paths.distance) ui.distance = null;
  keep("ranges", !ui.measuring && models.length === 1 && models[0].unit && `ranges/${models[0].unit}`);
  const unit = selectedUnit();
  const isYetToMove = unit && (!unit.done.length || unit.id === ui.state.acting) && !ui.state.arrival;
  keep("ground", isYetToMove && models.length === 1 && models[0].status === "on_table" && `ground/${models[0].id}`);
  keep("likely", unit && `likely/${unit.id}`);
  keep("prospects", unit && !ui.measuring && !ui.state.arrival && `prospects/${unit.id}`);
  keep("odds", ui.state.arrival?.has_odds && "odds");
  const [{ distance }, coherency] = [ui, ui.ranges?.coherency];
  show("measures", [distance, coherency], () => [
    distance && [html("b", { class: "large" }, inches(distance.length), html("small", {}, ` ±${inches(distance.error)}`)), html("small", {}, distance.to)],
    coherency && html("p", {}, coherency.verdict === "illegal" ? "✕ " : "✓ ", coherency.text),
  ]);
}
