"""Undo takes a tap out of memory as well as out of the game, whether or not the referee was stopped between them."""

from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from referee.armies.line import read_line
from referee.game.commands import (
    AddScore,
    DeletePiece,
    DescribePiece,
    EditUnit,
    Muster,
    SetLeeway,
    SetLogo,
    SetRules,
    Sight,
    SwitchRule,
    Undo,
)
from referee.rules.core.board import Terrain
from referee.session import game_night
from referee.session.play.game import LiveGame
from referee.session.remembered.folders import known_units
from referee.session.remembered.memory import Choices
from referee.session.setup.preparation import Preparation
from tests.support.games import SIZE

SCOUTS = read_line("5 Scouts, 25mm, move 6")
SQUARE = ((0, 0), (100, 0), (100, 100), (0, 100))
TAPS = [
    SetLeeway(leeway="tournament"),
    SwitchRule(rule="LI-C-5", on=False),
    SetRules(rules="w7"),
    Muster(side=1, units=[read_line("3 Bikes, 75x42, move 12")]),
    EditUnit(unit=1, name="Scouts", move_inches=9),
    DescribePiece(piece=1, kind="ruin", height=3),
    DescribePiece(kind="crater", outline=tuple((x + 400, y + 300) for x, y in SQUARE)),
    DeletePiece(piece=1),
]


@pytest.fixture
def game(tmp_path, monkeypatch):
    """Opens or resumes the game of that name, with no cameras, and gives the way to tap."""

    @contextmanager
    def playing(file, *_):
        file.save_setup({"key": file.path.stem.encode()})
        with closing(LiveGame(file, SIZE)) as game:
            yield SimpleNamespace(game=game, films=())

    for name, stand_in in (("playing", playing), ("open_feeds", lambda *_, **__: ()), ("staying_awake", kept_awake)):
        monkeypatch.setattr(game_night, name, stand_in)

    @contextmanager
    def opened(name="ours"):
        with closing(game_night.GameNight(Preparation(), tmp_path / f"{name}.game")) as night:
            night.begin(SimpleNamespace(rig=None), None, (), [SimpleNamespace(phone=None, chosen={"source": "0"})])
            if not night.match.game.state.sighted:
                night.match.game.submit(Sight(terrain=(Terrain("terrain", SQUARE),)))
                night.submit(Muster(side=0, units=[SCOUTS]))
            yield night.submit

    return opened


@contextmanager
def kept_awake():
    yield True


def memory():
    choices = Choices.recalled()
    return choices.rules, choices.leeway, choices.house, choices.layout, known_units().typed("li")


@pytest.mark.parametrize("command", TAPS, ids=lambda command: command.do)
def test_a_tap_that_is_undone_after_a_restart_is_forgotten(game, command):
    with game() as tap:
        before = memory()
        tap(command)
        assert memory() != before
    with game() as tap:
        tap(Undo())
        assert memory() == before


def test_what_the_logo_counts_as_does_not_stand_in_the_way_of_an_undo(game):
    with game() as tap:
        for command in (SetLeeway(leeway="tournament"), SetLogo(face=6), Undo()):
            tap(command)
    assert (Choices.recalled().leeway, Choices.recalled().logo) == ("friendly", 6)


def test_an_old_game_leaves_what_a_later_one_chose(game):
    with game("old") as tap:
        for command in (SetRules(rules="w7"), SetRules(rules="li"), SetLeeway(leeway="tournament")):
            tap(command)
        tap(AddScore(side=0, points=1))
    with game("new") as tap:
        for command in (EditUnit(unit=1, name="Scouts", move_inches=9), SetRules(rules="w10")):
            tap(command)
        tap(SetLeeway(leeway="friendly"))
        chosen = memory()
    with game("old") as tap:
        for _ in range(5):
            tap(Undo())
            assert memory() == chosen
