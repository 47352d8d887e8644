"""The ways to explain a unit's move, and the likeliest of them. It is a fault only if no likely one is legal."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile

from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from referee.game import placing, thrown_rolls
from referee.game.draft import KNOCK
from referee.game.records import Act, Intent, Model, Reading, Turn
from referee.game.state import State
from referee.game.timing import FAULT, Timing, position
from referee.geometry.pairing import kindest_pairing
from referee.rules.core.board import Board
from referee.rules.core.ruling import Ruling, breaches
from referee.rules.core.units import Squad
from referee.rules.movement.kinds import CHARGED, MOVED, Kind, Trip
from referee.rules.movement.rulings import Glance, Judged, glance, judge_move, least_over
from tabletop.shapes import Footprint, in_inches, inches
from tabletop.tracks import NEXT_SIZE

_NEVER = inches(200)  # added to a distance, so that a pairing avoids it
_TIDYING = inches(1.5)  # a finished unit may be adjusted this much without making a second move
_JOSTLING = inches(1)  # and one in a fight, this much
_ADJUSTING, _GOING_ON_AGAIN = 1.0, 3.5  # the costs of each
_OUT_OF_TURN = FAULT + 1.5  # so it is taken only when what follows shows that the turn had not changed
_TOO_CLOSE = 0.75  # between a fault and a legal reading, to tell which it was
_BEYOND_DOUBT = 4.0  # a legal reading that costs less is not weighed against a fault
_SIMILARLY_TIMED = 6.0  # a fault is never explained by skipping more of the game than this
_ITS_DICE_THROWN = 0.45  # taken off: less than any rarity, since a stray die must not make a plain move a longer one
_WORTH_KEEPING = 7.0  # as a rival: what follows cannot make up for more

# How badly each kind of breach fits a reading, for choosing what to call a fault.
_TOO_FAR, _FOR_EACH_INCH = 2.0, 0.3
_UNMET = 2.5  # players forget what a unit has done
_NOT_FIGHTING = 5.0  # but not whether it is in a fight
_CROWDING = 4.0  # they seldom stop by an enemy by accident
_ILL_ENDED = 4.5  # a charge that reaches nobody was hardly a charge
_NOWHERE_NEAR = inches(10)  # how far from a proper ending counts, where there is nothing to measure
_MOST_MISFIT = 3.0  # that further breaches add to a fault's cost


def has_shifted(start: Footprint, end: Footprint) -> bool:
    """By more than the camera's doubt, which is as much as a knock to the camera shifts everything."""
    return math.dist(start.centre, end.centre) > max(start.error, end.error)


def longest_shift(starts: Sequence[Footprint], ends: Sequence[Footprint]) -> float:
    """However look-alikes have been swapped."""
    if not starts:
        return 0
    apart = cdist([each.centre for each in starts], [each.centre for each in ends])
    sizes = cdist(*([[math.log(each.base.reach)] for each in places] for places in (starts, ends)))
    apart[sizes > NEXT_SIZE] += _NEVER
    return float(max(apart[start, end] for start, end in enumerate(kindest_pairing(apart, [KNOCK]))))


def longest_move(models: Collection[Model], starts: Mapping[int, Footprint]) -> float:
    """To where they stand. A base may since have been read as another size."""
    began = [replace(starts[model.id], base=model.base) for model in models]
    return longest_shift(began, [model.footprint for model in models])


def _kindest_starts(squad: Squad, act: Act, unless: Callable[[Footprint], bool]) -> dict[int, Footprint]:
    """If a look-alike has been lost from view on the way, any of the others may have begun where it did."""
    starts = {figure.id: act.starts.get(figure.id, figure.footprint) for figure in squad.standing}
    for unit in {figure.unit for figure in squad.lifted if figure.id in act.starts}:
        own = [figure for figure in squad.standing if figure.unit == unit]
        lost = [act.starts[each.id] for each in squad.lifted if each.unit == unit and each.id in act.starts]
        pool = [*(starts[figure.id] for figure in own), *lost]
        if own:
            apart = cdist([figure.footprint.centre for figure in own], [start.centre for start in pool])
            apart += [_NEVER * unless(start) for start in pool]
            starts |= {own[row].id: pool[n] for row, n in zip(*linear_sum_assignment(apart**2), strict=True)}
    return starts


