"""python -m tests.benchmarks.live: `referee play` and its page, on a virtual 4K MJPEG camera. For Linux."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import deque
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

from calibration.files import as_jpeg, from_stored
from calibration.table import table_corners
from tests.support.serving import serving, state_when
from tests.support.tables import any_battle
from tests.support.webcam import webcam

RATE = 15
QUALITY = 92
HAND_MM_A_SECOND = 900
CARRY_STEPS_A_SECOND = 10
MODELS, MOVES = 60, 9
FOUND_WITHIN_MM = 3
SETTLE_S, IDLE_S = 3, 12
DECODE_EVERY_FRAME = """
import sys, cv2
stream = cv2.VideoCapture(sys.argv[1])
print(flush=True)
while stream.read()[0]:
    pass
"""
NOTE_THE_NEXT_RULING = """() => {
  const rulings = document.getElementById("rulings"), before = rulings.textContent;
  window.ruledAt = new Promise((resolve) => {
    const watcher = new MutationObserver(() => rulings.textContent !== before && resolve(Date.now()));
    watcher.observe(rulings, { childList: true, subtree: true, characterData: true });
  });
}"""


def free_spot(battle, near):
    spots = (np.add(near, (x, y)) for x in range(-150, 151, 15) for y in range(-150, 151, 15))
    inside = (spot for spot in spots if (spot > 70).all() and (spot < np.subtract(battle.table.size_mm, 70)).all())
    return tuple(max(inside, key=lambda spot: min(np.linalg.norm(spot - each.centre) for each in battle.truth)))


def table_options(setup, folder):
    setup.rig.calibrations[0].write(folder / "calibration")
    (folder / "pieces").write_text(json.dumps([note.model_dump() for note in setup.notes]))
    for name in ("empty", "terrain"):
        cv2.imencode(".png", getattr(setup, name)[0])[1].tofile(folder / name)
    options = [f"--{name}={folder / name}" for name in ("calibration", "pieces", "empty", "terrain")]
    return [*options, "--bases", ",".join(map(str, setup.bases))]


def cores_used(process):
    def cpu_s():
        fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    time.sleep(SETTLE_S)
    before = cpu_s()
    time.sleep(IDLE_S)
    return (cpu_s() - before) / IDLE_S


class Script:
    """What the camera sends. Frames are drawn beforehand, so that drawing takes no time from the referee."""

    def __init__(self, battle):
        self.battle, self.coming, self.left_at = battle, deque(), None
        self.still = self._still()
        self.on_table = np.zeros(battle.webcam.size_px[::-1], np.uint8)
        corners = battle.setup.rig.calibrations[0].camera.to_pixels(table_corners(battle.table.size_mm))
        cv2.fillPoly(self.on_table, [corners.astype(np.int32)], (1,))

    def _still(self):
        return cycle([as_jpeg(self.battle.table.photo(), QUALITY) for _ in range(3)])

    def next_frame(self):
        if not self.coming:
            return next(self.still)
        jpeg, is_first_clear, still = self.coming.popleft()
        self.still = still
        if is_first_clear:
            self.left_at = time.time()
        return jpeg

    def move(self, index):
        """The hand has left in the first frame that shows no part of it over the table."""
        table = self.battle.table
        to = free_spot(self.battle, table.figures[index].footprint.centre)
        speed = HAND_MM_A_SECOND * CARRY_STEPS_A_SECOND / RATE
        photos = [table.photo() for _ in table.carry([(index, to)], speed)]
        photos.append(after := table.photo())
        clear = len(photos) - 1
        while cv2.blur(cv2.absdiff(photos[clear - 1], after), (9, 9))[self.on_table > 0].max() < 20:
            clear -= 1
        still = self._still()
        frames = [(as_jpeg(photo, QUALITY), number == clear, still) for number, photo in enumerate(photos)]
        self.left_at = None
        self.coming.extend(frames)


def figures_found(battle, models):
    """One that was never seen cannot be ruled on."""
    seen = np.array([(model["x"], model["y"]) for model in models])
    gaps = [np.linalg.norm(seen - figure.footprint.centre, axis=1).min() for figure in battle.table.figures]
    return [index for index, gap in enumerate(gaps) if gap < FOUND_WITHIN_MM]


def seconds_to_a_ruling(page, script, index):
    page.evaluate(NOTE_THE_NEXT_RULING)
    script.move(index)
    ruled_at = page.evaluate("Promise.race([window.ruledAt, new Promise((resolve) => setTimeout(resolve, 20000))])")
    time.sleep(SETTLE_S)
    return ruled_at / 1000 - script.left_at if ruled_at else np.inf


def seconds_to_scan_it_all(battle):
    scanner, jpeg, spans = battle.setup.scanners()[0], as_jpeg(battle.table.photo(), QUALITY), []
    for _ in range(3):
        began = time.perf_counter()
        scanner.scan(scanner.look(from_stored(jpeg)))
        spans.append(time.perf_counter() - began)
    return np.median(spans)


def main():
    script = Script(battle := any_battle(301, MODELS))
    with tempfile.TemporaryDirectory() as folder, webcam(script.next_frame, 1 / RATE) as camera:
        os.environ["XDG_DATA_HOME"] = folder
        with subprocess.Popen(
            [sys.executable, "-c", DECODE_EVERY_FRAME, camera.url], stdout=subprocess.PIPE
        ) as decoder:
            decoder.stdout.readline()
            baseline = cores_used(decoder)
            decoder.terminate()
        print(f"Decoding every frame of {len(script.next_frame()) / 1e6:.1f} MB: {baseline:.2f} of a core")
        options = table_options(battle.setup, Path(folder))
        with serving("play", "--camera", camera.url, *options) as client, sync_playwright() as playwright:
            models = state_when(client, lambda state: state["models"])["models"]
            alone = cores_used(client.process)
            print(f"A still table: {alone:.2f} of a core, which is {alone / baseline:.2f} of that")
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(client.link)
            watched = cores_used(client.process)
            print(f"With the page open: {watched:.2f} of a core, which is {watched / baseline:.2f} of that")
            waits = [seconds_to_a_ruling(page, script, index) for index in figures_found(battle, models)[:MOVES]]
    print(f"From the hand leaving to a ruling on the page: median {np.median(waits):.2f} s of", np.round(waits, 2))
    print(f"Decoding one frame and scanning all of it: {seconds_to_scan_it_all(battle):.2f} s")


if __name__ == "__main__":
    main()
