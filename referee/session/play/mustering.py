"""Keeps each unit in the game's file as it was mustered, so that any screen can reopen the army after a resume."""

from __future__ import annotations

from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from referee.armies.fielded import FieldedUnit, Mustered, after_muster, fielded
from referee.armies.figures import ArmyUnit
from referee.game.commands import Muster
from referee.record.game_file import NotSavedError
from referee.rules.core.units import Side
from referee.session.play.game import LiveGame

_IN_THE_FILE = "armies.json"
_MUSTERED = TypeAdapter(dict[int, tuple[ArmyUnit, ...]])


def _mustered(game: LiveGame) -> Mustered:
    try:
        return _MUSTERED.validate_json(game.file.setup().get(_IN_THE_FILE, b"{}"))
    except ValidationError:  # the game itself still has every figure
        return {}


def note_muster(game: LiveGame, muster: Muster) -> None:
    """Just after the game has accepted it."""
    mustered = after_muster(_mustered(game), muster, game.state)
    with suppress(NotSavedError):  # the army has been added, and the game itself has every figure
        game.file.save_setup({_IN_THE_FILE: _MUSTERED.dump_json(dict(mustered))})


def army_in(game: LiveGame, side: Side) -> list[FieldedUnit]:
    return fielded(game.state, side, _mustered(game))