def _trip_from(starts: Mapping[int, Footprint], board: Board, act: Act) -> Trip:
    standing = board.squad.standing
    places = {figure.id: figure.footprint for figure in standing if has_shifted(starts[figure.id], figure.footprint)}
    # A base may since have been read as another size.
    began = (f._replace(footprint=replace(starts[f.id], base=f.footprint.base)) for f in standing)
    board = board.with_own(replace(board.squad, standing=tuple(began)))
    return Trip(board, places, act.roll, act.reach, act.finished)


def trip_of(state: State, act: Act) -> Trip:
    """From where the act began to where its models stand now."""
    board, kind = state.board(act.unit, act.turn, before=act.id), kind_of(state, act)
    trip = _trip_from(_kindest_starts(board.squad, act, lambda _: False), board, act)
    if not (board.squad.lifted and breaches(kind.needs(trip.board))):
        return trip

    def was_fighting(start: Footprint) -> bool:
        return state.system.melee.may_reach([start], board.enemies, board.leeway)

    # Those that were fighting may be the ones that died, which would have left the rest free.
    freed = _trip_from(_kindest_starts(board.squad, act, was_fighting), board, act)
    return trip if breaches(kind.needs(freed.board)) else freed


def kind_of(state: State, act: Act) -> Kind:
    kind = state.system.kinds[act.kind]
    assert isinstance(kind, Kind)
    return kind


@dataclass(frozen=True)
class Explanation:
    reading: Reading  # its cost includes any fault's
    act: Act
    judged: Judged | None  # None for an arrival
    rival: Reading | None = None
    asks: bool = False


