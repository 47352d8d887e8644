"""Reads an army list, whichever builder wrote it. The kind is told from the content, never from the file's name."""

from __future__ import annotations

import codecs
import re

from pydantic import ValidationError

from referee.armies.counting import entries_in
from referee.armies.figures import ArmyUnit
from referee.armies.guesses import LARGE, SMALL, Entry, Scale
from referee.armies.legion_builder import read_legion
from referee.armies.saved import Army
from referee.armies.selections import read_tree
from referee.armies.text import read_text_list
from referee.rules.core.units import MAX_UNITS
from tabletop.errors import BadInputError
from tabletop.typed import plain_fault

MAX_LINES = 5000  # ten times a large army with all its wargear
_ZIP = b"PK\x03\x04"
_MARKUP = re.compile(r'\s*(<[?!a-z]|\{\s*")', re.IGNORECASE)


def _from_file(content: bytes) -> tuple[str, list[Entry], Scale]:
    roster = read_tree(content)
    small_scale = "imperialis" in roster.game.casefold()
    if not (entries := list(entries_in(roster, small_scale))):
        raise BadInputError("The roster has no units. Add some, and export it again.")
    return roster.name, entries, SMALL if small_scale else LARGE


def _from_text(text: str) -> tuple[str, list[Entry], Scale]:
    if "\ufffd" in text or "\0" in text:
        raise BadInputError("It is not a builder's file, nor UTF-8 text. Save it as UTF-8, or paste it on the page.")
    if len(written := text.splitlines()) > MAX_LINES:
        raise BadInputError(f"It is over the limit of {MAX_LINES} lines. Check that it is the right list.")
    lines = ["".join(letter for letter in line if letter.isprintable() or letter.isspace()) for line in written]
    for reader, scale in ((read_legion, SMALL), (read_text_list, LARGE)):
        name, entries = reader(lines)
        if entries:
            return name, entries, scale
    raise BadInputError("No unit was found in it. In a list as text, each has its points: Scout Squad (70 points).")


def _listed(entry: Entry, scale: Scale) -> ArmyUnit:
    try:
        return ArmyUnit.model_validate(entry.completed(scale))
    except ValidationError as error:
        cause = plain_fault(error.errors()[0])
        raise BadInputError(f"{entry.name[:60] or 'A unit'} cannot be played. {cause}") from error


def read_roster(content: bytes) -> Army:
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    name, entries, scale = _from_file(content) if content.startswith(_ZIP) or _MARKUP.match(text) else _from_text(text)
    if len(entries) > MAX_UNITS:
        raise BadInputError(f"It has {len(entries)} units, and a game holds at most {MAX_UNITS}.")
    return Army(name=name[:60].strip() or "Army", units=tuple(_listed(entry, scale) for entry in entries))
