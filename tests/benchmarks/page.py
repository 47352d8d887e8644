"""python -m tests.benchmarks.page: how soon the page answers a tap with 200 models, and what it costs while idle.

Chromium's processor is slowed to stand in for a phone. A tap is timed from its event to the first frame after the page
has changed. The baseline is a button on an empty page, in the same browser. The game is simulated, and has no picture.
"""

import shutil
import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import sync_playwright

from referee.game.commands import JumpTo
from tabletop.shapes import inches
from tests.support.dashboards import serve
from tests.support.games import Table, block
from tests.support.pages import LAPTOP, PHONE, tap

SLOWER, TAPS, IDLE_S = 4, 20, 12
UNITS, MODELS = 20, 10
TIMER = """() => {
  window.answers = [];
  let tappedAt = null;
  addEventListener("pointerup", (event) => (tappedAt = event.timeStamp), true);
  new MutationObserver(() => {
    const since = tappedAt;
    tappedAt = null;
    if (since !== null) requestAnimationFrame(() => setTimeout(() => answers.push(performance.now() - since)));
  }).observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
}"""
EMPTY = "<button onclick='this.textContent += 1'>0</button>"


def place(unit, model, forward=0):
    side, lane = divmod(unit, UNITS // 2)
    return 1.5 + 5.9 * lane + 1.1 * (model % 4), (12 + forward, 32)[side] + 1.1 * (model // 4)


def crowded():
    table = Table(*(block("ruin", 5 + 9 * n, 22, 10 + 9 * n, 27) for n in range(6)), rules="w11")
    for unit in range(UNITS):
        table.unit(f"Unit {unit + 1}", unit // (UNITS // 2), *(place(unit, model) for model in range(MODELS)))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    for unit in range(UNITS // 4):
        table.move(**{f"t{1 + unit * MODELS + model}": place(unit, model, 5) for model in range(MODELS)})
    return table


def timed(page, act, then=lambda: None):
    times = []
    for number in range(TAPS):
        page.evaluate("answers.length = 0")
        act(number)
        page.wait_for_function("() => answers.length")
        times.append(page.evaluate("answers[0]"))
        page.wait_for_timeout(600)  # for what the tap asked of the referee, and so that the next is no double click
        then()
    return f"median {statistics.median(times):3.0f} ms, slowest {max(times):3.0f} ms"


def idle(page, session):
    def busy_s():
        return next(
            m["value"] for m in session.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration"
        )

    before = busy_s()
    page.wait_for_timeout(1000 * IDLE_S)
    return f"{1000 * (busy_s() - before) / IDLE_S:.2f} ms of work a second"


def measure(browser, link, size):
    page = browser.new_page(viewport={"width": size[0], "height": size[1]})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    session.send("Emulation.setCPUThrottlingRate", {"rate": SLOWER})
    page.set_content(EMPTY)
    page.evaluate(TIMER)
    print(f"{size[0]}x{size[1]}, {SLOWER} times slower")
    print(f"  an empty page:  {timed(page, lambda _: page.click('button'))}; idle, {idle(page, session)}")
    page.goto(link)
    page.wait_for_selector("#overlay .base")
    page.evaluate(TIMER)
    print(f"  idle:           {idle(page, session)}")

    def let_go():
        page.keyboard.press("Escape")
        page.wait_for_timeout(200)

    print(f"  a model:        {timed(page, lambda n: tap(page, *map(inches, place(5 + n % 15, 0))), let_go)}")
    print(f"  the turn:       {timed(page, lambda _: page.click('#turn'), let_go)}")
    print(f"  a point scored: {timed(page, lambda _: page.get_by_label('+1 point for Blue').click())} (by the referee)")
    page.close()


if __name__ == "__main__":
    with ExitStack() as stack, tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        link = serve(stack, Path(folder), crowded()).link()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for size in (LAPTOP, PHONE):
            measure(browser, link, size)
        stack.close()
