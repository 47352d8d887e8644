"""python -m tests.benchmarks.mats [ROOMS]: two cameras find the mat in fresh virtual rooms, beside tapped corners."""

import sys
import time
from collections import Counter, defaultdict

import cv2
import numpy as np

from calibration.from_corners import calibrate_from_corners
from calibration.from_mat import MatShot, calibrate_from_mat
from calibration.table import table_corners
from tabletop.errors import BadInputError
from tests.support.rooms import Room, errors_of

FIRST_SEED = 600
SIZES = ((1524.0, 1118.0), (1829.0, 1219.0), (1524.0, 1219.0), (1118.0, 762.0))
STANDS = (("west", "east"), ("west", "east"), ("west", "south"), ("west", "west"), ("west", "overhead"))
TAPPED_WITHIN_PX = 2
WRONG_MM = 10


def by_the_mat(views, heights, size, _rng):
    shots = [MatShot(photo, height_mm=height) for (photo, _), height in zip(views, heights, strict=True)]
    report = calibrate_from_mat(shots, size)
    return report.rig.calibrations, report.doubts


def by_taps(views, heights, size, rng):
    """The baseline. It is told which corner is which, even where one is hidden."""
    taps = (camera.to_pixels(table_corners(size)) + rng.normal(0, TAPPED_WITHIN_PX, (4, 2)) for _, camera in views)
    each = zip(views, taps, heights, strict=True)
    return [calibrate_from_corners(photo, corners, size, height) for (photo, _), corners, height in each], []


def tried(method, room, views, heights):
    """What came of it, the time it took, and each point's error and stated error."""
    began = time.process_time()
    try:
        calibrations, doubts = method(views, heights, room.size, room.rng)
    except BadInputError:
        return "refused", None, None
    took = time.process_time() - began
    errors = np.hstack([errors_of(each, camera) for each, (_, camera) in zip(calibrations, views, strict=True)])
    if errors[0].max() > WRONG_MM:
        return "wrong, with a warning" if doubts else "wrong", None, None
    return "right", took, errors


def main(rooms=24):
    cv2.setNumThreads(1)
    outcomes, times, errors = defaultdict(Counter), defaultdict(list), defaultdict(list)
    for number in range(rooms):
        room = Room.any(FIRST_SEED + number, SIZES[number % 4], plain=number % 3 == 0, mirrored=number % 7 < 2)
        stands = STANDS[number % 5]
        views = [room.photo_from(stand, askew_mm=room.rng.choice([0, 0, room.size[1] / 5])) for stand in stands]
        heights = [view[1].eye_mm[2] if at == "overhead" else None for at, view in zip(stands, views, strict=True)]
        for method in (by_the_mat, by_taps):
            outcome, took, found = tried(method, room, views, heights)
            outcomes[method][outcome] += 1
            if outcome == "right":
                times[method].append(took)
                errors[method].append(found)
            else:
                print(f"Room {number}, {method.__name__}: {outcome}", flush=True)
    for method, counts in outcomes.items():
        out, stated = np.hstack(errors[method])
        print(
            f"{method.__name__}: {dict(counts)}; median error {np.median(out):.2f} mm, "
            f"95th percentile {np.percentile(out, 95):.2f} mm; median stated error {np.median(stated):.2f} mm, "
            f"which held at {np.mean(out <= stated):.1%} of points; {np.median(times[method]):.1f} s of one core"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
