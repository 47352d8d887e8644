"""python -m tests.benchmarks.no_taps [FIRST_SEED] [GAMES] [MISSING] [SORT] [RULES...]

How well simulated games with abilities are followed, with no taps, by a camera that misses that share of bases.
SORT is listed, unlisted, answering, hasty, live, static, clumsy or untidy.
Answering players list no abilities, but put the referee right with the buttons on its cards.
Hasty players list their abilities, but often go from one act to the next without taking their hands away.
A live camera errs as the product's own vision does. In static armies, most units hold their ground.
Clumsy players jog the table, lift units and change their minds about casualties.
Untidy games have a live camera, and some of each of those other habits.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.simulation.armies import BOOKS
from tests.simulation.players import Players

_SORTS = {
    "listed": {},
    "unlisted": {"abilities": "unlisted"},
    "answering": {"abilities": "unlisted", "answering": True},
    "untidy": {"live": True, "haste": 0.15, "moving": 0.7, "fumbling": 0.08},
    "hasty": {"haste": 0.3},
    "live": {"live": True},
    "static": {"moving": 0.3},
    "clumsy": {"fumbling": 0.15},
}


def played(rules, missing, sort, seed):
    """Every other game is of full size."""
    players = Players(rules, seed, large=bool(seed % 2), missing=missing, **{"abilities": "listed", **_SORTS[sort]})
    return players.play(), players.camera.missed, players.camera.bases


def row(name, games):
    tallies, missed, bases = zip(*games, strict=True)

    def total(part):
        return sum(each if isinstance(each := getattr(tally, part), int) else len(each) for tally in tallies)

    shares = [1 - total(wrong) / total(of) for wrong, of in (("wrong_rounds", "rounds"), ("wrong_counts", "counts"))]
    return (
        f"| {name} | {len(tallies)} | {sum(missed) / sum(bases):.1%} "
        f"| {total('faults') - total('missed')} of {total('faults')} | {total('queried')} | {total('false')} "
        f"| {total('questions')} "
        f"| {shares[0]:.1%} | {shares[1]:.1%} | {total('answers')} | {total('abilities_named')} |"
    )


def main(first_seed=1000, games=8, missing=0.05, sort="listed", *systems):
    print(
        "| Game | Games | Bases missed | Faults called | Only queried | False faults | Questions | Round right "
        "| Counts right | Taps | Abilities named |"
    )
    seeds, every = range(int(first_seed), int(first_seed) + int(games)), []
    with ProcessPoolExecutor() as pool:
        for rules in systems or BOOKS:
            every += (results := list(pool.map(partial(played, rules, float(missing), sort), seeds)))
            print(row(rules, results), flush=True)
    print(row("All", every))


if __name__ == "__main__":
    main(*sys.argv[1:])
