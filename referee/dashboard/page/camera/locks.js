// Locks the focus, the exposure and the white balance while the phone stands, as far as its browser can.
/** @import { Glance } from "./change.js" */

import { pause } from "../common/api.js";

const SETTLING_MS = 1500; // for a camera to find a setting, or to show what a lock has done
const RESTED_MS = 3000;
const SPOILT = { light: Math.log(1.2), sharpness: 0.8 }; // a lock that changes the picture by more is undone
const OTHER_LIGHT = Math.log(1.6); // for which the exposure must be found again
// Each mode, with the values that must be given again to hold it where it is.
const MODES = { focusMode: ["focusDistance"], whiteBalanceMode: [], exposureMode: ["exposureTime", "iso"] };

export class Locks {
  /** @param {MediaStreamTrack} track @param {Glance} glance */
  constructor(track, glance) {
    this.track = track;
    this.glance = glance;
    this.isBusy = false;
    this.lockedAt = /** @type {number | null} */ (null); // the light at the time
    this.held = /** @type {string[]} */ ([]);
  }

  /** @param {Glance} glance @param {number} restedMs @param {boolean} stands Whether it has its place at the table. */
  async see(glance, restedMs, stands) {
    this.glance = glance;
    if (this.isBusy) return;
    this.isBusy = true;
    if (this.lockedAt === null) {
      if (stands && restedMs > RESTED_MS) await this.lock();
    } else if (!stands || Math.abs(glance.quality().light - this.lockedAt) > OTHER_LIGHT) await this.unlock();
    this.isBusy = false;
  }

  async lock() {
    const offered = /** @type {Record<string, string[] | undefined>} */ (this.track.getCapabilities?.() ?? {});
    for (const [mode, values] of Object.entries(MODES)) {
      if (!offered[mode]?.includes("manual")) continue;
      const settings = /** @type {Record<string, unknown>} */ (this.track.getSettings());
      const known = values.filter((name) => settings[name]).map((name) => [name, settings[name]]);
      const before = this.glance.quality();
      await this.set({ [mode]: "manual", ...Object.fromEntries(known) });
      const after = this.glance.quality();
      const isSpoilt =
        Math.abs(after.light - before.light) > SPOILT.light || after.sharpness < SPOILT.sharpness * before.sharpness;
      if (isSpoilt) await this.set({ [mode]: "continuous" });
      else this.held.push(mode);
    }
    this.lockedAt = this.glance.quality().light;
  }

  async unlock() {
    if (this.held.length) await this.set(Object.fromEntries(this.held.map((mode) => [mode, "continuous"])));
    [this.held, this.lockedAt] = [[], null];
  }

  /** A camera that refuses is left as it is. @param {Record<string, unknown>} settings */
  async set(settings) {
    // Safari would forget the size if it were not given again, and Chrome refuses to be given both at once.
    const withSize = { ...this.track.getConstraints(), advanced: [settings] };
    await this.track
      .applyConstraints(withSize)
      .catch(() => this.track.applyConstraints({ advanced: [settings] }))
      .catch(() => {});
    await pause(SETTLING_MS);
  }
}
