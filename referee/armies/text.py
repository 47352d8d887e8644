"""Lists as text, from the official app, New Recruit, BattleScribe and their like. A line with points is a unit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from referee.armies.guesses import Entry, type_in
from referee.armies.line import is_an_ability, parts_of
from referee.rules.abilities.writing import ability_rules

_PRICED = re.compile(
    r"(?P<character>char\d+: ?)?(?:(?P<before>\d{1,4}) ?[x\u00d7] )?(?P<name>.*?[^\s:])"
    r"(?: [x\u00d7] ?(?P<after>\d{1,4})| \((?P<bracketed>\d{1,4})(?: models?)?\))?"
    r"[ ,:\u2013\u2014-]*[ (\[](?:-?\d+ ?(?:PL|CP), )*"
    r"(?P<points>\d{1,3}(?:[,. ]\d{3})|\d{1,5}) ?(?:pts?|points?|punkte|pkte?|puntos|ptos|punti)\.?"
    r"(?:, [^:)\]]*)?(?:[)\]]|(?=:)|$)(?P<wargear>.*)",
    re.IGNORECASE,
)
_INNER_BULLETS = "\u25e6\u25cb\u25ab"  # hollow ones, which are nested however they are indented
_BULLET = re.compile(rf"(?:[\u2022\u00b7\u25cf\u25aa\u2023{_INNER_BULLETS}] ?|[-*.\u2013] )+")
_COUNTED = re.compile(r"(\d{1,4}) ?[x\u00d7] ")
_SO_MANY_WITH = re.compile(r"\d+ with ")
_NO_MODEL = re.compile(r"(enhancement|warlord|attached|leading|categor|rule|selection|abilit|profile|unit\b)", re.I)
_RULES_LABEL = re.compile(r"^(?:abilit(?:y|ies)|(?:special )?rules?): ?", re.IGNORECASE)
_TOTAL = re.compile(r"((army|list) )?(total|points)\b|battle size", re.IGNORECASE)
_BATTLE_SIZE = re.compile(r"combat patrol|incursion|strike force|onslaught", re.IGNORECASE)
_ATTACHED_AS = re.compile(r"attached as: (leader|support|bodyguard)", re.IGNORECASE)
_LEADING = re.compile(r"leading:? ([^\[]+)", re.IGNORECASE)
_CHARACTERS = re.compile(r"chara[ck]ter|epic hero|\bhq\b|person+a[gj]", re.IGNORECASE)
# The commonest, for lists that have no headings.
_CARRIERS = re.compile(
    r"\b(rhino|razorback|impulsor|repulsor|raider|drop pod|chimera|taurox|trukk|devilfish|wave serpent|transport)\b",
    re.I,
)
_LARGE_CHARACTER = 200  # points; a dearer character is more often a monster than a unit's leader
_NEARLY_ALL = 0.9  # of the army's points: a line worth so much is its title or its limit, even if it is overspent
_READ_LETTERS = 300  # of a line; the rest is wargear


@dataclass(frozen=True)
class _Detail:
    """A line under a unit."""

    text: str
    depth: int
    bulleted: bool

    @property
    def count(self) -> int:
        found = _COUNTED.match(self.text)
        return int(found[1]) if found else 0


@dataclass
class _Block:
    """A line with points, with the heading above it and the lines under it."""

    line: re.Match[str]
    heading: str
    bullet_depth: int | None
    details: list[_Detail] = field(default_factory=list)
    abilities: list[str] = field(default_factory=list)

    @property
    def points(self) -> int:
        return int(re.sub(r"\D", "", self.line["points"]))

    @property
    def stated_count(self) -> str | None:
        return self.line["before"] or self.line["after"] or self.line["bracketed"]

    @property
    def is_bare(self) -> bool:
        return not (self.details or self.stated_count or self.line["wargear"])

    @property
    def role(self) -> str | None:
        return next((found[1].title() for each in self.details if (found := _ATTACHED_AS.match(each.text))), None)


def _detail(line: str) -> _Detail:
    line = line.expandtabs(4)
    text = " ".join(line[:_READ_LETTERS].replace("**", "").split())
    bullet = found[0] if (found := _BULLET.match(text)) else ""
    depth = len(line) - len(line.lstrip()) + bullet.count(".") + any(mark in bullet for mark in _INNER_BULLETS)
    return _Detail(text.removeprefix(bullet), depth, bool(bullet))


def _abilities(text: str) -> list[str]:
    """Those that the line gives in plain words, with any clauses that follow them."""
    parts = parts_of(_RULES_LABEL.sub("", text))
    understood = ability_rules(parts) if any(map(is_an_ability, parts)) else set()
    return [part for part in parts if part in understood]


def _blocks(lines: Sequence[str]) -> list[_Block]:
    blocks: list[_Block] = []
    heading, unit = "", None
    for detail in (each for each in map(_detail, lines) if each.text):
        is_heading = detail.text.startswith(("+", "#", "&")) or _TOTAL.match(detail.text)
        priced = None if is_heading or _NO_MODEL.match(detail.text) else _PRICED.fullmatch(detail.text)
        # Under a unit, a bullet with points is one of its options.
        if priced and (not detail.bulleted or not unit or unit.bullet_depth == detail.depth):
            blocks.append(unit := _Block(priced, heading, detail.depth if detail.bulleted else None))
        elif unit and (abilities := _abilities(detail.text)):
            unit.abilities += abilities
        elif unit and (detail.bulleted or detail.text[0].isdecimal() or _LEADING.match(detail.text)):
            unit.details.append(detail)
        elif ":" not in detail.text or is_heading:
            heading, unit = detail.text, None
    # With a colon in its name and nothing under it, it is a setting.
    return [block for block in blocks if ":" not in block.line["name"] or not block.is_bare]


def _without_totals(blocks: Sequence[_Block]) -> list[_Block]:
    """The army's title and the size of the battle are written just as units are, but come first."""
    first = next((index for index, block in enumerate(blocks) if not block.is_bare), None)
    if first is None:
        units = [block for block in blocks if not _BATTLE_SIZE.fullmatch(block.line["name"])]
        is_titled = len(units) > 2 and units[0].points >= sum(block.points for block in units[1:])
        return units[1:] if is_titled else units
    total = sum(block.points for block in blocks[first:])
    return [block for block in blocks[:first] if block.points < _NEARLY_ALL * total] + list(blocks[first:])


