// How things are named and written.

export const ORDERS = { advance: "Advance", march: "March", charge: "Charge", first_fire: "First Fire" };
export const inches = (mm) => `${Number((mm / 25.4).toFixed(2))}"`;
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
