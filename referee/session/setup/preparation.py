"""Getting a table ready: its cameras, their calibration, the empty mat and the terrain."""

from __future__ import annotations

import threading
from collections.abc import Sequence

from hardware.cameras.images import Size
from hardware.cameras.phones import Phones
from referee.session.remembered.folders import data_path
from referee.session.remembered.table import KnownCamera
from referee.session.setup.calibrating import Calibrating
from referee.session.setup.cameras import Cameras
from referee.session.setup.empty_mat import take_empty_mat
from referee.session.setup.surveying import Surveying
from referee.session.setup.task import Progress, Tasks
from referee.session.setup.terrain_layout import TerrainLayout
from tabletop.shapes import Point


class Preparation:
    """Any thread may read it, and must hold `lock` to change it. What is handed in replaces what is remembered."""

    def __init__(self, *sources: str, handed_in: Sequence[KnownCamera] = (), size_px: Size | None = None) -> None:
        self.lock = threading.RLock()
        self.phones = Phones(data_path() / "phones.json")
        self.cameras = Cameras(self.phones, sources, handed_in, size_px)
        self.terrain = TerrainLayout(self.cameras)
        self.calibrating = Calibrating(self.cameras, self.terrain.forget)
        self.tasks = Tasks()
        self.surveying = Surveying(self.cameras, self.terrain, self.phones, self.tasks, self.lock)

    def find_mat(
        self, size_mm: Point, height_mm: float | None = None, is_bare: bool = True, sure: bool = False
    ) -> None:
        """It returns at once, and `tasks` tells how it goes. A bare mat has its picture taken too."""

        def work(progress: Progress) -> None:
            with self.lock:
                progress(0)
                self.calibrating.find_mat(size_mm, height_mm, progress, sure)
                if is_bare:
                    self.take_empty(sure)

        self.tasks.start("Finding the mat", work)

    def take_empty(self, sure: bool = False) -> None:
        take_empty_mat(self.cameras, sure)
        self.terrain.forget()

    def go_back(self) -> None:
        self.cameras.go_back()
        self.terrain.forget()

    def hand_over(self) -> None:
        """To a game."""
        self.tasks.stop()
        self.calibrating.stop_sheet()
        self.phones.stop_asking_for_walk()
        for camera in self.cameras:
            camera.recent.forget()

    def clear_the_table(self) -> None:
        """The next game may have other terrain, or another mat."""
        self.terrain.forget()
        for camera in self.cameras.wired:
            camera.origin = "remembered" if camera.origin == "fresh" else camera.origin

    def close(self) -> None:
        self.hand_over()
        self.cameras.close()
