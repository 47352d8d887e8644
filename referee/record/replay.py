"""A recorded game as players look back on it: its marks, its faults, and its table at any step."""

from __future__ import annotations

from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from referee.game.queries import turn_names
from referee.game.state import State
from referee.record.faults import Fault
from referee.record.game_file import GameFile
from referee.record.history import History
from referee.record.pictures import assembled
from referee.record.timeline import Mark
from tabletop.errors import BadInputError
from tabletop.shapes import Array


class Replay(History):
    def __init__(self, file: GameFile, uses_checkpoints: bool = True) -> None:
        super().__init__(file, uses_checkpoints)
        if not self.times:
            raise BadInputError(f"Nothing was played in {file.path}.")

    @property
    def retracted(self) -> set[int]:
        """The numbers of the calls that were later taken back."""
        with self._lock:
            return self._timeline.retractions.calls

    @property
    def marks(self) -> list[Mark]:
        """The timeline's marks, but for those of calls that were later taken back."""
        with self._lock:
            retracted = self.retracted
            return [mark for mark in self._timeline.marks if mark.call not in retracted]

    @property
    def fault_histories(self) -> list[Fault]:
        with self._lock:
            return [replace(fault) for fault in self._timeline.faults.all]

    @property
    def faults(self) -> list[Mark]:
        """A mark where each fault was first called, with what became of it, even if it was taken back."""
        histories = self.fault_histories
        with self._lock:
            marks = {mark.call: mark for mark in self._timeline.marks if mark.kind == "fault"}
        return [
            replace(marks[each.first], turn=turn_names.turn_name(self.latest, each.call.turn), outcome=each.outcome)
            for each in histories
        ]

    def mark_of(self, call: int) -> Mark:
        """Finds a call's mark, even if the call was later taken back."""
        with self._lock:
            if not (mark := next((each for each in self._timeline.marks if each.call == call), None)):
                raise BadInputError("This game has no such ruling.")
            return mark

    def state_after(self, step: int, keeping: int | None = None) -> State:
        """The state with no card for a call that was later taken back, but for the call numbered `keeping`."""
        state = self.as_it_was(step).but(past=())  # nothing is undone in a replay
        with self._lock:
            return self._timeline.retractions.left_out_of(state, keeping)

    def picture_after(self, step: int, camera: int = 0) -> Array | None:
        return assembled(self.file.patches(step, camera))

    def pictures_after(self, step: int) -> dict[int, Array]:
        """The picture at that step from each camera that has one."""
        pictures = {camera: self.picture_after(step, camera) for camera in self.file.cameras}
        return {camera: picture for camera, picture in pictures.items() if picture is not None}

    def ends_of(self, *kinds: str) -> list[int]:
        """The last step of each turn or phase."""
        return sorted({mark.step - 1 for mark in self.marks if mark.kind in kinds} - {0} | {len(self.times)})


def open_replay(path: Path, uses_checkpoints: bool = True) -> Replay:
    """Opens a game to look back on. Its file is the caller's to close."""
    with ExitStack() as stack:
        replay = Replay(stack.enter_context(closing(GameFile(path))), uses_checkpoints)
        stack.pop_all()
    return replay
