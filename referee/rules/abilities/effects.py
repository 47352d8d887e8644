"""Every kind of ability, and what it changes. A new kind is a function and a row here, and its words in `phrases`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from referee.rules.abilities import triggers
from referee.rules.core.ability import Ability
from referee.rules.core.board import MOVEMENT, Board
from referee.rules.core.dice import Dice
from referee.rules.core.limits import Away, Limit
from referee.rules.core.ruling import holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import Figure, Squad
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import CHARGED, FELL_BACK, Crossing, Kind, Trip
from referee.rules.movement.manoeuvres import EXTRA_MOVE, FREE_MOVE, SURGE
from referee.rules.system import System
from tabletop.shapes import inches

TO_RESERVES, RETURN_MODELS = "to_reserves", "return_models"  # these two make no act, so they change no kind
Way = Kind | Arrival
_ESCAPE_FAILS_ON = 2


def _with_gait(kind: Kind, change: Callable[[Gait], Gait]) -> Kind:
    def changed(gait: Gait) -> Gait:
        return replace(change(gait), otherwise=gait.otherwise and changed(gait.otherwise))

    return replace(kind, gait=lambda board: changed(kind.gait(board)))


def _farther(kind: Kind, length: float) -> Kind:
    return replace(kind, gait=lambda board: kind.gait(board).farther(length))


def _forgetting(squad: Squad, bars: tuple[str, ...], system: System) -> Squad:
    deeds = {deed for bar in bars for deed in system.bars.get(bar, ())}
    return replace(squad, status=tuple(each for each in squad.status if each not in deeds))


def _is_an_advance(way: Way) -> bool:
    return isinstance(way, Kind) and bool(way.slip_of)


def _is_a_charge(way: Way) -> bool:
    return isinstance(way, Kind) and CHARGED in way.leaves and not way.when.either_side


def _extra_move(ability: Ability, way: Way, system: System) -> Way | None:
    if not isinstance(way, Kind) or way.id != (SURGE if ability.does == "surge" else EXTRA_MOVE):
        return None
    own = _with_gait(way, lambda gait: replace(gait, reach=inches(ability.most) or gait.reach))
    return triggers.on_its_trigger(ability, replace(own, verb="Moved", names_its_reach=False), system)


def _add_move(ability: Ability, way: Way, system: System) -> Way | None:
    def faster(board: Board) -> Board:
        move = board.unit.move or system.plain_move.gait(board).reach
        return board.as_profile(replace(board.unit, move=move + inches(ability.most)))

    if way.when.slot != MOVEMENT:
        return None
    if isinstance(way, Arrival):
        return replace(way, others=lambda lead, board: way.others(lead, faster(board)))
    return replace(way, gait=lambda board: way.gait(faster(board)))


def _fix_advance(ability: Ability, way: Way, _system: System) -> Way | None:
    if not (isinstance(way, Kind) and _is_an_advance(way)):
        return None
    return replace(_farther(way, inches(ability.most)), dice=lambda _board: Dice())


def _add_roll(ability: Ability, way: Way, _system: System) -> Way | None:
    if not isinstance(way, Kind) or not (_is_a_charge if ability.when == "own_charge" else _is_an_advance)(way):
        return None

    def with_the_bonus(trip: Trip) -> Trip:
        return replace(trip, roll=(*trip.roll, int(ability.most))) if trip.roll else trip

    return replace(_farther(way, inches(ability.most)), ends=lambda trip: way.ends(with_the_bonus(trip)))


def _permit(ability: Ability, way: Way, system: System) -> Way | None:
    def carrier_stood_still(board: Board) -> Board:
        carrier = board.carrier and _forgetting(board.carrier, ("advanced",), system)
        return replace(board, squads=tuple(carrier if carrier and s.id == carrier.id else s for s in board.squads))

    if isinstance(way, Arrival):
        if "transport_advanced" not in ability.waives:
            return None
        return replace(way, may=lambda board: way.may(carrier_stood_still(board)))
    if not _is_a_charge(way):
        return None
    return replace(way, needs=lambda board: way.needs(board.with_own(_forgetting(board.squad, ability.waives, system))))


def _pass_through(ability: Ability, way: Way, _system: System) -> Way | None:
    def unhindered(gait: Gait) -> Gait:
        if "models" in ability.waives:
            gait = replace(gait, in_the_way=(), crosses_zones=True)
        if "terrain" in ability.waives:
            gait = replace(gait, climbs=(), closed=(), rough=(), obstacle_toll=0, risk="none")
        return gait

    return _with_gait(way, unhindered) if isinstance(way, Kind) else None


def _arriving(ability: Ability, way: Arrival, system: System) -> Arrival:
    """Lets the models that have the ability arrive as if by the game's own Deep Strike."""

    def gifted(figure: Figure) -> Figure:
        if not any((each.does, each.when) == (ability.does, ability.when) for each in figure.unit.abilities):
            return figure
        return figure._replace(unit=replace(figure.unit, rules=(*figure.unit.rules, system.reserve_rule)))

    def able(board: Board) -> Board:
        waiting = tuple(map(gifted, board.squad.waiting))
        board = board.with_own(replace(board.squad, waiting=waiting, unit=waiting[0].unit if waiting else board.unit))
        return replace(board, round=max(board.round, 2)) if "first_round" in ability.waives else board

    def nearer(limits: list[Limit]) -> list[Limit]:
        if ability.beyond is None:
            return limits
        gap = inches(ability.beyond)
        return [replace(each, distance=min(each.distance, gap)) if isinstance(each, Away) else each for each in limits]

    lead = way.lead
    return replace(
        way,
        may=lambda board: way.may(able(board)),
        offered=lambda board: way.offered(able(board)),
        others=lambda first, board: nearer(way.others(first, board)),
        lead=(lambda board: nearer(lead(board))) if lead else None,
    )


