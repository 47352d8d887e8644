from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from referee.armies.line import read_line
from referee.armies.saved import Army
from referee.game.commands import AddRule, EditUnit, Muster, Undo
from referee.record.game_file import GameFile, NotSavedError
from referee.session.game_night import GameNight
from referee.session.play.game import LiveGame
from referee.session.remembered.memory import saved_armies
from referee.session.setup.preparation import Preparation
from tests.support.games import SIZE, Table
from tests.support.referees import Referee, table_options

SKULK = "Move 6 when an enemy ends a move"


def army(name, *units):
    return Army(name=name, units=[read_line(f"5 {unit}, 32mm, move 6") for unit in units])


OURS = army("Ours", "Gaunts", "Gaunts", "Warriors")


@pytest.fixture
def night(tmp_path):
    """Blue fields a saved army. Another has some of the same units."""
    for each in (OURS, army("Theirs", "Gaunts", "Gaunts", "Ravagers")):
        saved_armies().save(each, replacing=False)
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        night = GameNight(Preparation())
        night.match = SimpleNamespace(game=game)
        night.submit(Muster(side=0, units=OURS.units))
        yield night


def saved_rules():
    return [[unit.rules for unit in each.units] for each in saved_armies().all()[0]]


def test_it_is_kept_with_those_units_of_that_army_and_is_known_at_the_next_game(night):
    night.submit(EditUnit(unit=1, name="Gaunts", move_inches=8))
    for _ in range(2):
        night.submit(AddRule(unit=2, rule=SKULK, by=0))
    assert saved_rules() == [[(SKULK,), (SKULK,), ()], [(), (), ()]]
    (table := Table(rules="w10")).do(Muster(side=1, units=saved_armies().all()[0][0].units))
    assert [ability.when for ability in table.state.units[2].abilities] == ["enemy_ends_move"]


def test_a_wrong_tap_is_forgotten(night):
    night.submit(AddRule(unit=2, rule=SKULK))
    night.submit(Undo())
    assert saved_rules() == [[(), (), ()]] * 2


def test_it_can_be_edited_out_of_one_namesake(night):
    night.submit(AddRule(unit=2, rule=SKULK))
    night.submit(EditUnit(unit=2, name="Gaunts", move_inches=6))
    assert saved_rules() == [[(SKULK,), (), ()], [(), (), ()]]


def test_an_army_that_only_shares_a_unit_s_name_is_left_alone(night):
    night.submit(Muster(side=1, units=army("Unsaved", "Gaunts", "Rippers", "Tyrant").units))
    night.submit(AddRule(unit=4, rule=SKULK))
    assert saved_rules() == [[(), (), ()]] * 2


def test_a_wrong_tap_is_forgotten_when_it_is_undone_after_a_restart(tmp_path):
    saved_armies().save(OURS, replacing=False)
    options = [*table_options(tmp_path), "--rules", "w10"]
    with Referee(*options) as referee:
        referee.post("muster", side=0, units=OURS.model_dump(mode="json")["units"])
        referee.press("add_rule", unit=2, rule=SKULK)
    assert saved_rules() == [[(SKULK,), (SKULK,), ()]]
    with Referee(*options) as referee:
        referee.press("undo")
    assert saved_rules() == [[(), (), ()]]


def test_an_army_that_was_added_just_as_the_disk_filled_is_not_said_to_have_failed(night, monkeypatch):
    monkeypatch.setattr(night.match.game.file, "save_setup", Mock(side_effect=NotSavedError("The disk is full.")))
    night.submit(Muster(side=1, units=army("Unsaved", "Rippers").units))
    assert len(night.match.game.state.units) == 4
