// Taps and drags on the table: picking bases, and in the demo, moving them.

import { post } from "./api.js";
import { byId } from "./dom.js";
import { label, line, outline } from "./table.js";
import { ui } from "./ui.js";
import { inches } from "./words.js";

const TAP_PX = 6;

function onTable(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(byId("table").getScreenCTM().inverse());
  return [x, -y];
}

const between = (value, a, b) => value >= Math.min(a, b) && value <= Math.max(a, b);

export function watchGestures(redraw) {
  const table = byId("table");
  let press = null;

  const dragged = (event) => Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > TAP_PX;
  const carried = () => ui.state.demo && ui.state.models.find(({ id }) => id === press.model);
  const carriedTo = (model, [x, y]) => [model.x + x - press.at[0], model.y + y - press.at[1]];

  function release() {
    press = null;
    byId("gesture").replaceChildren();
    redraw();
  }

  table.addEventListener("pointerdown", (event) => {
    if (!ui.state || ui.state.replay || event.button) return;
    press = { at: onTable(event), clientX: event.clientX, clientY: event.clientY, model: Number(event.target.dataset.model) };
    table.setPointerCapture(event.pointerId);
  });

  table.addEventListener("pointermove", (event) => {
    if (!press || !dragged(event)) return;
    const [[x0, y0], [x1, y1], model] = [press.at, onTable(event), carried()];
    if (ui.tapFor) {
      byId("gesture").replaceChildren(...(ui.tapFor.arrow ? [line([[x0, y0], [x1, y1]], "guide arrow")] : []));
      return;
    }
    if (!model) {
      byId("gesture").replaceChildren(line([[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]], "dashed guide"));
      return;
    }
    const [x, y] = carriedTo(model, [x1, y1]);
    byId("gesture").replaceChildren(
      line([[model.x, model.y], [x, y]], "dashed guide"),
      outline({ ...model, x, y }, { class: "measure guide" }),
      label([x, y + 30], inches(Math.hypot(x - model.x, y - model.y)), "guide"),
    );
  });

  table.addEventListener("pointerup", (event) => {
    if (!press) return;
    const [at, model] = [onTable(event), carried()];
    if (ui.tapFor) {
      if (!ui.tapFor.arrow || dragged(event)) {
        ui.tapFor.tap(at, press.at);
        if (ui.state.question?.kind !== "point") ui.tapFor = null;
      }
    } else if (!dragged(event)) {
      if (!press.model) ui.selected.clear();
      else if (!ui.selected.delete(press.model)) ui.selected.add(press.model);
    } else if (model) {
      post("demo/drag", { start: [model.x, model.y], end: carriedTo(model, at) });
    } else {
      const boxed = ({ x, y, status }) => status !== "dismissed" && between(x, press.at[0], at[0]) && between(y, press.at[1], at[1]);
      for (const { id } of ui.state.models.filter(boxed)) ui.selected.add(id);
    }
    release();
  });

  table.addEventListener("pointercancel", release);
  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    ui.selected.clear();
    if (ui.state?.question?.kind !== "point") ui.tapFor = null;
    release();
  });
}
