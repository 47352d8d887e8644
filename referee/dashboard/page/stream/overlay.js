// For a stream: the turn, the clock, the score and the latest ruling, on a transparent page.

import { h, html } from "../common/html.js";
import { Clock } from "../header/clock.js";
import { Turn } from "../header/turn.js";
import { Rulings } from "../panel/rulings.js";
import { Score } from "../panel/score.js";
import { Secondaries } from "../panel/secondaries.js";

export const Overlay = () => html`
  <div class="top"><div>${h(Turn, {})}${h(Clock, {})}</div><div>${h(Score, {})}${h(Secondaries, {})}</div></div>
  ${h(Rulings, {})}
`;
