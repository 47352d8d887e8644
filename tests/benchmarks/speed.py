"""python -m tests.benchmarks.speed: vision on virtual 4K tables, each figure beside its baseline."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from hardware.cameras import Film
from tests.benchmarks import live, phones
from tests.benchmarks.accuracy import hough
from tests.benchmarks.live import free_spot, table_options
from tests.support.seeing import tracked
from tests.support.tables import any_battle
from vision.track.tracker import Tracker

LOOKS_A_SECOND = 14  # as in a live game while hands are at work


def timed(work, times=1, clock=time.perf_counter):
    """The median, in seconds."""
    spans = []
    for _ in range(times):
        began = clock()
        work()
        spans.append(clock() - began)
    return float(np.median(spans))


def full_scan():
    battle = any_battle(300, 150)
    scanner, frame = battle.setup.scanners()[0], battle.table.photo()
    ours, baseline = (
        timed(lambda f=find: f(scanner.look(frame)), 5) for find in (scanner.scan, lambda p: hough(scanner, p))
    )
    print(f"A full scan of 150 models: {ours:.2f} s; circle Hough: {baseline:.2f} s")
    return battle


def one_move_and_idle(models):
    battle = any_battle(301, models)
    tracker, frame, clock = Tracker(battle.setup.scanners()), battle.table.photo(), iter(np.arange(0, 999, 0.1))
    whole = timed(lambda: tracked(tracker, 0, frame, next(clock)))
    idle = timed(lambda: tracked(tracker, 0, frame, next(clock)), 50, time.process_time) * LOOKS_A_SECOND

    def move(index):
        battle.table.put(index, free_spot(battle, battle.table.figures[index].footprint.centre))
        after = battle.table.photo()
        return sum(timed(lambda: tracked(tracker, 0, after, next(clock))) for _ in range(4))

    moved = np.median([move(index) for index in range(5)])
    print(f"{models} models: one move {moved:.2f} s; the whole table {whole:.2f} s; idle {idle:.2f} of a core")


def film(battle, folder):
    setup, path = battle.setup, folder / "game.mp4"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 10, battle.webcam.size_px)
    for index in range(0, 100, 10):
        to = free_spot(battle, battle.table.figures[index].footprint.centre)
        for steps in (range(22), battle.table.carry([(index, to)])):
            for _ in steps:
                writer.write(battle.table.photo())
    writer.release()
    command = [sys.executable, "-m", "referee", "track", path, *table_options(setup, folder)]
    decoding, began, peak_kb = (
        timed(lambda: sum(frame().size for _, frame in Film(path).frames())),
        time.perf_counter(),
        0,
    )
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak_kb = max([peak_kb, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.05)
    tracking = time.perf_counter() - began
    print(f"track: {tracking:.1f} s and {peak_kb / 1024:.0f} MB; decoding alone: {decoding:.1f} s")


def main():
    print(f"{os.cpu_count()} cores")
    battle = full_scan()
    for models in (30, 300):
        one_move_and_idle(models)
    with tempfile.TemporaryDirectory() as folder:
        film(battle, Path(folder))
    live.main()
    phones.report(*phones.rendered(seed=1))


if __name__ == "__main__":
    main()
