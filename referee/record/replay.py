"""A recorded game at any of its steps, and what happened when."""

from __future__ import annotations

import threading
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count
from pathlib import Path
from typing import Literal

from referee.follow.timing import position
from referee.game import events
from referee.game.events import Called, ModelsChanged, Rolled, Tapped
from referee.game.queries import turn_names
from referee.game.state import State
from referee.record.faults import FATES, Fault, Faults
from referee.record.game_file import GameFile, Step
from referee.record.pictures import assembled
from referee.record.retractions import Retractions
from referee.rules.core.board import OVER
from referee.rules.core.units import SIDE_NAMES
from tabletop.errors import BadInputError
from tabletop.shapes import Array

_CHECKPOINT_STEPS = 20


@dataclass(frozen=True)
class Mark:
    """Something on the timeline. For a call, `before` is the last step before its unit was touched."""

    step: int
    kind: Literal["turn", "phase", "call", "fault", "roll"]
    text: str
    call: int | None = None
    before: int | None = None
    turn: str = ""  # these two are only for `Replay.faults`
    outcome: str = ""


def after(state: State, step: Step) -> State:
    try:
        return events.after(state, step.events)
    except LookupError as error:
        raise BadInputError("The game file is damaged: its record names something that it never saw.") from error


def _turn_name(state: State) -> str:
    turn = state.turn
    if state.setting_up:
        return "The end" if turn.phase == OVER else "Setting up"
    takes_turns = not state.system.alternating and turn.first is not None
    return f"Round {turn.round}, {SIDE_NAMES[turn.side]}" if takes_turns else f"Round {turn.round}"


def _is_undone_by(entered: State, now: State) -> bool:
    if now.setting_up or entered.rules != now.rules:
        return False
    return entered.turn.phase == OVER or position(now, entered.turn) > position(now, now.turn)


class Replay:
    """Steps count from 1."""

    def __init__(self, file: GameFile) -> None:
        self.file, self._lock = file, threading.Lock()
        self.times: list[float] = []
        self.retractions = Retractions()
        self._faults = Faults()
        self._marks: list[Mark] = []
        self.latest = State()
        self._entered: list[tuple[State, Mark]] = []  # each turn and phase that the game has not gone back on
        self._checkpoints = [self.latest]
        self._touched: dict[int, int] = {}
        self.catch_up()
        if not self.times:
            raise BadInputError(f"Nothing was played in {file.path}.")

    @property
    def marks(self) -> list[Mark]:
        """But for those of calls that were later taken back."""
        with self._lock:
            retracted = self.retractions.calls
            return [mark for mark in self._marks if mark.call not in retracted]

    @property
    def fault_histories(self) -> list[Fault]:
        with self._lock:
            return [replace(fault) for fault in self._faults.all]

    @property
    def faults(self) -> list[Mark]:
        """One for each, where it was first called, with what became of it. Those that were taken back are here too."""
        histories = self.fault_histories
        with self._lock:
            marks = {mark.call: mark for mark in self._marks if mark.kind == "fault"}
        return [
            replace(marks[each.first], turn=turn_names.turn_name(self.latest, each.call.turn), outcome=each.outcome)
            for each in histories
        ]

    def mark_of(self, call: int) -> Mark:
        """Even if the call was later taken back."""
        with self._lock:
            if not (mark := next((each for each in self._marks if each.call == call), None)):
                raise BadInputError("This game has no such ruling.")
            return mark

    def catch_up(self) -> None:
        """With a game that is still being played."""
        with self._lock:
            for step in self.file.steps(len(self.times) + 1, commands=False):
                before, self.latest = self.latest, after(self.latest, step)
                self.times.append(step.time)
                self._marks += self._marks_of(before, step)
                self.retractions.notice(before, step.events)
                self._faults.notice(before, step.events, self.latest, self.retractions.withdrawn)
                if len(self.times) == 1 or before.turn != self.latest.turn:
                    self._mark_the_turn()
                if len(self.times) % _CHECKPOINT_STEPS == 0:
                    self._checkpoints.append(self.latest)

    def _marks_of(self, before: State, step: Step) -> Iterator[Mark]:
        number, now, calls = len(self.times), self.latest, count(before.counts.calls + 1)
        for event in step.events:
            if isinstance(event, ModelsChanged) and not isinstance(step.events[0], Tapped):
                fresh = before.turn != now.turn
                touched = {now.host_of(model.unit): number for model in event.models if model.unit}
                self._touched = touched if fresh else touched | self._touched
            elif isinstance(event, Rolled):
                yield Mark(number, "roll", f"{event.throw.why}: {event.throw.roll}")
            elif isinstance(event, Called):
                call = event.call
                text = f"{now.title(call.unit)}: " if call.unit and call.unit in now.units else ""
                text += f"{FATES[call.fate]}. {call.text}" if call.fate else call.text
                untouched = max(self._touched.get(call.unit or 0, number) - 1, 1)
                yield Mark(number, "fault" if call.is_fault else "call", text, next(calls), untouched)

    def _mark_the_turn(self) -> None:
        now = self.latest
        while self._entered and _is_undone_by(self._entered[-1][0], now):
            self._marks.remove(self._entered.pop()[1])
        before = self._entered[-1][0] if self._entered else None
        same_turn = before and (before.turn.index, before.setting_up) == (now.turn.index, now.setting_up)
        if before and same_turn:  # whose first turn it is may only now be known
            index = max(n for n, (_, mark) in enumerate(self._entered) if mark.kind == "turn")
            state, mark = self._entered[index]
            self._entered[index] = (state, replace(mark, text=_turn_name(now)))
            self._marks[self._marks.index(mark)] = self._entered[index][1]
        if not (before and same_turn and before.turn.phase == now.turn.phase):
            phase = now.turn.phase.replace("_", " ")
            mark = (
                Mark(len(self.times), "phase", phase) if same_turn else Mark(len(self.times), "turn", _turn_name(now))
            )
            first_of_the_step = bisect_left(self._marks, mark.step, key=lambda each: each.step)
            self._marks.insert(first_of_the_step, mark)
            self._entered.append((now, mark))

    def as_it_was(self, step: int) -> State:
        """After that step, as the players then saw it."""
        checkpoint = step // _CHECKPOINT_STEPS
        since = self.file.steps(checkpoint * _CHECKPOINT_STEPS + 1, step, commands=False)
        return reduce(after, since, self._checkpoints[checkpoint])

    def state_after(self, step: int, keeping: int | None = None) -> State:
        """With no card for a call that was later taken back, but for the one with the number `keeping`."""
        state = self.as_it_was(step)
        with self._lock:
            return self.retractions.left_out_of(state, keeping)

    def picture_after(self, step: int, camera: int = 0) -> Array | None:
        return assembled(self.file.patches(step, camera))

    def pictures_after(self, step: int) -> dict[int, Array]:
        """From each camera that has one."""
        pictures = {camera: self.picture_after(step, camera) for camera in self.file.cameras}
        return {camera: picture for camera, picture in pictures.items() if picture is not None}

    def ends_of(self, *kinds: str) -> list[int]:
        """The last step of each turn or phase."""
        return sorted({mark.step - 1 for mark in self.marks if mark.kind in kinds} - {0} | {len(self.times)})


def open_replay(path: Path) -> Replay:
    """Its file is the caller's to close."""
    with ExitStack() as stack:
        replay = Replay(stack.enter_context(closing(GameFile(path))))
        stack.pop_all()
    return replay
