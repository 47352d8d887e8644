"""Taps and drags on a page, at places on the table or in the camera's picture."""

import os
from pathlib import Path

from playwright.sync_api import expect

PATIENCE_MS = int(os.environ.get("PATIENCE_MS", "90000"))
LAPTOP, PHONE = (1280, 800), (390, 844)
expect.set_options(timeout=PATIENCE_MS)

# Notes each tone and each thing that is said. As in a browser, `cancel` drops whatever is waiting to be said.
LISTENER = """
  window.heard = [];
  window.waiting = [];
  OscillatorNode.prototype.start = function () { heard.push(this.frequency.value); };
  OscillatorNode.prototype.stop = () => {};
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
  speechSynthesis.getVoices = () => [{ localService: true, lang: "en-GB" }];
  speechSynthesis.speak = ({ text }) => heard.push(text) && waiting.push(text);
  speechSynthesis.cancel = () => (waiting.length = 0);
"""
# What is too wide for itself or for the screen; and, of what must be seen, what is off the screen or under another.
_CLIPPED = """(needed) => {
  const name = (each) => `${each.tagName} ${each.textContent.trim().slice(0, 50)}`;
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const isCut = (each) => {
    const { left, right } = each.getBoundingClientRect();
    return each.scrollWidth > each.clientWidth + 1 || left < -0.5 || right > innerWidth + 0.5;
  };
  const isHidden = (each) => {
    const { left, right, top, bottom } = each.getBoundingClientRect();
    return [top + 2, bottom - 2].some((y) => !each.contains(document.elementFromPoint((left + right) / 2, y)));
  };
  return [
    ...shown("body, aside, dialog, h1, .card, .card p, button:not(.mark), .button").filter(isCut).map(name),
    ...needed.filter((selector) => !shown(selector).length),
    ...needed.flatMap(shown).filter(isHidden).map(name),
  ];
}"""
BARS = ("#turn", "#awaited", ":is(header, #tools) :is(button, .button)")
RULING = ("#rulings .lead .said", "#rulings .lead :is(button, .button, a)")


def on_screen(page, x, y, within="world"):
    script = "([x, y, id]) => new DOMPoint(x, y).matrixTransform(document.getElementById(id).getScreenCTM()).toJSON()"
    page.wait_for_selector(f"#{within}", state="attached")
    point = page.evaluate(script, [x, -y if within == "world" else y, within])
    return point["x"], point["y"]


def tap(page, x, y, within="world"):
    page.mouse.click(*on_screen(page, x, y, within))


def drag(page, start, *through):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    for point in through:
        page.mouse.move(*on_screen(page, *point), steps=4)
    page.mouse.up()


def press(page, *names):
    """Undo says what it would undo, which must not be taken for that button."""
    for name in names:
        named = page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name))
        named.and_(page.locator("#undo" if name == "Undo" else ":not(#undo)")).first.click()


def says(page, part, text):
    expect(page.locator(part).first).to_contain_text(text)


def choose(page, menu, entry):
    page.get_by_label(menu, exact=True).select_option(label=entry)


def is_whole(page, screen, *needed):
    """Nothing is cut short, and those parts are seen without scrolling. SCREENSHOTS names a folder to keep it in."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{screen}-{page.viewport_size['width']}.png")
    assert page.evaluate(_CLIPPED, needed) == [], screen


def visit(page, address, script, errors):
    """Goes to the address with that script run first, and adds whatever goes wrong in the page to `errors`."""
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
    page.add_init_script(script)
    page.goto(address)
    return page
