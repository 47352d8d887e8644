// Buttons, menus, forms and dialogs.
/** @import { ComponentChildren } from "preact" */

import { Alert } from "./alert.js";
import { h, html, useLayoutEffect, useRef } from "./html.js";

/** @typedef {Record<string, unknown>} Attributes */
/** @typedef {Record<string, string>} Options The words for each value. */

export const PRIMARY = { class: "primary" };
export const LINK = { class: "link" };
export const HAS_A_MOUSE = matchMedia("(pointer: fine)").matches; // on a phone, the focus would bring up the keyboard

/** As a field's `ref`, it lets players type at once. @param {HTMLElement | null} field */
export function takeFocus(field) {
  if (HAS_A_MOUSE) field?.focus();
}

/** @param {ComponentChildren} label @param {(event: MouseEvent) => unknown} onClick @param {Attributes} [attributes] */
export const button = (label, onClick, attributes) =>
  html`<button type="button" onClick=${onClick} ...${attributes}>${label}</button>`;

/** @param {string} label @param {string} href @param {Attributes} [attributes] */
export const linkButton = (label, href, attributes) =>
  html`<a class="button" href=${href} ...${attributes}>${label}</a>`;

/** @param {ComponentChildren[]} children */
export const buttons = (...children) => h("div", { class: "buttons" }, ...children);

/** The second click of a double click lands on whatever has taken the button's place.
 * @param {() => unknown} handler @returns {(event: MouseEvent) => unknown} */
export const once = (handler) => (event) => event.detail > 1 || handler();

/** @param {(value: string) => unknown} take @returns {(event: Event) => unknown} */
export const withValue = (take) => (event) => take(/** @type {HTMLInputElement} */ (event.currentTarget).value);

/** A button that opens the device's own menu. A bare one would be as wide as its longest entry, or cut short.
 * @param {string} label @param {Options} options
 * @param {string} chosen It stays so until the referee's answer changes it. @param {(value: string) => unknown} choose */
export function menu(label, options, chosen, choose) {
  /** @param {Event & { currentTarget: HTMLSelectElement }} event */
  function onChange({ currentTarget: select }) {
    choose(select.value);
    select.value = chosen;
  }
  const first = Object.entries(options).toSorted(([a], [b]) => Number(b === "") - Number(a === ""));
  return html`<span class="button menu">
    <span aria-hidden="true">${options[chosen]}</span>
    <select aria-label=${label} value=${chosen} onChange=${onChange}>
      ${first.map(([value, text]) => html`<option key=${value} value=${value}>${text}</option>`)}
    </select>
  </span>`;
}

/** @param {string} label @param {string} name @param {unknown} value It begins so.
 * @param {Attributes} [attributes] A `class` among them is the label's. */
export function field(label, name, value, { class: span, ...attributes } = {}) {
  return html`<label class=${span}>${label}<input name=${name} defaultValue=${value ?? ""} autocomplete="off" ...${attributes} /></label>`;
}

/** @param {string} label @param {string} name @param {Options} options @param {string | undefined} chosen At first.
 * @param {Attributes} [attributes] A `class` among them is the label's. */
export function choiceField(label, name, options, chosen, { class: span, ...attributes } = {}) {
  const entries = Object.entries(options).map(
    ([value, text]) => html`<option key=${value} value=${value} defaultSelected=${value === chosen}>${text}</option>`,
  );
  return html`<label class=${span}>${label}<select name=${name} ...${attributes}>${entries}</select></label>`;
}

/** @param {string} label @param {string} name @param {boolean} isTicked At first. @param {Attributes} [attributes] */
export const tick = (label, name, isTicked, attributes) =>
  html`<label class="tick"><input type="checkbox" name=${name} defaultChecked=${isTicked} ...${attributes} />${label}</label>`;

/** The fields include the name and value of the button that was pressed.
 * @param {(fields: Record<string, string>, all: FormData) => unknown} take */
export const submitting = (take) => (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  const [all, pressed] = [new FormData(/** @type {HTMLFormElement} */ (event.currentTarget)), event.submitter];
  if (pressed instanceof HTMLButtonElement && pressed.name) all.set(pressed.name, pressed.value);
  take(Object.fromEntries([...all].map(([name, value]) => [name, String(value)])), all);
};

/** @param {string} label
 * @param {string} endings Only a hint. As a filter, an iPhone would grey out every file whose ending it does not know.
 * @param {(file: File) => unknown} take */
export function fileButton(label, endings, take) {
  /** @param {Event & { currentTarget: HTMLInputElement }} event */
  async function onChange({ currentTarget: input }) {
    if (input.files?.[0]) await take(input.files[0]);
    input.value = "";
  }
  return html`<label class="button" title=${endings}>${label}<input type="file" onChange=${onChange} /></label>`;
}

/** It is open for as long as it is drawn.
 * @param {{ id: string, title: string, onClose: () => void, children?: ComponentChildren }} props */
export function Dialog({ id, title, onClose, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return html`<dialog id=${id} ref=${dialog} aria-label=${title} onClose=${onClose}>
    <div class="title"><h1>${title}</h1>${button("✕", onClose, { "aria-label": "Close" })}</div>
    ${children}${h(Alert, { otherwise: null })}
  </dialog>`;
}
