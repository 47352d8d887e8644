"""The one thread that owns the state and the file: decide, commit, apply, publish."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

from calibration.errors import BadInputError
from calibration.shapes import Array, Point
from referee.game.commands import Begin, Command
from referee.game.decide import decide
from referee.game.events import apply
from referee.game.state import State
from referee.record.game_file import GameFile, NotSavedError, Step
from referee.record.pictures import Patcher
from referee.record.replay import after


class LiveGame:
    """Any thread may read `state`, and may `submit`, which returns once the command is in the file."""

    def __init__(self, file: GameFile, size: Point) -> None:
        self._file, self._patcher, self._owner = file, Patcher(), ThreadPoolExecutor(1, "game")
        self.state = reduce(after, file.steps(), State())
        self.problem: str | None = None
        self.listeners: list[Callable[[State], None]] = []
        if not any(self.state.size):
            self.submit(Begin(size=size))
        elif self.state.size != size:
            raise BadInputError(f"{file.path} was played on a table of another size. Use its own calibration.")

    def submit(self, command: Command, picture: Array | None = None) -> None:
        self._owner.submit(self._carry_out, command, picture).result()

    def _carry_out(self, command: Command, picture: Array | None) -> None:
        step = Step(time.time(), command, decide(self.state, command))
        try:
            self._file.append(step, () if picture is None else self._patcher.patches(picture))
        except NotSavedError as error:
            self.problem = str(error)
            self._patcher.start_again()
            raise
        self.state, self.problem = apply(self.state, step.events), None
        for listener in self.listeners:
            listener(self.state)

    def close(self) -> None:
        self._owner.shutdown()
