"""Rules on a written situation, by the same checks and procedures as a live game."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, permutations

from referee.rules.abilities.effects import Way
from referee.rules.abilities.variants import abilities_at_hand, variants
from referee.rules.core.board import MOVEMENT, Board
from referee.rules.core.checks import unit_gap
from referee.rules.core.dice import Roll, Scatter
from referee.rules.core.house import HouseRules
from referee.rules.core.limits import judge_places
from referee.rules.core.objectives import holders
from referee.rules.core.ruling import GRAVITY, Ruling, is_a_limit, verdict_of
from referee.rules.core.scene import Scene
from referee.rules.core.units import Figure, Unit
from referee.rules.movement.arrivals import Arrival, judge_others
from referee.rules.movement.kinds import CHARGED, DIFFICULT_TERRAIN, Kind, Trip
from referee.rules.movement.rulings import Judged, judge_move, losses, meeting_terrain
from referee.rules.movement.transports import is_transport
from referee.rules.sight.answers import answers
from referee.rules.sight.pairs import Look, count
from referee.rules.system import Findings, System
from referee.rules.systems.catalogue import SYSTEMS
from referee.rules.written.situation import ScatterDie, Situation
from tabletop.errors import BadInputError
from tabletop.pairing import cheapest_pairs, distances
from tabletop.shapes import Footprint, in_inches, inches

_FEW = 5  # models, among which every way of filling the places is tried
_UNMOVED_MM = 1e-6
_AT_THE_HATCH = inches(3)


class _ShortOfDiceError(BadInputError):
    pass


@dataclass
class _Written(Scene):
    """The dice are listed, and there are no players to measure a close call."""

    dice: list[int | ScatterDie] = field(default_factory=list)

    def roll(self, why: str, d6: int, scatter: int = 0, hit_stays: bool = False) -> Roll:
        arrows = [Scatter(die.scatter, die.hit) for die in islice(self.dice, scatter) if isinstance(die, ScatterDie)]
        faces = [die for die in self.dice[scatter : scatter + d6] if isinstance(die, int)]
        if hit_stays and not faces and any(die.hit for die in arrows):
            d6 = 0
        if (len(arrows), len(faces)) != (scatter, d6):
            first = "a scatter die, then " if scatter else ""
            raise _ShortOfDiceError(f"`dice` needs {first}{d6} D6 next, for: {why}.")
        del self.dice[: scatter + d6]
        return Roll(tuple(faces), tuple(arrows))

    def settle(self, ruling: Ruling, text: str) -> bool:
        if ruling.verdict != "too_close":
            return ruling.verdict == "legal"
        self.rulings.append(ruling)
        return (ruling.margin or 0) >= 0


def _put(figure: Figure, place: Sequence[float], angle: float | None = None) -> Footprint:
    x, y, z = (*place, 0)[:3]
    return replace(figure.footprint, x=x, y=y, z=z, angle=figure.footprint.angle if angle is None else angle)


def _ways_to_fill(figures: Sequence[Figure], situation: Situation) -> Iterator[dict[int, Footprint]]:
    """Which model stands in which place matters where they differ. In a large unit, each odd one out tries each."""
    places = situation.action.to
    angles: Sequence[float | None] = situation.action.angles or [None for _ in places]
    apart = distances([(x, y) for x, y, *_ in places], [figure.footprint.centre for figure in figures])
    nearest = list(cheapest_pairs(apart**2).values())
    orders: list[Sequence[int]] = [nearest, range(len(figures))]
    if len(figures) <= _FEW:
        orders += permutations(nearest)
    else:
        for first, second in permutations(range(len(nearest)), 2):
            orders.append(swapped := nearest.copy())
            swapped[first], swapped[second] = nearest[second], nearest[first]
    looks = [(figure.unit, figure.footprint.base, figure.footprint.angle) for figure in figures]
    distinct = {tuple(looks[n] for n in order): order for order in reversed(orders)}
    for order in sorted(distinct.values(), key=lambda order: order != nearest):
        filled = zip((figures[n] for n in order), places, angles, strict=True)
        yield {figure.id: _put(figure, place, angle) for figure, place, angle in filled}


def _kind(situation: Situation, system: System) -> Kind:
    kinds = {kind.id: kind for kind in system.moves if not kind.names_its_reach}
    # Where a game has no Orders, players may still call its plain move an advance or a normal move.
    order = situation.action.order or system.plain_move.id
    if order in kinds:
        return kinds[order]
    if order in ("advance", "normal", "move"):
        return system.plain_move
    raise BadInputError(f"{system.name} has no order {order!r}. Use one of: {', '.join(kinds)}.")


def _as_offered(kind: Kind, system: System, board: Board) -> Kind:
    """A unit that has no plain move makes its own instead."""
    own = (each for each in system.moves if each.offered(board) and each.when.slot == kind.when.slot)
    return next(own, kind) if kind is system.plain_move and not kind.offered(board) else kind


def _judged(kind: Kind, trip: Trip, system: System) -> tuple[Judged, list[Ruling]]:
    judged = judge_move(kind, trip)
    return judged, judged.rulings + system.coherency(trip.standing, trip.after)


def _move(kind: Kind, situation: Situation, system: System, scene: _Written) -> Findings:
    board, action = scene.board, situation.action
    figures = board.squad.standing
    if not figures or len(action.to) != len(figures) or len(action.angles or action.to) != len(figures):
        count = f"each of the {len(figures)} models of {board.unit.name} on the table"
        raise BadInputError(f"`to` needs a place, and any `angles` an angle, for {count}.")
    for unit in (each for each in board.squad.profiles if each.move is None and not system.move_by_type):
        if not is_a_limit(kind.gait(board.as_profile(unit)).reach) and kind.when.slot == MOVEMENT:
            raise BadInputError(f"{unit.name} needs a Move.")
    if kind.when.either_side:  # a unit that is said to make a move of the fight is taken to be fighting
        board = board.with_own(replace(board.squad, status=(*board.squad.status, CHARGED)))
    roll, tries = scene.d6(kind.name, kind.dice(board).count) if scene.dice else (), []
    for places in _ways_to_fill(figures, situation):
        moved = {f.id: places[f.id] for f in figures if _has_moved(f.footprint, places[f.id])}
        tries.append(_judged(kind, Trip(board, moved if kind.when.either_side and moved else places, roll), system))
        if verdict_of(tries[-1][1]) == "legal":
            break
    judged, rulings = min(tries, key=lambda one: GRAVITY.index(verdict_of(one[1])))
    slowed = system.kinds.get(DIFFICULT_TERRAIN)
    if (
        isinstance(slowed, Kind)
        and judged.legs[0][0].risk == "slowed"
        and kind.id == system.plain_move.id
        and scene.dice
    ):
        met = [clear for clear in meeting_terrain(judged) if not scene.settle(clear, "")]
        if met:
            judged, rulings = _judged(slowed, replace(judged.trip, roll=scene.d6(slowed.name, 2)), system)
    scene.rulings += rulings
    return {"destroyed": losses(judged, scene)}


def _has_moved(start: Footprint, end: Footprint) -> bool:
    return math.dist((*start.centre, start.z), (*end.centre, end.z)) > _UNMOVED_MM or start.angle != end.angle


def _arrive(way: Arrival, situation: Situation, system: System, scene: _Written) -> Findings:
    action, board = situation.action, scene.board
    models = board.squad.waiting
    others = models[1:] if way.lead else models
    if board.squad.models or (way.lead and not action.aim) or len(action.placed or ()) > len(others):
        needs = "an `aim`, and " if way.lead else ""
        raise BadInputError(f"{way.name} takes a unit in reserve, {needs}at most {len(others)} places in `placed`.")
    scene.rulings += way.may(board)
    landing, findings = None, Findings()
    if way.lead and action.aim:
        aim = _put(models[0], action.aim)
        scene.rulings += judge_places([aim], way.lead(board), board)
        landing = way.land(aim, scene)
        findings = {"lands": [round(in_inches(each), 4) for each in landing.lead.centre], "outcome": landing.outcome}
        if landing.outcome != "arrived":
            return findings | {"destroyed": len(models) if landing.outcome == "destroyed" else 0}
    placed = [_put(figure, place) for figure, place in zip(others, action.placed or (), strict=False)]
    lost = None if action.placed is None else [figure.footprint for figure in others[len(placed) :]]
    scene.rulings += judge_others(way, landing, placed, lost, board)
    destroyed = len(lost or ()) + bool(landing and landing.lead_lost)
    return findings | {"destroyed": destroyed} | ({"outcome": "destroyed"} if destroyed == len(models) else {})


def _named_way(situation: Situation, system: System, board: Board) -> Way:
    if situation.action.do == "move":
        return _as_offered(_kind(situation, system), system, board)
    if not isinstance(way := system.kinds.get(situation.action.do), Arrival):
        raise BadInputError(f"{system.name} has no {situation.action.do}.")
    return way


def _transport_it_left(situation: Situation, board: Board) -> list[Unit]:
    """The one that it is said to be `aboard`; or else the nearest, if it stands at that one's hatch."""
    if name := situation.units[board.squad.id].aboard:
        return [situation.units[situation.index_of(name)].profile]
    carriers = [
        (unit_gap(board.squad.things, squad.things).length, squad.id, squad.unit)
        for squad in board.others(friendly=True)
        if is_transport(squad) or any(ability.when == "passengers_leave" for ability in squad.unit.abilities)
    ]
    return [unit for gap, _, unit in sorted(carriers)[:1] if gap <= _AT_THE_HATCH]


