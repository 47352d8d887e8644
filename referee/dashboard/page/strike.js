// The buttons that each step of a Deep Strike needs.

import { command, post } from "./api.js";
import { button, buttons, html, show } from "./dom.js";
import { ui } from "./ui.js";

function typedDice(request, aim) {
  const face = html("input", { type: "number", min: 1, max: 6, required: true });
  const angle = html("input", { type: "number", min: 0, max: 360, required: true });
  const hit = html("input", { type: "checkbox", onchange: () => (angle.required = !hit.checked) });
  function point() {
    const tap = ([x, y]) => (angle.value = Math.round((Math.atan2(y - aim.y, x - aim.x) * 180) / Math.PI + 360) % 360);
    ui.tapFor = { text: "Tap the table where the arrow points, as seen from the lead model.", tap };
  }
  function onsubmit(event) {
    event.preventDefault();
    const roll = { d6: [face.valueAsNumber], scatter: [{ angle: angle.valueAsNumber || 0, hit: hit.checked }] };
    command("give_roll", { request: request.number, roll });
  }
  return html(
    "form",
    { onsubmit },
    html("small", { class: "wide" }, "Or type your own dice. 0° points right, and 90° at Red's edge."),
    html("label", {}, "D6", face),
    html("label", {}, "Arrow, degrees", angle),
    html("label", { class: "tick" }, hit, "Hit"),
    html("div", { class: "buttons wide" }, button("Point the arrow on the table", point), html("button", {}, "Use these")),
  );
}

function controls({ strike, request, demo }) {
  const cancel = button("Stay in Reserve", () => command("cancel_strike"));
  switch (strike.stage) {
    case "lead":
      return buttons(cancel);
    case "dice":
      return [
        buttons(
          demo && button("Shake the virtual dice", () => post("demo/shake"), { class: "primary" }),
          button("Roll on screen", () => post("roll"), { class: demo ? null : "primary" }),
          cancel,
        ),
        typedDice(request, strike.aim),
      ];
    case "doubt":
      return buttons(
        button("It lands safely", () => command("call_landing", { destroyed: false })),
        button("It is destroyed", () => command("call_landing", { destroyed: true })),
      );
    case "landing":
      return buttons(button("Accept it where it stands", () => command("accept_lead")));
    default:
      return buttons(button("There is no room for the rest", () => command("give_up_rest")));
  }
}

export function drawStrike(state) {
  const { strike, request, replay } = state;
  show("step", [strike?.stage, strike?.aim, request], () => strike && !replay && [html("h2", {}, "Deep Strike"), controls(state)]);
}
