// The page of a game: live, replayed, or as an overlay for a stream.

import { ArmyDialog } from "../armies/dialog.js";
import { Alert } from "../common/alert.js";
import { h, html, render } from "../common/html.js";
import { DemoPhones } from "../demo/phones.js";
import { Header } from "../header/header.js";
import { Panel } from "../panel/panel.js";
import { Timeline } from "../replay/timeline.js";
import { Overlay } from "../stream/overlay.js";
import { Table } from "../table/table.js";
import { Tools, Transport } from "../table/tools.js";
import { ResumeOrSetUp } from "./interrupted.js";
import { keepInStep } from "./link.js";
import { askAboutTheSelection } from "./queries.js";
import { soundTheNews } from "./sounds.js";
import { FOR_STREAM, store } from "./store.js";

const Problem = () => h(Alert, { otherwise: store.use("problem").problem });

const Game = () => html`
  ${h(Header, {})}
  <main>
    <div id="stage">${h(DemoPhones, {})}${h(Table, {})}<footer>${h(Timeline, {})}${h(Tools, {})}${h(Transport, {})}</footer></div>
    ${h(Panel, {})}
  </main>
  ${h(ArmyDialog, {})}
`;

function Page() {
  const { link, isHostBetweenGames } = store.use("link", "isHostBetweenGames");
  const hasView = Boolean(store.get().view); // the first one comes with a change of `link`
  if (FOR_STREAM) return hasView ? h(Overlay, {}) : null;
  const waiting = link === "no game" ? "Waiting for the game to begin." : "Connecting…";
  return html`
    ${hasView ? h(Game, {}) : html`<h1 id="awaited" class="alone">${waiting}</h1>`}
    ${h(Problem, {})}
    ${isHostBetweenGames && h(ResumeOrSetUp, {})}
  `;
}

document.documentElement.classList.toggle("for-stream", FOR_STREAM);
render(h(Page, {}), document.body);
askAboutTheSelection();
soundTheNews();
keepInStep();
