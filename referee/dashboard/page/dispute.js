// One move of a recorded game, with where its models stood and where they went shown at once.
// @ts-check

import { getJson, refuse } from "./api.js";
import { button, buttons, html, show } from "./dom.js";
import { apart, centre, halfSizes } from "./shapes.js";
import { ui } from "./ui.js";

export async function examine(number) {
  ui.dispute = await getJson(`move/${number}`, { game: ui.game }).catch((error) => refuse(error.message) && null);
  if (ui.dispute) ui.step = ui.dispute.after;
}

// It is drawn only on the steps that it spans.
export const disputeInView = () => (ui.dispute && ui.step && ui.dispute.before <= ui.step && ui.step <= ui.dispute.after ? ui.dispute : null);

// A tape from where a model stood to where it went gives its move, and not the gap between the two bases.
export function moveBetween(ends) {
  const isOn = (place, point) => apart(centre(place), point) <= halfSizes(place.base)[0];
  const spans = ({ start, end }) => [ends, ends.toReversed()].some(([from, to]) => isOn(start, from) && isOn(end, to));
  const moved = ends.length === 2 && disputeInView()?.moved.find(spans);
  return moved ? { ...moved.way, to: "From where it stood to where it went" } : null;
}

export function drawDispute() {
  const { dispute } = ui;
  const goTo = (label, step) => button(label, () => (ui.step = step), { "aria-pressed": String(ui.step === step) });
  show("dispute", [dispute, ui.step], () => dispute && [
    html("p", {}, dispute.call.title && html("b", {}, `${dispute.call.title}: `), dispute.call.text),
    buttons(goTo("Before", dispute.before), goTo("After", dispute.after), button("Close", () => (ui.dispute = null))),
  ]);
}
