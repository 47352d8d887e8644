"""Says what judging a move as one kind costs: its breaches, its luck, and what it asks of hidden models."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.acts.trips import kind_of
from referee.follow.departures import vanished
from referee.follow.ledger import Finding
from referee.follow.look import Look, Memo
from referee.follow.records import Act
from referee.follow.whereabouts import is_among_look_alikes, longest_likely_move
from referee.rules.core.board import MOVEMENT
from referee.rules.core.checks import near, nearness_test
from referee.rules.core.ruling import Ruling, breaches
from referee.rules.core.units import Figure, Squad, footprints
from referee.rules.movement.kinds import Kind, Trip
from referee.rules.movement.rulings import Judged, judge_lengths, least_over, place_rulings, roll_needed
from tabletop.shapes import in_inches, inches

_SIGMAS = 2.6  # a stated error holds 99 times in 100
_IN_CONTACT, _AN_INCH = inches(0.15), inches(1)
_WITHIN_REACH = inches(3)  # past any engagement range
_NEARLY_AN_INCH = inches(0.95)  # players who mean to move an inch may fall a hair short
_BY_A_TAPE = inches(0.35)  # that a move of full length may seem short by, with the camera's error in its favour
_MOST_JUMPED = 2  # breaches that one misplaced base can make


def overstep(rulings: Sequence[Ruling]) -> float:
    """How far out the worst of these breaches is. One that is no matter of distance is endlessly so."""
    return max((math.inf if ruling.margin is None else -ruling.margin for ruling in rulings), default=0)


def for_inches(length: float) -> float:
    """A breach that is no matter of distance counts as one that is well out."""
    out = priors.WILDLY_OUT if length == math.inf else in_inches(length)
    return priors.FOR_INCHES * math.log1p(out / 2) + priors.FOR_EACH_WILD_INCH * max(out - priors.WILDLY_OUT, 0)


def as_a_jump(account: Account, broken: Sequence[Ruling], among: int) -> float:
    """The cost of one misplaced base being all that is wrong."""
    is_small = len(broken) <= _MOST_JUMPED and overstep(broken) <= priors.LONGEST_JUMP
    cost = priors.misplaced if all(ruling.travelled for ruling in broken) else priors.jump
    return cost(account.camera, among) if is_small else math.inf


def _may_be_a_mix_up(account: Account, broken: Mapping[str, Sequence[Ruling]], trip: Trip) -> bool:
    """Whether the breaches may come of pairing a start with the wrong model's end.

    A model that is out of view may have begun or ended there instead, or the one base at fault may be another unit's.
    """
    squad = trip.board.squad
    if [*broken] == ["ends"]:
        is_by_inches = any(ruling.margin is not None for ruling in broken["ends"])
        out_of_view = len(vanished(account, squad.id)) + (0 if is_by_inches else len(squad.hidden))
        return len(broken["ends"]) <= out_of_view and not any(ruling.awaits for ruling in broken["ends"])
    if [*broken] != ["length"]:
        return False
    too_far = broken["length"]
    movers = (account.models[number] for number in trip.places if number in account.models)
    doubtful = [model for model in movers if account.may_be_mistaken(model)]
    is_slight = 2 * len(too_far) <= len(trip.places) and overstep(too_far) <= priors.LONGEST_MIX_UP
    if is_slight and (squad.hidden or doubtful):
        return True
    suspects = [model.footprint.centre for model in doubtful if is_among_look_alikes(account, model)]
    return len(too_far) == 1 and any(end in suspects for end in too_far[0].line[-1:] or suspects)


def _is_in_contact(ruling: Ruling) -> bool:
    """Whether the model touches something that it had to keep away from."""
    return bool(ruling.allowed) and (ruling.measured or 0) < _IN_CONTACT


def _unless_misplaced(account: Account, act: Act, trip: Trip, rulings: list[Ruling]) -> list[Ruling]:
    """While a move is half made, a model that has hardly shifted may only seem to have set off. So these wait."""
    if act.finished or not (trip.has_stragglers and (account.camera.jumps or account.camera.hidden)):
        return rulings
    steps = (math.dist(start.centre, end.centre) for start, end in zip(trip.starts, trip.ends, strict=True))
    if min(steps) > priors.LONGEST_JUMP:
        return rulings
    return [each if each.verdict == "legal" else replace(each, awaits=True) for each in rulings]


def _doubt(rulings: Sequence[Ruling], leeway: float) -> float:
    """The cost of passing only by the camera's error."""
    over = [(-(r.margin or 0) - leeway, r.error) for r in rulings if r.verdict == "too_close" and r.margin is not None]
    # One that is out by more than its error was excused by a hidden model, which `_reliance` costs.
    worst = max((length * _SIGMAS / error for length, error in over if 0 < length <= error), default=0)
    return min(worst**2 / 2, priors.MOST_DOUBT)


