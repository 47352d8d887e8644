"""The players' own dice on the page, in the record, and in the next game."""

from contextlib import closing

import numpy as np
from playwright.sync_api import expect

from calibration.files import from_stored
from referee.dashboard.view.throws import photo
from referee.game.commands import JumpTo, SeeThrow
from referee.record.game_file import GameFile
from referee.record.replay import Replay
from referee.record.report import battle_report
from referee.record.verify import verify
from referee.session.play.game import LiveGame
from referee.session.remembered.memory import Choices, remember
from tabletop.throws import Die
from tests.support.games import INCH, SIZE, Table
from tests.support.pages import drag, press, says


def test_a_logo_is_asked_about_and_a_die_is_corrected_in_two_taps(served, browse):
    table = Table()
    table.unit("Theirs", 1, (30, 40))
    table.unit("Ours", 0, reserve=(INCH,) * 2, rules=("Deep Strike",))
    table.do(JumpTo(round=2, phase="movement"))
    table.put((20, 20))
    table.throw(("arrow", 0), "symbol")
    page = browse(served(table).link())
    press(page, "A 6")
    says(page, "#rulings .lead", 'scatters 6"')
    press(page, "Die: 6")
    page.locator("#throw").get_by_role("button", name="2", exact=True).click()
    says(page, "#rulings .lead", 'scatters 2"')
    expect(page.get_by_text("What does the marked die show?")).to_be_hidden()
    press(page, "Die: arrow", "Arrow\u2026")
    drag(page, (400, 300), (400, 600))
    says(page, "#rulings .lead", "arrow 90")
    assert Choices.recalled().logo == 6


def test_a_throw_keeps_its_photo_and_its_luck_and_the_logo_is_remembered(tmp_path):
    remember(logo=6)
    picture = np.zeros((round(SIZE[1]), round(SIZE[0]), 3), np.uint8)
    picture[-240:-160, 260:940] = 255
    sixes = [Die((300 + 20 * n, 200), "symbol") for n in range(30)]
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        game.submit(SeeThrow(dice=sixes), {0: picture})
        game.submit(SeeThrow(dice=[Die((300, 1000), 2)]), {0: np.zeros_like(picture)})
        shown = from_stored(photo(file, game.state, 1, None))
        assert shown.shape[:2] == (50, 630) and shown.min() > 200
        assert photo(file, game.state, 3, None) == b""
        report = battle_report(Replay(file))
        assert "<td>6.00<td>2.89 to 4.11<td>high" in report and "30 of Blue's dice" in report
        assert "too few to tell" in report
        assert verify(file).differences == []
