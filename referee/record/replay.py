"""A recorded game at any of its steps, and what happened when."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import reduce
from itertools import count
from pathlib import Path
from typing import Literal

from calibration.errors import BadInputError
from calibration.shapes import Array
from referee.game import undo
from referee.game.commands import Sight
from referee.game.events import Called, ModelsChanged, Rolled
from referee.game.state import State
from referee.record.game_file import GameFile, Step
from referee.record.pictures import assembled
from referee.rules.board import SIDE_NAMES
from referee.rules.system import OVER

_CHECKPOINT_STEPS = 20


@dataclass(frozen=True)
class Mark:
    """Something on the timeline. For a call, `before` is the last step before its unit was touched."""

    step: int
    kind: Literal["turn", "phase", "call", "fault", "roll"]
    text: str
    call: int | None = None
    before: int | None = None


def after(state: State, step: Step) -> State:
    try:
        return undo.after(state, step.command, step.events)
    except LookupError as error:
        raise BadInputError("The game file is damaged: its record names something that it never saw.") from error


def turn_name(state: State) -> str:
    if state.setting_up:
        return "The end" if state.phase == OVER else "Setting up"
    return f"Round {state.round}" + f", {SIDE_NAMES[state.side]}" * (not state.system.uses_orders)


class Replay:
    """Steps count from 1."""

    def __init__(self, file: GameFile) -> None:
        self.file, self._lock = file, threading.Lock()
        self.times: list[float] = []
        self.marks: list[Mark] = []
        self.latest = State()
        self._checkpoints = [self.latest]
        self._touched: dict[int | None, int] = {}
        self.catch_up()
        if not self.times:
            raise BadInputError(f"Nothing was played in {file.path}.")

    def catch_up(self) -> None:
        """With a game that is still being played."""
        with self._lock:
            for step in self.file.steps(len(self.times) + 1, sightings=False):
                before, self.latest = self.latest, after(self.latest, step)
                self.times.append(step.time)
                self.marks += self._marks(before, step)
                if len(self.times) % _CHECKPOINT_STEPS == 0:
                    self._checkpoints.append(self.latest)

    def _marks(self, before: State, step: Step) -> Iterator[Mark]:
        number, now, calls = len(self.times), self.latest, count(before.called + 1)
        for event in step.events:
            if isinstance(event, ModelsChanged) and isinstance(step.command, Sight):
                self._touched = {model.unit: number for model in event.models if model.unit} | self._touched
            elif isinstance(event, Rolled):
                yield Mark(number, "roll", f"{event.throw.why}: {event.throw.roll}")
            elif isinstance(event, Called):
                call = event.call
                text = f"{now.title(call.unit)}: " if call.unit and call.unit in now.units else ""
                text += "Waived. " * call.waived + call.text
                untouched = max(self._touched.get(call.unit, number) - 1, 1)
                yield Mark(number, "fault" if call.is_fault else "call", text, next(calls), untouched)
        if number == 1 or (before.round, before.side, before.phase) != (now.round, now.side, now.phase):
            self._touched, turn = {}, turn_name(now)
            yield (
                Mark(number, "phase", now.phase)
                if number > 1 and turn == turn_name(before)
                else Mark(number, "turn", turn)
            )

    def state_after(self, step: int) -> State:
        checkpoint = step // _CHECKPOINT_STEPS
        since = self.file.steps(checkpoint * _CHECKPOINT_STEPS + 1, step, sightings=False)
        return reduce(after, since, self._checkpoints[checkpoint])

    def picture_after(self, step: int) -> Array | None:
        return assembled(self.file.patches(step))

    def ends_of(self, *kinds: str) -> list[int]:
        """The last step of each turn or phase."""
        return sorted({mark.step - 1 for mark in self.marks if mark.kind in kinds} - {0} | {len(self.times)})


def open_replay(path: Path) -> Replay:
    """Its file is the caller's to close."""
    with ExitStack() as stack:
        replay = Replay(stack.enter_context(closing(GameFile(path))))
        stack.pop_all()
    return replay
