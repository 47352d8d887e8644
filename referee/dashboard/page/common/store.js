// A store holds values that are replaced, never changed. A component names those that it shows, and is drawn again
// only when one of them is replaced.

import { useLayoutEffect, useState } from "./html.js";

/**
 * @template {object} Held
 * @param {Held} held
 */
export function createStore(held) {
  /** @type {Set<(before: Held) => void>} */
  const listeners = new Set();

  /** @param {(keyof Held)[]} keys @param {Held} other */
  const differs = (keys, other) => keys.some((key) => other[key] !== held[key]);

  /** @param {Partial<Held>} changes */
  function set(changes) {
    const before = held;
    held = { ...held, ...changes };
    for (const listener of listeners) listener(before);
  }

  /** Gives the function that stops it.
   * @param {(keyof Held)[]} keys @param {(before: Held) => void} react */
  function watch(keys, react) {
    /** @param {Held} before */
    const listener = (before) => void (differs(keys, before) && react(before));
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /**
   * @template {keyof Held} Key
   * @param {Key[]} keys
   * @returns {Pick<Held, Key>}
   */
  function use(...keys) {
    const [drawnWith, redraw] = useState(held);
    useLayoutEffect(() => {
      if (differs(keys, drawnWith)) redraw(held);
      return watch(keys, () => redraw(held));
    }, []);
    return held;
  }

  return { get: () => held, set, watch, use };
}

/** The old value if the new one says the same, so that nothing is drawn again.
 * @template Value @param {Value} old @param {Value} fresh */
export const unlessSame = (old, fresh) => (JSON.stringify(old) === JSON.stringify(fresh) ? old : fresh);
