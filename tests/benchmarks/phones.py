"""python -m tests.benchmarks.phones: how soon two virtual phones' pictures are ruled on, and at what cost."""

import os
import queue
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import shapely

from calibration.files import as_jpeg, from_stored
from hardware.cameras.phones import Phones
from hardware.virtual import miniatures
from referee.game.commands import FieldArmies, Fielded, SetRules
from referee.record.game_file import GameFile
from referee.rules.core.units import Unit
from referee.session.play.match import playing
from tabletop.shapes import Base, Footprint, inches
from tests.support.crowds import phones_at_the_ends
from tests.support.preparing import scanning
from tests.support.tables import any_battle
from tests.support.waiting import until
from vision.threads import side_by_side

SIZE, PHONES_PX = (1524, 1118), ((2560, 1920), (1920, 1440))
BASE, SQUADS = Base(32, 32), (10, 5, 10, 1, 5, 10, 1)  # models in each unit of an army
MOVE_MM, APART_MM = inches(5), 42
QUALITY = 90
GLIMPSE_WIDTH_PX, GLIMPSE_QUALITY, GLIMPSE_EVERY_S, GLIMPSES_OF_A_MOVE = 640, 70, 0.15, 20  # as the camera page sends
AFTER_A_RULING_S, IDLE_S, PATIENCE_S = 1, 20, 30


def ranks(count):
    return APART_MM * np.array([divmod(number, 5) for number in range(count)], float)


def deployed(battle, rng):
    """Gives each unit's side, its figures and its move, which begins and ends clear of the terrain and the others."""
    table, taken, units = battle.table, list(battle.outlines), []
    for side, (west, east) in enumerate(((40, 560), (920, 1440))):
        livery, step = miniatures.any_livery(rng, np.full(3, 0.4)), np.array([MOVE_MM * (1 - 2 * side), 0])
        for count in SQUADS:
            while True:
                places = ranks(count) + rng.uniform((west, 40), (east, SIZE[1] - 5 * APART_MM))
                ground = shapely.MultiPoint([*places, *(places + step)]).convex_hull.buffer(BASE.reach + 5)
                if not shapely.intersects(ground, taken).any():
                    break
            taken.append(ground)
            sculpts = ((miniatures.miniature(rng, livery, BASE), Footprint(BASE, *at)) for at in places)
            units.append((side, [table.add_figure(*each) for each in sculpts], step))
    return units


def glimpsed(table, hand_at):
    table.hold_hand(hand_at)
    steps = (width // GLIMPSE_WIDTH_PX for width, _ in PHONES_PX)
    return [as_jpeg(table.preview(camera, step), GLIMPSE_QUALITY) for camera, step in enumerate(steps)]


def rendered(seed):
    """The set-up, the armies, both phones' JPEGs before the first move and after each, and their glimpses of each."""
    rng = np.random.default_rng(seed)
    cameras = [phones_at_the_ends(rng, SIZE, size_px)[end] for end, size_px in enumerate(PHONES_PX)]
    battle = any_battle(seed, 0, SIZE, bases=(BASE,), cameras=cameras)
    table, units = battle.table, deployed(battle, rng)
    armies = [
        Fielded(unit=Unit(f"Unit {n}", side, "infantry", inches(6)), standing=[battle.truth[each] for each in figures])
        for n, (side, figures, _) in enumerate(units, 1)
    ]
    stills = [[as_jpeg(table.photo(camera), QUALITY) for camera in (0, 1)]]
    glimpses = []
    for _, figures, step in units:
        start = np.array(table.figures[figures[0]].footprint.centre)
        glimpses.append([glimpsed(table, tuple(at)) for at in np.linspace(start, start + step, GLIMPSES_OF_A_MOVE - 1)])
        for figure in figures:
            table.put(figure, tuple(table.figures[figure].footprint.centre + step))
        glimpses[-1].append(glimpsed(table, None))
        stills.append([as_jpeg(table.photo(camera), QUALITY) for camera in (0, 1)])
    return battle.setup, FieldArmies(units=armies), stills, glimpses


@contextmanager
def a_live_game(setup, armies, first_stills):
    """Gives the game, the phones, and a function that sends a still from each phone at the same moment."""
    phones = Phones()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(GameFile(Path(folder, "a.game"), writing=True)) as file,
        scanning(phones) as scan,
    ):
        stands, opening = [scan() for _ in first_stills], [SetRules(rules="w10", guided=False)]

        def send(jpegs):
            side_by_side(lambda camera: stands[camera].sends(jpegs[camera]), range(len(stands)))

        send(first_stills)
        with playing(file, setup, [each.phone.feed for each in stands], None, opening, phones) as match:
            until(lambda: match.game.state.models)
            match.game.submit(armies)
            yield match.game, stands, send


def one_move(game, stands, send, jpegs, glimpses):
    """Gives the seconds to the ruling, by the clock and of the processor, and the processor's for the whole move.

    The first two run from before either JPEG is decoded, until the step is in the game file and the pages are told."""
    cpu_at_first = time.process_time()
    for stand in stands:
        stand.sees_a_hand()
    for pair in glimpses:
        for stand, jpeg in zip(stands, pair, strict=False):
            stand.phone.feed.take_glimpse(jpeg, 0)
        time.sleep(GLIMPSE_EVERY_S)
    ruled_at, began, cpu_before = queue.Queue(), time.perf_counter(), time.process_time()
    game.listeners[:] = [lambda _: ruled_at.put((time.perf_counter(), time.process_time()))]
    send(jpegs)
    to_the_ruling = np.subtract(ruled_at.get(timeout=PATIENCE_S), (began, cpu_before))
    time.sleep(AFTER_A_RULING_S)
    return *to_the_ruling, time.process_time() - cpu_at_first


def timed_game(setup, armies, stills, glimpses):
    """Gives the figures for each move, and the share of a core that the resting table then takes."""
    with a_live_game(setup, armies, stills[0]) as live:
        moves = [one_move(*live, *move) for move in zip(stills[1:], glimpses, strict=True)]
        cpu_before = time.process_time()
        time.sleep(IDLE_S)
        return np.transpose(moves), (time.process_time() - cpu_before) / IDLE_S


def seconds_to_scan_it_all(setup, jpegs):
    scanners, began = setup.scanners(), time.process_time()
    for scanner, jpeg in zip(scanners, jpegs, strict=True):
        scanner.scan(scanner.look(from_stored(jpeg)))
    return time.process_time() - began


def report(setup, armies, stills, glimpses):
    print(f"{os.cpu_count()} cores, {len(glimpses)} moves.")
    names = ("To the ruling, by the clock", "To the ruling, processor time", "The whole move, processor time")
    for title, sent in (("With glimpses", glimpses), ("With none", [[()] * GLIMPSES_OF_A_MOVE] * len(glimpses))):
        figures, idle = timed_game(setup, armies, stills, sent)
        print(f"{title}. At rest: {idle:.3f} of a core")
        for name, spans in zip(names, figures, strict=True):
            print(f"  {name}: median {np.median(spans):.2f} s, 90th percentile {np.percentile(spans, 90):.2f} s")
    baseline = seconds_to_scan_it_all(setup, stills[-1])
    print(f"Decoding both pictures and scanning all of each: {baseline:.2f} s of processor time")


if __name__ == "__main__":
    report(*rendered(seed=1))
