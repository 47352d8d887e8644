// The code that makes a phone a camera, with the warning that its browser is about to give.
/** @import { CameraCode as Code } from "messages" */

import { attempt } from "./api.js";
import { html, useEffect, useState } from "./html.js";

const ASK_EVERY_MS = 5000; // the code changes if this computer joins another network

/** The referee listens for phones while this is on the screen. */
export function CameraCode() {
  const [{ answer, error }, setReply] = useState(/** @type {{ answer?: Code, error?: string }} */ ({}));
  useEffect(() => {
    const ask = async () => document.hidden || setReply(await attempt("cameras/code"));
    const timer = setInterval(ask, ASK_EVERY_MS);
    document.addEventListener("visibilitychange", ask);
    ask();
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", ask);
    };
  }, []);
  if (!answer) return html`<p class=${error && "alert"}>${error ?? "Making the camera code…"}</p>`;
  return html`<div class="camera-code">
    <a href=${answer.link} target="_blank"><img src=${answer.code} alt="The camera code" /></a>
    <section>
      <p><b>Scan this with each phone,</b> on the same Wi-Fi as this computer.</p>
      <p>
        <b>The phone will warn that the connection is not private.</b> That is only because this computer made its own
        certificate. The pictures are encrypted, and come straight here.
      </p>
      <ul>
        <li>iPhone: tap <b>Show Details</b>, then <b>visit this website</b>.</li>
        <li>Android: tap <b>Advanced</b>, then <b>Proceed</b>.</li>
      </ul>
      <p>Then allow the camera.</p>
      <small>If nothing opens, let Python through this computer's firewall, and turn off any VPN. Guest Wi-Fi often keeps devices apart: use a phone's hotspot instead. This computer listens for phones only while this code shows, or one has joined.</small>
    </section>
  </div>`;
}
