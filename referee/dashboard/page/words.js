// How things are named and written.

export const inches = (mm) => `${Number((mm / 25.4).toFixed(2))}"`;
export const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

export const SIDE_MARKS = ["●", "◆"];
export const LEEWAY = { friendly: 'Friendly leeway: 0.25"', tournament: 'Tournament leeway: 0.1"' };
export const UNIT_TYPES = { infantry: "Infantry", cavalry: "Cavalry", walker: "Walker", vehicle: "Vehicle", jump: "Jump troops", bike: "Bikes", jetbike: "Jetbikes", monster: "Monster" };

// Commas inside brackets belong to the rule.
export const listOf = (text) => text.split(/[,;](?![^(]*\))/).map((item) => item.trim()).filter(Boolean);
