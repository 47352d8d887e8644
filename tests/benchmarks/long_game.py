"""python -m tests.benchmarks.long_game: records four hours of 300 models, and a tenth of that, and opens each.

Times are of the processor.
"""

import gc
import json
import random
import resource
import sqlite3
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from calibration.files import as_jpeg
from hardware.virtual.mats import printed_mat
from hardware.virtual.render import photographed
from referee.cli.main import OBJECTS_BETWEEN_COLLECTIONS
from referee.dashboard.view import view
from referee.game.commands import FormUnit, GiveAnswer, JumpTo, Sight, TakeAction
from referee.record.game_file import GameFile
from referee.record.replay import open_replay
from referee.record.rows import inflated
from referee.session.play.game import LiveGame
from tabletop.tracks import Track
from tests.benchmarks.speed import timed
from tests.support.games import SIZE, at, dice

SIGHTINGS = 4800  # one every three seconds
UNITS, MODELS = 30, 10


cpu_s = partial(timed, clock=time.process_time)


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


class Picture:
    """A printed mat with fresh sensor noise, and a square of strong texture for each model."""

    def __init__(self):
        self._rng = rng = np.random.default_rng(0)
        colours = (np.array([0.3, 0.55, 0.4]), np.array([0.35, 0.5, 0.5]))
        self._mat = photographed(printed_mat(rng, SIZE, 1, colours, "blades", 0.1).picture, 0.5)
        self._model = rng.integers(30, 220, (17, 17, 3), np.uint8).repeat(2, 0).repeat(2, 1)
        self._noise = rng.normal(0, 2, (len(self._mat) + 64, *self._mat.shape[1:])).astype(np.int8)

    def of(self, tracks):
        picture, top = self._mat.copy(), self._rng.integers(64)
        for x, y in (map(round, track.footprint.centre) for track in tracks):
            picture[y - 17 : y + 17, x - 17 : x + 17] = self._model
        return cv2.add(picture, self._noise[top : top + len(picture)], dtype=cv2.CV_8U)


def play(game, sightings):
    """Each unit in turn goes forward or back, two models at a time. Yields after each sighting."""
    chance, picture = random.Random(0), Picture()

    def track(number, ahead):
        unit, model = divmod(number - 1, MODELS)
        x, y = 4 + unit % 6 * 9.5 + model % 5 * 1.5, 2 + unit // 6 * 9.3 + model // 5 * 1.5 + 4 * ahead
        paint = tuple(chance.randrange(255) for _ in range(9))
        return Track(number, at(x + chance.uniform(-0.1, 0.1), y + chance.uniform(-0.1, 0.1), error=1.3), paint)

    tracks = {number: track(number, False) for number in range(1, UNITS * MODELS + 1)}
    game.submit(Sight(tracks=tuple(tracks.values())), {0: picture.of(tracks.values())})
    game.submit(JumpTo(round=1, phase="movement"))
    for unit in range(UNITS):
        models = range(unit * MODELS + 1, (unit + 1) * MODELS + 1)
        game.submit(FormUnit(name=f"Unit {unit}", side=unit % 2, move_inches=6, models=models, rules=("Morale (3+)",)))
    for sighting in range(sightings):
        sweep, first = divmod(2 * sighting, UNITS * MODELS)
        if sweep and not first:
            game.submit(JumpTo(round=sweep + 1, phase="movement"))
        moved = tuple(track(number, sweep % 2 == 0) for number in (first + 1, first + 2))
        tracks |= {each.id: each for each in moved}
        game.submit(Sight(tracks=moved), {0: picture.of(tracks.values())})
        if sighting % 20 == 0:
            game.submit(TakeAction(action="morale_check", unit=1))
            game.submit(GiveAnswer(question=game.state.counts.questions, answer=dice(6)))
        yield


def parse_events(path):
    with closing(sqlite3.connect(path)) as db:
        for (events,) in db.execute("SELECT events FROM steps"):
            json.loads(inflated(events) if isinstance(events, bytes) else events)


def measure(path, sightings):
    began = time.process_time()
    with closing(GameFile(path, writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        memory = [resident_mb() for _ in play(game, sightings)]
    quarters = ", ".join(f"{memory[sightings * n // 4 - 1]:.0f}" for n in range(1, 5))
    print(f"{sightings} sightings in {time.process_time() - began:.0f} s: {path.stat().st_size / 1e6:.0f} MB on disk")
    print(f"  Memory at each quarter: {quarters} MB")

    def resume():
        with closing(GameFile(path, writing=True)) as file:
            LiveGame(file, SIZE).close()

    replaying = cpu_s(lambda: open_replay(path).file.close())
    print(f"  Opens to replay in {replaying:.2f} s, and to play on in {cpu_s(resume):.2f} s")
    print(f"  Baseline, only parsing its JSON: {cpu_s(partial(parse_events, path)):.2f} s")
    with closing((replay := open_replay(path)).file):
        steps = random.Random(1).sample(range(2, len(replay.times)), 200)
        seeks = [
            cpu_s(lambda n=n: (json.dumps(view(replay.state_after(n))), as_jpeg(replay.picture_after(n))), 1)
            for n in steps
        ]
    print(f"  A moment: median {np.median(seeks) * 1000:.0f} ms, slowest of 200 {max(seeks) * 1000:.0f} ms")


def main():
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # as the command does
    gc.freeze()
    with tempfile.TemporaryDirectory() as folder:
        for sightings in (SIGHTINGS // 10, SIGHTINGS):
            measure(Path(folder) / f"{sightings}.game", sightings)


if __name__ == "__main__":
    main()
