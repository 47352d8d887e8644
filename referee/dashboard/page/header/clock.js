// The chess clock. A player taps their own time to hand the clock over. The referee counts, and sends each second.

import { button } from "../common/controls.js";
import { classes, html } from "../common/html.js";
import { marked, minutesAndSeconds } from "../common/words.js";
import { command } from "../game/commands.js";
import { mayPlay, store } from "../game/store.js";

export function Clock() {
  const { clock, view } = store.use("clock", "view");
  if (!clock) return null;
  const mayPress = mayPlay(view) && !view.game.over;
  const faces = clock.left.map((seconds, side) => {
    const time = marked(side, minutesAndSeconds(seconds));
    const look = classes("face", `side-${side}`, clock.running_for === side && "running", seconds < 0 && "out");
    if (!mayPress || view.viewer.side === 1 - side) return html`<span class=${look}>${time}</span>`;
    const label = `${view.sides[side]}'s clock`;
    return button(time, () => command("press_clock", { side }), {
      class: look,
      "aria-label": label,
      title: `Hand the clock to ${view.sides[1 - side]}`,
    });
  });
  const stop =
    mayPress &&
    button("Stop", () => command("stop_clock"), {
      "aria-label": "Stop the clock",
      disabled: clock.running_for === null,
    });
  return html`<div id="clock" role="timer">${faces}${stop}</div>`;
}
