"""When an act could have happened, and how much that would ask us to believe.

Every figure here is a cost: each 1 makes a reading about three times less likely.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from referee.game.records import Turn
from referee.game.state import State
from referee.rules.core.board import MOVEMENT
from referee.rules.core.units import opponent
from referee.rules.movement.kinds import When

FAULT = 8.0  # players break a rule in a few acts of a game, and a false alarm is worse than a miss
_NEW_TURN = 2.0  # just over a pile-in or a fall-back, which use up less if they are guessed wrongly
_ALL_IDLE = 5.0  # leaving a Movement phase in which nobody has moved
_ALL_IDLE_ALTERNATING = 11.0  # likewise, where nothing else marks the end of a round
_NOBODY_DIED = 1.0  # in a whole round
_TURN_UNSEEN = 7.0  # a player's whole turn that left no trace on the table
_TURN_OF_SHOOTING = 2.0  # one that left only casualties, or whose army is off the table
_STRAIGHT_AGAIN = 6.5  # the last unit to act in one turn is the first in its next, with nothing between
_GOING_BACK = 4.0  # to an earlier phase, for a unit that was forgotten
_MOVING_AFTER_LOSSES, _MOST_AFTER_LOSSES = 2.0, 5.0  # for each unit that lost models, since Overwatch is rare
_IDLE_AFTER_LOSSES = (1.0, 0.7, 0.4)  # by how many units lost models: the moving was over, however few had moved


def next_turn(state: State, turn: Turn) -> Turn:
    """At its first phase."""
    first, phase = turn.side if turn.first is None else turn.first, state.system.phases[0]
    if state.system.alternating:
        return Turn(turn.round + 1, 0, phase, 0)
    if turn.side == first:
        return Turn(turn.round, opponent(first), phase, first)
    return Turn(turn.round + 1, first, phase, first)


def position(state: State, turn: Turn) -> tuple[int, int]:
    """For putting turns in order. Setting up comes before everything."""
    phases = state.system.phases
    return (turn.index, phases.index(turn.phase)) if turn.phase in phases else (-1, 0)


def has_begun(state: State) -> bool:
    """Whether anybody has acted in round 1."""
    return state.turn.round > 1 or any(state.system.kinds[act.kind].when.phases for act in state.acts.values())


class Timing:
    """For one unit, as the game stands."""

    def __init__(self, state: State, unit: int) -> None:
        self._state, self._unit, self._side = state, unit, state.units[unit].side
        self._phases = state.system.phases
        self._losses = state.fresh_losses() - {unit}
        self.now = state.turn
        if self.now.first is None:  # whoever moves first has the first turn
            first = 0 if state.system.alternating else self._side
            self.now = replace(self.now, side=first, first=first)
        all_idle = _ALL_IDLE_ALTERNATING if state.system.alternating else _ALL_IDLE
        self._excused = _IDLE_AFTER_LOSSES[min(len(self._losses), len(_IDLE_AFTER_LOSSES) - 1)]
        self._idle = all_idle * self._excused * (state.idle_share(but=unit) if state.turn.first is not None else 1)

    def is_past_movement(self, phase: str) -> bool:
        return self._phases.index(phase) > self._phases.index(MOVEMENT)

    @property
    def _ending_movement(self) -> float:
        return 0 if self.is_past_movement(self.now.phase) else self._idle

    def within_the_turn(self, phase: str) -> float:
        if phase == MOVEMENT and self.is_past_movement(self.now.phase):
            return _GOING_BACK
        if phase == MOVEMENT:
            return min(_MOVING_AFTER_LOSSES * len(self._losses), _MOST_AFTER_LOSSES)
        if self._phases.index(phase) < self._phases.index(self.now.phase):
            return _GOING_BACK / 2
        return self._ending_movement

    def _straight_again(self) -> float:
        last = max(self._state.acts.values(), key=lambda act: act.touched, default=None)
        said = self._state.log[-1][1] if self._state.log else None
        was_last = (last and last.unit == self._unit) or (said and said.topic == "outcome" and said.unit == self._unit)
        return _STRAIGHT_AGAIN if was_last and not self._losses else 0

    def _skipping(self) -> float:
        """The opponent's whole turn."""
        state = self._state
        if any(state.units[unit].side == self._side for unit in state.fresh_losses()):
            return _TURN_OF_SHOOTING
        enemies = [squad for squad in state.squads if squad.unit.side != self._side and squad.size]
        if enemies and not any(squad.standing for squad in enemies):
            return _TURN_OF_SHOOTING + self._straight_again()
        return _TURN_UNSEEN + self._straight_again()

    def of(self, when: When) -> Iterator[tuple[Turn, float]]:
        """In this turn if it can be, and in the next in which it can."""
        state, now = self._state, self.now
        if not when.phases:
            if not (when.before_the_game and has_begun(state)):
                yield state.turn, 0
            return
        alternating = state.system.alternating
        if alternating or when.either_side or now.side == self._side:
            still_to_come = self._phases[self._phases.index(now.phase) :]
            phase = next((each for each in when.phases if each in still_to_come), when.phases[-1])
            yield replace(now, phase=phase), self.within_the_turn(phase)
        later, cost = next_turn(state, now), _NEW_TURN + self._ending_movement
        if alternating:
            cost += self._straight_again() + (0 if self._losses else _NOBODY_DIED)
        elif not when.either_side and later.side != self._side:
            later, cost = next_turn(state, later), cost + self._skipping()
        if self.is_past_movement(when.phases[0]):
            cost += _ALL_IDLE * self._excused
        yield replace(later, phase=when.phases[0]), cost
