// The controls for whatever the referee is waiting for: an answer, dice, a step of setting up, or an arrival.
/** @import { Arrival, Question, Step as Guided } from "messages" */
/** @import { View } from "../game/store.js" */

import { PRIMARY, button, buttons, once, submitting, takeFocus } from "../common/controls.js";
import { h, html } from "../common/html.js";
import { DiceWanted } from "../dice/wanted.js";
import { act, answer, command } from "../game/commands.js";
import { mayAct, mayPlay, store } from "../game/store.js";

/** @param {Question} question @param {View} view */
function questionControls(question, view) {
  const cancel =
    mayPlay(view) &&
    !view.arrival &&
    question.may_cancel &&
    button(
      "Cancel",
      once(() => command("cancel_action")),
    );
  /** @param {string} words @param {unknown} value */
  const option = (words, value) =>
    button(
      words,
      once(() => answer(question, value)),
    );
  switch (question.kind) {
    case "dice":
      return h(DiceWanted, { key: question.number, question }, cancel);
    case "yes_no":
      return buttons(option("Yes", true), option("No", false), cancel);
    case "choice":
      return buttons(
        question.options.map(([id, words]) => option(words, id)),
        cancel,
      );
    case "number":
      return html`<form key=${question.number} class="buttons" onSubmit=${submitting(({ number }) => answer(question, Number(number)))}>
        <input name="number" type="number" min="0" max="20000" required aria-label=${question.text} ref=${takeFocus} />
        <button>Use this</button>${cancel}
      </form>`;
    case "point":
      return buttons(cancel);
  }
}

/** @param {Arrival} arrival */
const arrivalControls = ({ stage, may_cancel }) =>
  buttons(
    stage === "landing" && button("Accept it where it stands", () => command("accept_lead")),
    stage === "others" && button("There is no room for the rest", () => command("give_up_rest")),
    may_cancel && button("Stay in Reserve", () => command("cancel_arrival")),
  );

/** @param {Record<string, string>} actions */
const actionButtons = (actions) =>
  Object.entries(actions).map(([id, name]) =>
    button(
      name,
      once(() => act(id)),
    ),
  );

/** @param {Guided} step @param {View} view */
const stepControls = ({ actions }, { game }) =>
  buttons(
    actionButtons(actions),
    game.moving_on &&
      button(
        game.moving_on,
        once(() => command("next_phase")),
        PRIMARY,
      ),
  );

export function Step() {
  const { view, odds } = store.use("view", "odds");
  const { arrival, question, game } = view;
  const step = mayPlay(view) ? game.step : null;
  const atHand = mayPlay(view) && !question ? actionButtons(game.at_hand) : [];
  if (!mayAct(view) || !(arrival || question || step || atHand.length)) return null;
  return html`<section id="step" class="asking" aria-label="The next step">
    ${(arrival || step) && html`<h2>${arrival?.name ?? step?.name}</h2>`}
    ${arrival && odds && html`<p id="odds">${odds}</p>`}
    ${question?.so_far && html`<p>${question.so_far}</p>`}
    ${question && html`<p class="question">${question.text}</p>`}
    ${question ? questionControls(question, view) : step ? stepControls(step, view) : buttons(atHand)}
    ${arrival && mayPlay(view) && arrivalControls(arrival)}
  </section>`;
}
