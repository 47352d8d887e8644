"""python -m tests.benchmarks.following [FIRST_SEED]: the time to follow each change of a full-size simulated game.

The baseline only matches the camera's tracks with models, in one account, and rules on nothing.
"""

import gc
import sys
import time

import numpy as np

from referee.cli.main import OBJECTS_BETWEEN_COLLECTIONS
from referee.follow.identity.association import associations
from referee.follow.look import Look
from referee.game.decide import decide
from referee.game.events import after
from referee.game.state import State
from tests.simulation.players import Players


def milliseconds(work, *arguments):
    began = time.process_time()
    result = work(*arguments)
    return 1000 * (time.process_time() - began), result


def matched(state, sight):
    return next(associations(state, Look(sight.tracks, sight.gone)))


def measure(rules, seed, missing):
    players = Players(rules, seed, large=True, missing=missing, abilities="listed")
    players.play()
    state, times, baselines = State(), [], []
    for command, _ in players.table.steps:
        spent, events = milliseconds(decide, state, command)
        if command.do == "sight" and not state.setting_up:
            times.append(spent)
            baselines.append(milliseconds(matched, state, command)[0])
        state = after(state, events)
    early, late = (np.percentile(half, 95) for half in np.array_split(times, 2))
    print(
        f"| {rules} | {missing:.0%} | {len(state.models)} | {np.median(times):.0f} | {np.percentile(times, 95):.0f} "
        f"| {early:.0f} | {late:.0f} | {np.percentile(baselines, 95):.0f} |"
    )


def main(seed=1000):
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # as the command does
    gc.freeze()
    print("| Game | Bases missed | Models | Median, ms | 95th percentile | In its first half | Second | Baseline |")
    for rules in ("li", "w10"):
        for missing in (0, 0.05):
            measure(rules, seed, missing)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
