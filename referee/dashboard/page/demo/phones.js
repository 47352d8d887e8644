// What the demo's two virtual phones see, each above its own end of the table.

import { getPicture, pause } from "../common/api.js";
import { h, html, useEffect, useState } from "../common/html.js";
import { store } from "../game/store.js";

const FRAME_MS = 130;

/** It follows the arm, and asks for nothing while the table rests.
 * @param {{ name: string, camera: number, reaching: boolean }} props */
function Viewfinder({ name, camera, reaching }) {
  const [picture, setPicture] = useState("");
  useEffect(() => () => URL.revokeObjectURL(picture), [picture]);
  useEffect(() => {
    let isCurrent = true;
    async function follow() {
      do {
        const [fetched] = await Promise.all([getPicture(`demo/phone/${camera}`), pause(reaching ? FRAME_MS : 0)]);
        if (isCurrent) setPicture(fetched);
        else URL.revokeObjectURL(fetched);
      } while (isCurrent && reaching && !document.hidden);
    }
    follow().catch(() => {}); // the rest of the page says so if the referee has gone
    return () => void (isCurrent = false);
  }, [reaching]);
  return html`<figure>${picture && html`<img src=${picture} alt="What it sees" />`}<figcaption>${name}</figcaption></figure>`;
}

export function DemoPhones() {
  const { demo } = store.use("demo");
  if (!demo) return null;
  const [first, second] = demo.phones.map((name, camera) => h(Viewfinder, { name, camera, reaching: demo.reaching }));
  return html`<div id="demo-phones">
    ${first}
    <small>A phone stands at each end of the table. Each sends a picture once the hands have left, and the referee puts the two together.</small>
    ${second}
  </div>`;
}