def _with_the_hidden(trip: Trip, stands: Callable[[Figure], bool]) -> Trip:
    """The trip in which those hidden models stand where they were last seen, and the others are not there at all."""

    def settled(squad: Squad) -> Squad:
        placed = tuple(filter(stands, squad.hidden))
        if squad.id == trip.board.own:
            return replace(squad, hidden=placed)
        return replace(squad, standing=squad.standing + placed, hidden=())

    squads = tuple(settled(squad) if squad.hidden else squad for squad in trip.board.squads)
    return replace(trip, board=replace(trip.board, squads=squads))


def _breaks(kind: Kind, trip: Trip, sorts: Collection[str]) -> bool:
    """Whether any check of those sorts fails, if the unit's hidden models began where the trip has them."""
    squad = trip.board.squad
    as_it_began = trip.board.with_own(replace(squad, standing=squad.standing + squad.hidden, hidden=()))
    in_view = replace(trip, board=trip.board.with_own(replace(squad, hidden=())))  # nobody saw where the rest ended
    checks = {
        "needs": partial(kind.needs, as_it_began),
        "ends": partial(kind.ends, in_view),
        "places": partial(place_rulings, kind, trip),
    }
    broken = (breaches(check()) for sort, check in checks.items() if sort in sorts)
    return any(trip.board.house.heeding(ruling for ruling in each if not ruling.awaits) for each in broken)


def _reliance(account: Account, kind: Kind, trip: Trip, passed: Collection[str]) -> float:
    """The cost of those sorts of check having `passed` only if a hidden model is not where it was last seen."""
    if not (trip.board.squad.hidden or near(trip.board.hidden_enemies, [*trip.starts, *trip.ends], _WITHIN_REACH)):
        return 0

    def is_likely_there(figure: Figure) -> bool:
        model = account.models.get(figure.id)
        is_alive = model and (model.status not in ("unseen", "casualty") or model.dead_odds is None)
        return bool(model and is_alive and model.has_a_place and figure.footprint.error < _AN_INCH)

    if not _breaks(kind, _with_the_hidden(trip, is_likely_there), passed):
        return 0
    needs_one = _breaks(kind, _with_the_hidden(trip, lambda _: False), passed)
    return priors.BY_A_HIDDEN_MODEL if needs_one else priors.NOT_THERE_AFTER_ALL


def _ignoring_a_fight(account: Account, act: Act, measuring: Measuring) -> float:
    """The cost of the move needing the leeway to begin unengaged, where it was a charge that closed the gap."""
    board, melee = measuring.trip.board, account.system.melee
    foes = measuring.once("foes", lambda: [] if melee.foes(board) else melee.foes(replace(board, leeway=0)))
    if not foes:
        return 0
    earlier = (each for unit in (act.unit, *(foe.id for foe in foes)) for each in account.acts_of(unit))
    closing = max((each for each in earlier if each.id < act.id), key=lambda each: each.touched, default=None)
    is_a_fight = closing is not None and closing.turn.phase != MOVEMENT
    is_barred = is_a_fight and breaches(kind_of(account, act).needs(replace(board, leeway=0)))
    return priors.IGNORING_A_FIGHT if is_barred else 0


