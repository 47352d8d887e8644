// One move of a recorded game, with where its models stood and where they went shown at once.
/** @import { Distance, Moved, Place } from "messages" */
/** @import { Page, Point } from "../game/store.js" */

import { getOrSayWhy } from "../common/api.js";
import { button, buttons } from "../common/controls.js";
import { html } from "../common/html.js";
import { RECORDED_GAME, store } from "../game/store.js";
import { apart, centre, halfSizes } from "../table/shapes.js";

/** @param {number} call @param {number | null} step To show, if not the one just after it. */
export async function examine(call, step = null) {
  const dispute = await getOrSayWhy("move", { id: call, game: RECORDED_GAME });
  if (dispute) store.set({ dispute, step: step ?? dispute.after });
}

/** It is drawn only on the steps that it spans. @param {Pick<Page, "dispute" | "view">} page */
export const disputeInView = ({ dispute, view: { replay } }) =>
  dispute && replay && dispute.before <= replay.step && replay.step <= dispute.after ? dispute : null;

/** A tape from where a model stood to where it went gives its move, and not the gap between the two bases.
 * @param {Page} page @param {Point[]} ends @returns {Distance | null} */
export function moveBetween(page, ends) {
  /** @param {Place} place @param {Point} point */
  const isOn = (place, point) => apart(centre(place), point) <= halfSizes(place.base)[0];
  /** @param {Moved} moved */
  const spans = ({ start, end }) => [ends, ends.toReversed()].some(([from, to]) => isOn(start, from) && isOn(end, to));
  const way = ends.length === 2 ? disputeInView(page)?.moved.find(spans)?.way : null;
  return way?.length ? { ...way, length: way.length, to: "From where it stood to where it went" } : null;
}

export function Dispute() {
  const { dispute, step } = store.use("dispute", "step");
  if (!dispute) return null;
  const { call, before, after } = dispute;
  /** @param {string} label @param {number} wanted */
  const goTo = (label, wanted) => button(label, () => store.set({ step: wanted }), { "aria-pressed": step === wanted });
  return html`<section id="dispute" class="asking" aria-label="The move in question">
    ${buttons(
      goTo("Before", before),
      goTo("After", after),
      button("Close", () => store.set({ dispute: null })),
    )}
    <p>${call.title && html`<b>${call.title}: </b>`}${call.text}</p>
  </section>`;
}
