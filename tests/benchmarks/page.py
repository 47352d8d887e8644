"""python -m tests.benchmarks.page: how soon the page answers a tap with 200 models, and what it costs while idle.

Chromium's processor is slowed to stand in for a phone. A tap is timed from its event to the first frame after the page
has changed. That depends on what else the machine is doing, so the page's own processor time up to that frame is given
too, at full speed. The baseline is a button on an empty page. The game is simulated, and has no picture.
"""

import json
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from referee.game.commands import JumpTo
from tabletop.shapes import inches
from tests.support.dashboards import serve
from tests.support.games import Table, block
from tests.support.pages import LAPTOP, PHONE, tap

SLOWER, TAPS, IDLE_S = 4, 9, 8
UNITS, MODELS = 20, 10
TIMER = """() => {
  window.answers = [];
  let tappedAt = null;
  addEventListener("pointerup", (event) => (tappedAt = event.timeStamp), true);
  new MutationObserver(() => {
    const since = tappedAt;
    tappedAt = null;
    if (since === null) return;
    console.timeStamp("changed");
    requestAnimationFrame(() => setTimeout(() => answers.push(performance.now() - since)));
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


def own_ms(trace):
    """Of the page's thread, from the finger going down until the frame that shows the answer is handed over."""
    events = sorted(json.loads(trace)["traceEvents"], key=lambda event: event["ts"])
    down = next(each for each in events if each.get("args", {}).get("data", {}).get("type") == "pointerdown")
    own = [each for each in events if (each["pid"], each["tid"]) == (down["pid"], down["tid"]) and "tts" in each]
    changed = next(each for each in events if each["name"] == "TimeStamp")
    frame = next(each for each in own if each["name"] == "Commit" and each["ts"] > changed["ts"])
    task = [each for each in own if each["name"] == "RunTask" and each["ts"] <= down["ts"]][-1]
    return (frame["tts"] + frame.get("tdur", 0) - task["tts"]) / 1000


def timed(page, session, act, then=lambda: None):
    def answered(number):
        page.evaluate("answers.length = 0")
        act(number)
        page.wait_for_function("() => answers.length", polling=100)
        page.wait_for_timeout(400)  # for what the tap asked of the referee
        return page.evaluate("answers[0]")

    own, times, browser = [], [], page.context.browser
    for number in range(TAPS):
        session.send("Emulation.setCPUThrottlingRate", {"rate": SLOWER})
        times.append(answered(number))
        session.send("Emulation.setCPUThrottlingRate", {"rate": 1})
        then()
        browser.start_tracing(page=page, categories=["devtools.timeline", "disabled-by-default-devtools.timeline"])
        answered(number)
        own.append(own_ms(browser.stop_tracing()))
        then()
    return f"median {median(times):3.0f} ms, slowest {max(times):3.0f}; its own time {median(own):4.1f} ms"


def click(page, selector):
    """With none of Playwright's own checks, which would be timed too."""
    target = page.locator(selector).first
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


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
    page.set_content(EMPTY)
    page.evaluate(TIMER)
    print(f"{size[0]}x{size[1]}, {SLOWER} times slower")
    print(f"  an empty page:  {timed(page, session, lambda _: click(page, 'button'))}; idle, {idle(page, session)}")
    page.goto(link)
    page.wait_for_selector("#overlay .base")
    page.evaluate(TIMER)
    print(f"  idle:           {idle(page, session)}")

    def let_go():
        page.keyboard.press("Escape")
        page.wait_for_timeout(200)

    print(f"  a model:        {timed(page, session, lambda n: tap(page, *map(inches, place(5 + n % 15, 0))), let_go)}")
    print(f"  the turn:       {timed(page, session, lambda _: click(page, '#turn'), let_go)}")
    print(f"  a point scored: {timed(page, session, lambda _: click(page, '#score button + button'))} (by the referee)")
    page.close()


if __name__ == "__main__":
    with ExitStack() as stack, tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        link = serve(stack, Path(folder), crowded()).link()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for size in (LAPTOP, PHONE):
            measure(browser, link, size)
        stack.close()