def _luck(judged: Judged) -> float:
    """The cost of the roll that the move needs."""
    chance = judged.kind.dice(judged.trip.board).chances().get(roll_needed(judged), 1)
    return min(-math.log(chance), priors.MOST_FOR_LUCK) * (not judged.kind.slip_of)


def _coincidence(account: Account, act: Act, measuring: Measuring, over: float) -> float:
    """The cost of a move coming to just the unit's Move, if that is not what limits it. It is `over` its limit."""
    plain, trip = account.system.plain_move, measuring.trip

    def is_all_of_it(length_over: float) -> bool:
        return -trip.board.leeway - _BY_A_TAPE < length_over <= 0

    if act.told or act.unlisted or kind_of(account, act).when.slot == plain.when.slot or is_all_of_it(over):
        return 0
    return priors.JUST_ITS_MOVE * is_all_of_it(measuring.once(("over", plain), lambda: least_over(plain, trip)))


def _refund_if_too_far(account: Account, kind: Kind) -> float:
    """A move that is too long for any kind is held to the longest, however rare that is and whatever it uses."""
    without_abilities = account.system.kinds[kind.id].when.rarity or 0
    for_its_abilities = (kind.when.rarity or 0) - without_abilities if kind.when.slot == MOVEMENT else 0
    return for_its_abilities + (max(min(without_abilities, 1), 0) if kind.slip_of else 0)


def far_beyond_any_move(account: Account, unit: int) -> float:
    """Roughly what the unit's shifted bases will cost to explain, if that is a great deal. It is quick to work out."""
    over = account.party(unit).hop - longest_likely_move(account, unit)
    return priors.FAULT + for_inches(over) if over > 0 else 0


class Measuring:
    """One trip, and what has been measured of it in any account that has the same models round it.

    It `went_first` if it is measured among enemies as they stood before the look.
    """

    def __init__(self, trip: Trip, look: Look, went_first: bool = False) -> None:
        board, places = trip.board, [*trip.starts, *trip.ends]
        is_near = nearness_test(places, _WITHIN_REACH)
        nearby = [squad for squad in board.squads if any(map(is_near, squad.possible_things))]
        models = tuple((squad.id, len(squad.standing), len(squad.lifted), footprints(squad.hidden)) for squad in nearby)
        course = (board.own, went_first, trip.roll, trip.reach, *(each.centre for each in places))
        self.trip, self.deeds = trip, tuple(squad.status for squad in nearby)
        self.once = look.once((course, board.squad.status, board.squad.order, models), Memo).once

    @cached_property
    def shortness(self) -> float:
        """The cost of a unit setting off to go so little way."""
        starts, ends = self.trip.starts, self.trip.ends
        farthest = max(min(math.dist(start.centre, end.centre) for start in starts) for end in ends)
        steps = [complex(*end.centre) - complex(*start.centre) for start, end in zip(starts, ends, strict=True)]
        length = max(farthest, abs(sum(steps)) / len(steps))
        return priors.SHORT_MOVE * (1 if length < _NEARLY_AN_INCH else 0.5 if length < priors.LONGEST_KNOCK else 0)


