"""Reads an army list, whichever builder wrote it. The kind is told from the content, never from the file's name."""

from __future__ import annotations

import codecs
import re

from referee.armies.counting import entries_in
from referee.armies.filling import fill_in
from referee.armies.guesses import LARGE, SMALL, Reading
from referee.armies.known import KnownUnits
from referee.armies.legion_builder import read_legion
from referee.armies.saved import Army
from referee.armies.selections import read_tree
from referee.armies.text import read_text_list
from referee.armies.typed_list import read_counts, read_profiles
from referee.rules.core.units import MAX_UNITS
from referee.rules.systems.catalogue import RuleSet
from tabletop.errors import BadInputError

MAX_LINES = 5000  # ten times a large army with all its wargear
_MOST_UNREAD = 20  # lines that are shown
_ZIP = b"PK\x03\x04"
_MARKUP = re.compile(r'\s*(<[?!a-z]|\{\s*")', re.IGNORECASE)


class Roster(Army):
    """An army as it has just been read, with what its player should check."""

    notes: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()  # lines that look like a unit


def _from_file(content: bytes) -> Reading:
    roster = read_tree(content)
    small_scale = "imperialis" in roster.game.casefold()
    if not (entries := list(entries_in(roster, small_scale))):
        raise BadInputError("The roster has no units. Add some, and export it again.")
    factions = " ".join(force.catalogue for force in roster.forces)
    return Reading(roster.name, entries, SMALL if small_scale else LARGE, roster.game, factions)


def _from_text(text: str) -> Reading:
    if "\ufffd" in text or "\0" in text:
        raise BadInputError("It is not a builder's file, nor UTF-8 text. Save it as UTF-8, or paste it on the page.")
    if len(written := text.splitlines()) > MAX_LINES:
        raise BadInputError(f"It is over the limit of {MAX_LINES} lines. Check that it is the right list.")
    lines = ["".join(letter for letter in line if letter.isprintable() or letter.isspace()) for line in written]
    for reader in (read_legion, read_profiles, read_text_list, read_counts):
        if (reading := reader(lines)).entries:
            return reading
    raise BadInputError(
        "No unit was found in it. Give each a line, like Scout Squad (70 points), or 10 Boyz, 32mm, move 6."
    )


def _against_its_total(reading: Reading) -> list[str]:
    counted, total = round(sum(entry.points for entry in reading.entries)), reading.total
    if total in (None, counted):
        return []
    cause = "A unit may be missing" if counted < (total or 0) else "One of them may be no unit"
    return [f"The list says {total} points, and the units that were read come to {counted}. {cause}."]


def read_roster(content: bytes, rules: RuleSet | None = None, known: KnownUnits | None = None) -> Roster:
    """With no `rules`, the game is told from the list."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    reading = _from_file(content) if content.startswith(_ZIP) or _MARKUP.match(text) else _from_text(text)
    if len(reading.entries) > MAX_UNITS:
        raise BadInputError(f"It has {len(reading.entries)} units, and a game holds at most {MAX_UNITS}.")
    notes = _against_its_total(reading) + fill_in(reading, rules, known)
    for entry in reading.entries if reading.gives_rules else ():
        entry.guessed.discard("rules")
    if more := len(reading.unread[_MOST_UNREAD:]):
        notes.append(f"{more} more lines look like units, and were not read.")
    return Roster(
        name=reading.name[:60].strip() or "Army",
        units=tuple(entry.completed(reading.scale) for entry in reading.entries),
        notes=tuple(notes),
        unread=tuple(reading.unread[:_MOST_UNREAD]),
    )
