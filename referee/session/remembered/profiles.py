"""Remembers what players type of a unit, for any later list that names it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from referee.armies.figures import ArmyUnit
from referee.armies.guesses import Profile
from referee.armies.known import with_what_was_typed
from referee.game.state import State
from referee.rules.core.units import SIDES
from referee.session.play.game import LiveGame
from referee.session.play.mustering import army_in
from referee.session.remembered.folders import known_units
from referee.session.remembered.replaced import Change, Replaced
from tabletop.errors import BadInputError


def _units(game: LiveGame) -> list[ArmyUnit]:
    return [each.unit for side in SIDES for each in army_in(game, side)]


def _keep(game: LiveGame, keys: Iterable[str], is_undone: bool) -> None:
    """Each of those profiles becomes what it was before this game, with what the game now has typed of it."""
    rules, replaced, units = game.state.rules, Replaced.by(game), _units(game)
    held, changes = known_units().typed(rules), replaced.profiles.setdefault(rules, {})
    changed = {}
    for key in keys:
        is_from_this_game = key in changes and changes[key].now == held.get(key)
        if is_from_this_game or not is_undone:
            was = changes[key].was if is_from_this_game else held.get(key)
            now = with_what_was_typed({key: was} if was else {}, units).get(key)
            if now != held.get(key):
                changed[key], changes[key] = now, Change[Profile | None](was=was, now=now)
    if changed:
        known_units().keep_typed(rules, changed)
        replaced.keep_for(game)


class KeptProfiles:
    """For one game. A figure that is undone is forgotten again."""

    def __init__(self, game: LiveGame | None = None) -> None:
        """What a resumed `game` holds already is not remembered, since it may be a friend's, or out of date."""
        self._typed = {game.state.rules: with_what_was_typed({}, _units(game))} if game else {}

    def notice(self, game: LiveGame, before: State, is_a_muster: bool) -> None:
        """The game has just accepted a command from its players."""
        rules, is_undone = game.state.rules, game.state.counts.undos > before.counts.undos
        if is_a_muster or is_undone or before.units != game.state.units:
            with suppress(BadInputError):  # on a full disk, the game comes first
                was, now = self._typed.get(rules, {}), with_what_was_typed({}, _units(game))
                if keys := [key for key in {**was, **now} if was.get(key) != now.get(key)]:
                    _keep(game, keys, is_undone)
                self._typed[rules] = now