def _models(details: Sequence[_Detail]) -> int:
    """A bullet with wargear under it or after it is a model. With no such bullet, the unit is one model."""
    top = min((each.depth for each in details if each.count and each.bulleted), default=0)
    counts = []
    for detail, after in pairwise([*details, _Detail("", 0, False)]):
        equipped = ":" in detail.text or (after.depth > top and (after.bulleted or _SO_MANY_WITH.match(after.text)))
        if detail.bulleted and detail.depth == top and equipped and not _NO_MODEL.match(detail.text):
            counts.append(detail.count)
    return sum(max(count, 1) for count in counts) if any(counts) else 0


def _models_without_indents(details: Sequence[_Detail]) -> int:
    """Chat programs strip the indents. Then bullets take turns: a model, and the first of its wargear."""
    bullets = [each.count for each in details if each.bulleted and each.count]
    return 0 if len(bullets) % 2 else sum(bullets[::2])


def _bodyguard(block: _Block, blocks: Sequence[_Block]) -> str | None:
    named = (found[1].strip() for each in block.details if (found := _LEADING.match(each.text)))
    beside = (each.line["name"] for each in blocks if each.heading == block.heading and each.role == "Bodyguard")
    return next(named, None) or (next(beside, None) if block.role in ("Leader", "Support") else None)


def _entry(block: _Block, models: int, blocks: Sequence[_Block]) -> Entry:
    entry = Entry(block.line["name"], models, points=block.points, guessed={"type", "rules"})
    entry.carries = "transport" in block.heading.casefold() or (models == 1 and bool(_CARRIERS.search(entry.name)))
    bodyguard = _bodyguard(block, blocks)
    is_character = bool(block.line["character"] or _CHARACTERS.search(block.heading))
    entry.type = type_in(entry.name)
    if bodyguard or block.role in ("Leader", "Support"):
        role = block.role or "Leader"
        entry.rules = [f"{role} ({bodyguard})" if bodyguard else role]
    elif is_character and models == 1 and block.points >= _LARGE_CHARACTER:
        entry.type = entry.type or "monster"
    elif is_character:
        # A list that says who leads whom has left this one by itself.
        may_lead = entry.type not in ("vehicle", "walker", "monster") and not any(each.role for each in blocks)
        entry.rules = ["Leader"] if may_lead else []
    elif models == 1 and not block.is_bare:
        entry.type = entry.type or "vehicle"
    entry.rules += block.abilities
    return entry


def read_text_list(lines: Sequence[str]) -> tuple[str, list[Entry]]:
    """The army's name, if it has one, and its units."""
    blocks = _blocks(lines)
    units = _without_totals(blocks)
    details = [each for block in units for each in block.details if each.count]
    is_flat = len({each.depth for each in details}) == 1
    lost_indents = is_flat and not all(each.bulleted for each in details)
    entries = []
    for block in units:
        counted = _models_without_indents(block.details) if lost_indents else _models(block.details)
        entries.append(entry := _entry(block, int(block.stated_count or counted or 1), units))
        if not block.stated_count and (lost_indents or block.is_bare or (is_flat and not counted)):
            entry.guessed.add("models")
    has_title = blocks and blocks[0] not in units and not _BATTLE_SIZE.fullmatch(blocks[0].line["name"])
    return blocks[0].line["name"] if has_title else "", entries
