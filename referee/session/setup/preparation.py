"""Getting a table ready: its cameras, their calibration, the empty mat and the terrain."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence

from hardware.cameras.images import Size
from hardware.cameras.phones import Phones
from referee.session.remembered.folders import data_path
from referee.session.remembered.table import KnownCamera
from referee.session.setup.calibrating import Calibrating
from referee.session.setup.cameras import Cameras
from referee.session.setup.empty_mat import take_empty_mat
from referee.session.setup.task import Progress, Task
from referee.session.setup.terrain_layout import TerrainLayout
from tabletop.errors import BadInputError
from tabletop.shapes import Point


class Preparation:
    """Any thread may read it, and must hold `lock` to change it. What is handed in replaces what is remembered."""

    def __init__(self, *sources: str, handed_in: Sequence[KnownCamera] = (), size_px: Size | None = None) -> None:
        self.lock = threading.RLock()
        self.phones = Phones(data_path() / "phones.json")
        self.cameras = Cameras(self.phones, sources, handed_in, size_px)
        self.terrain = TerrainLayout(self.cameras)
        self.calibrating = Calibrating(self.cameras, self.terrain.forget)
        self.task: Task | None = None  # the last long step, which may still be running

    @property
    def is_busy(self) -> bool:
        return bool(self.task and self.task.is_running)

    def check_idle(self) -> None:
        if self.task and self.task.is_running:
            raise BadInputError(f"{self.task.doing} is not done yet. Wait a moment.")

    def _start(self, doing: str, work: Callable[[Progress], None]) -> None:
        self.check_idle()
        self.task = Task(doing, work)

    def cancel_task(self) -> None:
        if task := self.task:
            self.task = None
            task.cancel()

    def find_mat(self, size_mm: Point, height_mm: float | None = None, is_bare: bool = True) -> None:
        """It returns at once, and `task` tells how it goes. A bare mat has its picture taken too."""

        def work(progress: Progress) -> None:
            with self.lock:
                progress(0)
                self.calibrating.find_mat(size_mm, height_mm, progress)
                if is_bare:
                    self.take_empty()

        self._start("Finding the mat", work)

    def take_empty(self, sure: bool = False) -> None:
        take_empty_mat(self.cameras, sure)
        self.terrain.forget()

    def go_back(self) -> None:
        self.cameras.go_back()
        self.terrain.forget()

    def hand_over(self) -> None:
        """To a game."""
        self.cancel_task()
        self.calibrating.stop_sheet()

    def clear_the_table(self) -> None:
        """The next game may have other terrain, or another mat."""
        self.terrain.forget()
        for camera in self.cameras.wired:
            camera.origin = "remembered" if camera.origin == "fresh" else camera.origin

    def close(self) -> None:
        self.hand_over()
        self.cameras.close()
