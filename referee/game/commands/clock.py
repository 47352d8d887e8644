"""The chess clock. Players hand it over for saves and the like too, so pressing it ends no turn."""

from __future__ import annotations

from dataclasses import replace

from referee.game.commands import PressClock, SetClock, StopClock
from referee.game.draft import Draft, require
from referee.game.events import ClockSet
from referee.game.records import Clock
from referee.game.state import State
from referee.rules.core.board import OVER
from referee.rules.core.units import Side, opponent


def _set(draft: Draft, clock: Clock | None) -> None:
    if clock != draft.state.clock:
        draft.emit(ClockSet(clock=clock))


def speaker(side: Side | None, by: Side | None) -> Side:
    """A phone speaks for its own side unless it names the other. The main screen has to name one."""
    named = by if side is None else side
    require(named is not None, "Say which player that is for.")
    assert named is not None
    return named


def set_clock(draft: Draft, command: SetClock) -> None:
    allowed, clock = 60 * command.minutes, draft.state.clock
    _set(draft, replace(clock or Clock(allowed), allowed=allowed) if allowed else None)


def hand_to(draft: Draft, side: Side) -> None:
    clock = draft.state.clock
    if clock and clock.running_for != side and draft.state.turn.phase != OVER:
        _set(draft, replace(clock.stopped(draft.now), side=side, since=draft.now))


def press(draft: Draft, command: PressClock) -> None:
    require(draft.state.clock, "Set the clock first.")
    require(draft.state.turn.phase != OVER, "The game is over.")
    hand_to(draft, opponent(speaker(command.side, command.by)))


def stop(draft: Draft, _command: StopClock) -> None:
    if clock := draft.state.clock:
        _set(draft, clock.stopped(draft.now))


def keep_up(draft: Draft, before: State) -> None:
    """The clock stops with the game. It runs on after a pause that players called, but waits after a restart."""
    state = draft.state
    if not (clock := state.clock):
        return
    if state.turn.phase == OVER:
        _set(draft, clock.stopped(draft.now))
    elif state.paused and clock.is_running:
        _set(draft, replace(clock.stopped(draft.now), held=state.paused == "by_players"))
    elif clock.held and before.paused and not state.paused:
        _set(draft, replace(clock, since=draft.now, held=False))


def restore(draft: Draft, before: Clock | None, after: Clock | None) -> None:
    """Undoes a change to the clock. If nobody has pressed it since, the time counts against whoever had it before."""
    now = draft.state.clock
    if before == after:
        return
    if now and now == after and before and before.is_running and not now.is_running:
        _set(draft, replace(now, since=draft.now))  # the game had ended, and nobody pays for the time since
    elif now == after or not before:
        _set(draft, before)
    elif now and after:
        _set(draft, replace(now, allowed=before.allowed))
