"""Keeps an ability that players name in a game with the saved army that its unit came from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from referee.armies.figures import ArmyUnit
from referee.armies.saved import Army
from referee.game.commands import AddRule, Command
from referee.game.decide import key_of
from referee.game.state import State
from referee.rules.core.units import MAX_RULES, Unit
from referee.session.remembered.memory import saved_armies
from tabletop.errors import BadInputError


@dataclass(frozen=True)
class _Kept:
    army: str
    place: int  # in its list
    unit: int  # in the game
    rule: str


def _likeliest(fielded: Sequence[Unit], armies: Sequence[Army]) -> list[Army]:
    """Those that have most of the units. Some may have been renamed or added since, and others left at home."""
    names, profiles = Counter(unit.name for unit in fielded), {(unit.name, unit.rules) for unit in fielded}

    def fit(army: Army) -> tuple[int, int, int]:
        shared = (names & Counter(unit.name for unit in army.units)).total()
        return shared, sum((unit.name, unit.rules) in profiles for unit in army.units), -len(army.units)

    best = max(map(fit, armies), default=(0,))
    return [army for army in armies if fit(army) == best and 2 * best[0] > len(fielded)]


def _listings(state: State, number: int, rule: str) -> Iterator[tuple[_Kept, ArmyUnit]]:
    """The unit in each saved army that it may have come from. Namesakes are paired in order."""
    unit = state.units[number]
    own = {n: each for n, each in state.units.items() if each.side == unit.side}
    nth = state.namesakes(number).index(number)
    for army in _likeliest([*own.values()], saved_armies().all()[0]):
        namesakes = [(place, each) for place, each in enumerate(army.units) if each.name == unit.name]
        for place, listed in namesakes[nth : nth + 1]:
            yield _Kept(army.name, place, number, rule), listed


def _named_lately(state: State) -> Iterator[tuple[int, str]]:
    """Each ability that Undo could still take back, with its unit."""
    for before, after in (step for action in state.past for step in action.steps):
        for number, unit in before.units.items():
            for rule in set(after.units[number].rules) - set(unit.rules):
                taps = (key_of(AddRule(unit=each, rule=rule)) for each in before.namesakes(number))
                if any(before.tapped.get(tap) != after.tapped.get(tap) for tap in taps):
                    yield number, rule


def _write(kept: _Kept, has_it: bool) -> None:
    def revised(place: int, unit: ArmyUnit) -> ArmyUnit:
        others = tuple(rule for rule in unit.rules if rule != kept.rule)
        rules = (*others, kept.rule) if has_it else others
        return unit.model_copy(update={"rules": rules}) if place == kept.place else unit

    saved_armies().revise(kept.army, revised)


class KeptAbilities:
    """For one game. An ability that is undone, or edited out of its unit, is forgotten again."""

    def __init__(self, state: State | None = None) -> None:
        """A game that is resumed gives its `state`, since Undo carries on where it left off."""
        self._kept: dict[_Kept, bool] = {}  # whether the saved army has each just now
        with suppress(BadInputError):
            found = (each for named in _named_lately(state) for each in _listings(state, *named)) if state else ()
            self._kept = {kept: True for kept, listed in found if kept.rule in listed.rules}

    def notice(self, command: Command, state: State) -> None:
        """The game has accepted this command from its players."""
        with suppress(BadInputError):  # on a full disk, the game comes first
            if isinstance(command, AddRule):
                namesakes = state.namesakes(command.unit)
                for kept, listed in (each for unit in namesakes for each in _listings(state, unit, command.rule)):
                    if kept.rule not in listed.rules and len(listed.rules) < MAX_RULES:
                        self._kept[kept] = False
            for kept, is_saved in self._kept.items():
                if (has_it := kept.rule in state.units[kept.unit].rules) != is_saved:
                    _write(kept, has_it)
                    self._kept[kept] = has_it
