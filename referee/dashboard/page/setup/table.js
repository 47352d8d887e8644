// The empty mat, and the terrain.

import { address } from "../common/api.js";
import { PRIMARY, button, buttons } from "../common/controls.js";
import { html, useState } from "../common/html.js";
import { ONLY_MEASURE } from "./game.js";
import { complete, go, goingBack, send, wizard } from "./wizard.js";

export function Mat() {
  const { table } = wizard.use("table");
  const [storedAt, setStoredAt] = useState(Date.now); // another address, so that the picture is fetched again
  return html`<section id="step">
    <h1>Clear the mat</h1>
    <p>Take everything off it, cards and tape too, and step back. The picture is kept for later games, until you change the mat.</p>
    ${buttons(
      button("The mat is empty", () => complete("take/empty", "terrain"), PRIMARY),
      table.empty && button("Keep the last picture", () => go("terrain")),
    )}
    ${table.empty && html`<figure><img src=${address("setup/empty", { at: storedAt })} alt="" /><figcaption><small>The picture that is stored</small></figcaption></figure>`}
    ${goingBack(table, () => setStoredAt(Date.now()))}
  </section>`;
}

export function Terrain() {
  const { table } = wizard.use("table");
  return html`<section id="step">
    <h1>Set up the terrain</h1>
    <p>With no models yet, and no hands in view. You will name the pieces on the table's picture, and can still move them during the game.</p>
    <small>The green outline should lie on the edges of the mat. If it does not, go back to Cameras and find the mat again.</small>
    ${buttons(
      button("The terrain is set up", () => complete("take/terrain", "game"), PRIMARY),
      table.empty && button("Models are on the table already", () => complete("take/crowded", "game")),
    )}
    ${table.empty && buttons(button(ONLY_MEASURE, () => send("start", { ...table.choices, only_measure: true })))}
  </section>`;
}
