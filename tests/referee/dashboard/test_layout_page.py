from playwright.sync_api import expect

from referee.game.commands import Begin, JumpTo, Sight, Undo
from tabletop.shapes import inches
from tests.support.games import Table
from tests.support.layouts import SIZE, exactly, moved, set_out
from tests.support.pages import LAPTOP, is_whole, press, says, tap


def test_a_layout_is_recognised_and_its_advice_clears_as_the_terrain_is_put_right(served, browse):
    pipes, _tower, home, *rest = set_out("bm-disrupt-vs-assets-01")
    table = Table(rules="w11")
    table.do(Begin(size=SIZE))
    table.do(Sight(terrain=exactly([pipes, moved(home, y=1), *rest])))
    night = served(table)
    page = browse(night.link(), LAPTOP)
    press(page, "Set up a tournament mission")
    says(page, "#step", "The camera sees this layout")
    press(page, "Layout 1")
    says(page, "#step", "Blue's force disposition")
    press(page, "Disruption")
    says(page, "#step", "Tap where Blue deploys")
    tap(page, 760, 30)
    says(page, "#layout", 'Move this ruin 1" towards Blue')
    says(page, "#layout", "A ruin is missing here")
    expect(page.locator("#table .layout")).to_have_count(2)
    is_whole(page, "layout")
    night.game.submit(JumpTo(round=1, phase="over"))
    says(page, "#turn", "Game over")
    expect(page.locator("#table .layout")).to_have_count(0)
    night.game.submit(Undo())
    night.game.submit(Sight(terrain=exactly([pipes, home, *rest])))
    expect(page.locator("#table .layout")).to_have_count(1)
    press(page, "It is there: draw it in")
    says(page, "#layout", "The terrain matches it")
    press(page, "Give the ruins' floors", '3.5"')
    expect(page.locator("#layout").get_by_role("button", name="Give the ruins' floors")).to_have_count(0)
    assert {(p.height, p.floors) for p in night.game.state.landscape if p.walls} == {(3, (inches(3.5),))}
    assert not any(piece.floors for piece in night.game.state.landscape if not piece.walls)
    press(page, "Our walls differ")
    says(page, "#layout", "Use its walls")
