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

export const byId = (id) => document.getElementById(id);
export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const button = (label, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, label);
export const buttons = (...children) => html("div", { class: "buttons" }, children);

// It goes back to `chosen` at once: only the referee's answer changes what is shown.
export function choice(label, options, chosen, choose) {
  const items = Object.entries(options).map(([value, text]) => html("option", { value, selected: value === chosen }, text));
  function onchange({ target }) {
    choose(target.value);
    target.value = chosen;
  }
  return html("select", { "aria-label": label, onchange }, items);
}

const drawn = new Map();

// Rebuilds a part of the page only when what it shows has changed, so that typing and open menus survive.
export function show(id, shown, build) {
  const key = JSON.stringify(shown);
  if (drawn.get(id) === key) return;
  drawn.set(id, key);
  byId(id).replaceChildren(...present(build()));
}
