// Which game is played, and how.
/** @import { Progress } from "messages" */

import { choiceField, field, submitting, tick } from "../common/controls.js";
import { html } from "../common/html.js";
import { LEEWAY, baseForPlayers, baseForReferee, counted } from "../common/words.js";
import { send, wizard } from "./wizard.js";

export const ONLY_MEASURE = "Skip the rest: only measure";
const BASES = ["25", "28.5", "32", "40", "50", "60", "80", "100", "60x35", "75x42", "90x52", "105x70", "120x92"];

/** @param {Record<string, string>} fields @param {FormData} all */
function start({ rules, leeway, dice, plain, house, more, corrections, only }, all) {
  const { table } = wizard.get();
  const others = more.split(/;|,(?!\d(?!\d))/).filter((each) => each.trim()); // the comma in 28,5 is a decimal point
  const isRemembered = table.dice?.name === dice && table.dice.plain === Boolean(plain); // so it need not be plugged in yet
  send("start", {
    rules: rules ?? table.choices.rules, // only to measure, which is the same in any game
    leeway,
    dice: isRemembered ? null : dice,
    plain: Boolean(plain),
    house_rules: Boolean(house),
    corrections: Boolean(corrections),
    only_measure: Boolean(only),
    bases: [...all.getAll("base"), ...others.map(baseForReferee)],
  });
}

/** @param {Progress} table */
function games({ systems, choices, knows_the_game }) {
  const each = Object.entries(systems).map(([id, name]) =>
    tick(name, "rules", knows_the_game && id === choices.rules, { type: "radio", value: id, required: true }),
  );
  return html`<div class="wide games" role="radiogroup" aria-label="Which game">${each}</div>`;
}

/** @param {Progress} table */
function options({ choices, dice, ports, house_rules, off, corrections, as_before }) {
  const devices = {
    none: "On screen, or your own",
    ...(dice && { [dice.name]: dice.name }),
    ...Object.fromEntries(ports.map(({ name, about }) => [name, about ? `${about} on ${name}` : name])),
  };
  const unchecked = off.length ? `, and do not check ${off.map((name) => `“${name}”`).join(", ")}` : "";
  return html`
    ${choiceField("Leeway", "leeway", LEEWAY, choices.leeway, { class: "wide" })}
    ${choiceField("Dice", "dice", devices, dice?.name, { class: "wide" })}
    <div class="wide">
      ${Object.keys(devices).length > 1 && tick("These dice print bare numbers", "plain", Boolean(dice?.plain))}
      ${house_rules && tick(`Keep our house rules${unchecked}`, "house", true)}
      ${corrections > 0 && tick(`Keep the ${counted(corrections, "piece")} of terrain that we drew, changed or deleted`, "corrections", as_before)}
    </div>
  `;
}

/** @param {string[]} chosen */
const bases = (chosen) => html`<details class="wide" open=${chosen.length > 0}>
  <summary>Look only for some bases</summary>
  <small>With none ticked, any base or hull is measured. Tick sizes, in mm, to have all else ignored. An army's own are added by themselves.</small>
  <div class="buttons">${[...new Set([...BASES, ...chosen])].map((base) => tick(baseForPlayers(base), "base", chosen.includes(base), { value: base }))}</div>
  ${field("Others", "more", "", { placeholder: "115x75 hull, 170x105" })}
</details>`;

export function Game() {
  const { table } = wizard.use("table");
  const disabled = table.work?.is_running;
  return html`<section id="step">
    <h1>Which game are you playing?</h1>
    <form onSubmit=${submitting(start)}>
      ${games(table)}${options(table)}${bases(table.choices.bases)}
      <div class="buttons wide"><button class="primary" disabled=${disabled}>Start the game</button><button name="only" value="measure" formnovalidate disabled=${disabled}>${ONLY_MEASURE}</button></div>
    </form>
  </section>`;
}
