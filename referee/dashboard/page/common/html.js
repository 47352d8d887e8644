// Preact, with htm's templates in place of a build step. Whatever is put into a template stays text.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export const html = /** @type {(strings: TemplateStringsArray, ...values: unknown[]) => import("preact").VNode} */ (
  htm.bind(h)
);

export { h, render } from "../vendor/preact.js";
export { useEffect, useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.js";

/** @param {unknown[]} names Those that are not strings are left out. */
export const classes = (...names) => names.filter((name) => name && typeof name === "string").join(" ");
