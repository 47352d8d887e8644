"""python -m tests.benchmarks.dice [TABLES]: fresh virtual dice among models, beside plain counting of pips."""

import sys
import time
from collections import Counter

import cv2
import numpy as np
import shapely
from scipy.cluster.hierarchy import fclusterdata

from hardware.virtual.dice import any_make, lying
from tabletop.throws import Die
from tests.support.dice import cocked_on_a_base, flat_against_a_base, marked, scattered, upper_face
from tests.support.tables import any_battle
from tests.support.trays import marks_in_trays
from vision.detect.reading import differing
from vision.dice.among_models import apart_from_models
from vision.dice.networks import DiceNetworks
from vision.dice.on_tables import dice_on_table
from vision.overhead import grown

SIZE = (800, 560)
THROWS, DICE = 4, 30  # on each table, and in each throw
PIXELS = (12, 14, 16, 20, 28)  # along a die's side
TILTS = (10, 15, 20, 30)
SLANT = 42  # degrees from overhead
TRAYS = {
    "": {},
    " by a wall": {"by_a_wall": True},
    f" at {SLANT} degrees": {"slant": SLANT},
    " from shops' blocks, shrunk, at 30 degrees": {"slant": 30, "snapshot": True},
}
FIRST_SEED = 900


def counted_pips(frame, camera, side_mm, thrown):
    """The baseline. It is told the dice's size, and its answers away from any die are not held against it."""
    grey, side_px = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), side_mm / camera.mm_per_px(np.divide(SIZE, 2))
    centres = camera.to_pixels([(*die.centre[:2], side_mm) for die in thrown])
    (left, top), (right, bottom) = np.maximum(centres.min(0) - 30, 0).astype(int), (centres.max(0) + 30).astype(int)
    grey = cv2.resize(
        grey[top:bottom, left:right], None, fx=40 / side_px, fy=40 / side_px, interpolation=cv2.INTER_CUBIC
    )
    settings = cv2.SimpleBlobDetector.Params()
    settings.minArea, settings.maxArea, settings.minDistBetweenBlobs, settings.minInertiaRatio = 15, 110, 5, 0.5
    settings.minThreshold, settings.maxThreshold, settings.minRepeatability = 20, 250, 3
    detector, dice = cv2.SimpleBlobDetector.create(settings), []
    for shade in (grey, 255 - grey):
        if len(pips := np.array([blob.pt for blob in detector.detect(shade)])) > 1:
            groups = fclusterdata(pips, 32, "distance")
            for group in (pips[groups == number] for number in set(groups)):
                at = camera.to_table(group.mean(0, keepdims=True) * side_px / 40 + (left, top))
                dice += [Die(tuple(camera.lifted(at, side_mm)[0]), len(group))] * (len(group) <= 6)
    return [die for die in dice if min(np.linalg.norm(die.centre - each.centre[:2]) for each in thrown) < 8]


def table_for(seed, px_per_mm):

    size_px = tuple(round(side * px_per_mm / 0.84 / 8) * 8 for side in SIZE)
    battle = any_battle(FIRST_SEED + seed, 20, SIZE, size_px, pieces=1)
    taken = shapely.union_all([*battle.outlines, *(each.outline for each in battle.truth)]).buffer(22)
    free = shapely.box(15, 15, *np.subtract(SIZE, 15)) - taken
    return battle, battle.setup.scanners()[0], lambda point: free.contains(shapely.Point(point))


def a_throw(rng, side_mm, is_free):
    makes = [make for make in (any_make(rng, side_mm) for _ in range(12)) if make.faces[0].showing]
    around = rng.uniform(0.25, 0.75, 2) * SIZE
    return scattered(rng, [makes[index % len(makes)] for index in range(DICE)], around, 70, is_free)


def read(nets, battle, scanner, thrown):
    """All that differs from the terrain picture is searched, so every model may be taken for a die."""
    battle.table.lay_dice(thrown)
    frame = cv2.imdecode(
        cv2.imencode(".jpg", battle.table.photo(), (cv2.IMWRITE_JPEG_QUALITY, 85))[1], cv2.IMREAD_COLOR
    )
    picture = scanner.look(frame)
    wanted, began = grown(differing(picture, scanner.survey.reference), 8), time.process_time()
    seen = dice_on_table(nets, frame, picture, scanner.overhead.camera, wanted, scanner.survey)
    took = time.process_time() - began  # in a game, the bases have been found already
    return frame, apart_from_models(seen, scanner, picture), took


def is_plain(plastic):
    return plastic.marbling is None and not (plastic.pearl or plastic.glitter or plastic.clear)


