"""What only the players can say: that they are ready, what ability that was, and that the game is over."""

import pytest
from playwright.sync_api import expect

from referee.dashboard.access import SEATS
from referee.game.commands import GiveOrder, JumpTo, Ready, Sight
from tabletop.shapes import inches
from tabletop.tracks import Track
from tests.support.games import INCH, Table, at
from tests.support.pages import press, says

PHONE = (390, 844)


def armies(rules):
    table = Table(rules=rules)
    for side, name in enumerate(("Squad", "Mob")):
        for n in range(4):
            table.unit(f"{name} {n + 1}", side, (8 + 14 * n, 10 + 28 * side), (9.5 + 14 * n, 10 + 28 * side))
    return table


def test_the_shared_screen_shows_orders_only_when_told_twice_and_a_phone_can_repeat_one(served, browse):
    (table := armies("li")).do(GiveOrder(unit=1, order="march", by=0))
    table.do(Ready())
    table.move(t1=(8, 20), t2=(9.5, 20))
    access = served(table, lan=True)
    host = browse(access.link())
    blue = browse(f"{access.link().partition('?')[0]}?token={access.tokens[SEATS['blue']]}", PHONE)
    menu = blue.get_by_label("Order for Squad 1")
    expect(menu).to_have_value("")  # or choosing March again would be no change
    menu.select_option("march")
    press(blue, "Ready")
    says(blue, "#orders", "Waiting for Red")
    says(host, "#orders", "Blue is ready")
    press(host, "Show the Orders")  # and the question is dismissed
    says(host, "#units .side-0", "Order: Hidden")
    host.on("dialog", lambda dialog: dialog.accept())
    press(host, "Show the Orders")
    says(host, "#units .side-0", "Order: March")
    expect(blue.locator("#orders")).to_be_hidden()


def test_an_unlisted_ability_is_named_in_one_tap_and_a_hidden_model_is_drawn_so(served, browse):
    ground = tuple((inches(x), inches(y)) for x, y in ((8.8, 13), (12, 13), (12, 17), (8.8, 17)))
    (table := armies("w10")).do(JumpTo(round=2, side=0, phase="movement"))
    table.do(Sight(blind=(ground,), tracks=(Track(5, at(36, 10), (0,), hidden=True),)))
    table.do(Sight(tracks=(Track(1, at(8, 15), (0,)),), gone=(2,)))
    table.move(t9=(8, 35), t10=(9.5, 35))
    page = browse(served(table).link(), PHONE)
    says(page, "#rulings .amber", "Does an ability allow it?")
    expect(page.locator("#table .base.hidden")).to_have_count(2)
    press(page, "Move 6 when an enemy ends a move")
    says(page, "#units .abilities", "Move 6 when an enemy ends a move")
    says(page, "#units", "1 of them hidden")
    expect(page.locator("#rulings .amber")).to_have_count(0)
    says(page, "#turn", "Blue")


@pytest.mark.parametrize(
    ("round", "side", "lifted", "words"),
    [(5, 1, 0, "the last turn"), (6, 0, 0, "Round 5 was the last"), (5, 0, 12, "being cleared")],
)
def test_the_game_is_ended_in_one_tap(served, browse, round, side, lifted, words):
    (table := armies("w10")).move(t1=(8, 15), t2=(9.5, 15))
    table.do(JumpTo(round=round, side=side, phase="movement"))
    table.lift(*range(1, lifted + 1))
    page = browse(served(table).link(), PHONE)
    says(page, "#ending", words)
    press(page, "End the game")
    says(page, "#turn", "Game over")
    expect(page.locator("#ending")).to_be_hidden()


def test_a_unit_that_has_just_come_by_deep_strike_says_so_once(served, browse):
    (table := armies("w10")).unit("Terminators", 0, reserve=(INCH,), rules=("Deep Strike",))
    table.do(JumpTo(round=2, side=0, phase="movement"))
    table.put((30, 22))
    page = browse(served(table).link(), PHONE)
    says(page, "#rulings .lead", "Deep Strike. That was its move")
    expect(page.locator("#units").get_by_text("Deep Strike")).to_have_text('Move 6" · 1 on the table · Deep Strike')
