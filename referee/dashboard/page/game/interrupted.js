// Resuming a game that was interrupted.
/** @import { Interrupted } from "messages" */

import { get, post } from "../common/api.js";
import { Dialog, PRIMARY, button, buttons } from "../common/controls.js";
import { h, html, useEffect, useState } from "../common/html.js";
import { isHost, store } from "./store.js";

const setUp = () => location.replace("setup.html");
const decline = () => post("games/interrupted/decline");
const lookForOne = () => get("games/interrupted").catch(() => null);

/** @param {Interrupted} earlier */
const described = ({ game, round, date }) =>
  html`<p>${game}, round ${round}. It began on ${date}, and nothing has been lost.</p>`;

/** @param {{ label: string, isPrimary?: boolean }} props */
function Resume({ label, isPrimary }) {
  const [isOpening, setOpening] = useState(false); // a camera takes a few seconds
  async function resume() {
    setOpening(true);
    if (await post("games/interrupted")) location.reload();
    else setOpening(false);
  }
  return button(label, resume, { disabled: isOpening, ...(isPrimary && PRIMARY) });
}

// For the host, while no game is being played.
export function ResumeOrSetUp() {
  const [earlier, setEarlier] = useState(/** @type {Interrupted | null} */ (null));
  useEffect(() => {
    lookForOne().then((found) => (found ? setEarlier(found) : setUp()));
    return () => location.reload(); // it has been resumed, or another has begun, from somewhere else
  }, []);
  const choices = buttons(
    h(Resume, { label: "Resume the game", isPrimary: true }),
    button("Set up another", () => decline().then(setUp)),
  );
  return (
    earlier &&
    h(Dialog, { id: "interrupted", title: "A game was interrupted", onClose: setUp }, described(earlier), choices)
  );
}

// A command line can begin a game at once. An interrupted one is then offered beside it, until it has units.
export function EarlierGame() {
  const { view, link, demo } = store.use("view", "link", "demo");
  const [earlier, setEarlier] = useState(/** @type {Interrupted | null} */ (null));
  const mayResume = isHost(view) && link === "in step" && !view.replay && !demo && !view.units.length;
  useEffect(() => void (mayResume && lookForOne().then(setEarlier)), [mayResume]);
  if (!mayResume || !earlier) return null;
  return html`<section id="earlier-game" class="card guide" aria-label="An interrupted game">
    <b>An earlier game was interrupted</b>
    ${described(earlier)}
    ${buttons(
      h(Resume, { label: "Resume that game" }),
      button("Stay with this one", () => decline().then(() => setEarlier(null))),
    )}
  </section>`;
}
