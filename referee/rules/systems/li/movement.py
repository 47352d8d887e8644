"""Moves and coherency."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from referee.rules.core.board import BUILDINGS, DIFFICULT, IMPASSABLE, Board
from referee.rules.core.checks import forms_one_chain, unit_gap
from referee.rules.core.dice import Dice
from referee.rules.core.ruling import Ruling, at_most, holds
from referee.rules.core.units import Figure, Squad, Thing, Unit, footprints
from referee.rules.movement import manoeuvres
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import CHARGED, MOVED, Kind, Trip, When
from referee.rules.movement.melee import Melee
from referee.rules.systems.li import orders
from tabletop.shapes import Footprint, inches

MELEE = Melee()
HOVERING = "hovering"
SUB_UNIT_RANGE = inches(6)


def is_flying(unit: Unit, status: Sequence[str]) -> bool:
    return unit.has("Flyer") and HOVERING not in status


def is_infantry(unit: Unit) -> bool:
    return unit.type in ("infantry", "jump")


def has_jump_packs(unit: Unit) -> bool:
    return unit.has("Jump Packs") or unit.type == "jump"


def scale(unit: Unit) -> int:
    """The unit's Scale, by LI-C-14."""
    for rule, size in (("Titan", 5), ("Knight", 4), ("Super-heavy", 3)):
        if unit.has(rule, f"{rule} Vehicle"):
            return size
    return 2 if unit.type == "vehicle" else 1


def gait(board: Board) -> Gait:
    """How the unit moves on an Advance."""
    house, unit = board.house.li, board.unit
    sure_footed = is_infantry(unit) or (unit.type == "walker" and scale(unit) == 1) or unit.has("Nimble")
    on_foot = Gait(
        "LI-C-4",
        unit.allowance,
        inches(house.engagement_zone),
        "LI-C-6",
        closed=IMPASSABLE if is_infantry(unit) else IMPASSABLE + BUILDINGS,
        rough=DIFFICULT,
        rough_rate=1 if sure_footed else house.difficult_cost,
        obstacle_toll=inches(house.obstacle_cost),
        also="LI-C-24" if unit.has("Nimble") else "",
    )
    over_all = replace(on_foot, flies=True, closed=IMPASSABLE, closed_is_deadly=True)
    if is_flying(unit, board.squad.status):
        return replace(on_foot, flies=True, closed=(), ends_in_zones=True, level=True, also="LI-C-20")
    if unit.has("Skimmer", "Flyer"):
        return replace(over_all, also="LI-SK-1", zone_rule="LI-SK-2", risk_rule="LI-SK-3")
    if has_jump_packs(unit):
        return replace(
            over_all, also="LI-C-22", zone_rule="LI-C-22", risk_rule="LI-C-22", closed=IMPASSABLE + BUILDINGS
        )
    return on_foot


def marching(board: Board) -> Gait:
    house = board.house.li
    times = house.infantry_march if is_infantry(board.unit) else house.march
    return replace(gait(board), reach=board.unit.allowance * times)


def _parts(squad: Squad) -> list[list[Figure]]:
    """The core of a Detachment, and then each name of Independent model in it. LI-C-25"""
    parts: dict[str, list[Figure]] = {"": []}
    for figure in squad.standing:
        is_apart = figure.unit != squad.standing[0].unit and figure.unit.has("Independent")
        parts.setdefault(figure.unit.name if is_apart else "", []).append(figure)
    return list(parts.values())


def _charging(board: Board) -> Gait:
    """Where a sub-unit has its own Order token, one part may Charge while another Marches."""
    move = board.unit.allowance
    otherwise = marching(board) if len(_parts(board.squad)) > 1 and not board.squad.order else None
    charging = manoeuvres.charging(gait(board), "LI-C-4", move)
    return replace(charging, into_contact=move * board.house.li.charge, otherwise=otherwise)


def _is_free(part: Sequence[Figure], board: Board) -> list[Ruling]:
    own = max((scale(figure.unit) for figure in part), default=1)
    enemies = [] if board.squad.aloft else [each for each in board.others(friendly=False) if not each.aloft]
    pinned = any(scale(foe.unit) >= own for foe in MELEE.foes_at(footprints(part), enemies, board.leeway))
    return holds(not pinned, "LI-C-15", "It is Engaged and Pinned, so it cannot move")


