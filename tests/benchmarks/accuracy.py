"""python -m tests.benchmarks.accuracy: vision on varied virtual tables, beside plain circle Hough."""

import math
from dataclasses import replace
from itertools import combinations, cycle

import cv2
import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from referee.geometry.gaps import gap
from tabletop.shapes import Footprint
from tests.support.crowds import any_crowd, crowd_by_phones
from tests.support.hard_tables import from_the_side, in_ranks, in_the_woods
from tests.support.tables import any_battle, compare, outline_error
from vision.detect.reading import differing
from vision.network import CELL_PX
from vision.overhead import MARGIN
from vision.track.fusing import believed
from vision.track.views import View

SEEDS = range(200, 208)
UNSTUDIED = range(220, 226)  # no threshold was chosen with these in view
UNSTUDIED_RANKS = range(500, 524)  # nor these
WALL_MM = 10  # a wall counts as found within this
CROWDS = {
    "Crowded, 1440p": {},
    "Crowded, a plain cloth, 1080p": {"plain": True, "size_px": (1920, 1080)},
    "Crowded, from a tripod, 4K": {"beside": True, "size_px": (3840, 2160)},
    "Crowded, with trays and bases painted like the mat, 1440p": {"awkward": True},
}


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
    figures = [
        f"{len(pairs) / total:.1%} of {total} found",
        f"{len(phantoms) / total:.1%} phantoms",
        f"{np.mean([true.base == seen.base for true, seen in pairs]):.1%} on the right base",
        f"gaps within {np.percentile(gaps, 95):.2f} mm (95th percentile)",
    ]
    if pairs[0][1].error:
        figures.append(f"{within:.1%} within the stated error")
    print(f"{name}: {', '.join(figures)}")


def crowded(crowd, scanner):
    """A base with too little of its edge in view may be found or not."""
    pairs, missed, phantoms = compare(crowd.truth, scanner.scan(scanner.look(crowd.photo)).models)
    return [pair for pair in pairs if pair[0] in crowd.in_view], [m for m in missed if m in crowd.in_view], phantoms


def wall_lengths(crowd, scanner):
    """The true walls, as much of them as was found, the walls that were found, and as much of those as is true."""
    true = shapely.MultiLineString(crowd.walls)
    found = shapely.MultiLineString([wall for piece in scanner.pieces for wall in piece.walls if piece.kind == "ruin"])
    return [each.length for each in (true, true & found.buffer(WALL_MM), found, found & true.buffer(WALL_MM))]


def with_only_the_empty_mat(name, crowds):
    """No sizes are given either. A base on a piece of unknown height is matched as far off as a storey can put it."""
    found = counted = phantoms = 0
    for crowd in crowds:
        scanner = replace(crowd.setup, bases=(), terrain=(), notes=()).scanners()[0]
        seen = scanner.scan(scanner.look(crowd.photo)).models
        apart = cdist([each.centre for each in crowd.truth], [each.centre for each in seen])
        near = apart < np.clip([each.error for each in seen], 8, 60)
        pairs = [pair for pair in zip(*linear_sum_assignment(np.where(near, apart, 1000)), strict=True) if near[pair]]
        found += sum(crowd.truth[true] in crowd.in_view for true, _ in pairs)
        counted, phantoms = counted + len(crowd.in_view), phantoms + len(seen) - len(pairs)
    print(f"{name}: {found / counted:.1%} of {counted} found, {phantoms / len(SEEDS):.1f} phantoms a picture")


def by_one_phone_at_the_side(name, crowds):
    told, untold = [], []
    for crowd in crowds:
        sizes = tuple(dict.fromkeys(each.base for each in crowd.truth))
        told.append(crowded(crowd, replace(crowd.setup, bases=sizes).scanners()[0]))
        untold.append(crowded(crowd, crowd.setup.scanners()[0]))
    report(name, told)
    report("  With no sizes given", untold)


def by_two_phones(seeds=UNSTUDIED):
    """No sizes are given, and hidden models count. Hulls are left out, since they are then only roughly placed."""
    results = {"Two phones": [], "  The first alone": [], "  The second alone": []}
    for seed in seeds:
        crowd, photos = crowd_by_phones(seed, plain=seed % 2 == 1)
        scanners = replace(crowd.setup, bases=()).scanners()
        views = [
            View.of_a_scan(each, each.scan(each.look(photo))) for each, photo in zip(scanners, photos, strict=True)
        ]
        for cameras, result in zip(((0, 1), (0,), (1,)), results.values(), strict=True):
            seen = [each.footprint for each in believed({n: views[n] for n in cameras}) if not each.flat]
            result.append(compare(*([each for each in lot if not each.base.hull] for lot in (crowd.truth, seen))))
    for name, result in results.items():
        report(name, result)


def main():
    for name, size_px in (("4K", (3840, 2160)), ("1080p", (1920, 1080))):
        ours, baseline = [], []
        for seed in SEEDS:
            battle = any_battle(seed, 80, size_px=size_px)
            scanner = battle.setup.scanners()[0]
            picture = scanner.look(battle.table.photo())
            ours.append(compare(battle.truth, scanner.scan(picture).models))
            baseline.append(compare(battle.truth, hough(scanner, picture)))
        report(f"{name}, the referee", ours)
        report(f"{name}, circle Hough", baseline)
    for name, camera in CROWDS.items():
        crowds = [any_crowd(seed, **camera) for seed in SEEDS[:4]]
        scanners = [crowd.setup.scanners()[0] for crowd in crowds]
        report(name, list(map(crowded, crowds, scanners)))
        true, hit, found, right = np.sum(list(map(wall_lengths, crowds, scanners)), axis=0)
        print(f"  Walls: {hit / true:.0%} of their length found; {right / found:.0%} of what was found is wall")
    crowds = (any_crowd(seed, mats=2, **camera) for seed, camera in zip(SEEDS, cycle(CROWDS.values())))
    with_only_the_empty_mat("Only the empty mat", crowds)
    with_only_the_empty_mat("  In woods, on green and brown bases", map(in_the_woods, SEEDS))
    by_one_phone_at_the_side("From the side, on broad bevels", map(from_the_side, range(300, 324)))
    by_one_phone_at_the_side("From the side, in ranks and flying", map(in_ranks, UNSTUDIED_RANKS))
    by_two_phones()


if __name__ == "__main__":
    main()
