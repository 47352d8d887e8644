// What the cards of units share.
/** @import { Unit } from "messages" */
/** @import { View } from "../game/store.js" */

import { button, menu } from "../common/controls.js";
import { html } from "../common/html.js";
import { act, command } from "../game/commands.js";

/** @param {string} label @param {string} prompt @param {Record<string, string>} actions @param {number | null} unit */
export const actionMenu = (label, prompt, actions, unit) =>
  Object.keys(actions).length > 0 && menu(label, { "": prompt, ...actions }, "", (action) => act(action, unit));

/** @param {Unit} unit */
export const abilities = (unit) =>
  unit.abilities.length > 0 && html`<small class="abilities">Abilities: ${unit.abilities.join(", ")}</small>`;

export const finishButton = () => button("It has finished", () => command("finish_unit"));

/** @param {View} view */
export const credit = ({ game: { credit } }) =>
  credit && html`<small><a href=${credit.link} target="_blank" rel="noreferrer">${credit.text}</a></small>`;