def priced(account: Account, act: Act, measuring: Measuring, more: Sequence[Ruling] = ()) -> Iterator[float | Finding]:
    """Ever closer bounds on the cost, the quickest checks first, and then the finding. `more` are further breaches."""
    trip, once, deeds = measuring.trip, measuring.once, measuring.deeds
    kind, board, heeding = kind_of(account, act), trip.board, account.house.heeding
    too_far = priors.TOO_FAR - _refund_if_too_far(account, kind)
    sorts: dict[str, tuple[float, list[Ruling]]] = {}

    def cost(awaited: bool = False) -> tuple[float, bool]:
        """The cost of the breaches so far, and whether that is the cost of a misplaced base."""
        broken = {s: own for s, (_, r) in sorts.items() if (own := [b for b in breaches(r) if awaited or not b.awaits])}
        if not broken:
            return 0, False
        misfits = sorted((sorts[s][0] + (0 if s == "needs" else for_inches(overstep(r))) for s, r in broken.items()))
        fault = priors.FAULT + sum(misfits)
        jump = as_a_jump(account, [ruling for each in broken.values() for ruling in each], len(trip.places))
        jump += priors.TOUCHING * any(_is_in_contact(each) for each in broken.get("places", ()))
        if _may_be_a_mix_up(account, broken, trip):
            jump = min(jump, priors.miss_on_the_move(account.camera) + priors.FOR_INCHES)
        return min(fault, jump), jump < fault

    over = once(("over", kind), lambda: least_over(kind, trip))
    sorts["length"] = (too_far, [Ruling("", "illegal", "", margin=-over)] if over > 0 else [])
    yield cost()[0]
    is_provoked = kind.when.either_side or any(each.does in ("move", "surge") for each in act.uses)
    needs = heeding([*kind.needs(board), *account.overuse(act), *more])
    sorts["needs"] = ((priors.NOT_FIGHTING if is_provoked else priors.FORGOTTEN_BAR) * len(breaches(needs)), needs)
    yield cost()[0]
    ends = once(("ends", kind, deeds), lambda: heeding(kind.ends(trip)))
    is_nowhere_near = any(each.margin is None for each in breaches(ends))
    ends = [replace(each, awaits=False) if act.finished else each for each in ends]
    sorts["ends"] = (priors.ILL_ENDED * (1 + is_nowhere_near), _unless_misplaced(account, act, trip, ends))
    yield cost()[0]
    places = once(("places", kind), lambda: heeding(place_rulings(kind, trip)))
    places = _unless_misplaced(account, act, trip, places)
    is_touching = any(map(_is_in_contact, breaches(places)))
    sorts["places"] = (priors.CROWDING + priors.TOUCHING * is_touching, places)
    yield cost()[0]
    lengths = once(("lengths", kind), lambda: judge_lengths(kind, trip))
    sorts["length"] = (too_far, lengths.rulings)
    rulings = [ruling for _, each in sorts.values() for ruling in each]
    (now, is_a_jump), (at_the_end, _) = cost(), cost(awaited=True)
    is_fault, shortfall = now > 0 and not is_a_jump, overstep([r for r in breaches(rulings) if r.awaits and r.margin])
    unfinished = (
        priors.UNFINISHED + priors.FOR_EACH_INCH_SHORT * in_inches(max(shortfall - priors.BESIDE, 0))
        if at_the_end > now
        else 0
    )
    judged = replace(lengths, trip=trip, rulings=rulings)
    debt = max(at_the_end - now - unfinished, 0)
    unlikely = _doubt(rulings, board.leeway) + (0 if breaches(lengths.rulings) else _luck(judged))
    unlikely += _coincidence(account, act, measuring, over)
    unlikely += priors.NEAR_THE_LINE * any(r.allowed and (r.margin or 0) < 0 for r in places if not breaches(places))
    passed = frozenset(sort for sort, (_, each) in sorts.items() if not breaches(each))
    unlikely += once(("reliance", kind, deeds, passed), lambda: _reliance(account, kind, trip, passed))
    unlikely += _ignoring_a_fight(account, act, measuring) if "needs" in passed else 0
    yield Finding(now + unfinished + unlikely, is_fault, judged, debt, is_a_jump)


def found(account: Account, act: Act, measuring: Measuring) -> Finding:
    """The finding, for a caller that has no use for the bounds."""
    return next(step for step in priced(account, act, measuring) if isinstance(step, Finding))
