"""python -m tests.benchmarks.faces [ROOMS] [FOLDER]: how often the set-up stores a player, or asks in vain.

Each picture that would be stored with a head in it is written to the folder."""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

from calibration.files import write_photo
from calibration.mat import where_the_table_is, without_the_room
from calibration.stirring import Glance, Stirring
from referee.session.setup.bystanders import Vetted
from referee.session.setup.table import KEPT_MM
from tests.support.leaning import Drawn, any_player, filmed, table_from, tall_terrain
from tests.support.rooms import Room, any_terrain
from tests.support.tables import true_calibration

FIRST_SEED = 1000  # thresholds were chosen on rooms 0 to 29
SIZES = ((1524.0, 1118.0), (1829.0, 1219.0), (1118.0, 762.0))
STANDS = ("west", "east", "overhead", "west", "south")
SWAYS_MM = (1, 3, 10)  # from one picture to the next, as a root mean square
PLAYERS, BYSTANDERS_SWAY_MM = 4, 10
A_HEAD = 0.1  # of what the camera sees of it


class Scene:
    """One camera in one room."""

    def __init__(self, number):
        self.room = room = Room.any(FIRST_SEED + number, SIZES[number % 3], plain=number % 2 == 0)
        self.stand = STANDS[number % 5]
        self.webcam = room.camera_at(self.stand, (1600, 1200), 0)
        self.pose = true_calibration(self.webcam, room.size).camera
        self.kept, self.mat = (where_the_table_is((1200, 1600), self.pose, room.size, mm) for mm in (KEPT_MM, 0))
        terrain = any_terrain(room.rng, room.size, mirrored=False)
        self.layouts = {"bare": [], "terrain": terrain, "tall terrain": terrain + tall_terrain(room.rng, room.size)}
        self.tables = {name: table_from(self.webcam, room, things) for name, things in self.layouts.items()}

    def _player(self, leaning):
        eye = None if self.stand == "overhead" else np.array(self.webcam.eye)
        return any_player(self.room.rng, self.room, eye, leaning)

    def leaning(self):
        """A player whose head is in the part of the picture that is stored."""
        while True:
            *at, height = (player := self._player(leaning=True))[0][0].centre
            shows_at = self.pose.leant(at, height)
            is_near = np.linalg.norm(shows_at.clip(0, self.room.size) - shows_at) < 300
            if is_near and self.shows(drawn := Drawn.of(player, self.webcam, self.room), self.kept):
                return drawn

    def standing_by(self):
        """A player who hides none of the mat, though their shadow may fall on it."""
        while (drawn := Drawn.of(self._player(leaning=False), self.webcam, self.room)).body[self.mat].any():
            pass
        return drawn

    def shows(self, player, part):
        return (player.head & part).sum() > A_HEAD * player.head.sum()

    def vetted(self, layout, players, sway_mm):
        """What the set-up makes of it, and where that is left as it was taken."""
        rng = self.room.rng
        photo, *others = filmed(rng, self.tables[layout], players, sway_mm, shaky=rng.random() < 0.5)
        stirring = Stirring.between(Glance(photo), [*map(Glance, others)])
        seen = Vetted.of((photo, self.pose, self.room.size), lambda _: stirring)
        untouched = cv2.blur((seen.photo == photo).all(axis=2).astype(np.float32), (5, 5)) > 0.99
        return seen, self.kept & untouched


def main(rooms="40", folder=None):
    cv2.setNumThreads(1)
    stored, asked = defaultdict(Counter), defaultdict(Counter)
    for number in range(int(rooms)):
        scene = Scene(number)
        for turn in range(PLAYERS):
            player, layout = scene.leaning(), [*scene.tables][(number + turn) % 3]
            for sway_mm in SWAYS_MM:
                seen, sharp = scene.vetted(layout, [player], sway_mm)
                is_shown = scene.shows(player, sharp)
                is_stored = is_shown and not (seen.stirs or seen.hides_the_edge)
                figures = {"stored by the edge alone": not seen.hides_the_edge, "stored": is_stored, "shown": is_shown}
                stored[sway_mm].update({"players": 1} | {name: int(is_so) for name, is_so in figures.items()})
                if is_stored and folder:
                    picture = without_the_room(seen.photo, scene.pose, scene.room.size, KEPT_MM)
                    write_photo(Path(folder) / f"{number}-{turn}-{sway_mm}mm.jpg", picture)
        bystanders = [scene.standing_by() for _ in range(2)]
        for layout in scene.tables:
            seen, _ = scene.vetted(layout, bystanders, BYSTANDERS_SWAY_MM)
            asked[layout].update(pictures=1, edge=int(seen.hides_the_edge), movement=int(seen.stirs))
            asked[layout].update(either=int(seen.hides_the_edge or seen.stirs))
    for sway_mm, counts in stored.items():
        print(f"Leaning in, and swaying by {sway_mm} mm: {dict(counts)}")
    for layout, counts in asked.items():
        print(f"Asked to step back in vain, {layout}: {dict(counts)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
