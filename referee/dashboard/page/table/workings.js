// What the referee has measured, and where it wants things put.
/** @import { Arrival, Call, Dispute } from "messages" */
/** @import { View } from "../game/store.js" */
/** @import { Marks } from "./shapes.js" */

import { inches } from "../common/words.js";
import { toneOf } from "../common/verdicts.js";
import { boxAt, label } from "./labels.js";
import { area, centre, dot, halfSizes, line, midway, outline } from "./shapes.js";

/** A gap below zero is an overlap. @param {number} measured @param {string} by */
const figure = (measured, by) => (measured < 0 ? `overlaps ${inches(-measured)}` : inches(measured) + by);

/** @param {Call} call @returns {Marks} */
function working(call) {
  const isOutcome = call.topic === "outcome";
  return call.reasons.map((reason, index) => {
    const { line: through, measured, allowed, margin, mend, verdict, travelled } = reason;
    const tone = isOutcome ? "guide" : toneOf(call) === "illegal" ? verdict : toneOf(call);
    const isBreach = verdict === "illegal" && measured !== null && allowed !== null;
    const by = isBreach ? ` (${inches(Math.abs(margin ?? 0))} ${measured > allowed ? "over" : "short"})` : "";
    // Five models that went too far get five arrows, and one figure.
    const isFirstOfItsRule =
      index === call.reasons.findIndex((each) => each.rule === reason.rule && each.verdict === verdict);
    const hasFigure = through.length > 0 && (index === 0 || (isBreach && isFirstOfItsRule) || isOutcome);
    return [
      through.length > 1 && line(through, travelled ? `${tone} arrow` : tone),
      mend && call.open && outline(mend, "measure dashed guide"),
      // A move is labelled where it began, which is now bare ground.
      hasFigure && measured
        ? label(travelled ? through[0] : midway(through), figure(measured, by), "figure", tone)
        : null,
    ];
  });
}

/** Open faults, and the working of whatever happened last. @param {View} view */
function callsInView({ rulings, round, paused }) {
  const last = rulings.findLast((call) => call.round === round && call.reasons.some((reason) => reason.line.length));
  return paused
    ? []
    : rulings.filter((call) => call.open || (call === last && (call.current || call.topic === "note")));
}

/** Where the lead model has to go, which no label may cover. @param {Arrival | null} arrival */
export function landingSpots(arrival) {
  if (!arrival?.landing || arrival.stage === "others") return [];
  return [boxAt(centre(arrival.landing), arrival.within + halfSizes(arrival.landing.base)[0])];
}

/** @param {Arrival} arrival @returns {Marks} */
function arriving(arrival) {
  const { ground, aim, landing, tape, stage, formation } = arrival;
  const [spot] = landingSpots(arrival);
  return [
    formation.length ? formation.map((each) => outline(each, "measure dashed guide")) : area(ground, "ground"),
    aim &&
      stage !== "others" && [
        outline(aim, "measure dashed note aim"),
        spot && line([centre(aim), centre(spot)], "guide arrow"),
      ],
    tape && [line([tape.start, tape.landmark], "dashed guide"), dot(tape.landmark, 7, "measure guide")],
    spot &&
      landing && [
        outline(landing, "measure guide landing"),
        dot(centre(spot), spot.width / 2, "measure dashed guide"),
        label(centre(spot), "Lands here", "figure", "guide", spot.width / 2),
      ],
  ];
}

/** @param {View} view @param {Dispute | null} dispute @returns {Marks} */
export function workings(view, dispute) {
  const { arrival, question } = view;
  return [
    arrival && arriving(arrival),
    dispute?.moved.map(({ start, end }) => [
      outline(start, "measure dashed note stood"),
      outline(end, "measure note went"),
    ]),
    (dispute ? [dispute.call] : callsInView(view)).map(working),
    question &&
      question.line.length > 0 && [
        line(question.line, "guide"),
        label(question.line[0], "Measure this", "figure", "guide"),
      ],
  ];
}
