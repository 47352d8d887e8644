// Elements are built, never parsed, so that names and messages stay text.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => [children].flat(Infinity).filter(Boolean);

export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const button = (label, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, label);
export const buttons = (...children) => html("div", { class: "buttons" }, children);

// It goes back to `chosen` at once: only the referee's answer changes what is shown.
export function choice(label, options, chosen, choose) {
  function onchange({ target }) {
    choose(target.value);
    target.value = chosen;
  }
  return menu(null, options, chosen, { "aria-label": label, onchange });
}

const drawn = new WeakMap();

// Rebuilds a part of the page only when what it shows has changed, so that typing, open menus and the focus survive.
// Says whether it did.
export function show(id, shown, build) {
  const [key, part] = [JSON.stringify(shown), byId(id)];
  if (drawn.get(part) === key) return false;
  drawn.set(part, key);
  const controls = () => [...part.querySelectorAll("button, select, input, summary, a")];
  const focused = controls().indexOf(document.activeElement);
  const open = [...part.querySelectorAll("details")].map((each) => each.open);
  part.replaceChildren(...present(build()));
  part.querySelectorAll("details").forEach((each, index) => (each.open = open[index] ?? each.open));
  controls()[focused]?.focus({ preventScroll: true });
  return true;
}

export function form(submit, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target)), event.target);
  }
  return html("form", { onsubmit }, children);
}

export const field = (label, name, value, attributes = {}, classes = null) =>
  html("label", { class: classes }, label, html("input", { name, value, autocomplete: "off", ...attributes }));

export const menu = (name, options, chosen, attributes = {}) =>
  html("select", { name, ...attributes }, Object.entries(options).map(([value, text]) => html("option", { value, selected: value === chosen }, text)));

// The endings are only a hint. As a filter, an iPhone would grey out every file whose ending it does not know.
export function fileButton(label, endings, take) {
  async function onchange({ target }) {
    if (target.files[0]) await take(target.files[0]);
    target.value = "";
  }
  return html("label", { class: "button", title: endings.replaceAll(",", " ") }, label, html("input", { type: "file", onchange }));
}

export function showAlert(text) {
  for (const alert of document.querySelectorAll(".alert")) {
    alert.hidden = !text;
    if (alert.textContent !== (text ?? "")) alert.textContent = text ?? "";
  }
}
