// Beside the table: first whatever needs an answer, then the latest ruling, then all that can wait.

import { h, html, useLayoutEffect, useRef } from "../common/html.js";
import { Rolls } from "../dice/rolls.js";
import { LastThrow } from "../dice/throw.js";
import { EarlierGame } from "../game/interrupted.js";
import { store } from "../game/store.js";
import { Dispute } from "../replay/dispute.js";
import { Exports, Faults } from "../replay/record.js";
import { Accords } from "../units/accords.js";
import { Claim } from "../units/claim.js";
import { UnitForm } from "../units/form.js";
import { Units } from "../units/list.js";
import { Orders } from "../units/orders.js";
import { Selection } from "../units/selection.js";
import { Sight } from "../units/sight.js";
import { Measures, Tapped } from "../units/tapped.js";
import { Ending } from "./ending.js";
import { Guide, Later } from "./guide.js";
import { Mission, Tokens } from "./mission.js";
import { Rulings } from "./rulings.js";
import { Score } from "./score.js";
import { Secondaries } from "./secondaries.js";
import { Settings } from "./settings.js";
import { Step } from "./step.js";
import { PieceForm } from "./terrain.js";

// Made once, so that each is drawn again only for what it shows itself.
const SECTIONS = [
  ...[
    EarlierGame,
    Dispute,
    Step,
    Orders,
    Ending,
    PieceForm,
    Accords,
    Tapped,
    Sight,
    Measures,
    Claim,
    Selection,
    UnitForm,
  ].map((part) => h(part, {})),
  h(Rulings, {}, h(LastThrow, {}), h(Guide, {}), h(Tokens, {})),
  ...[Faults, Exports, Secondaries, Score, Mission, Rolls, Units, Later, Settings].map((part) => h(part, {})),
];

export function Panel() {
  const { view, selected, piece, spot, unitForm, dispute } = store.use(
    "view",
    "selected",
    "piece",
    "spot",
    "unitForm",
    "dispute",
  );
  const panel = useRef(/** @type {HTMLElement | null} */ (null));
  const { question, game, unclaimed, throw: thrown, rulings } = view;
  // What has just been tapped, asked or broken is dealt with at the top.
  useLayoutEffect(
    () => panel.current?.scrollTo(0, 0),
    [
      ...[selected.length > 0, piece, spot, unitForm, dispute],
      ...[
        question?.number,
        game.step?.name,
        game.over,
        game.setting_up && unclaimed[0]?.[0],
        thrown?.is_asked_for && thrown.id,
      ],
      view.accords.filter((accord) => !accord.is_agreed).length,
      rulings.findLast((call) => call.open)?.matter,
    ],
  );
  return html`<aside ref=${panel}>${SECTIONS}</aside>`;
}
