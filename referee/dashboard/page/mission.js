// How the mission scores objectives, and the tokens on the table that could be those objectives.
// @ts-check
/** @import { Award, Mission, State } from "shown" */

import { command, once } from "./api.js";
import { button, buttons, byId, field, form, html, menu, show } from "./dom.js";
import { mayPlay } from "./ui.js";
import { counted } from "./words.js";

const HOLDING = { each: "each objective", one: "one or more", two: "two or more", three: "three or more", more: "more than the foe" };

// The rows as they are being edited, until they are saved.
let rows = /** @type {Award[] | null} */ (null);
let edition = 0;

function edit(awards) {
  rows = awards;
  edition += 1;
}

/** @param {Award[]} awards @param {number} index @param {Mission} mission */
function row(awards, index, { moments }) {
  const award = awards[index];
  const noting = (key, read) => ({ target }) => {
    award[key] = read(target.value);
    rows = awards;
  };
  const pick = (label, key, options) => html("label", {}, label, menu(null, options, award[key], { onchange: noting(key, String) }));
  const figure = (label, key, max, required = true) => field(label, null, award[key], { type: "number", min: 1, max, required, oninput: noting(key, (text) => Number(text) || null) });
  return html(
    "li",
    {},
    pick("At the end of", "end_of", moments),
    pick("For holding", "holding", HOLDING),
    figure("Points", "points", 99),
    figure("At most", "most", 999, false),
    figure("From round", "from_round", 99),
    button("Remove this row", once(() => edit(awards.toSpliced(index, 1))), { class: "link" }),
  );
}

/** @param {Mission} mission */
function table(mission) {
  const awards = rows ?? structuredClone(mission.awards);
  const save = async () => (await command("set_mission", { awards })) && edit(null);
  return html(
    "details",
    {},
    html("summary", {}, `Points for objectives: ${mission.awards.length ? "the referee scores them" : "you add them"}`),
    form(
      save,
      html("ul", { class: "wide" }, awards.map((_, index) => row(awards, index, mission))),
      html(
        "div",
        { class: "buttons wide" },
        awards.length < mission.most_awards && button("Add a way to score", once(() => edit([...awards, { ...mission.usual }]))),
        (rows || awards.length > 0) && html("button", { class: "primary" }, "Score this way"),
      ),
    ),
  );
}

export function showMission() {
  byId("mission").querySelector("details")?.setAttribute("open", "");
  byId("mission").scrollIntoView({ block: "center" });
}

export const markObjectives = (models) => command("mark_objectives", { models });

/** @param {State} state */
export function drawMission({ mission, tokens, markers, game, question }) {
  show("mission", [mission, edition, mayPlay()], () => mayPlay() && mission && table(mission));
  // Once play has its objectives, new tokens are more likely Orders or wounds. One can still be tapped.
  const wanted = game.setting_up ? !game.over : !markers.some(({ kind }) => kind === "objective");
  const offered = mayPlay() && wanted && !question && tokens.length > 0;
  show("tokens", [tokens, offered], () => offered && buttons(
    button(`Use the ${tokens.length > 1 ? `${counted(tokens.length, "token")} as objectives` : "token as an objective"}`, once(() => markObjectives(tokens))),
  ));
}
