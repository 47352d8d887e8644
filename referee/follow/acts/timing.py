"""When an act could have happened, and what each such moment asks us to believe about the rest of the game."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from referee.follow import priors
from referee.follow.account import TOLD, Account
from referee.follow.look import Look
from referee.follow.records import Turn
from referee.rules.core.board import MOVEMENT
from referee.rules.core.units import SIDES, opponent
from referee.rules.movement.kinds import CHARGED, When

_TOO_EARLY = 0.7  # where both armies move in one phase, losses with so many units idle do not show that it is over


def next_turn(account: Account, turn: Turn) -> Turn:
    """The turn after this one, at its first phase."""
    first, phase = turn.side if turn.first is None else turn.first, account.system.phases[0]
    if account.system.alternating:
        return Turn(turn.round + 1, 0, phase, 0)
    if turn.side == first:
        return Turn(turn.round, opponent(first), phase, first)
    return Turn(turn.round + 1, first, phase, first)


def position(account: Account, turn: Turn) -> tuple[int, int]:
    """For putting turns in order. Setting up comes before everything."""
    phases = account.system.phases
    return (turn.index, phases.index(turn.phase)) if turn.phase in phases else (-1, 0)


def has_begun(account: Account) -> bool:
    """Whether anybody has acted in round 1."""
    return account.turn.round > 1 or any(account.way_of(act).when.phases for act in account.acts.values())


def _standing_still(idle: int, able: int) -> float:
    """Some of an army holds its ground in most turns, but seldom more than half of it."""
    return min(priors.EACH_IDLE * max(idle - (able + 1) // 2, 0), priors.MOST_FOR_IDLING)


def _by_count(costs: Sequence[float], count: int) -> float:
    """The last stands for any higher count."""
    return costs[min(count, len(costs) - 1)]


class Timing:
    """The moments at which one unit could act, as the account stands."""

    def __init__(self, account: Account, unit: int, look: Look | None = None) -> None:
        self._account, self._unit, self._side = account, unit, account.units[unit].side
        self._phases, self._latest = account.system.phases, look and look.no_later_than
        self._on_the_clock = look.on_the_clock if look else None
        self.losses = account.fresh_losses() - {unit}
        self.now = account.turn
        if self.now.first is None:  # whoever moves first has the first turn
            first = 0 if account.system.alternating else self._side
            if self._latest and self._latest.first is not None:
                first = self._latest.first
            self.now = replace(self.now, side=first, first=first)
        self._excused = _by_count(priors.IDLE_AFTER_LOSSES, len(self.losses))
        idle, able = account.idle_units(but=unit) if account.turn.first is not None else (1, 1)
        if account.system.alternating and idle > _TOO_EARLY * able:
            self._excused = 1
        all_idle = priors.ALL_IDLE_ALTERNATING if account.system.alternating else priors.ALL_IDLE
        self._idle = self._excused * all_idle * idle / max(able, 1) + _standing_still(idle, able)
        self._idle = min(self._idle, _by_count(priors.MOST_IDLE_AFTER_LOSSES, len(self.losses)))
        self._share_left, self._idle_units = (idle + 1) / (able + 1), (idle, able)
        self._moments: dict[Hashable, list[tuple[Turn, float]]] = {}

    def being_next(self, when: When, turn: Turn) -> float:
        """The fewer units are left to move, the likelier it is that this one is next. That is a saving."""
        is_over = bool(self.losses) or self.is_past_movement(self.now.phase)
        was_waiting = self._unit not in self._account.moved_this_turn
        if when.slot != MOVEMENT or turn.index != self.now.index or is_over or not was_waiting:
            return 0
        return max(math.log(self._share_left), -priors.LAST_TO_MOVE)

    @cached_property
    def at_this_moment(self) -> Turn:
        return replace(self._account.turn, phase=self._account.phase)

    @property
    def is_its_turn(self) -> bool:
        return self._account.system.alternating or self.now.side == self._side

    @property
    def suits_an_ability(self) -> bool:
        """In its own turn an extra move mostly follows shooting. In the other it answers something."""
        account = self._account
        if self.is_its_turn:
            last = account.last_touched
            is_between_charges = bool(last and CHARGED in last.leaves and last.turn == self.now)
            has_shot = bool(self.losses) or (self.is_past_movement(self.now.phase) and not is_between_charges)
            return has_shot and not account.system.alternating
        return bool(account.fresh_losses()) or any(act.turn.index == self.now.index for act in account.acts.values())

    def is_past_movement(self, phase: str) -> bool:
        return self._phases.index(phase) > self._phases.index(MOVEMENT)

    @property
    def ending_the_turn(self) -> float:
        return priors.NEW_TURN + (0 if self.is_past_movement(self.now.phase) else self._idle)

    @cached_property
    def _bloodless(self) -> float:
        """The cost of the turn ending with nobody lost. Armies are often out of range in the first round."""
        account = self._account
        if self.losses or account.has_lost_any():
            return 0
        standing = sum(count for _, (count, _) in account.head_count)
        return priors.NOBODY_DIED * min(standing / priors.MODELS_FOR_A_DEATH, 1) / (2 if self.now.round == 1 else 1)

    def within_the_turn(self, phase: str) -> float:
        if self._phases.index(phase) < self._phases.index(self.now.phase):
            return priors.GOING_BACK / (2 if self.is_past_movement(phase) else 1)
        if not self.is_past_movement(phase):
            return min(priors.MOVING_AFTER_LOSSES * len(self.losses), priors.MOST_AFTER_LOSSES)
        cost = self.ending_the_turn - priors.NEW_TURN
        cost = cost if self._account.system.alternating else min(cost, priors.MOST_IDLE_WITHIN_A_TURN)
        if phase != self._account.system.deadly_phases[0] and not self.is_past_movement(self.now.phase):
            cost += priors.OF_DEATHS_BY_SHOOTING * self._bloodless
        return cost

    @cached_property
    def _bloodied(self) -> set[int]:
        """The units that have just lost models. This one counts if all the rest of it has moved on without them."""
        party = self._account.party(self._unit)
        has_left_them = len(party.shifted) == len(party.seen) and all(m.dead_odds is None for m in party.shifted)
        went_earlier = all(model.dead_odds is not None or model.status == "casualty" for model in party.lost)
        return self._account.fresh_losses() if party.seen and has_left_them and went_earlier else self.losses

    def straight_again(self) -> float:
        last = self._account.last_touched
        return priors.STRAIGHT_AGAIN if last and last.unit == self._unit and not self._bloodied else 0

    def same_side_again(self) -> float:
        account = self._account
        if account.system.alternating and self._on_the_clock is not None:
            return 0 if self._on_the_clock == self._side else priors.SAME_SIDE_AGAIN
        last = account.last_touched
        is_again = account.system.alternating and last and account.units[last.unit].side == self._side
        return priors.SAME_SIDE_AGAIN if is_again else 0

    def _coming_to_a_halt(self, turn: Turn, idle: int, able: int) -> float:
        """The cost of so many units standing still in that turn, if most were on the move a round before."""
        account = self._account
        sides = SIDES if account.system.alternating else (turn.side,)
        movers = sum(account.units[unit].side in sides for unit in account.moved_in(turn.index - len(SIDES)))
        share_before = min(movers / max(sum(account.units_in_view[side] for side in sides), 1), 1)
        fall = share_before - (1 - idle / max(able, 1))
        return priors.HALTING * max(fall - priors.USUAL_FALL, 0) * min(able / priors.UNITS_FOR_A_SHARE, 1)

    def _skipping(self, turn: Turn) -> float:
        """The cost of that whole turn having passed with no move."""
        account, standing = self._account, self._account.units_in_view[turn.side]
        has_shot = any(account.units[unit].side != turn.side for unit in self._bloodied)
        is_off_the_table = not standing and any(unit.side == turn.side for unit in account.units.values())
        cost = priors.TURN_OF_SHOOTING if has_shot or is_off_the_table else priors.TURN_UNSEEN
        cost += _standing_still(standing, standing) + self._coming_to_a_halt(turn, standing, standing)
        return cost + self.straight_again()

    @property
    def _with_no_tap(self) -> float:
        """The cost of a new turn that nobody announced. The clock is also handed over for saves, so only its not
        having been pressed is telling."""
        told = self._account.facts.get(TOLD)
        is_off_the_clock = self._on_the_clock not in (None, self._side) and not self._account.system.alternating
        is_untold = bool(told) and self.now.index - (told or 0) in (0, 1)
        return priors.CLOCK_NOT_PRESSED * is_off_the_clock + priors.NOT_TOLD * is_untold

    @property
    def _ending_the_round(self) -> float:
        """The cost of that, where players alternate."""
        return min(self.ending_the_turn + self._bloodless + self.straight_again(), priors.MOST_FOR_A_ROUND)

    @cached_property
    def _on_to_the_next_turn(self) -> float:
        account, cost = self._account, self._with_no_tap + self._coming_to_a_halt(self.now, *self._idle_units)
        if not account.system.alternating:
            return cost + self.ending_the_turn + self._bloodless
        ordered = {sheet.order[1] for sheet in account.sheets.values() if sheet.order}
        return cost + self._ending_the_round + priors.NO_NEW_ORDERS * (max(ordered, default=0) == self.now.round)

    def _suits(self, when: When, turn: Turn) -> bool:
        if self._account.system.alternating:
            return True
        return not when.only_enemy if turn.side == self._side else when.either_side

    def _all_of(self, when: When) -> Iterator[tuple[Turn, float]]:
        account, now = self._account, self.now
        if self._suits(when, now):
            still_to_come = self._phases[self._phases.index(now.phase) :]
            phase = next((each for each in when.phases if each in still_to_come), when.phases[-1])
            yield replace(now, phase=phase), self.within_the_turn(phase)
        later, cost = next_turn(account, now), self._on_to_the_next_turn
        if not self._suits(when, later):
            later, cost = next_turn(account, later), cost + self._skipping(later)
        if self.is_past_movement(when.phases[0]) or when.only_enemy:
            cost += priors.ALL_IDLE * self._excused + _standing_still(*[account.units_in_view[later.side]] * 2)
        cost += priors.PAST_THE_LAST_ROUND if later.round > account.system.rounds(account.house) else 0
        yield replace(later, phase=when.phases[0]), cost

    def of_an_arrival(self, when: When) -> list[tuple[Turn, float]]:
        """Reserves mostly wait for round 2, so where players alternate, they suggest it however little has moved."""
        may_be_over = self._account.system.alternating and self.now.round == 1 and self._account.moved_this_turn
        saving = max(self._ending_the_round - priors.MOST_BEFORE_RESERVES, 0) if may_be_over else 0
        return [(turn, cost - saving * (turn.round > 1)) for turn, cost in self.of(when)]

    def of(self, when: When) -> list[tuple[Turn, float]]:
        """Each moment for such an act, with its cost: in this turn if it can be, and in the next in which it can."""
        if not when.phases:
            return (
                []
                if when.before_the_game and has_begun(self._account)
                else [(self._account.turn if when.before_the_game else self.at_this_moment, 0)]
            )
        if (key := (when.phases, when.either_side, when.only_enemy)) not in self._moments:
            latest = self._latest.index if self._latest else math.inf
            self._moments[key] = [(turn, cost) for turn, cost in self._all_of(when) if turn.index <= latest]
        return self._moments[key]
