"""python -m tests.benchmarks.survey [TABLES]: the survey on rendered tables.

Every other mat is a plain cloth. Each table takes about two minutes of one core.
"""

import sys
import time
from collections import defaultdict

import cv2
import numpy as np
import shapely

from tests.support import walks
from tests.support.tables import any_webcam, true_calibration
from vision.terrain.survey.surveying import Stand, survey

SIZE = (1524, 1118)
FIRST_SEED = 10  # those before it were used to set the thresholds


def timed(work, *arguments):
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def figures_of(layout, found, seconds):
    """Pieces that are left for the scanner to trace count as missed."""
    marks = walks.marks(layout, found.notes) if found.notes else {}
    return marks | {"known again": found.recognised / len(layout), "CPU s": seconds}


def wrongly_known(layout, found):
    def is_true(note):
        true = max(layout, key=lambda piece: walks.overlap(piece.outline, shapely.Polygon(note.outline)))
        return (note.kind, len(note.floors)) == (true.kind, len({round(height) for height, _ in true.decks}))

    return sum(not is_true(note) for note in found.notes if not note.partial)


def one_table(seed, others):
    """Its figures for each way of surveying, and its pieces. `others` are the pieces of another table."""
    rng = np.random.default_rng(seed)
    mat, pieces = walks.any_table(seed, SIZE, plain=seed % 2 == 1)
    layout, next_layout = (walks.laid_out(rng, pieces, SIZE) for _ in range(2))
    webcams = [*walks.on_stands(SIZE), any_webcam(rng, SIZE, (1920, 1080))]
    empty = [(true_calibration(webcam, SIZE), walks.photo(rng, webcam, mat, [])) for webcam in webcams]
    stands, next_stands = (
        [Stand(*bare, walks.photo(rng, webcam, mat, each)) for bare, webcam in zip(empty, webcams, strict=True)]
        for each in (layout, next_layout)
    )
    walk = [walks.photo(rng, webcam, mat, layout, shaken=True) for webcam in walks.walked(rng, SIZE)]
    first, seconds = timed(survey, walk, stands[:2])
    _, baseline = timed(lambda: [cv2.SIFT.create().detectAndCompute(photo, None) for photo in walk])
    rows = {"two phones and a walk": figures_of(layout, first, seconds) | {"OpenCV's SIFT alone, CPU s": baseline}}
    rows["one overhead and a walk"] = figures_of(layout, *timed(survey, walk, stands[2:]))
    for name, truth, cameras, known in (
        ("two phones, no walk, other pieces known", layout, stands[:2], others),
        ("two phones, new layout", next_layout, next_stands[:2], first.notes),
        ("one overhead, new layout", next_layout, next_stands[2:], first.notes),
    ):
        found, seconds = timed(survey, (), cameras, None, known)
        rows[name] = figures_of(truth, found, seconds) | {"wrongly known": wrongly_known(truth, found) / len(truth)}
    return rows, first.notes


def main(tables):
    cv2.setNumThreads(1)
    totals, notes = defaultdict(lambda: defaultdict(list)), ()
    for seed in range(FIRST_SEED, FIRST_SEED + tables):
        rows, notes = one_table(seed, notes)
        for name, figures in rows.items():
            print(f"table {seed}, {name}:", {key: round(value, 2) for key, value in figures.items()}, flush=True)
            for key, value in figures.items():
                totals[name][key].append(value)
    for name, figures in totals.items():
        print(f"{name}:", ", ".join(f"{key} {np.mean(values):.2f}" for key, values in figures.items()))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4)
