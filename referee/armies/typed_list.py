"""A list that a player has typed, with one unit to a line: `10 Boyz, 32mm, move 6`."""

from __future__ import annotations

import csv
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from referee.armies.guesses import Entry, Reading
from referee.armies.line import MAX_LINE, as_entry, read_typed
from referee.armies.text import is_a_heading
from tabletop.errors import BadInputError

_TITLE_LINES = 5  # among which a spreadsheet has its headings
_NAME = re.compile(r"units?|name|unit name", re.IGNORECASE)
_FORMATTING = re.compile(r"[.,]00?$|(?<=^\d)[.,\s](?=\d{3}$)")  # that a spreadsheet adds: 10.0, or 1,065
_COLUMNS = {  # by its heading, how a bare figure in that column is written in a line
    r"models?|count|qty|quantity|number|no\.?|#|(unit )?size": "{} models",
    r"base( size)?( \(?mm\)?)?": "{}mm",
    r"(m|move|movement)( \(.*\))?": "move {}",
    r"pts|points|cost": "{} points",
    r"type|(special )?rules|abilities|keywords": "{}",
}


def _row_as_a_line(row: Mapping[str, str | None]) -> str:
    """Columns that the referee has no use for, such as notes, are left out."""
    cells = {heading.strip(): text.strip() for heading, text in row.items() if heading and text and text.strip()}
    parts = [text for heading, text in cells.items() if _NAME.fullmatch(heading)][:1]
    for pattern, form in _COLUMNS.items() if parts else ():
        texts = (text for heading, text in cells.items() if re.fullmatch(pattern, heading, re.IGNORECASE))
        parts += [form.format(_FORMATTING.sub("", text)) if text[-1].isdecimal() else text for text in texts]
    return "; ".join(parts)


def _as_typed(lines: Sequence[str]) -> list[str]:
    """A spreadsheet's rows, under their headings, are put as they would be typed."""
    for number, line in enumerate(lines[:_TITLE_LINES]):
        for between in "\t;,":
            headings = [heading.strip(' "') for heading in line.split(between)]
            if headings[1:] and any(map(_NAME.fullmatch, headings)):
                with suppress(csv.Error):  # a quotation that never ends
                    return [*map(_row_as_a_line, csv.DictReader(lines[number + 1 :], headings, delimiter=between))]
    return "\n".join(lines).strip().splitlines()


def _read(lines: Sequence[str]) -> Reading:
    """A first line that stands apart, with no figure in it, is the army's name."""
    reading, lines = Reading("", [], gives_rules=True), _as_typed([line[: MAX_LINE + 1] for line in lines])
    for number, line in enumerate(lines):
        if not any(map(str.isalpha, text := line.strip())) or is_a_heading(text):
            continue
        try:
            entry = as_entry(read_typed(line))
        except BadInputError:
            reading.unread.append(text)
            continue
        if number == 0 and lines[1:] and not lines[1].strip() and entry.name == text:
            reading.name = text
        else:
            reading.entries.append(entry)
    return reading


def _has_a_profile(entry: Entry) -> bool:
    return entry.base is not None or entry.move is not None


def _is_most(some: int, reading: Reading) -> bool:
    return 2 * some >= len(reading.entries) + len(reading.unread)


def read_profiles(lines: Sequence[str]) -> Reading:
    """Most lines give a base or a Move, and so do most of those with points, as in no builder's list."""
    reading = _read(lines)
    priced = [entry for entry in reading.entries if any(rule.startswith("Points") for rule in entry.rules)]
    has_bare_prices = 2 * sum(map(_has_a_profile, priced)) < len(priced)
    is_typed = _is_most(sum(map(_has_a_profile, reading.entries)), reading) and not has_bare_prices
    return reading if is_typed else Reading("", [])


def read_counts(lines: Sequence[str]) -> Reading:
    """Most lines give only a name and a count. A line that is indented under another would be its wargear."""
    reading, indents = _read(lines), {len(line) - len(line.lstrip()) for line in lines if line.strip()}
    is_counted = _is_most(sum(entry.models > 1 for entry in reading.entries), reading)
    return reading if is_counted and len(indents) == 1 else Reading("", [])
