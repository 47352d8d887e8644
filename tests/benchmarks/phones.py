"""python -m tests.benchmarks.phones: the time by the clock from two virtual phones' pictures arriving to the ruling."""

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
BETWEEN_MOVES_S, PATIENCE_S = 1.5, 30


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


def rendered(seed):
    """The set-up, the armies, and both phones' JPEGs before the first move and after each."""
    rng = np.random.default_rng(seed)
    cameras = [phones_at_the_ends(rng, SIZE, size_px)[end] for end, size_px in enumerate(PHONES_PX)]
    battle = any_battle(seed, 0, SIZE, bases=(BASE,), cameras=cameras)
    table, units = battle.table, deployed(battle, rng)
    armies = [
        Fielded(unit=Unit(f"Unit {n}", side, "infantry", inches(6)), standing=[battle.truth[each] for each in figures])
        for n, (side, figures, _) in enumerate(units, 1)
    ]
    stills = [[as_jpeg(table.photo(camera), QUALITY) for camera in (0, 1)]]
    for _, figures, step in units:
        for figure in figures:
            table.put(figure, tuple(table.figures[figure].footprint.centre + step))
        stills.append([as_jpeg(table.photo(camera), QUALITY) for camera in (0, 1)])
    return battle.setup, FieldArmies(units=armies), stills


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


def seconds_to_each_ruling(setup, armies, stills):
    """From before either JPEG is decoded, until the step is in the game file and the pages are told."""
    with a_live_game(setup, armies, stills[0]) as (game, stands, send):
        for jpegs in stills[1:]:
            for stand in stands:
                stand.sees_a_hand()
            time.sleep(BETWEEN_MOVES_S)
            ruled_at, began, cpu_before = queue.Queue(), time.perf_counter(), time.process_time()
            game.listeners[:] = [lambda _, at=ruled_at: at.put((time.perf_counter(), time.process_time()))]
            send(jpegs)
            yield np.subtract(ruled_at.get(timeout=PATIENCE_S), (began, cpu_before))


def seconds_to_scan_it_all(setup, jpegs):
    scanners, began = setup.scanners(), time.perf_counter()
    for scanner, jpeg in zip(scanners, jpegs, strict=True):
        scanner.scan(scanner.look(from_stored(jpeg)))
    return time.perf_counter() - began


def report(setup, armies, stills):
    by_the_clock, of_cpu = np.transpose([*seconds_to_each_ruling(setup, armies, stills)])
    print(f"{os.cpu_count()} cores. From both pictures arriving to the ruling, in {len(of_cpu)} moves:")
    for name, spans in (("By the clock", by_the_clock), ("Processor time", of_cpu)):
        print(f"  {name}: median {np.median(spans):.2f} s, 90th percentile {np.percentile(spans, 90):.2f} s")
    print(f"Decoding both pictures and scanning all of each: {seconds_to_scan_it_all(setup, stills[-1]):.2f} s")


if __name__ == "__main__":
    report(*rendered(seed=1))
