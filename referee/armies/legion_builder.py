"""Legions Imperialis lists from Legion Builder, where a Detachment is `Core: Tactical Detachment (6), 47pts`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from referee.armies.guesses import SMALL, Entry, Reading, type_in
from referee.armies.totals import looks_priced, stated_total
from referee.rules.core.units import UnitType

_DETACHMENT = re.compile(
    r"\W{0,4}(?P<slot>[a-z][a-z -]{1,30}): ?(?P<name>.{1,120}?) ?"
    r"\((?P<models>\d{1,3})\),? ?(?P<points>\d{1,5}) ?pts\W*",
    re.IGNORECASE,
)
# The text says no more of a Detachment than the slot that it fills. These are each slot's usual type and rules.
_SLOTS: dict[str, tuple[UnitType, tuple[str, ...]]] = {
    "hq": ("infantry", ("Commander",)),
    "vanguard": ("cavalry", ()),
    "transport": ("vehicle", ()),
    "light armour": ("vehicle", ()),
    "battle tank": ("vehicle", ()),
    "heavy armour": ("vehicle", ()),
    "artillery": ("vehicle", ()),
    "air support": ("vehicle", ("Flyer",)),
    "knight": ("walker", ("Knight",)),
    "titan": ("walker", ("Titan",)),
}
_OTHER_SLOTS = ("core", "support", "bastion")
_AT_THIS_SCALE: dict[UnitType | None, UnitType] = {"bike": "cavalry", "jetbike": "cavalry", "jump": "infantry"}


def _entry(line: re.Match[str]) -> Entry:
    slot, named = line["slot"].strip().casefold(), type_in(line["name"])
    usual, rules = _SLOTS.get(slot, ("infantry", ()))
    if "drop pod" in line["name"].casefold():
        rules = (*rules, "Drop Pod")
    return Entry(
        line["name"],
        int(line["models"]),
        _AT_THIS_SCALE.get(named, named or usual),
        rules=list(rules),
        points=int(line["points"]),
        carries=slot == "transport",
        guessed={"type", "rules"},
    )


def read_legion(lines: Sequence[str]) -> Reading:
    """The sizes of its Detachments already count their upgrades."""
    written = [" ".join(line.replace("**", "").split()) for line in lines if line.strip()]
    entries = [_entry(found) for line in written if (found := _DETACHMENT.fullmatch(line))]
    is_titled = entries and not re.search(r":|\d ?(pts|points)", written[0])
    slotted = (line for line in written if line.partition(":")[0].strip(" -*").casefold() in (*_SLOTS, *_OTHER_SLOTS))
    unread = [line for line in slotted if looks_priced(line) and not _DETACHMENT.fullmatch(line)]
    return Reading(written[0] if is_titled else "", entries, SMALL, total=stated_total(written), unread=unread)
