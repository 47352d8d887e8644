// The record as a whole: every fault in it, and the files that can be made of it.
/** @import { Gets } from "messages" */

import { address, get } from "../common/api.js";
import { button, buttons, linkButton } from "../common/controls.js";
import { openGameButton } from "../common/game_files.js";
import { html, useEffect, useState } from "../common/html.js";
import { RECORDED_GAME, isHost, store } from "../game/store.js";
import { examine } from "./dispute.js";

/** It is asked for again as the record grows.
 * @template {"timeline" | "faults"} Path @param {Path} path @param {number | undefined} steps With none, it is not. */
export function useRecord(path, steps) {
  const [entries, setEntries] = useState(/** @type {Gets[Path] | null} */ (null));
  useEffect(() => void (steps && get(path, { game: RECORDED_GAME }).then(setEntries, () => {})), [steps]);
  return entries;
}

export function Faults() {
  const faults = useRecord("faults", store.use("view").view.replay?.steps);
  if (!faults?.length) return null;
  const rows = faults.map(
    ({ call, text, turn, outcome }) => html`<li class="card illegal">
    ${button(html`${text} <small>${turn} · ${outcome}</small>`, () => call && examine(call), { class: "link" })}
  </li>`,
  );
  return html`<section id="faults" aria-label="Faults"><h2>Every fault of the game</h2><ol>${rows}</ol></section>`;
}

export function Exports() {
  const { view } = store.use("view");
  if (!view.replay) return null;
  /** @param {string} path @param {string} label */
  const link = (path, label) => linkButton(label, address(path, { game: RECORDED_GAME }));
  const files = RECORDED_GAME !== "live" &&
    isHost(view) && [link("file", "Download the game"), link("events", "Events"), openGameButton()];
  return html`<section id="exports" aria-label="Sharing this game">${buttons(link("report", "Battle report"), files)}</section>`;
}
