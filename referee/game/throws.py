"""Dice that the camera saw thrown."""

from __future__ import annotations

from referee.game.commands import SeeThrow
from referee.game.draft import Draft
from referee.game.events import Rolled
from referee.game.records import Throw
from referee.rules.dice import Roll


def see(draft: Draft, command: SeeThrow) -> None:
    if faces := tuple(die.face for die in command.dice if isinstance(die.face, int)):
        draft.emit(Rolled(throw=Throw(Roll(faces), "camera", None, "Thrown on the table")))