class Reader:
    """Of one unit's change, from `starts` to where its models stand."""

    def __init__(self, state: State, unit: int, starts: Mapping[int, Footprint]) -> None:
        self._state, self._unit, self._starts = state, unit, starts
        self._timing, self._latest = Timing(state, unit), state.latest_act(unit)
        self._intent, self._throw = state.sheet(unit).intent, thrown_rolls.just_before(state, unit)
        self._moved = [m for m in state.models_of(unit) if m.id in starts and has_shifted(starts[m.id], m.footprint)]
        self._trips: dict[object, Trip] = {}
        self._at_first_sight = cache(self._first_sight_of)
        self._glance: Callable[[Reading], Glance] = cache(self._glance_at)
        self._judged: Callable[[Reading], Judged] = cache(self._judge)

    def act_for(self, reading: Reading) -> Act:
        state, kind = self._state, self._state.system.kinds[reading.kind]
        if reading.continues:
            act = state.acts[reading.continues]
            act = replace(act, starts={**self._starts, **act.starts}, touched=state.counts.changes + 1)
            if act.arrival:
                return replace(act, starts={})
        else:
            number, change = state.counts.acts + 1, state.counts.changes + 1
            act = Act(number, self._unit, kind.id, reading.turn, state.turn, starts=self._starts, touched=change)
        assert isinstance(kind, Kind)
        act = replace(act, kind=kind.id, leaves=() if reading.out_of_turn else kind.leaves)
        if self._intent and self._intent.kind == kind.id:
            act = replace(act, told=True, roll=self._intent.roll, reach=self._intent.reach)
        return replace(act, out_of_turn=reading.out_of_turn)

    def _trip(self, reading: Reading) -> Trip:
        act = self.act_for(reading)
        key = (act.id, act.turn, act.roll, act.reach, act.kind if self._state.squad(self._unit).lifted else "")
        if key not in self._trips:
            self._trips[key] = trip_of(self._state, act)
        return self._trips[key]

    def _kind(self, reading: Reading) -> Kind:
        return kind_of(self._state, self.act_for(reading))

    def _is_arrival(self, reading: Reading) -> bool:
        return not isinstance(self._state.system.kinds[reading.kind], Kind)

    def _longest(self, models: Sequence[Model]) -> float:
        return longest_move(models, self._starts)

    def _guessable(self, intent: Intent | None) -> list[Kind]:
        moves = self._state.system.moves
        if intent:
            return [kind for kind in moves if kind.id == intent.kind]
        return [kind for kind in moves if kind.when.rarity is not None]

    def _goes_on_again(self, act: Act) -> bool:
        """The same models, once their move was over and done with."""
        call = self._state.call_on(act)
        if not act.finished or (call and (call.is_fault or call.amber)):
            return False
        return self._longest(self._moved_before(act)) > _TIDYING

    def _moved_before(self, act: Act) -> list[Model]:
        return [m for m in self._moved if m.id in act.starts and has_shifted(act.starts[m.id], self._starts[m.id])]

    def _blows_have_been_struck(self, charge: Act) -> bool:
        """So the charge is over, and those that made it are doing more than being tidied."""
        state = self._state
        if not state.system.alternating and state.fresh_losses() - {self._unit}:
            return self._longest(self._moved_before(charge)) > _JOSTLING
        return False

    def _may_be_placing_again(self, act: Act) -> bool:
        """An arrival that was the unit's move can be tidied, or put somewhere else. It cannot then set off."""
        if MOVED not in act.leaves or act.finished:
            return False
        state, way, board = self._state, placing.way_of(self._state, act), placing.board_before(self._state, act)
        if not way.lead or (not placing.progress(act).rolled and way.scatters(self._moved[0].footprint, board)):
            return True
        most_of_it = 2 * len(self._moved) > len(state.models_of(self._unit))
        reach = state.system.plain_move.gait(board).reach + _TIDYING
        return not (most_of_it and _TIDYING < self._longest(self._moved) <= reach)

    def _continuations(self, act: Act) -> Iterator[Reading]:
        state, call = self._state, self._state.call_on(act)
        mending = bool(call and call.is_fault) or any(
            f.topic == "coherency" and f.unit == act.unit for f in state.faults
        )
        if act.turn.index != state.turn.index and not mending:
            return
        if act.arrival:
            if not self._intent and (mending or self._may_be_placing_again(act)):
                yield Reading(act.kind, act.turn, 0, act.id)
            return
        again, own = self._goes_on_again(act), kind_of(state, act)
        if CHARGED in act.leaves and not (mending or self._intent) and self._blows_have_been_struck(act):
            return
        cost = _GOING_ON_AGAIN if again else _ADJUSTING if act.finished and not mending else 0
        if not own.when.phases:
            cost += _ADJUSTING if act.finished else 0
        elif act.turn.index != state.turn.index:
            cost += _GOING_ON_AGAIN
        elif not mending:
            cost += self._timing.within_the_turn(act.turn.phase) if act.turn.phase == state.turn.phase else _ADJUSTING
        if act.out_of_turn or (act.told and not self._intent):
            if own.when.phases or act.out_of_turn or not act.finished or mending:
                yield Reading(act.kind, act.turn, cost, act.id, act.out_of_turn)
            return
        for kind in (each for each in self._guessable(self._intent) if each.when.slot == own.when.slot):
            if kind.when.phases or not self._intent:  # an ability that is named again gives another move
                yield Reading(kind.id, act.turn, cost + (kind.when.rarity or 0), act.id, again=again)

    def _slot_is_free(self, kind: Kind, turn: Turn) -> bool:
        """A unit that was forgotten can go back to an earlier phase, but not one that has acted since."""
        state = self._state
        own = [act for act in state.acts_of(self._unit) if act.turn.index == turn.index and not act.out_of_turn]
        if kind.when.phases and any(position(state, act.turn) > position(state, turn) for act in own):
            return False
        return all(state.system.kinds[act.kind].when.slot != kind.when.slot for act in own)

    def _new_acts(self) -> Iterator[Reading]:
        for kind in self._guessable(self._intent):
            for turn, cost in self._timing.of(kind.when):
                if self._slot_is_free(kind, turn) or (
                    self._intent and not (kind.when.phases and self._can_continue(kind))
                ):
                    yield Reading(kind.id, turn, cost + (0 if self._intent else kind.when.rarity or 0))
        system, now = self._state.system, self._timing.now
        if not (self._intent or system.alternating) and now.side != self._state.units[self._unit].side:
            yield Reading(system.plain_move.id, now, _OUT_OF_TURN, out_of_turn=True)

    def _can_continue(self, kind: Kind) -> bool:
        latest = self._latest
        return bool(latest and not latest.arrival and kind_of(self._state, latest).when.slot == kind.when.slot)

    def options(self) -> list[Reading]:
        """The likeliest first."""
        listed = [*(self._continuations(self._latest) if self._latest else ()), *self._new_acts()]
        possible = self.possible(listed, named=self._intent is not None)
        return sorted(map(self._by_the_throw, possible), key=lambda each: each.cost)

    def _by_the_throw(self, reading: Reading) -> Reading:
        """A new move is likelier if its dice have just been thrown."""
        if not self._throw or reading.continues:
            return reading
        is_for_it = self._kind(reading).dice(self._trip(reading).board).count == len(self._throw.dice)
        return replace(reading, cost=reading.cost - _ITS_DICE_THROWN) if is_for_it else reading

    def possible(self, listed: Iterable[Reading], named: bool = False) -> list[Reading]:
        def is_possible(reading: Reading) -> bool:
            if self._is_arrival(reading):
                return True
            trip = self._trip(reading)
            return bool(trip.places) and (named or self._kind(reading).offered(trip.board))

        return sorted(filter(is_possible, listed), key=lambda each: each.cost)

    def _second_move(self, reading: Reading) -> list[Ruling]:
        """Only a plain move can be taken up again, to spend what is left of it."""
        kind, plain = self._kind(reading), self._state.system.plain_move
        if not reading.again or self._intent or kind is plain or kind.when.slot != plain.when.slot:
            return []
        if self._latest and kind.id == self._latest.kind and not kind.slip_of:
            return []
        return self._state.house.heeding([Ruling("GEN-2", "illegal", "It has made its move already in this turn")])

    def _first_sight_of(self, reading: Reading) -> tuple[float, list[Ruling]]:
        """How far over it is sure to be, and what it needed and lacked. That is quick, and rules most readings out."""
        kind, trip = self._kind(reading), self._trip(reading)
        return least_over(kind, trip), breaches(self._state.house.heeding(kind.needs(trip.board)))

    def _glance_at(self, reading: Reading) -> Glance:
        seen = glance(self._kind(reading), self._trip(reading))
        return replace(seen, unmet=seen.unmet + breaches(self._second_move(reading)))

    def _judge(self, reading: Reading) -> Judged:
        judged = judge_move(self._kind(reading), self._trip(reading))
        return replace(judged, rulings=judged.rulings + self._second_move(reading))

    def _may_be_legal(self, reading: Reading) -> bool:
        if self._is_arrival(reading):
            return placing.best_way(self._state, self.act_for(reading)).is_legal
        over, unmet = self._at_first_sight(reading)
        return over <= 0 and not unmet and self._glance(reading).may_be_legal

    def _is_legal(self, reading: Reading) -> bool:
        if not self._may_be_legal(reading):
            return False
        if self._is_arrival(reading):
            return True
        judged, act = self._judged(_whatever_it_costs(reading)), self.act_for(reading)
        # What goes beyond the roll that it was begun on is more likely another move, such as a pile-in.
        rolled = thrown_rolls.as_thrown(self._state, act, judged) if reading.continues and act.throw_is_sure else None
        return (rolled or judged).is_legal

    def _breaches_misfit(self, reading: Reading) -> list[float]:
        """How badly each sort of breach fits this reading, with going too far counted as one."""
        if self._is_arrival(reading):
            call, board = self._state.call_on(self.act_for(reading)), self._state.board(self._unit)
            if call and call.is_fault:
                return [0]
            return [_CROWDING if self._state.system.melee.foes(board) else _TOO_FAR]
        seen = self._glance(reading)
        sorts = [(seen.over > 0, _TOO_FAR), (seen.crowding, _CROWDING), (seen.ill_ended, _ILL_ENDED)]
        unmet = _NOT_FIGHTING if self._kind(reading).when.either_side else _UNMET
        misfits = [unmet for _ in seen.unmet] + [misfit for found, misfit in sorts if found]
        return misfits or [_TOO_FAR]  # its path was

    def _misfit(self, reading: Reading) -> float:
        if self._is_arrival(reading):
            return sum(self._breaches_misfit(reading))
        seen = self._glance(reading)
        short = max((_NOWHERE_NEAR if each.margin is None else -each.margin for each in seen.ill_ended), default=0)
        return sum(self._breaches_misfit(reading)) + _FOR_EACH_INCH * in_inches(max(seen.over, 0) + short)

    def _least_misfit(self, reading: Reading) -> float:
        if self._is_arrival(reading):
            return 0
        over, unmet = self._at_first_sight(reading)
        too_far = _TOO_FAR + _FOR_EACH_INCH * in_inches(over) if over > 0 else 0
        return max(too_far + _UNMET * len(unmet), _TOO_FAR)

    def _likeliest_fault(self, illegal: Sequence[Reading]) -> Reading | None:
        """With its full cost."""
        timely = [each for each in illegal if each.cost <= illegal[0].cost + _SIMILARLY_TIMED and not each.out_of_turn]
        best, least = None, math.inf
        for reading in sorted(timely, key=lambda each: self._least_misfit(each) + each.cost / 4):
            if self._least_misfit(reading) + reading.cost / 4 >= least:
                break
            if (blame := self._misfit(reading) + reading.cost / 4) < least:
                best, least = reading, blame
        if best is None:
            return None
        further = sum(sorted(self._breaches_misfit(best))[:-1])
        timing = max(best.cost - (self._state.system.kinds[best.kind].when.rarity or 0), 0)
        return replace(best, cost=FAULT + timing / 2 + min(further, _MOST_MISFIT))

    def _rival(self, chosen: Reading, options: Sequence[Reading]) -> Reading | None:
        """The best reading that puts the game somewhere else."""
        for other in (each for each in options if each.turn != chosen.turn or each.out_of_turn != chosen.out_of_turn):
            if other.cost - chosen.cost > _WORTH_KEEPING:
                break
            if self._may_be_legal(other):
                return replace(other, cost=max(other.cost - chosen.cost, 0))
        return None

    def explained_as(self, reading: Reading, rival: Reading | None = None, asks: bool = False) -> Explanation:
        judged = None if self._is_arrival(reading) else self._judged(_whatever_it_costs(reading))
        return Explanation(reading, self.act_for(reading), judged, rival, asks)

    def best(self, options: Sequence[Reading]) -> Explanation:
        illegal = list(takewhile(lambda reading: not self._is_legal(reading), options))
        legal = next(iter(options[len(illegal) :]), None)
        fault = None if legal and legal.cost < _BEYOND_DOUBT else self._likeliest_fault(illegal)
        if not legal:
            return self.explained_as(fault or options[0])
        if not fault:
            return self.explained_as(legal, self._rival(legal, options))
        margin = fault.cost - legal.cost
        if margin < -_TOO_CLOSE:
            return self.explained_as(fault, replace(legal, cost=-margin))
        as_a_fault = replace(fault, cost=max(margin, 0))
        if margin < _TOO_CLOSE:
            return self.explained_as(legal, as_a_fault, asks=True)
        had_not_moved_on = position(self._state, fault.turn) < position(self._state, legal.turn)
        rivals = filter(None, [self._rival(legal, options), as_a_fault if had_not_moved_on else None])
        return self.explained_as(legal, min(rivals, key=lambda each: each.cost, default=None))


def _whatever_it_costs(reading: Reading) -> Reading:
    return replace(reading, cost=0)
