// Whose turn the referee thinks it is. One tap opens the turns around it, and a second corrects it.
/** @import { TurnChoice } from "messages" */
/** @import { View } from "../game/store.js" */

import { Dialog, button, buttons, field, submitting } from "../common/controls.js";
import { classes, h, html, useState } from "../common/html.js";
import { marked } from "../common/words.js";
import { command, send } from "../game/commands.js";
import { mayPlay, store } from "../game/store.js";

/** @type {[TurnChoice["group"], string][]} */
const GROUPS = [
  ["earlier", "It is still"],
  ["phase", "This turn, but another phase"],
  ["later", "We have moved on to"],
  ["end", "We have finished"],
];

/** @param {{ view: View, close: () => void }} props */
function TurnChoices({ view, close }) {
  /** @param {TurnChoice} choice */
  const choiceButton = ({ label, command: jump, is_now, side }) =>
    button(label, async () => (is_now || (await send(jump))) && close(), {
      "aria-pressed": is_now,
      class: side === null ? null : `side-${side}`,
    });
  const groups = GROUPS.map(([group, heading]) => {
    const choices = view.turn_choices.filter((choice) => choice.group === group);
    const words = view.game.setting_up && group === "phase" ? "Setting up" : heading;
    return (
      choices.length > 0 && html`<section key=${group}><h2>${words}</h2>${buttons(choices.map(choiceButton))}</section>`
    );
  });
  const [phase] = Object.keys(view.game.phases);
  const goToRound = submitting(
    async ({ round }) => (await command("jump_to", { round: Number(round), phase })) && close(),
  );
  return h(
    Dialog,
    { id: "turns", title: "Where is the game?", onClose: close },
    groups,
    html`<form onSubmit=${goToRound}>${field("Or the start of round", "round", "", { type: "number", min: 1, max: 99, required: true })}<button>Go there</button></form>`,
  );
}

/** The large words, and those beside them. @param {View} view */
function named({ only_measures, game, round, side, sides, phase_name }) {
  if (only_measures) return ["Measuring"];
  if (game.over) return [phase_name];
  if (game.setting_up) return ["Setting up", game.step?.name ?? phase_name];
  return [side === null ? `Round ${round}` : `Round ${round} ${marked(side, sides[side])}`, phase_name];
}

export function Turn() {
  const { view } = store.use("view");
  const [isOpen, setOpen] = useState(false);
  const [turn, phase] = named(view);
  const words = html`<b>${turn}</b>${phase && html` <span>${phase}</span>`}`;
  const tone = classes(view.side !== null && !view.only_measures && `side-${view.side}`);
  if (!mayPlay(view) || !view.turn_choices.length) return html`<div id="turn" class=${tone}>${words}</div>`;
  return html`
    ${button(words, () => setOpen(true), { id: "turn", class: tone, title: "Correct the turn", "aria-haspopup": "dialog" })}
    ${isOpen && h(TurnChoices, { view, close: () => setOpen(false) })}
  `;
}
