"""Taps and drags on a page, at places on the table or in the camera's picture."""

from playwright.sync_api import expect

expect.set_options(timeout=90_000)


def on_screen(page, x, y, within="world"):
    script = "([x, y, id]) => new DOMPoint(x, y).matrixTransform(document.getElementById(id).getScreenCTM()).toJSON()"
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
    for name in names:
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def says(page, part, text):
    expect(page.locator(part).first).to_contain_text(text)
