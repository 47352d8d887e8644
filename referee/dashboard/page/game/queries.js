// Distances, reach and range rings for whatever is selected, asked for again as the table changes.
/** @import { Gets } from "messages" */
/** @import { Fields } from "../common/api.js" */
/** @import { Page } from "./store.js" */

import { get } from "../common/api.js";
import { moveBetween } from "../replay/dispute.js";
import { centre } from "../table/shapes.js";
import { moment, selectedModels, selectedPair, selectedUnit, store } from "./store.js";

/** Gives a function to call with the question as it now stands, or with nothing if there is none.
 * @template {keyof Gets} Path @param {Path} path @param {(answer: Gets[Path] | null) => void} keep */
function standingQuestion(path, keep) {
  let [lastSubject, lastAsked] = ["null", ""];
  return (/** @type {Fields | null} */ fields) => {
    const { view } = store.get();
    const subject = JSON.stringify(fields);
    const asked = JSON.stringify([fields, view.version, moment(view)]);
    if (asked === lastAsked) return;
    const isAnotherSubject = subject !== lastSubject;
    [lastSubject, lastAsked] = [subject, asked];
    if (isAnotherSubject) keep(null); // or one unit's answer would be shown for another
    if (!fields) return;
    get(path, { ...fields, ...moment(view) })
      .catch(() => null)
      .then((answer) => asked === lastAsked && keep(answer));
  };
}

const askDistance = standingQuestion("measure", (distance) => store.set({ distance }));
const askRanges = standingQuestion("ranges", (ranges) => store.set({ ranges }));
const askGround = standingQuestion("ground", (ground) => store.set({ ground }));
const askLikely = standingQuestion("likely", (likely) => store.set({ likely }));
const askProspects = standingQuestion("prospects", (prospects) => store.set({ prospects }));
const askSight = standingQuestion("sight", (sighting) => store.set({ sighting }));
const askShade = standingQuestion("shade", (shaded) => store.set({ shaded }));
const askOdds = standingQuestion("odds", (odds) => store.set({ odds }));

/** @param {Page} page */
function measure(page) {
  const ends = page.measuring ?? selectedModels(page).map(centre);
  const move = moveBetween(page, ends);
  const isAsked = ends.length === 2 && !move;
  askDistance(isAsked ? { x0: ends[0][0], y0: ends[0][1], x1: ends[1][0], y1: ends[1][1] } : null);
  if (!isAsked) store.set({ distance: move });
}

export function askAboutTheSelection() {
  store.watch(["view", "selected", "measuring", "dispute", "shade", "spot"], () => {
    const page = store.get();
    const { view, measuring, shade, spot } = page;
    if (!view) return;
    const [models, unit] = [selectedModels(page), selectedUnit(page)];
    const only = models.length === 1 ? models[0] : null;
    const isYetToMove = unit && (!unit.done.length || unit.id === view.acting) && !view.arrival;
    const pair = selectedPair(page);
    measure(page);
    askSight(pair && { unit: pair.unit.id, target: pair.target.id });
    askShade(shade && (unit || spot) ? { ...shade, unit: unit?.id } : null);
    askLikely(unit ? { id: unit.id } : null);
    askRanges(!measuring && only?.unit ? { id: only.unit } : null);
    askGround(isYetToMove && only?.status === "on_table" ? { id: only.id } : null);
    askProspects(unit && !measuring && !view.arrival ? { id: unit.id } : null);
    askOdds(view.arrival?.has_odds ? {} : null);
  });
}
