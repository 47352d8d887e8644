"""The turn is shown, spoken and corrected; and the chess clock."""

from playwright.sync_api import expect

from referee.dashboard.access import SEATS
from referee.game.commands import JumpTo, Sight
from tests.support.games import Table
from tests.support.pages import BARS, LAPTOP, LISTENER, PHONE, RULING, choose, is_whole, press, says


def facing():
    table = Table(rules="w11")
    for n in range(2):
        table.unit(f"Squad {n + 1}", 0, (10 + 20 * n, 6), (12 + 20 * n, 6))
    table.unit("Mob", 1, (20, 44))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    table.move(t1=(10, 10), t2=(12, 10))
    return table


def seat(access, name):
    return f"{access.link().partition('?')[0]}?token={access.tokens[SEATS[name]]}"


def test_each_new_turn_is_spoken_once_and_undo_says_what_it_would_take_back(served, browse):
    page = browse(served(facing()).link(), LAPTOP, LISTENER)
    assert float(page.locator("#turn").evaluate("turn => parseFloat(getComputedStyle(turn).fontSize)")) >= 40
    page.get_by_role("button", name="Blue: My turn is over").dblclick()
    says(page, "#turn", "Round 1 \u25c6 Red")
    says(page, "#undo", "Undo the end of Blue's turn")
    press(page, "End Command")
    says(page, "#turn", "Movement")
    press(page, "Round 1", "Round 2, Red's turn")
    says(page, "#turn", "Round 2 \u25c6 Red")
    spoken = [each for each in page.evaluate("heard") if isinstance(each, str) and each]
    assert spoken == ["Round 1, Red's turn.", "Round 2, Red's turn."]


def test_rulings_that_come_together_are_all_spoken(served, browse):
    access = served(table := facing())
    page = browse(access.link(), PHONE, LISTENER)
    choose(page, "Sound", "Say all")
    access.game.submit(Sight(tracks=table.tracks(t3=(30, 28), t4=(36, 28))))
    says(page, "#rulings .open", "Squad 2")
    press(page, "Blue: My turn is over")
    says(page, "#turn", "Red")
    turn, *faults = page.evaluate("waiting")
    assert turn == "Round 1, Red's turn." and len(faults) == 2 and sum("oherency" in each for each in faults) == 1


def test_the_clock_runs_on_every_screen_and_a_phone_presses_only_its_own_side(served, browse):
    access = served(facing(), lan=True)
    host, red = browse(access.link(), LAPTOP), browse(seat(access, "red"), PHONE)
    overlay = browse(f"{seat(access, 'spectator')}&overlay", LAPTOP)
    host.get_by_label("Minutes each").fill("30")
    press(host, "Use a chess clock")
    expect(red.locator("#clock .face")).to_have_text(["\u25cf 30:00", "\u25c6 30:00"])
    expect(red.locator("#clock button.face, #turn-over button")).to_have_count(2)
    press(red, "Red's clock")
    for page in (host, red, overlay):
        says(page, "#clock .running", "\u25cf 29:")
    says(host, "#turn", "Blue")
    press(host, "Blue: My turn is over")
    says(overlay, "#clock .running", "\u25c6 29:")
    says(overlay, "#turn", "Red")
    host.locator("aside").evaluate("panel => panel.scrollTo(0, 0)")
    for page in (host, red):
        is_whole(page, "clock", *BARS, *RULING)
    is_whole(overlay, "overlay", "#turn", "#clock", "#score", "#rulings .said")
    press(host, "Stop the clock")
    expect(overlay.locator("#clock .running")).to_have_count(0)
