// The controls for whatever the referee is waiting for: an answer, dice, or the next step of an arrival.

import { command, post } from "./api.js";
import { button, buttons, byId, form, html, show } from "./dom.js";
import { mayAct, mayPlay, ui } from "./ui.js";

const answer = (question, value) => command("give_answer", { question: question.number, answer: value });

export function askForArrow(take) {
  const tap = ([x, y], [x0, y0]) => take(Math.round((Math.atan2(y - y0, x - x0) * 180) / Math.PI + 360) % 360);
  ui.tapFor = { text: "Drag on the table the way that the arrow points.", tap, arrow: true };
}

function typedDice(question) {
  const pattern = `[ ,+]*([1-6][ ,+]*){${question.d6}}`;
  const faces = html("input", { required: true, pattern, inputmode: "numeric", title: `${question.d6} faces from 1 to 6` });
  const angle = html("input", { type: "number", min: 0, max: 360, required: true });
  const hit = html("input", { type: "checkbox" });
  const point = () => askForArrow((degrees) => (angle.value = degrees));
  const scatter = () => (question.scatter ? [{ angle: angle.valueAsNumber, hit: hit.checked }] : []);
  const stays = () => answer(question, { d6: [], scatter: [{ angle: 0, hit: true }] });
  return form(
    () => answer(question, { d6: (faces.value.match(/[1-6]/g) ?? []).map(Number), scatter: scatter() }),
    html("small", { class: "wide" }, "Or type what you rolled.", question.scatter && " 0° points to Blue's right, and 90° at Red's edge.", question.scatter && !question.hit_stays && " A Hit has a small arrow."),
    question.d6 && html("label", {}, `${question.d6}D6`, faces),
    question.scatter && [html("label", {}, "Arrow, degrees", angle), !question.hit_stays && html("label", { class: "tick" }, hit, "Hit")],
    html("div", { class: "buttons wide" }, question.scatter && button("Drag the arrow on the table", point), html("button", {}, "Use these"), question.scatter && question.hit_stays && button("It is a Hit", stays)),
  );
}

function questionControls({ question, arrival, demo, dice_note }) {
  const number = html("input", { type: "number", min: 0, max: 20000, required: true, "aria-label": question.text });
  const controls = {
    dice: () => [
      html("small", {}, dice_note ?? "Throw your own dice on the table, and the camera will read them."),
      buttons(
        demo && button("Shake the virtual dice", () => post("demo/shake"), { class: "primary" }),
        button("Roll on screen", () => post("roll"), { class: demo ? null : "primary" }),
      ),
      typedDice(question),
    ],
    yes_no: () => buttons(button("Yes", () => answer(question, true)), button("No", () => answer(question, false))),
    number: () => form(() => answer(question, number.valueAsNumber), number, html("button", {}, "Use this")),
    choice: () => buttons(question.options.map(([id, words]) => button(words, () => answer(question, id)))),
    point: () => null,
  };
  return [html("p", {}, question.text), controls[question.kind](), mayPlay() && !arrival && question.may_cancel && buttons(button("Cancel", () => command("cancel_action")))];
}

function arrivalControls({ stage, may_cancel }) {
  return buttons(
    stage === "landing" && button("Accept it where it stands", () => command("accept_lead")),
    stage === "others" && button("There is no room for the rest", () => command("give_up_rest")),
    may_cancel && button("Stay in Reserve", () => command("cancel_arrival")),
  );
}

export function drawStep(state) {
  const { arrival, question } = state;
  show("step", [arrival?.name, arrival?.stage, arrival?.may_cancel, question, mayPlay(), state.dice_note], () => {
    ui.tapFor = mayAct() && question?.kind === "point" ? { text: question.text, tap: (at) => answer(question, at) } : null;
    return mayAct() && [arrival && [html("h2", {}, arrival.name), html("p", { id: "odds" })], question && questionControls(state), mayPlay() && arrival && arrivalControls(arrival)];
  });
  if (byId("odds")) show("odds", ui.odds, () => ui.odds);
}
