// Telling the referee what a player has tapped.
/** @import { Question } from "messages" */

import { post } from "../common/api.js";
import { store } from "./store.js";

// The version of the game that this page has seen, so that the referee can tell a repeated tap.
let seen = 0;
store.watch(["view"], () => (seen = store.get().view.seen));

/** Says whether it was accepted. @param {object} given @returns {Promise<boolean>} */
export async function send(given) {
  const answer = await post("command", { ...given, seen });
  if (answer?.to_confirm)
    return confirm(`${answer.to_confirm} Do you both agree?`) && send({ ...given, confirmed: true });
  if (answer) seen = Math.max(seen, answer.seen);
  return Boolean(answer);
}

/** @param {string} name @param {object} [fields] */
export const command = (name, fields) => send({ do: name, ...fields });

/** @param {Question} question @param {unknown} value */
export const answer = (question, value) => command("give_answer", { question: question.number, answer: value });

/** @param {string} action @param {number | null} unit */
export const act = (action, unit = null) => command("act", { action, unit });
