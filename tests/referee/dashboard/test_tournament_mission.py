from playwright.sync_api import expect

from referee.game.commands import Begin
from tabletop.shapes import inches
from tests.support.games import Table
from tests.support.pages import LAPTOP, is_whole, press, says, tap


def test_a_tournament_mission_is_set_up_in_five_taps(served, browse):
    table = Table(rules="w11")
    table.do(Begin(size=(inches(60), inches(44))))
    table.put()
    page = browse(served(table).link(), LAPTOP)
    press(page, "Set up a tournament mission", "Take and Hold")
    says(page, "#step", "Red's force disposition")
    press(page, "Purge the Foe", "Layout 1")
    says(page, "#step", "Tap where Blue deploys")
    tap(page, 300, 100)
    says(page, "#rulings", "Blue plays Immovable Object. Red plays Unstoppable Force")
    expect(page.get_by_text("objectives, and two deployment zones")).to_be_visible()
    says(page, "#mission", "the referee scores them")
    press(page, "How it scores")
    says(page, "#mission .side-1", "Unstoppable Force")
    says(page, "#mission .side-1", "enemy units destroyed")
    is_whole(page, "tournament-mission")