def _by_the_kindest_abilities(situation: Situation, system: System, scene: _Written) -> Findings:
    """No ability has to be used."""
    board = scene.board
    named, carriers = _named_way(situation, system, board), _transport_it_left(situation, board)
    ways = [way for way in variants(system, abilities_at_hand(board, system, carriers)) if way.id == named.id]

    def ruled(way: Way, scene: _Written) -> Findings:
        return _move(way, situation, system, scene) if isinstance(way, Kind) else _arrive(way, situation, system, scene)

    def gravity(way: Way) -> int:
        trial = _Written(board, dice=list(scene.dice))
        with suppress(_ShortOfDiceError):
            ruled(way, trial)
        return GRAVITY.index(verdict_of(trial.rulings))

    return ruled(min(ways, key=gravity) if ways[1:] else ways[0], scene)


def _objectives(_situation: Situation, system: System, scene: _Written) -> Findings:
    if not system.claim:
        raise BadInputError(f"{system.name} has no objectives.")
    return {"holders": holders(system.claim(scene.board), scene)}


def _sight(situation: Situation, system: System, scene: _Written) -> Findings:
    board = scene.board
    if not situation.action.target:
        raise BadInputError("`sight` takes a `target`: the name of the unit that is looked at.")
    number = situation.host_of(situation.index_of(situation.action.target))
    target = next(squad for squad in board.squads if squad.id == number)
    if target is board.squad or not (board.squad.standing and target.standing):
        raise BadInputError("`sight` takes two different units that are on the table.")
    look = Look(board.squad, target, board, system.optics)
    scene.rulings += (ruling for ruling in answers(look, system.sight_remarks) if ruling.rule)
    if situation.error and (least := count(look.sees_whatever_the_error)) != count(look.sees):
        doubt = f"Between {least} and {count(look.sees)} may see it"
        scene.rulings.append(Ruling(system.optics.rule or "GEN-1", "too_close", doubt))
    return {"seeing": count(look.sees)}


