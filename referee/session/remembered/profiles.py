"""Remembers what players type of a unit, for any later list that names it."""

from __future__ import annotations

from contextlib import suppress

from referee.armies.known import Profiles, with_what_was_typed
from referee.game.state import State
from referee.rules.core.units import SIDES
from referee.rules.systems.catalogue import RuleSet
from referee.session.play.game import LiveGame
from referee.session.play.mustering import army_in
from referee.session.remembered.folders import known_units
from tabletop.errors import BadInputError


class KeptProfiles:
    """For one game. A figure that is undone is forgotten again."""

    def __init__(self) -> None:
        self._at_first: dict[RuleSet, Profiles] = {}
        self._kept: dict[RuleSet, Profiles] = {}

    def notice(self, game: LiveGame, before: State, is_a_muster: bool) -> None:
        """The game has just accepted a command from its players."""
        rules = game.state.rules
        if not is_a_muster and (before.units, before.counts.undos) == (game.state.units, game.state.counts.undos):
            return
        with suppress(BadInputError):  # on a full disk, the game comes first
            if rules not in self._at_first:
                self._at_first[rules] = self._kept[rules] = known_units().typed(rules)
            army = (each.unit for side in SIDES for each in army_in(game, side))
            was, now = self._kept[rules], with_what_was_typed(self._at_first[rules], army)
            if changed := {key: now.get(key) for key in {**was, **now} if was.get(key) != now.get(key)}:
                known_units().keep_typed(rules, changed)
                self._kept[rules] = now
