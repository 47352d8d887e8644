"""Remembers what players choose in a game, for later games.

Only a choice that is made here and now counts. What a game merely holds does not, since it may be a friend's.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from referee.game.commands import Command, SetLeeway, SetLogo, SetRules, SwitchRule, Undo
from referee.game.state import State
from referee.rules.core.house import Core
from referee.session.remembered.memory import Choices, changing_memory, remember
from tabletop.errors import BadInputError


def _chosen(command: Command, remembered: Choices) -> dict[str, object]:
    """By the names that `Choices` and `State` share."""
    match command:
        case SetRules():
            return {name: given for name, given in (("rules", command.rules), ("house", command.house)) if given}
        case SetLeeway():
            return {"leeway": command.leeway}
        case SetLogo():
            return {"logo": command.face}
        case SwitchRule():
            core = remembered.house.core
            off = {*core.off} - {command.rule} if command.on else {*core.off, command.rule}
            core = Core.model_validate(core.model_dump() | {"off": sorted(off)})
            return {"house": remembered.house.model_copy(update={"core": core})}
    return {}


@dataclass(frozen=True)
class _Change:
    name: str
    in_the_game: tuple[object, object]  # before and after
    was_remembered: object


class KeptChoices:
    """For one game."""

    def __init__(self) -> None:
        self._changes: list[_Change] = []

    def notice(self, command: Command, before: State, after: State) -> None:
        """The game has accepted this command from its players."""
        with suppress(BadInputError):  # on a full disk, the game comes first
            if isinstance(command, Undo):
                self._take_back(before, after)
            elif isinstance(command, SetRules | SetLeeway | SetLogo | SwitchRule):
                self._keep(command, before, after)

    def _keep(self, command: Command, before: State, after: State) -> None:
        with changing_memory():
            remembered = Choices.recalled()
            remember(**(chosen := _chosen(command, remembered)))
        for name in chosen:
            was, now = getattr(before, name), getattr(after, name)
            if was != now:
                self._changes.append(_Change(name, (was, now), getattr(remembered, name)))

    def _take_back(self, before: State, after: State) -> None:
        while self._changes:
            last = self._changes[-1]
            if last.in_the_game != (getattr(after, last.name), getattr(before, last.name)):
                return
            remember(**{last.name: self._changes.pop().was_remembered})
