"""The state after any step of a record, found from the nearest checkpoint."""

from __future__ import annotations

import threading
from collections import OrderedDict
from contextlib import suppress

from referee.game import events
from referee.game.state import State
from referee.record import checkpoints
from referee.record.checkpoints import UndoSteps
from referee.record.game_file import GameFile, NotSavedError
from referee.record.rows import Step
from referee.record.timeline import Timeline
from tabletop.errors import BadInputError

CHECKPOINT_STEPS = 100  # which take twice as long to apply as a checkpoint takes to read, and are three times its size
_RECENT_STATES = 2 * CHECKPOINT_STEPS  # so that stepping to and fro reads nothing again


def after(state: State, step: Step) -> State:
    try:
        return events.after(state, step.events)
    except LookupError as error:
        raise BadInputError("The game file is damaged: its record names something that it never saw.") from error


def _undo_steps_after(step: int, before: State, known: UndoSteps, now: State) -> UndoSteps:
    """An action that is new at this step either begins with it, or is the last action with this step joined to it."""
    if now.past is before.past:
        return known
    of_action = {id(action): steps for action, steps in zip(before.past, known, strict=True)}
    return tuple(
        of_action.get(id(action)) or ((*known[-1], step) if len(action.steps) > 1 else (step,)) for action in now.past
    )


class History:
    """Steps count from 1. Any thread may use it."""

    def __init__(self, file: GameFile, uses_checkpoints: bool = True) -> None:
        """With no use of checkpoints every step is read, so that damage anywhere is found at once."""
        self.file, self._lock, self._uses_checkpoints = file, threading.RLock(), uses_checkpoints
        self._waypoints = {0: State()}  # in place of checkpoints, where the file has none that this release can read
        self._recent = OrderedDict[int, State]()
        self.latest, self._timeline = State(), Timeline()
        self._undo_steps: UndoSteps = ()
        self._saved_at = 0
        with suppress(checkpoints.UnusableError):
            if uses_checkpoints and (saved := file.checkpoint_by(2**62, checkpoints.shape())):
                timeline = checkpoints.timeline_in(saved)
                self.latest, self._undo_steps = checkpoints.state_in(saved, self.as_it_was)
                self._timeline, self._saved_at = timeline, saved.step
        self.times = file.times(self._saved_at)
        self.catch_up()

    def catch_up(self) -> None:
        """Reads the steps that have been added since, in a game that is still being played."""
        with self._lock:
            for step in self.file.steps(len(self.times) + 1, commands=False):
                number, before, now = len(self.times) + 1, self.latest, after(self.latest, step)
                self._timeline.notice(number, before, step.events, now)
                self._undo_steps = _undo_steps_after(number, before, self._undo_steps, now)
                self.latest = now
                self.times.append(step.time)
                if number % CHECKPOINT_STEPS == 0:
                    self._waypoints[number] = now

    def keep_a_checkpoint(self) -> None:
        """Saves a checkpoint if one is due. The game is whole without it, so a full disk is no fault."""
        with self._lock:
            if self.file.step_count - self._saved_at < CHECKPOINT_STEPS:
                return
            self.catch_up()
            self._saved_at, self._waypoints = len(self.times), {0: State()}
            packed = checkpoints.packed(self._saved_at, self.latest, self._undo_steps, self._timeline)
            with suppress(NotSavedError):
                self.file.save_checkpoint(packed)

    def _nearest(self, step: int) -> tuple[int, State]:
        """The last state up to that step that can be had without applying any events."""
        known = {**self._waypoints, **self._recent, len(self.times): self.latest}
        last = max(number for number in known if number <= step)
        if self._uses_checkpoints and (saved := self.file.checkpoint_by(step, checkpoints.shape(), after=last)):
            with suppress(checkpoints.UnusableError):
                return saved.step, checkpoints.state_in(saved, self.as_it_was)[0]
        return last, known[last]

    def as_it_was(self, step: int) -> State:
        """The state after that step, as the players then saw it."""
        with self._lock:
            first, state = self._nearest(step)
            self._remember(first, state)
            for number, each in enumerate(self.file.steps(first + 1, step, commands=False), first + 1):
                self._remember(number, state := after(state, each))
                if (number - first) % CHECKPOINT_STEPS == 0:
                    self._waypoints[number] = state
            return state

    def _remember(self, step: int, state: State) -> None:
        self._recent[step] = state
        if len(self._recent) > _RECENT_STATES:
            self._recent.popitem(last=False)
