// The empty mat, and the terrain.
/** @import { Progress } from "messages" */

import { address } from "../common/api.js";
import { LINK, PRIMARY, button, buttons } from "../common/controls.js";
import { html, useState } from "../common/html.js";
import { counted } from "../common/words.js";
import { both } from "./calibrating.js";
import { ONLY_MEASURE } from "./game.js";
import { choose, complete, go, goingBack, send, wizard } from "./wizard.js";

const WITH_NO_WALK = "With no walk, the pieces are measured only roughly, and floors and walls may be missed.";
const KNOWN_AGAIN = "Pieces that an earlier walk measured are known again. If some are new, walk a phone round.";
const WITH_NO_PHONE =
  "To have every piece measured, add a phone and walk it round. Or name them once the game has begun.";

export function Mat() {
  const { table } = wizard.use("table");
  const [storedAt, setStoredAt] = useState(Date.now); // another address, so that the picture is fetched again
  return html`<section id="step">
    <h1>Clear the mat</h1>
    <p>Take everything off it, cards and tape too, and step back. The picture is kept for later games, until you change the mat.</p>
    ${buttons(
      button("The mat is empty", () => complete("take/empty", "terrain"), PRIMARY),
      button(table.empty ? "Keep the last picture" : "The terrain is on it already", () => go("terrain")),
    )}
    ${table.empty && html`<figure><img src=${address("setup/empty", { at: storedAt })} alt="" /><figcaption><small>The picture that is stored</small></figcaption></figure>`}
    ${goingBack(table, () => setStoredAt(Date.now()))}
  </section>`;
}

/** @param {Progress["walk"]} walk */
const theWalk = ({ phone }) => html`<div class="card guide" role="status">
  <p>${phone ? `${phone} is being walked round the table.` : html`Then take either phone, tap <b>Walk round the table</b> on it, and walk once around. Stand it again where it was. That measures every piece, with its floors and walls.`}</p>
</div>`;

export function Terrain() {
  const { table } = wizard.use("table");
  const { walk, cameras, empty } = table;
  const needsWalk = cameras.some(({ kind }) => kind === "phone") && !(walk.knows_pieces && empty && !table.terrain);
  const take = () => complete("take/terrain", "game");
  const mat =
    table.mat &&
    html`<small>The mat is ${table.mat.map(both).join(" by ")}. Blue's edge and Red's are drawn in their colours. If the outline is not on its edges, go back to Cameras.</small>`;
  return html`<section id="step">
    <h1>Set up the terrain</h1>
    <p>Put no models down yet. You can still move the pieces during the game.</p>
    ${(needsWalk || walk.phone) && theWalk(walk)}
    ${buttons(
      needsWalk ? button("The terrain is set up: skip the walk", take) : button("The terrain is set up", take, PRIMARY),
      table.empty && button("Models are on the table already", () => complete("take/crowded", "game")),
      table.empty && button(ONLY_MEASURE, () => send("start", { ...table.choices, only_measure: true })),
    )}
    <small>${needsWalk ? WITH_NO_WALK : walk.knows_pieces ? KNOWN_AGAIN : WITH_NO_PHONE}</small>
    ${mat}
  </section>`;
}

/** @param {number} share */
const hiddenGround = (share) =>
  `The red ground in the pictures below is hidden behind terrain: ${share < 0.01 ? "under 1" : Math.round(share * 100)}% of the table. A model that goes there is kept, but cannot be measured. A higher camera, or one more, sees more.`;

// What was made of the terrain, for players to judge before they begin.
export function TerrainFound() {
  const { terrain, walk, work, cameras } = wizard.use("table").table;
  if (terrain?.pieces == null || work?.is_running) return null;
  const { pieces, known, survey, hidden_share } = terrain;
  const kinds = Object.entries(survey?.kinds ?? {}).map(([kind, count]) => counted(count, kind.replace("_", " ")));
  const again = Math.max(known, survey?.recognised ?? 0);
  const since = again ? `, ${again} ${again === known ? "as in the last game" : "known from before"}` : "";
  const mayWalk = cameras.some(({ kind }) => kind === "phone") && !walk.is_offered && !walk.phone;
  return html`<section id="found">
    <p><b>${counted(pieces, "piece")} of terrain found${since}${kinds.length ? ":" : "."}</b> ${kinds.join(", ")}</p>
    ${survey && html`<img src=${address("setup/plan", { at: survey.picture })} alt="The table from above, with each piece outlined and named" />`}
    ${survey?.doubts.map((doubt) => html`<p class="card guide">${doubt}</p>`)}
    ${walk.phone && theWalk(walk)}
    <small>
      ${pieces > 0 && "If one is wrong, tap it once the game has begun. "}${hidden_share > 0 && hiddenGround(hidden_share)}${hidden_share > 0 && !survey && ' A piece is taken to be 3" tall until you give its height.'}
      ${" "}${mayWalk && button("Walk round again", () => send("walk").then(() => choose("terrain")), LINK)}
    </small>
  </section>`;
}