def _the_games_own(situation: Situation, system: System, scene: _Written) -> Findings:
    if run := system.written.get(situation.action.do):
        return run(situation.action.point, scene)
    if situation.action.do == "morale":
        return {"modifier": 0}
    raise BadInputError(f"{system.name} has no {situation.action.do}.")


_ACTIONS: dict[str, Callable[[Situation, System, _Written], Findings]] = {
    "move": _by_the_kindest_abilities,
    "deep_strike": _by_the_kindest_abilities,
    "outflank": _by_the_kindest_abilities,
    "objectives": _objectives,
    "sight": _sight,
}


def judge(situation: Situation, house: HouseRules) -> tuple[list[Ruling], Findings]:
    system = SYSTEMS[situation.rules]
    if system.orders and situation.action.order not in (None, *system.orders.names):
        raise BadInputError(f"{situation.action.order!r} is no Order. Use one of: {', '.join(system.orders.names)}.")
    scene = _Written(replace(situation.board(), house=house), dice=list(situation.dice))
    try:
        findings = _ACTIONS.get(situation.action.do, _the_games_own)(situation, system, scene)
    except _ShortOfDiceError:
        if verdict_of(scene.rulings) == "legal":
            raise
        findings = {}  # a breach or a doubt stands, whatever the dice would have said
    return house.heeding(scene.rulings), findings