def by_pixels(nets, pixels, tables):
    ours, plain, theirs, turns, times = Counter(), Counter(), Counter(), {"arrow": [], "hit": []}, []
    for seed in range(tables):
        side_mm, rng = (12, 16)[seed % 2], np.random.default_rng([FIRST_SEED, seed, pixels])
        battle, scanner, is_free = table_for(seed, pixels / side_mm)
        for thrown in (a_throw(rng, side_mm, is_free) for _ in range(THROWS)):
            frame, seen, took = read(nets, battle, scanner, thrown)
            counts, errors = marked(thrown, seen)
            ours += counts
            plain += marked([die for die in thrown if is_plain(die.make.plastic)], seen)[0]
            turns = {kind: turns[kind] + errors[kind] for kind in turns}
            pipped, began = [die for die in thrown if isinstance(upper_face(die)[0].showing, int)], time.process_time()
            theirs += marked(pipped, counted_pips(frame, scanner.overhead.camera, side_mm, pipped))[0]
            times.append((took, time.process_time() - began))
    arrows, hits = (f"{np.percentile(each, 95):.1f} degrees" if each else "none" for each in turns.values())
    print(
        f"{pixels} px, {ours['dice']} dice: read {ours['read'] / ours['dice']:.1%} "
        f"({plain['read'] / plain['dice']:.1%} of plain ones), misread {ours['misread']}, "
        f"invented {ours['invented']}; arrows within {arrows}; {len(turns['hit'])} of {ours['small arrows']} small "
        f"arrows, within {hits}; {np.median(times, axis=0)[0]:.2f} s a throw\n"
        f"    counting pips: read {theirs['read'] / theirs['dice']:.1%}, "
        f"misread {(theirs['misread'] + theirs['invented']) / theirs['dice']:.1%}; {np.median(times, axis=0)[1]:.2f} s",
        flush=True,
    )


def spaced_out(dice):
    """So that each has room for a base beside it."""
    kept = []
    for die in dice:
        kept += [die] * all(np.linalg.norm(die.centre - other.centre) > 50 for other in kept)
    return kept


def cocked(nets, tables):
    """On a base, as dice really lie; and on nothing that shows, as on a fold in a cloth."""
    given, count = Counter(), Counter()
    for seed in range(tables):
        rng, (battle, scanner, is_free) = np.random.default_rng([FIRST_SEED, seed]), table_for(seed, 20 / 16)
        for tilt in TILTS * 2:
            flat = [(d.make, d.centre[:2], upper_face(d)[0].showing) for d in spaced_out(a_throw(rng, 16, is_free))]
            on_nothing = [lying(*each, rng.uniform(0, 360), tilt, rng.uniform(0, 360)) for each in flat]
            given["nothing", tilt] += sum(die.face is not None for die in read(nets, battle, scanner, on_nothing)[1])
            on_bases, bases = zip(*(cocked_on_a_base(rng, battle.table, *each, tilt) for each in flat), strict=True)
            given["a base", tilt] += sum(die.face is not None for die in read(nets, battle, scanner, on_bases)[1])
            count[tilt] += len(flat)
            for base in bases:
                battle.table.put(base, None)
    for prop in ("a base", "nothing"):
        shares = (f"{given[prop, tilt]} of {count[tilt]} at {tilt} degrees" for tilt in TILTS)
        print(f"Dice cocked on {prop} that were given a face, at 20 px:", ", ".join(shares))


def against_bases(nets, tables):
    """What the check for cocked dice costs the flat ones that stop against a base."""
    counts = {"in the open": Counter(), "against a base": Counter()}
    for seed in range(tables):
        rng, (battle, scanner, is_free) = np.random.default_rng([FIRST_SEED, seed, 0]), table_for(seed, 20 / 16)
        for _ in range(2):
            flat = [(d.make, d.centre[:2], upper_face(d)[0].showing) for d in spaced_out(a_throw(rng, 16, is_free))]
            dice, bases = zip(*(flat_against_a_base(rng, battle.table, *each) for each in flat), strict=True)
            counts["against a base"] += marked(dice, read(nets, battle, scanner, dice)[1])[0]
            for base in bases:
                battle.table.put(base, None)
            counts["in the open"] += marked(dice, read(nets, battle, scanner, dice)[1])[0]
    shares = (f"{each['read']} of {each['dice']} {where}" for where, each in counts.items())
    print("Flat dice that were read, at 20 px:", ", ".join(shares))


def main(tables=6):
    cv2.setNumThreads(1)
    nets = DiceNetworks.load()
    print(f"Times are for {DICE} dice among 20 models, in one core's time. Angles are 95th percentiles.")
    for pixels in PIXELS:
        by_pixels(nets, pixels, tables)
    cocked(nets, tables)
    against_bases(nets, tables)
    for how, options in TRAYS.items():
        trays = marks_in_trays(nets, range(FIRST_SEED, FIRST_SEED + 10 * tables), **options)
        print(
            f"Close photos of felt trays, {trays['dice']} dice{how}: "
            f"read {trays['read'] / trays['dice']:.1%}, misread {trays['misread']} "
            f"({trays['pips as logos']} as logos), invented {trays['invented']}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
