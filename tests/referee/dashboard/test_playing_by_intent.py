from playwright.sync_api import expect

from referee.dashboard.access import SEATS
from referee.game.commands import JumpTo, Sight
from tests.support.games import Table, at
from tests.support.pages import LAPTOP, PHONE, choose, is_whole, press, says, tap


def test_one_says_it_and_the_other_agrees_on_a_phone(served, browse):
    table = Table(rules="w11")
    table.unit("Theirs", 1, (30, 30))
    table.unit("Ours", 0, (30, 17.5))
    table.do(JumpTo(round=2, side=0, phase="movement"))
    access = served(table, lan=True)
    page = browse(access.link(), LAPTOP)
    red = browse(f"http://127.0.0.1:{access.port}/?token={access.tokens[SEATS['red']]}", PHONE)
    for place in ((30, 17.5), (30, 30)):
        tap(page, *at(*place).centre)
    press(page, "I am out of sight")
    says(red, "#accords", "Blue's Ours is out of sight of Red's Theirs?")
    is_whole(red, "intent", "#accords button")
    press(red, "Red agrees")
    says(page, "#accords", "Agreed until either moves")
    choose(page, "I am over a distance away", 'Over 12" away')
    press(page, "Red agrees")
    says(page, "#sight", 'It is over 12" away, as you agreed')
    press(page, "The other way round")
    says(page, "#sight", "It cannot see Ours, as you agreed")
    is_whole(page, "intent")
    access.game.submit(Sight(tracks=table.tracks(t2=(30, 19))))
    expect(page.locator("#accords")).to_have_count(0)
    says(page, "#sight", "It may see Ours")