def _set_up(ability: Ability, way: Way, system: System) -> Way | None:
    if ability.when == "arriving":
        return _arriving(ability, way, system) if isinstance(way, Arrival) and way.lead else None
    if ability.when == "deployment" or not isinstance(way, Kind) or way.id != FREE_MOVE:
        return None  # where a unit may deploy is asked of the unit itself
    return triggers.on_its_trigger(ability, way, system)


def _hinder(ability: Ability, way: Way, _system: System) -> Way | None:
    if not isinstance(way, Kind) or FELL_BACK not in way.leaves:
        return None
    if "fall_back" in ability.forbids:
        return replace(way, needs=lambda _board: holds(False, "GEN-2", f"{ability.name} stops it falling back"))

    def escaping(crossing: Crossing, scene: Scene) -> int:
        faces = scene.d6(f"{ability.name}: one die for each model", len(crossing.trip.standing))
        lost = sum(face <= _ESCAPE_FAILS_ON for face in faces)
        scene.say("GEN-2", f"{ability.name}: {lost} lost in falling back")
        return lost

    return replace(way, losses=escaping)


@dataclass(frozen=True)
class Effect:
    """`usual` are its commonest forms, in words. They are offered when an act needs an ability that no list named."""

    changes: Callable[[Ability, Way, System], Way | None] = lambda _ability, _way, _system: None
    usual: tuple[str, ...] = ()
    is_by_degrees: bool = False  # each of those goes further than the last, so only the least that would do is offered
    changes_a_roll: bool = False  # so it is not offered for a move that has none


EFFECTS: dict[str, Effect] = {
    "add_move": Effect(
        _add_move,
        ("+1 Move", "+2 Move", "+3 Move"),
        is_by_degrees=True,
    ),
    "fix_advance": Effect(
        _fix_advance,
        ("Advance 6 instead of rolling",),
        changes_a_roll=True,
    ),
    "add_roll": Effect(
        _add_roll,
        ("+1 to Advance rolls", "+2 to Advance rolls", "+1 to charge rolls", "+2 to charge rolls"),
        is_by_degrees=True,
        changes_a_roll=True,
    ),
    "permit": Effect(
        _permit,
        (
            "Charge after advancing",
            "Charge after falling back",
            "Passengers charge after it moves",
            "Passengers get out after it advances",
        ),
    ),
    "pass_through": Effect(
        _pass_through,
        ("Move through models", "Move through terrain"),
    ),
    TO_RESERVES: Effect(),
    RETURN_MODELS: Effect(),
    "set_up": Effect(
        _set_up,
        (
            "Arrive anywhere",
            "Arrive in round 1",
            "Arrive more than 6 from enemies",
            "Arrive more than 3 from enemies",
            "Redeploy",
            "Teleport more than 9 from enemies",
            "Teleport anywhere",
        ),
        is_by_degrees=True,
    ),
    "hinder": Effect(_hinder),
    "surge": Effect(_extra_move, ("Surge D6+2 when shot",)),
    "move": Effect(
        _extra_move,
        (
            "Move 6 before the battle",
            "Move 6 when an enemy ends a move",
            "Move 6 after shooting",
            "Move 6 when shot",
            "Extra Move",
        ),
    ),
}
