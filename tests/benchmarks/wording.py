"""How well abilities in plain words are read: `python -m tests.benchmarks.wording [-v]`."""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path

from referee.armies.line import read_typed
from referee.rules.abilities.writing import with_its_abilities
from referee.rules.core.ability import Ability
from referee.rules.core.units import Unit
from tabletop.errors import BadInputError

PHRASES = Path(__file__).parents[1] / "referee" / "armies" / "phrases"
_NAMED = {"Deep Strike": ("Deep Strike",), "Scouts": ("Scouts",), "Infiltrators": ("Infiltrators", "Infiltrate")}


def _in_short(ability: Ability) -> str:
    conditions = {
        "w": ",".join(sorted(ability.waives)),
        "in": ability.within and f"{ability.within:g}",
        "out": ability.beyond and f"{ability.beyond:g}",
        "f": ",".join(ability.forbids),
        "l": ability.limit and ability.limit.per,
    }
    words = (ability.does, ability.when, ability.amount, *(f"{k}={v}" for k, v in conditions.items() if v))
    return " ".join(filter(None, words))


def meaning(phrase: str) -> str:
    """What the referee makes of the phrase in a typed unit's line, written as the lists of phrases write it."""
    try:
        typed = read_typed(f"5 Pickets, 32mm, move 5, {phrase}")
    except BadInputError:
        return "none"
    unit = with_its_abilities(Unit(typed.name, 0, "infantry", None, tuple(typed.rules)))
    values = ((name, unit.value(*spellings)) for name, spellings in _NAMED.items())
    rules = [f"rule {name} ({unit.number(name):g})" if v else f"rule {name}" for name, v in values if v is not None]
    return "; ".join([*map(_in_short, unit.abilities), *rules]) or "none"


def readings(name: str) -> list[tuple[str, str, str]]:
    """Each phrase of that list, with what was meant and what was read."""
    rows = (line.split(" | ") for line in (PHRASES / f"{name}.txt").read_text().splitlines())
    return [(phrase, meant, meaning(phrase)) for phrase, meant in rows]


def main() -> None:
    for name in ("studied", "held_back"):
        tally = Counter[str]()
        for phrase, meant, read in readings(name):
            outcome = "right" if read == meant else "refused" if read == "none" else "misread"
            tally[f"{'others' if meant == 'none' else 'abilities'} {outcome}"] += 1
            if outcome != "right" and "-v" in sys.argv:
                print(f"  {phrase}: {read}")
        print(name, dict(sorted(tally.items())))


if __name__ == "__main__":
    main()
