// A phone that is carried round the table sends its sharpest picture of each step.
/** @import { Glance } from "./change.js" */
/** @import { Size } from "./store.js" */

import { Watch } from "./change.js";
import { sendInTurn } from "./link.js";
import { Copy, shrunk } from "./pictures.js";
import { store } from "./store.js";

const PICTURE_PIXELS = 1600 * 1200;
const STEP_MS = 750;
const STOOD_GLANCES = 36; // about four seconds, which no hand holds a phone still for. A camera that stalls gives none

const sharpest = new Copy();

export const beginWalk = () => sendInTurn({ path: "walk/begin" });
export const finishWalk = () => sendInTurn({ path: "walk/finish" });
export const giveUpWalk = () => sendInTurn({ path: "walk/give-up" });

export class Walking {
  /** @param {Glance} glance @param {Size} size Of the camera's picture. @param {number} now */
  constructor(glance, size, now) {
    this.size = shrunk(size, PICTURE_PIXELS);
    this.watch = new Watch(glance, null);
    this.movedAt = now;
    this.stood = 0; // for this many glances
    this.stepAt = now;
    this.sharpness = 0; // of the best in this step, if the phone has moved in it
    this.count = store.get().briefing?.walk?.count ?? 0; // a walk goes on after a call or a reload
    this.isOver = false;
  }

  /** @param {Glance} glance @param {number} now */
  see(glance, now) {
    const walk = store.get().briefing?.walk;
    if (this.isOver || !walk) return;
    const isCarried = this.watch.see(glance) === "the phone";
    this.stood = isCarried ? 0 : this.stood + 1;
    if (isCarried) {
      const { sharpness } = glance.quality();
      if (sharpness > this.sharpness) sharpest.take(this.size);
      [this.movedAt, this.sharpness] = [now, Math.max(sharpness, this.sharpness)];
    }
    if (this.sharpness && now >= this.stepAt + STEP_MS) {
      sendInTurn({ path: "walk/picture", jpeg: sharpest.jpeg() });
      [this.stepAt, this.sharpness] = [now, 0];
      this.count++;
    }
    this.isOver = this.count >= walk.most || (walk.count >= walk.fewest && this.stood > STOOD_GLANCES);
    if (this.isOver) finishWalk();
  }
}
