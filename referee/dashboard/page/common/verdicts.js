// The word and the colour for what the referee has said.
/** @import { Call } from "messages" */

/** @param {Call} call */
export const isRemark = ({ topic }) => ["note", "outcome", "due"].includes(topic);

/** @param {Call} call */
export function verdict(call) {
  if (call.waived) return "Allowed";
  if (call.let_stand) return "Played on";
  if (call.verdict === "illegal") return "✕ Illegal";
  if (call.amber) return "⚠ Check";
  if (isRemark(call)) return "";
  return call.verdict === "legal" && !call.on_leeway ? "✓ Legal" : "✓ Passes";
}

/** @param {Call} call */
export function toneOf(call) {
  if ((isRemark(call) && !call.amber) || call.waived || call.let_stand) return "note";
  return call.amber ? "amber" : call.verdict;
}
