"""Fills in what a list leaves out: by what its player typed in an earlier game, a catalogue, or the data set."""

from __future__ import annotations

import re

from referee.armies import datasheets
from referee.armies.guesses import SMALL, Reading
from referee.armies.known import KnownUnits
from referee.rules.data_set import CREDIT
from referee.rules.systems.catalogue import RuleSet

_EDITION = re.compile(r"40[,.]?(?:000|k).*\b(10|11)th", re.IGNORECASE)  # as a builder's file names its game
_MOST_NAMED = 5  # units in a note


def game_of(reading: Reading) -> RuleSet | None:
    """Tells the game from the list. Other games share a few of the data set's names, but not most of an army's."""
    if reading.scale is SMALL:
        return "li"
    if reading.game:
        edition = _EDITION.search(reading.game)
        return ("w10" if edition[1] == "10" else "w11") if edition else None
    known = sum(datasheets.knows(entry.name) for entry in reading.entries)
    return "w11" if 2 * known > len(reading.entries) else None


def _from_datasheets(reading: Reading, rules: RuleSet) -> list[str]:
    lacking = datasheets.fill_from_datasheets(reading, rules)
    reading.unread += [line for line in reading.passed_over if datasheets.knows(line) and line not in reading.unread]
    notes = []
    if len(lacking) < len(reading.entries):
        whose = "11th edition's, so check any that differ in 10th" if rules == "w10" else "11th edition's"
        notes.append(f"Profiles that the list does not give are {whose}. {CREDIT}.")
    if names := [*dict.fromkeys(entry.name for entry in lacking if entry.move is None)]:
        more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
        notes.append(f"No profile was found for {', '.join(names[:_MOST_NAMED])}{more}.")
    return notes


def fill_in(reading: Reading, rules: RuleSet | None, known: KnownUnits | None) -> list[str]:
    """Fills in the list's gaps, and gives the notes that its player should read."""
    if not (rules := rules or game_of(reading)):
        return []
    if rules == "li":
        reading.scale = SMALL
    if known:
        known.fill_from_memory(reading.entries, rules)
    return _from_datasheets(reading, rules) if datasheets.covers(rules) and reading.scale is not SMALL else []
