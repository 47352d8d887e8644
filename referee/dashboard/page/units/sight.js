// Who sees whom, and the ground that the enemy sees or threatens.

import { button, buttons, menu, once } from "../common/controls.js";
import { h, html } from "../common/html.js";
import { marked } from "../common/words.js";
import { act } from "../game/commands.js";
import { mayPlay, ownSides, selectedPair, store } from "../game/store.js";
import { sayAccord } from "./accords.js";

const HAS_FIRED = "has_fired"; // an action

export function Sight() {
  const page = store.use("view", "selected", "sighting");
  const [{ view, selected, sighting }, pair] = [page, selectedPair(page)];
  if (!pair || !sighting) return null;
  const [{ unit, target }, [gist, ...rest]] = [pair, sighting.lines];
  const mayHaveFired = sighting.hangs_on_firing && mayPlay(view) && HAS_FIRED in target.actions;
  return html`<section id="sight" class="card side-${unit.side}" aria-label="Sight and range" aria-live="polite">
    <b>${marked(unit.side, unit.name)} → ${marked(target.side, target.name)}</b>
    <b class="large">${gist}</b>
    ${rest.map((line) => html`<p>${line}</p>`)}
    ${buttons(
      button("The other way round", () => store.set({ selected: selected.toReversed() })),
      mayHaveFired &&
        button(
          `${target.name} has fired`,
          once(() => act(HAS_FIRED, target.id)),
        ),
    )}
    ${sayAccord(pair, view)}
  </section>`;
}

/** @param {{ side: number, isNamed?: boolean }} props It names the side whose enemy is meant, if that is not plain. */
export function ShadeMenu({ side, isNamed }) {
  const { view, shade } = store.use("view", "shade");
  const chosen = shade?.side === side ? shade.what : "";
  const prompt = isNamed ? `Danger to ${view.sides[side]}` : "Show danger";
  return menu(prompt, { "": chosen ? "None" : prompt, ...view.game.shades }, chosen, (what) =>
    store.set({ shade: what ? { what, side } : null }),
  );
}

/** Offers the shaded ground for a tapped place, which belongs to neither side. */
export function DangerMenus() {
  const { view } = store.use("view");
  return view.units.length > 0 && ownSides(view).map((side) => h(ShadeMenu, { key: side, side, isNamed: true }));
}
