"""The one thread that owns the state and the file: decide, commit, apply, publish."""

from __future__ import annotations

import contextlib
import logging
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

from hardware.workers import Worker
from referee.game.commands import Begin, Command, SeeThrow, SetLogo, SetPause, Sight, StopClock
from referee.game.decide import decide
from referee.game.state import State
from referee.record.game_file import GameFile, NotSavedError
from referee.record.history import History, after
from referee.record.pictures import Patcher
from referee.record.rows import Step
from referee.session.remembered.memory import Choices
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point

_FILE_CHECK_S = 0.25  # a look costs one system call, and a crash within this time of a deletion loses the game
_AFTER_FAILURE_S = 2  # since each try may write the whole game

log = logging.getLogger(__name__)


class LiveGame:
    """Any thread may read `state`, and may `submit`, which returns once the command is in the file."""

    def __init__(self, file: GameFile, size: Point, keeps_pictures: bool = True) -> None:
        self.file, self._patcher, self._owner = file, Patcher(), ThreadPoolExecutor(1, "game")
        self._history = History(file)
        self.state = self.opened_as = self._history.latest
        self.step_problem: str | None = None  # until the next step
        self._file_problem: str | None = None
        self._pictureless, self._keeps_pictures = False, keeps_pictures
        self._opened = time.time()
        self.listeners: list[Callable[[State], None]] = []
        if not any(self.state.size):
            self.submit(Begin(size=size))
        elif self.state.size != size:
            raise BadInputError(f"{file.path} was played on a table of another size. Use its own calibration.")
        self._file_watcher = Worker("check on the game file", self._check_the_file)
        self._file_watcher.start()

    @property
    def problem(self) -> str | None:
        return self._file_watcher.failure or self._file_problem or self.step_problem

    def _check_the_file(self) -> float:
        """A table can rest for many minutes, so a file that has gone cannot wait for the next step."""
        try:
            self.file.stay_at_its_path()
        except NotSavedError as error:
            self._file_problem = str(error)
            return _AFTER_FAILURE_S
        if self._file_problem and self._file_problem == self.step_problem:
            self.step_problem = None
        self._file_problem = None
        return _FILE_CHECK_S

    def submit(self, command: Command, pictures: Mapping[int, Array] | None = None, t: float | None = None) -> None:
        """`pictures` are by the camera's number. `t` is the time in a recording, if it is not happening now."""
        when = time.time() if t is None else self._opened + t
        if logo := self._usual_logo(command):
            self._owner.submit(self._carry_out, SetLogo(face=logo), {}, when).result()
        kept = pictures if pictures and self._keeps_pictures else {}
        self._owner.submit(self._carry_out, command, kept, when).result()

    def add_pictures(self, pictures: Mapping[int, Array]) -> None:
        """From cameras that were too late for the last step, and show the same table."""
        if self._keeps_pictures:
            self._owner.submit(self._save_pictures, pictures).result()

    def _save_pictures(self, pictures: Mapping[int, Array]) -> None:
        if self.file.has_room_for_pictures:
            try:
                self.file.add_to_last_step(self._patcher.patches(pictures))
            except NotSavedError:  # the next step says so, if it cannot be saved either
                self._patcher.dropped(pictures)

    def resume(self) -> None:
        """After a restart. The clock stops as of the last step, so that nobody pays for the time between."""
        if self.state.clock and (self.state.clock.is_running or self.state.clock.held):
            self._owner.submit(self._carry_out, StopClock(), {}, self.file.last_time or 0).result()
        if self.state.sighted:
            self.submit(SetPause(paused="resumed"))

    def _usual_logo(self, command: Command) -> int | None:
        """As the players said in an earlier game, when this one first sees a logo thrown."""
        if not isinstance(command, SeeThrow) or self.state.logo or all(die.face != "symbol" for die in command.dice):
            return None
        with contextlib.suppress(BadInputError):  # they are then asked again
            return Choices.recalled().logo
        return None

    def _decided(self, command: Command, when: float) -> Step:
        """A rule that fails must not stop the game: the table is still followed."""
        try:
            return Step(when, command, decide(self.state, command, when))
        except Exception as error:
            sighting = isinstance(command, Sight) and not command.unruled
            if isinstance(error, BadInputError) and not sighting:
                raise
            log.exception("A rule failed on %s", command.do)
            if sighting:
                return self._decided(command.model_copy(update={"unruled": True}), when)
            raise BadInputError(
                "The referee failed on that, and nothing has changed. Its log has the details."
            ) from error

    def _save(self, step: Step, pictures: Mapping[int, Array]) -> None:
        """When the disk fills, pictures give way to events."""
        if pictures and self.file.has_room_for_pictures:
            with contextlib.suppress(NotSavedError):
                self.file.append(step, self._patcher.patches(pictures))
                self._pictureless = False
                return
        if pictures:
            self._pictureless = True
        self.file.append(step, self._patcher.dropped(pictures))

    def _carry_out(self, command: Command, pictures: Mapping[int, Array], when: float) -> None:
        step = self._decided(command, when)
        try:
            self._save(step, pictures)
        except NotSavedError as error:
            self.step_problem = str(error)
            raise
        self.state = after(self.state, step)
        self.step_problem = (
            "The disk is nearly full. The game is saved, but its pictures are not." if self._pictureless else None
        )
        for listener in self.listeners:
            try:
                listener(self.state)
            except Exception:  # the step has happened, and the other listeners must still hear of it
                log.exception("A listener failed after %s", command.do)
                self.step_problem = "That is saved, but the referee then failed on it. Its log has the details."
        try:
            self._history.keep_a_checkpoint()
        except Exception:  # the game only opens more slowly without it
            log.exception("No checkpoint could be made after %s", command.do)

    def close(self) -> None:
        self._file_watcher.close()
        self._owner.shutdown()
