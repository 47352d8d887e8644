"""Rules on a trip as one kind of move. Coherency is ruled on apart, when the unit has finished."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from referee.rules.core.board import Board, level_with
from referee.rules.core.checks import TOUCHING, gap_to_nearest, near, unit_gap
from referee.rules.core.limits import Limit, judge_places, off
from referee.rules.core.ruling import Ruling, at_least, at_most, breaches, tape, verdict_of
from referee.rules.core.scene import Scene
from referee.rules.core.units import Thing
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import Crossing, Kind, Trip
from referee.rules.movement.legs import (
    Leg,
    end_limits,
    keeping_clear,
    legs_of,
    length_ruling,
    rules_behind,
    straight_legs,
)
from referee.rules.movement.melee import Melee
from tabletop.shapes import Footprint, in_inches, inches

_A_HIDDEN_LINK = inches(3.5)  # coherency and a base


@dataclass(frozen=True)
class _Party:
    """The models that share a profile, and so a gait."""

    gait: Gait
    board: Board
    starts: Sequence[Footprint]
    ends: Sequence[Footprint]


@dataclass(frozen=True)
class Judged:
    kind: Kind
    trip: Trip
    rulings: list[Ruling]  # the longest move first
    legs: list[tuple[Gait, Leg]]
    hard_pressed: int = 0  # models that needed the gait's other choice

    @property
    def is_legal(self) -> bool:
        return verdict_of(self.rulings) != "illegal"

    @property
    def longest(self) -> Ruling:
        return self.rulings[0]


def _allowed(kind: Kind, trip: Trip, gait: Gait) -> Gait:
    """The gait with its dice added to its reach. A roll that nobody entered could have been anything."""
    dice = kind.dice(trip.board)
    reach = gait.reach + inches(dice.total(trip.roll) if trip.roll else dice.most)
    if gait.into_contact is not None:
        enemies_about = trip.board.enemies + trip.board.hidden_enemies
        enemies = near(enemies_about, trip.ends, inches(1))
        contact = unit_gap([Thing.model("", end) for end in trip.ends], enemies)
        if at_most(TOUCHING, contact, gait.rule, "{}").eased(trip.board.leeway).verdict != "illegal":
            reach = gait.into_contact
        elif trip.board.squad.order and trip.board.squad.hidden and near(enemies_about, trip.ends, _A_HIDDEN_LINK):
            reach = gait.into_contact  # it was ordered to, and the model that made contact may be the hidden one
    otherwise = gait.otherwise and _allowed(kind, trip, gait.otherwise)
    return replace(gait, reach=reach if trip.reach is None else trip.reach, otherwise=otherwise)


def _parties(kind: Kind, trip: Trip) -> Iterator[_Party]:
    for unit in dict.fromkeys(figure.unit for figure in trip.movers):
        board, own = trip.board.as_profile(unit), [figure for figure in trip.movers if figure.unit == unit]
        gait = _allowed(kind, trip, kind.gait(board))
        yield _Party(gait, board, [figure.footprint for figure in own], [trip.places[figure.id] for figure in own])


def place_rulings(kind: Kind, trip: Trip, mends: bool = False) -> list[Ruling]:
    """Rules on where the moved models stand."""
    rulings = []
    for party in _parties(kind, trip):
        mates = [Thing.model(party.board.unit.name, each) for each in trip.standing if each not in party.ends]
        limits: list[Limit] = [*end_limits(party.gait, party.board), off(mates, "GEN-2")]
        rulings += judge_places(party.ends, limits, party.board, mends)
    return rulings


def _least_over(gait: Gait, party: _Party) -> float:
    legs = straight_legs(gait, party.starts, party.ends, party.board)
    over = max(leg.cost - leg.error for leg in legs) - gait.reach - party.board.leeway
    return min(over, _least_over(gait.otherwise, party)) if gait.otherwise else over


def least_over(kind: Kind, trip: Trip) -> float:
    """How far the longest move is sure to be over the allowance and the leeway."""
    off_rules = trip.board.house.core.off
    overs = (_least_over(party.gait, party) for party in _parties(kind, trip) if party.gait.rule not in off_rules)
    return max(overs, default=0)


def _lengths(gait: Gait, party: _Party, verb: str) -> tuple[list[Ruling], list[Leg]]:
    board = party.board
    legs = legs_of(gait, party.starts, party.ends, board)
    rulings = [length_ruling(gait, leg, verb, board.leeway) for leg in legs]
    # In a live game the leeway covers this doubt.
    if not board.leeway and verdict_of(rulings) == "legal" and any(leg.error for leg in legs):
        tightest = legs_of(gait, party.starts, party.ends, board, slack=1)
        if any(leg.cost > gait.reach - leg.error for leg in tightest):
            rulings = [replace(ruling, verdict="too_close") for ruling in rulings]  # it may not have fitted through
    return rulings, legs


def _past_bystanders(gait: Gait, trip: Trip) -> Gait:
    if not gait.shuns_bystanders:
        return gait
    board, melee = trip.board, Melee(gait.zone, gait.zone_height)
    places = trip.standing + board.squad.models  # one that it began beside is another fault
    enemies = (squad for squad in board.others(friendly=False) if not squad.aloft)
    bystanders = (squad for squad in enemies if not melee.may_reach(places, squad.things, board.leeway))
    shunned = (thing for squad in bystanders for thing in squad.things)
    return replace(gait, shunned=tuple(level_with(trip.ends[0], shunned, gait.zone_height)))


def _until_contact(length: Ruling, most: float) -> Ruling:
    """Where contact lengthens a move, the first models down need not be the ones that make it."""
    is_in_reach = length.measured is not None and length.measured - length.error <= most
    return replace(length, awaits=True) if length.verdict == "illegal" and is_in_reach else length


def judge_lengths(kind: Kind, trip: Trip) -> Judged:
    """Rules on how far each model went, and on nothing else."""
    lengths, behind, hard_pressed = list[Ruling](), list[Ruling](), 0
    legs: list[tuple[Gait, Leg]] = []
    for party in _parties(kind, trip):
        gait, other = _past_bystanders(party.gait, trip), party.gait.otherwise
        rulings, own = _lengths(gait, party, kind.verb)
        too_far = len(breaches(rulings))
        while other and breaches(rulings):
            other_rulings, other_legs = _lengths(other, party, kind.verb)
            if _shortfall(other_rulings) < _shortfall(rulings):
                hard_pressed, too_far = hard_pressed + too_far, 0
                gait, rulings, own = other, other_rulings, other_legs
            other = other.otherwise
        if trip.has_stragglers and gait.into_contact is not None and trip.reach is None:
            rulings = [_until_contact(ruling, gait.into_contact + trip.board.leeway) for ruling in rulings]
        lengths, behind = lengths + rulings, behind + rules_behind(gait, own)
        legs += [(gait, leg) for leg in own]
    lengths.sort(key=lambda ruling: (ruling.verdict != "illegal", -(ruling.measured or 0)))
    return Judged(kind, trip, trip.board.house.heeding([*lengths, *dict.fromkeys(behind)]), legs, hard_pressed)


def judge_move(kind: Kind, trip: Trip) -> Judged:
    judged = judge_lengths(kind, trip)
    others = [*kind.needs(trip.board), *kind.ends(trip), *place_rulings(kind, trip, mends=True)]
    return replace(judged, rulings=judged.rulings + trip.board.house.heeding(others))


def with_mends(judged: Judged) -> Judged:
    """Adds a legal place for each model that stands where it may not.

    Those are slow to find, so only faults get them.
    """
    if all(ruling.travelled or ruling.mend or ruling.margin is None for ruling in breaches(judged.rulings)):
        return judged
    mends = {(each.rule, each.text): each.mend for each in place_rulings(judged.kind, judged.trip, mends=True)}
    rulings = [replace(each, mend=each.mend or mends.get((each.rule, each.text))) for each in judged.rulings]
    return replace(judged, rulings=rulings)


def _shortfall(lengths: Sequence[Ruling]) -> float:
    return max(math.inf if ruling.margin is None else -ruling.margin for ruling in lengths)


def roll_needed(judged: Judged) -> int:
    """The least that a roll which nobody entered can have been; 0 if any will do."""
    dice, trip, longest = judged.kind.dice(judged.trip.board), judged.trip, judged.longest
    if not dice.count or trip.roll or trip.reach is not None or longest.margin is None:
        return 0
    range_rule = "" if judged.kind.uses else judged.kind.target_rule
    covered = (ruling for ruling in judged.rulings if ruling.travelled or (range_rule and ruling.rule == range_rule))
    spare = min(ruling.margin + ruling.error for ruling in covered if ruling.margin is not None)
    need = math.ceil(dice.most - in_inches(spare + trip.board.leeway))
    return min(need, dice.most) if need > dice.total([1] * dice.count) else 0


def described(judged: Judged) -> str:
    """Describes a legal move in one line."""
    longest, trip = judged.longest, judged.trip
    if not judged.kind.dice(trip.board).count or trip.roll or trip.reach is not None or longest.on_leeway:
        return longest.text
    if not (need := roll_needed(judged)):
        return f"{judged.kind.verb} {tape(longest.measured or 0)}, which any roll allows"
    article = "an" if need in (8, 11, 18) else "a"
    return f"{judged.kind.verb} {tape(judged.longest.measured or 0)}, which needs {article} {need}+"


def meeting_terrain(judged: Judged) -> list[Ruling]:
    """For each model that could have to roll for terrain, whether it kept clear."""
    board = judged.trip.board
    return [clear for gait, leg in judged.legs for clear in keeping_clear(gait, [leg], board)]


def losses(judged: Judged, scene: Scene) -> int:
    """The models that a move costs."""
    board, lost = judged.trip.board, 0
    for number, (gait, leg) in enumerate(judged.legs, 1):
        if gait.closed_is_deadly:
            clear = at_least(0, gap_to_nearest(leg.end, board.pieces(gait.closed)), gait.risk_rule)
            if not scene.settle(clear, f"is moved model {number} clear of the terrain?"):
                scene.say(gait.risk_rule, "One stopped where nothing can stand, and is destroyed")
                lost += 1
    gait = judged.legs[0][0]
    if gait.risk not in ("none", "slowed"):
        clear_ones = enumerate(meeting_terrain(judged), 1)
        count = sum(not scene.settle(clear, f"did moved model {n} keep out of the terrain?") for n, clear in clear_ones)
        if faces := scene.d6("Difficult terrain: one for each model in it", count):
            crashed = sum(face <= gait.crash_on for face in faces)
            scene.say(
                gait.risk_rule, f"Rolled {', '.join(map(str, faces))} for the terrain: {crashed} lost, with no save"
            )
            lost += crashed
    paths, rules = tuple(leg.path.points for _, leg in judged.legs), frozenset(gait.also for gait, _ in judged.legs)
    return lost + judged.kind.losses(Crossing(judged.trip, paths, judged.hard_pressed, rules), scene)
