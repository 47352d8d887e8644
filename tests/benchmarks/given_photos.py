"""python -m tests.benchmarks.given_photos [ROOMS] [FIRST] [FOLDER]: what is stored of a player in a photo from a file.

Each picture that would be stored with a head in it is written to the folder."""

import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from calibration.files import write_photo
from calibration.from_mat.matching import Flattened
from calibration.leaning import is_leant_over
from calibration.mat import where_the_table_is
from calibration.vouching import SHEETS_AGREEING, vouched_for
from referee.session.setup.given_photos import Shot, cleared
from tests.benchmarks.faces import PLAYERS, Scene
from tests.support.leaning import Drawn, filmed, table_from
from tests.support.tables import true_calibration

SWAY_MM = 10  # the hardest case: the player is still there, in nearly the same place, when the camera looks
IN_A_CALIBRATION_MM = 20


def shots_of(scene, layout, players, count):
    rng, calibration = scene.room.rng, true_calibration(scene.webcam, scene.room.size)
    photos = filmed(rng, scene.tables[layout], players, SWAY_MM, shaky=rng.random() < 0.5, count=count)
    return [Shot(photo, calibration) for photo in photos]


def from_across(scene, layout, player):
    """The same moment, from another camera."""
    room = scene.room
    webcam = room.camera_at("west" if scene.stand == "east" else "east", (1600, 1200), 0)
    table, drawn = table_from(webcam, room, scene.layouts[layout]), Drawn.of(player.solids, webcam, room)
    (photo,) = filmed(room.rng, table, [drawn], 0, shaky=False, count=1)
    return Flattened.of(photo, true_calibration(webcam, room.size).camera, room.size)


def untouched(before, after):
    return cv2.blur((before == after).all(axis=2).astype(np.float32), (5, 5)) > 0.99


def what_is_kept(scene, layout, player):
    """The photo, and for each way of storing it, the part that stays sharp."""
    photo, later, *_ = shots = shots_of(scene, layout, [player], 4)
    calibration, picture, size = photo.calibration, photo.picture, scene.room.size
    (other,), (in_play,) = (
        shots_of(scene, name, [], 1) for name in ("terrain" if layout == "bare" else "bare", "terrain")
    )
    near = where_the_table_is(picture.shape[:2], scene.pose, size, IN_A_CALIBRATION_MM)
    sheets, bare = [Flattened.of(each.picture, scene.pose, size) for each in shots], None if layout == "bare" else other
    stored = {
        "a game, with the player still there": cleared(photo, [later], [other], bare),
        "a game, with the player gone": cleared(photo, [in_play], [other], bare),
        "a game, with no camera yet": cleared(photo, [], [other], bare),
    }
    return picture, {
        "by the edge alone": scene.kept & (not is_leant_over(picture, scene.pose, size)),
        "a calibration from one photo": near & vouched_for(calibration, picture, []),
        "a calibration from two cameras": near
        & vouched_for(calibration, picture, [from_across(scene, layout, player)]),
        "a calibration from the sheet": near & vouched_for(calibration, picture, sheets, SHEETS_AGREEING),
        **{name: scene.kept & untouched(picture, each.shot.picture) for name, each in stored.items()},
    }


def in_vain(scene, layout):
    """What is taken out of photos with nobody in them, while two players stand by."""
    (empty,), (terrain,) = (shots_of(scene, name, [], 1) for name in ("bare", layout))
    frames = shots_of(scene, layout, [scene.standing_by() for _ in range(2)], 1)
    return {
        "calibrations in part": not vouched_for(terrain.calibration, terrain.picture, []).all(),
        "games that lose some mat": cleared(empty, frames, [terrain]).lost + cleared(terrain, frames, [empty]).lost > 0,
    }


def main(rooms="20", first="0", folder=None):
    cv2.setNumThreads(1)
    heads, lost = Counter(), {layout: Counter() for layout in ("terrain", "tall terrain")}
    for number in range(int(first), int(first) + int(rooms)):
        scene = Scene(number)
        for turn in range(PLAYERS):
            player, layout = scene.leaning(), [*scene.tables][(number + turn) % 3]
            picture, kept = what_is_kept(scene, layout, player)
            for way, (name, sharp) in enumerate(kept.items()):
                heads[name] += int(is_stored := scene.shows(player, sharp))
                if is_stored and way and folder:
                    write_photo(
                        Path(folder) / f"{number}-{turn}-{way}.jpg", np.where(sharp[..., None], picture, picture // 4)
                    )
        for layout, counts in lost.items():
            counts.update({name: int(is_so) for name, is_so in in_vain(scene, layout).items()})
    for name, count in heads.items():
        print(f"Heads stored, {name}: {count} of {int(rooms) * PLAYERS}")
    for layout, counts in lost.items():
        print(f"With nobody there, of {rooms} tables of {layout}: {dict(counts)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
