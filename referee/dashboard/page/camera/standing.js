// A phone on its stand sends a still each time that the table has changed and come to rest.
// Meanwhile it sends glimpses: small pictures, by which the referee tells a thrown die from one that is set down.
/** @import { Glance } from "./change.js" */
/** @import { Size } from "./store.js" */

import { Watch } from "./change.js";
import { outdateStill, owesStill, sendGlimpse, sendStill } from "./link.js";
import { Copy, small } from "./pictures.js";
import { store } from "./store.js";

const SETTLED_MS = 300; // a hand that is still at work seldom pauses for so long
const LONG_STIR_MS = 2000; // one player's arm must not hide what the other has done elsewhere
const GLIMPSE_EVERY_MS = 150; // a hand takes longer than this to set a die down
const GLIMPSE_QUALITY = 0.7;
const CARRIED_MS = 1000; // two players' arms may stir the whole picture too, but not without a break

const still = new Copy();

export class Standing {
  /** @param {Glance} glance @param {Size} size Of its stills. @param {number} now */
  constructor(glance, size, now) {
    this.size = size;
    this.outline = outlineInShares(size);
    this.watch = new Watch(glance, this.outline);
    this.movedAt = now;
    this.stoodAt = now; // when the picture as a whole was last steady
    this.sentAt = now; // or when this stir began, if that is later
    this.glimpsedAt = -Infinity;
    this.isSettled = false; // whether the last still was
    outdateStill();
  }

  /** @param {Glance} glance @param {number} now */
  see(glance, now) {
    const moved = this.watch.see(glance);
    if (moved !== "the phone") this.stoodAt = now;
    if (moved !== "nothing") {
      if (this.isSettled) {
        outdateStill();
        this.sentAt = now;
      }
      [this.movedAt, this.isSettled] = [now, false];
    }
    // Until it has a place it is being aimed, and the referee needs its pictures to say how.
    const hasPlace = Boolean(store.get().briefing?.size_px);
    const isCarried = now > this.stoodAt + CARRIED_MS && hasPlace;
    if (isCarried) this.sentAt = now;
    const rests = now >= this.movedAt + SETTLED_MS;
    const isStillDue = rests ? !this.isSettled || owesStill() : now >= this.sentAt + LONG_STIR_MS;
    const showsHands = hasPlace && !rests && !isCarried;
    if (isStillDue || (showsHands && now >= this.glimpsedAt + GLIMPSE_EVERY_MS)) {
      sendGlimpse(small.jpeg(GLIMPSE_QUALITY));
      this.glimpsedAt = now;
    }
    if (isStillDue) {
      sendStill(still.take(this.size).jpeg(), rests);
      [this.sentAt, this.isSettled] = [now, rests];
    }
    store.set({ stir: rests ? "resting" : isCarried ? "carried" : "moving" });
    const outline = outlineInShares(this.size);
    if (String(outline) !== String(this.outline)) [this.outline, this.watch] = [outline, new Watch(glance, outline)];
  }
}

/** @param {Size} size Of the stills, which is what the referee's outline is measured in. */
export const outlineInShares = ([width, height]) =>
  store.get().briefing?.outline_px?.map(([x, y]) => [x / width, y / height]) ?? null;