def _may_set_off(board: Board) -> list[Ruling]:
    core, *sub_units = _parts(board.squad)
    return [] if sub_units else _is_free(core, board)


def _each_part_was_free(trip: Trip) -> list[Ruling]:
    """Sub-units are Engaged separately, so it matters which of them moved."""
    parts = _parts(trip.board.squad)
    moved = [part for part in parts if len(parts) > 1 and any(figure.id in trip.places for figure in part)]
    return [ruling for part in moved for ruling in _is_free(part, trip.board)]


def _reaches_contact(trip: Trip) -> list[Ruling]:
    """A Charge may fall short, but that is not guessed: it would excuse every move into an Engagement Zone."""
    return [] if trip.board.squad.order else MELEE.ends_engaged(trip, "LI-C-4")


def _under(order: str, verb: str, own_gait: manoeuvres.GaitOf, rarity: float) -> Kind:
    return Kind(
        order,
        orders.NAMES[order],
        verb,
        own_gait,
        When(rarity=rarity),
        offered=lambda board: board.squad.order in (None, order),
        needs=lambda board: [*orders.may_take(order, board), *_may_set_off(board)],
        ends=_each_part_was_free,
    )


_CHARGE = _under("charge", "Charged", _charging, rarity=0.5)
_WITHDRAW = manoeuvres.fleeing(
    lambda board: replace(gait(board), rule="LI-C-17"), MELEE, ("combat",), lambda _board: Dice(1), "LI-C-17"
)
MOVES = [
    _under("advance", "Moved", gait, rarity=0),
    replace(_under("march", "Marched", marching, rarity=1), slip_of="advance"),
    replace(
        _CHARGE,
        offered=lambda board: _CHARGE.offered(board) and not board.squad.aloft,
        ends=lambda trip: _reaches_contact(trip) + _each_part_was_free(trip),
        leaves=(MOVED, CHARGED),
    ),
    replace(
        _under("first_fire", "Moved", lambda board: replace(gait(board), reach=0), rarity=0),
        offered=lambda board: board.squad.order == "first_fire",
    ),
    _WITHDRAW,
    replace(
        _WITHDRAW,
        id="flee",
        name="Fall back in the End phase",
        gait=lambda board: replace(_WITHDRAW.gait(board), rule="LI-C-18"),
        when=replace(_WITHDRAW.when, slot="flee"),
        offered=lambda board: board.squad.is_("fell_back", manoeuvres.FALLING_BACK),
        needs=lambda _board: [],
    ),
    Kind(
        "forward_deployment",
        "Forward Deployment",
        "Deployed forward",
        lambda board: replace(gait(board), rule="LI-C-27", rough=()),
        When("scout", (), rarity=-0.5, before_the_game=True),
        offered=lambda board: board.squad.all_have("Forward Deployment"),
        leaves=(),
    ),
    manoeuvres.reaction(gait),
    *manoeuvres.by_ability(gait, "GEN-2"),
]


def keeps_coherency(places: Sequence[Footprint], board: Board) -> list[Ruling]:
    if board.unit.is_a("Drop Pod"):  # LI-C-11
        return []
    reach = inches(board.house.li.coherency)
    if board.carrier and board.squad.waiting and board.carrier.models:
        return [forms_one_chain([*places, *board.carrier.models], reach, "LI-TR-6").eased(board.leeway)]
    sub_units = [own for part in _parts(board.squad)[1:] if (own := [p for p in footprints(part) if p in places])]
    core = [each for each in places if not any(each in sub_unit for sub_unit in sub_units)]
    rulings = [forms_one_chain(chain, reach, "LI-C-5") for chain in (core, *sub_units) if chain]
    for sub_unit in sub_units if core else ():
        gap = unit_gap(*([Thing.model("the rest", each) for each in part] for part in (sub_unit, core)))
        rulings.append(at_most(SUB_UNIT_RANGE, gap, "LI-C-25", "An Independent sub-unit is {} from "))
    return [ruling.eased(board.leeway) for ruling in rulings]
