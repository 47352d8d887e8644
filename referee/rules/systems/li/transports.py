"""Who may ride or garrison, and who survives a wreck."""

from __future__ import annotations

from referee.rules.core.board import DEPLOYMENT, Board
from referee.rules.core.effects import Destroy
from referee.rules.core.ruling import Ruling, holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import Squad, Unit, ids
from referee.rules.movement.garrisons import Garrisoning
from referee.rules.movement.transports import (
    LARGE_TRANSPORTS,
    Carriage,
    Onward,
    boarding,
    places_in,
    riders,
    still_aboard,
)
from referee.rules.systems.li import movement, orders
from tabletop.shapes import inches

_WORST_WRECK_SAVE = 4


def _is_bulky(unit: Unit) -> bool:
    return unit.has("Bulky") or movement.has_jump_packs(unit)  # LI-C-23


def _places(unit: Unit, carrier: Squad) -> int:
    """How many places one model takes in that transport, by LI-C-13."""
    return 2 if unit.type == "walker" or (_is_bulky(unit) and not carrier.unit.has(*LARGE_TRANSPORTS)) else 1


def _may_ride(board: Board, carrier: Squad) -> list[Ruling]:
    squad, unit, large = board.squad, board.unit, carrier.unit.has(*LARGE_TRANSPORTS)
    taken, room = sum(_places(figure.unit, carrier) for figure in riders(board, carrier)), places_in(carrier)
    lists = {each.value("Army List") for each in (unit, carrier.unit)} - {None}
    whole = not (squad.lifted and squad.standing) and squad.posting.carrier in (None, carrier.id)
    roomy = large or carrier.unit.has("Assault Transport")
    return [
        *holds(movement.is_infantry(unit) or (large and unit.type == "walker"), "LI-TR-1", "Only Infantry may embark"),
        *holds(taken <= room, "LI-TR-1", f"That takes {taken} places, and it has {room:g}"),
        *holds(roomy or not any(_is_bulky(each.unit) for each in boarding(squad)), "LI-C-13", "It is too Bulky"),
        *holds(len(lists) < 2, "LI-TR-2", "They come from different Army Lists"),
        *holds(whole or board.phase != DEPLOYMENT, "LI-TR-4", "To start aboard, all of it must, in one Detachment"),
    ]


def _may_get_out(board: Board) -> list[Ruling]:
    in_flight = board.carrier and board.carrier.aloft and not movement.has_jump_packs(board.unit)
    return holds(not in_flight, "LI-C-23", "Only Jump Packs leave a Flyer that is not hovering")


def _casualties(passengers: Squad, count: int, scene: Scene) -> int:
    name, need = passengers.unit.name, min(_WORST_WRECK_SAVE, scene.profile("Save", passengers))
    failed = sum(face < need for face in scene.d6(f"Saves of {need}+ for {name}", count))
    scene.say("LI-TR-7", f"{name} save on {need}+, and {failed} take a Wound")
    return failed if passengers.unit.number("Wounds", 1) == 1 else 0


CARRIAGE = Carriage(
    "LI-TR-1",
    embark=lambda board: inches(board.house.li.disembark),
    disembark=lambda board: inches(board.house.li.disembark),
    gait=movement.gait,
    coherency=lambda _footprints, _board: [],  # it is ruled on when the Detachment has finished moving
    may_ride=_may_ride,
    may_get_out=_may_get_out,
    moves_on=lambda _board: True,
    onward=(
        Onward("disembark_and_advance", "Disembark and Advance", lambda board: movement.gait(board).reach),
        Onward("disembark_and_march", "Disembark and March", lambda board: movement.marching(board).reach),
    ),
    leaves=lambda board: (orders.FROM_ASSAULT_RAMP,) if orders.rides_to_assault(board) else (),
    escape=inches(2),
    escape_rule="LI-TR-8",
    start_aboard_rule="LI-TR-3",
    drop_rule="LI-DS-11",
    casualties=_casualties,
)


def yet_to_get_out(board: Board) -> list[tuple[Squad, Ruling]]:
    return still_aboard(board, "LI-DS-11", lambda _carrier: True)


def building_falls(scene: Scene) -> None:
    """Each model inside saves, or takes a Wound."""
    squad, need = scene.squad, scene.profile("Save")
    failed = sum(face < need for face in scene.d6(f"Saves of {need}+", len(squad.waiting)))
    if squad.unit.number("Wounds", 1) == 1:
        scene.do(Destroy(ids(squad.waiting[:failed])))
    scene.say("LI-C-31", f"{failed} take a Wound. Stand the survivors in the building's footprint")


def _may_garrison(board: Board) -> list[Ruling]:
    able = movement.is_infantry(board.unit) or not board.house.li.only_infantry_garrison
    return holds(able, "LI-C-7", "Only Infantry can garrison a building")


GARRISONS = Garrisoning("LI-C-29", "LI-C-30", movement.gait, lambda b: movement.marching(b).reach, _may_garrison)
