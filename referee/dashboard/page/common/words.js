// How things are named and written.

export const MM_PER_INCH = 25.4;
export const SIDE_MARKS = ["●", "◆"];
export const SIDE_NAMES = ["Blue", "Red"];
export const LEEWAY = { friendly: 'Friendly: 0.25" over is fine', tournament: 'Tournament: 0.1" over is fine' };
export const UNIT_TYPES = {
  infantry: "Infantry",
  cavalry: "Cavalry",
  walker: "Walker",
  vehicle: "Vehicle",
  jump: "Jump troops",
  bike: "Bikes",
  jetbike: "Jetbikes",
  monster: "Monster",
};

const POINTS = /^points\s*\(\s*(.*?)\s*\)$/i;

/** @param {number} mm @param {number} places */
export const inches = (mm, places = 2) => `${Number((mm / MM_PER_INCH).toFixed(places))}"`;

/** @param {number} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

/** @param {number} side @param {string} name */
export const marked = (side, name = SIDE_NAMES[side]) => `${SIDE_MARKS[side]} ${name}`;

/** @param {unknown[]} parts Those that are not strings are left out. */
export const dotted = (...parts) => parts.filter((part) => part && typeof part === "string").join(" · ");

/** Commas inside brackets belong to the rule. @param {string} text */
export const listOf = (text) =>
  text
    .split(/[,;](?![^(]*\))/)
    .map((item) => item.trim())
    .filter(Boolean);

/** @param {number} seconds */
export function minutesAndSeconds(seconds) {
  const whole = Math.floor(Math.abs(seconds));
  return `${seconds < 0 ? "−" : ""}${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** The referee writes a hull as `hull:115x75`, and players as `115x75 hull`. @param {string} base */
export const baseForPlayers = (base) => base.replace(/^hull:(.*)/, "$1 hull");

/** @param {string} typed */
export const baseForReferee = (typed) =>
  /hull/i.test(typed) ? `hull:${typed.replace(/hull\s*:?/i, "").trim()}` : typed;

/** @param {string} base */
export const baseInMm = (base) => base.replace(/^(hull:)?(.*)/, (_, hull, size) => `${size} mm${hull ? " hull" : ""}`);

/** A unit's cost is kept among its rules. @param {string[]} rules */
export const pointsIn = (rules) => rules.map((rule) => POINTS.exec(rule)?.[1]).find(Boolean) ?? "";

/** @param {string[]} rules */
export const withoutPoints = (rules) => rules.filter((rule) => !POINTS.test(rule));

/** @param {string[]} rules @param {string} points Any that the rules name are kept, if this is empty. */
export const withPoints = (rules, points) =>
  points.trim() && !pointsIn(rules) ? [...rules, `Points (${points.trim()})`] : rules;
