"""python -m tests.benchmarks.accuracy: vision on varied virtual tables, beside plain circle Hough."""

import math
from itertools import combinations

import cv2
import numpy as np

from calibration.shapes import Footprint
from referee.geometry.gaps import gap
from tests.support.tables import any_battle, compare, outline_error
from vision.network import CELL_PX
from vision.overhead import MARGIN
from vision.reading import differing

SEEDS = range(200, 208)


def hough(scanner, picture):
    """Circles of the sizes in play, wherever the picture differs from its reference."""
    grey, changed = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), differing(picture, scanner.survey.reference)
    found = []
    for base in (each for each in scanner.bases if each.round):
        radius = base.width / 2
        sizes = {"minRadius": int(radius - 1), "maxRadius": int(radius + 2)}
        circles = cv2.HoughCircles(grey, cv2.HOUGH_GRADIENT, 1, base.width * 0.9, param1=90, param2=18, **sizes)
        for x, y, _ in [] if circles is None else circles.reshape(-1, 3).tolist():
            circle = Footprint(base, x - MARGIN, y - MARGIN)
            alone = all(math.dist(circle.centre, other.centre) > radius for other in found)
            if alone and changed[int(y) // CELL_PX, int(x) // CELL_PX]:
                found.append(circle)
    return found


def report(name, results):
    pairs, missed, phantoms = ([each for result in results for each in result[part]] for part in range(3))
    gaps = [
        abs(gap(a, b) - gap(seen_a, seen_b))
        for result in results
        for (a, seen_a), (b, seen_b) in combinations(result[0], 2)
        if math.dist(a.centre, b.centre) < 305
    ]
    total, within = len(pairs) + len(missed), np.mean([outline_error(*pair) <= pair[1].error for pair in pairs])
    print(
        f"{name}: {len(pairs) / total:.1%} of {total} found, {len(phantoms) / total:.1%} phantoms, "
        f"gaps within {np.percentile(gaps, 95):.2f} mm (95th percentile)"
        + f", {within:.1%} within the stated error"
        * bool(pairs[0][1].error)
    )


def main():
    for name, size_px in (("4K", (3840, 2160)), ("1080p", (1920, 1080))):
        ours, baseline = [], []
        for seed in SEEDS:
            battle = any_battle(seed, 80, size_px=size_px)
            scanner = battle.setup.scanner()
            picture = scanner.look(battle.table.photo())
            ours.append(compare(battle.truth, scanner.scan(picture).footprints))
            baseline.append(compare(battle.truth, hough(scanner, picture)))
        report(f"{name}, the referee", ours)
        report(f"{name}, circle Hough", baseline)


if __name__ == "__main__":
    main()
