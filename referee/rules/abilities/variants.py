"""A rule set's kinds of act, as a unit's abilities change them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations

from referee.rules.abilities.effects import EFFECTS, Way
from referee.rules.core.ability import Ability
from referee.rules.core.board import Board
from referee.rules.core.ruling import Ruling, holds
from referee.rules.core.units import Unit
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.kinds import CHARGED, Kind
from referee.rules.system import System
from tabletop.shapes import Footprint

_NO_CHARGE = "no_charge"  # a deed, followed by the name of the ability that forbade it
_MOST_AT_ONCE = 2  # abilities on one act, such as a Move bonus with a fixed Advance
_RARITY_OF_USE = 0.4  # so an ability is used only where the plain act would not do, but sooner than an Advance
_RARITY_IF_LIMITED = 0.9  # one that runs out is spent only when a free one would not do


def _heeding_bans(kind: Kind) -> Kind:
    def needs(board: Board) -> list[Ruling]:
        causes = [each.partition(" ")[2] for each in board.squad.status if each.startswith(_NO_CHARGE)]
        return kind.needs(board) + holds(not causes, "GEN-2", f"It cannot charge after {''.join(causes[:1])}")

    return replace(kind, needs=needs) if CHARGED in kind.leaves and not kind.when.either_side else kind


def _leaving_its_ban(way: Way, ability: Ability) -> Way:
    if "charge" not in ability.forbids:
        return way
    ban = f"{_NO_CHARGE} {ability.name}"
    if isinstance(way, Arrival):
        return replace(way, leaves=lambda board: (*way.leaves(board), ban))
    return replace(way, leaves=(*way.leaves, ban))


@lru_cache(4096)
def variant(system: System, kind: str, uses: tuple[Ability, ...] = ()) -> Way | None:
    """The kind as those abilities change it, or None if one of them has nothing to do with it."""
    way = system.kinds[kind]
    for ability in uses:
        if not (changed := EFFECTS[ability.does].changes(ability, way, system)):
            return None
        way = replace(_leaving_its_ban(changed, ability), uses=(*way.uses, ability))
        if way.when.rarity is not None:
            more = _RARITY_IF_LIMITED if ability.limit and ability.limit.per == "battle" else _RARITY_OF_USE
            way = replace(way, when=replace(way.when, rarity=way.when.rarity + more))
    return _heeding_bans(way) if isinstance(way, Kind) else way


@lru_cache(1024)
def variants(system: System, abilities: tuple[Ability, ...]) -> tuple[Way, ...]:
    """Each kind as it is, and with every choice of the abilities that change it. An enemy's cannot be left out."""
    ways = []
    for kind in system.kinds:
        apt = [ability for ability in abilities if variant(system, kind, (ability,))]
        forced = tuple(ability for ability in apt if ability.when == "enemy_falls_back")
        optional = [ability for ability in apt if ability not in forced]
        for count in range(_MOST_AT_ONCE + 1):
            chosen = (uses for uses in combinations(optional, count) if _go_together(uses))
            ways += [variant(system, kind, (*forced, *uses)) for uses in chosen]
    return tuple(filter(None, ways))


def _go_together(uses: Sequence[Ability]) -> bool:
    """Whether one act can use all these abilities. Two that each give a move of their own are two acts."""
    return sum(ability.does in ("move", "surge") for ability in uses) <= 1


def abilities_at_hand(
    board: Board, system: System, carriers: Iterable[Unit], began: Sequence[Footprint] = ()
) -> tuple[Ability, ...]:
    """The unit's own abilities, those of any transport that it has left, and those of enemies that held it."""
    own = [each for unit in board.squad.profiles for each in unit.abilities]
    own = [each for each in own if each.when not in ("passengers_leave", "enemy_falls_back")]
    lent = [each for unit in carriers for each in unit.abilities if each.when == "passengers_leave"]
    hindering = [
        each
        for enemy in board.others(friendly=False)
        for each in enemy.unit.abilities
        if each.when == "enemy_falls_back" and system.melee.foes_at(began or board.squad.models, [enemy], board.leeway)
    ]
    return tuple(dict.fromkeys([*own, *lent, *hindering]))


@dataclass(frozen=True)
class Use:
    """A moment at which a unit used an ability."""

    unit: int
    round: int
    turn: int
    phase: str


def within_its_limit(ability: Ability, now: Use, earlier: Sequence[Use]) -> list[Ruling]:
    """Rules on whether the ability may be used now. `earlier` are its army's uses of it."""
    if not (limit := ability.limit):
        return []
    counted = [use for use in earlier if limit.by == "army" or use.unit == now.unit]
    if limit.per != "battle":
        counted = [use for use in counted if use.turn == now.turn and (limit.per == "turn" or use.phase == now.phase)]
    times = len({use.round for use in counted} - {now.round}) if ability.lasts else len(counted)
    return holds(times < limit.times, "GEN-2", f"{ability.name} has been used up for this {limit.per}")
