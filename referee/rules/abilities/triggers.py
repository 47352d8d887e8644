"""When an ability's own move may be made, and what must have set it off."""

from __future__ import annotations

from dataclasses import replace

from referee.rules.core.ability import Ability
from referee.rules.core.board import MOVEMENT, Board
from referee.rules.core.limits import Away
from referee.rules.core.ruling import Ruling, holds
from referee.rules.movement.kinds import MOVED, Kind, Trip, When
from referee.rules.movement.melee import Melee, towards
from referee.rules.system import System
from tabletop.shapes import inches

_UNTRIGGERED_RARITY = 3.5  # with no trigger to go by, any move out of turn could be this one


def _when(ability: Ability, system: System) -> When:
    slot, shooting = f"ability {ability.name}", system.deadly_phases[:1]
    match ability.when:
        case "before_battle":
            return When("scout" if ability.does == "move" else slot, (), -0.5, before_the_game=True)
        case "command_phase":
            return When(slot, system.phases[:1], 1)
        case "after_shooting":
            return When(slot, shooting, 0.5)
        case "enemy_ends_move":
            return When(slot, (MOVEMENT,), 1, either_side=True, only_enemy=True)
        case "shot_and_lost_models":
            return When(slot, shooting, 0.5, either_side=True, only_enemy=True)
        case "end_of_enemy_turn":
            return When(slot, system.phases[-1:], 1, either_side=True, only_enemy=True)
    return When(slot, (), _UNTRIGGERED_RARITY, either_side=True)


def _is_set_off(ability: Ability, board: Board) -> list[Ruling]:
    squad = board.squad
    if ability.when == "shot_and_lost_models":
        return holds(squad.fallen or squad.hidden, "GEN-2", f"It has lost no models, which {ability.name} needs")
    if ability.when != "enemy_ends_move" or ability.within is None:
        return []
    movers = [thing for enemy in board.others(friendly=False) if enemy.is_(MOVED) for thing in enemy.possible_things]
    is_near = Melee(inches(ability.within)).may_reach(squad.possible_places, movers, board.leeway)
    return holds(is_near, "GEN-2", f'No enemy has ended a move within {ability.within:g}", which {ability.name} needs')


def _is_free(ability: Ability, board: Board, system: System) -> list[Ruling]:
    """A move that shooting or an enemy's move sets off is only for a unit that is out of combat."""
    if ability.when not in ("after_shooting", "enemy_ends_move", "shot_and_lost_models"):
        return []
    is_shaken = ability.does == "surge" and board.squad.is_(*system.shaken)
    return [
        *system.melee.unengaged(board, "GEN-2", f"It is engaged, so it cannot use {ability.name}"),
        *holds(not is_shaken, "GEN-2", f"Its morale has failed, so it cannot use {ability.name}"),
    ]


def on_its_trigger(ability: Ability, kind: Kind, system: System) -> Kind:
    def ends_well(trip: Trip) -> list[Ruling]:
        if ability.does == "surge" and not trip.board.squad.hidden:  # or else a start may be another model's
            closing = towards(trip, trip.board.enemies, "GEN-2", "it must close on the nearest enemy")
            return closing + system.melee.engages_only_the_nearest(trip, "GEN-2")
        if ability.beyond is None:
            return []
        away = Away(trip.board.enemies, inches(ability.beyond), "GEN-2", strict=True)
        return [away.check(end).eased(trip.board.leeway) for end in trip.ends]

    return replace(
        kind,
        name=ability.name,
        when=_when(ability, system),
        needs=lambda board: _is_set_off(ability, board) + _is_free(ability, board, system),
        ends=ends_well,
    )
