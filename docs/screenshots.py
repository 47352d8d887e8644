"""python -m docs.screenshots: plays a little of a game in Chromium, and writes the manual's pictures to docs/pictures.

It needs the test extras. The game has no camera, so the table is drawn without a photo.
"""

import io
import shutil
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from unittest import mock

from PIL import Image
from playwright.sync_api import sync_playwright

from referee.game.commands import Begin, Sight
from tabletop.shapes import Base, inches
from tabletop.tracks import Track
from tests.support.dashboards import serve
from tests.support.games import Table, at
from tests.support.layouts import SIZE, exactly, moved, set_out
from tests.support.pages import choose, press, says, tap

FOLDER = Path(__file__).with_name("pictures")
PAGE_PX, WIDEST_PX, QUALITY = (1200, 720), 900, 80
LAYOUT = "bm-take-vs-prio-03"
LISTS = {
    "Blue": "Intercessor Squad (80 points)\nRedemptor Dreadnought (205 points)\n3x Harbour Wardens (60 points)",
    "Red": "10x Necron Warriors (90 points)\n3x Skorpekh Destroyers (90 points)",
}
# Each unit's base in millimetres, its models, and the place of its first in inches.
DEPLOYED = ((32, 5, 36, 10), (90, 1, 20, 8), (32, 3, 5, 8), (32, 10, 18, 36), (50, 3, 46, 34.5))


def save(part, name):
    picture = Image.open(io.BytesIO(part.screenshot())).convert("RGB")
    picture.thumbnail((WIDEST_PX, WIDEST_PX), Image.Resampling.LANCZOS)
    picture.save(FOLDER / f"{name}.webp", quality=QUALITY)


def in_ranks(numbers, base, models, x, y):
    step = base / 25.4 + 0.4
    places = (at(x + n % 5 * step, y + n // 5 * step, Base(base, base), error=1) for n in range(models))
    return tuple(Track(next(numbers), place) for place in places)


def shift(game, tracks, up):
    """Moves those bases so many inches towards Red, and gives them as they then stand."""
    places = ((track.id, track.footprint) for track in tracks)
    tracks = tuple(Track(number, place.at((place.x, place.y + inches(up)))) for number, place in places)
    game.submit(Sight(tracks=tracks))
    return tracks


def set_up(page, game):
    for side, text in LISTS.items():
        press(page, f"{side}'s army")
        page.get_by_label("Or paste a list").fill(text)
        press(page, "Read it")
        page.wait_for_selector("#army .listed li")
        if side == "Blue":
            save(page.locator("#armies"), "army")
        press(page, "Use this army")
        page.wait_for_selector("#army", state="detached")
    press(page, "Set up a tournament mission", "Layout 3")
    says(page, "#step", "force disposition")
    press(page, "Take and Hold")
    says(page, "#step", "Tap where Blue deploys")
    tap(page, *at(30, 2).centre)
    says(page, "#layout", "Move this")
    save(page, "layout")
    game.submit(Sight(terrain=exactly(set_out(LAYOUT))))
    numbers = count(1)
    units = [in_ranks(numbers, *unit) for unit in DEPLOYED]
    for tracks in units:
        game.submit(Sight(tracks=tracks))
    press(page, "Start round 1")
    says(page, "#turn", "Round 1")
    return units


def play(page, game, units):
    intercessors, _, _, _, destroyers = units
    shift(game, intercessors, 13)
    says(page, "#rulings .lead", "Illegal")
    save(page, "fault")
    intercessors = shift(game, intercessors, 6)
    says(page, "#rulings .lead", 'Moved 6"')
    for tracks in (intercessors, destroyers):
        tap(page, *tracks[0].footprint.centre)
    page.wait_for_selector("#sight")
    save(page, "sight")
    page.keyboard.press("Escape")
    for card in ("Beacon", "Secure No Man's Land", "No Prisoners"):
        choose(page, "Draw a card for Blue", card)
    game.submit(Sight(gone=tuple(track.id for track in destroyers)))
    page.wait_for_selector("#secondaries .met")
    save(page.locator("#secondaries"), "secondaries")


def main():
    FOLDER.mkdir(exist_ok=True)
    first, *rest = set_out(LAYOUT)
    table = Table(rules="w11")
    table.do(Begin(size=SIZE))
    table.do(Sight(terrain=exactly([moved(first, y=2), *rest])))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(mock.patch("platformdirs.user_data_path", return_value=folder))  # to save no armies
        served = serve(stack, folder, table)
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": PAGE_PX[0], "height": PAGE_PX[1]})
        page.goto(served.link())
        play(page, served.game, set_up(page, served.game))


if __name__ == "__main__":
    main()
