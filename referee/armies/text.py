"""Lists as text, from the official app, New Recruit, BattleScribe and their like. A line with points is a unit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from referee.armies import datasheets
from referee.armies.guesses import Entry, Reading, type_in
from referee.armies.line import MOST_IN_BRACKETS, parts_of
from referee.armies.totals import FIGURE, POINTS, as_number, looks_priced, stated_total
from referee.armies.wording import is_a_way_to_set_up, is_an_ability
from referee.rules.abilities.writing import ability_rules

_NAMED = (
    r"(?P<character>char\d+: ?)?(?:[a-z]{3,4}\d+: ?)?(?:(?P<before>\d{1,4}) ?[x\u00d7] )?(?P<name>.*?[^\s:])"
    r"(?: [x\u00d7] ?(?P<after>\d{1,4})| \((?P<bracketed>\d{1,4})(?: models?)?\))?"
)
_PRICED = re.compile(
    rf"{_NAMED}[ ,:\u2013\u2014-]*[ (\[](?:-?\d+ ?(?:PL|CP), )*(?P<points>{FIGURE}) ?{POINTS}\.?"
    r"(?:, [^:)\]]*)?(?:[)\]]|(?=:)|$)(?P<wargear>.*)",
    re.IGNORECASE,
)
_PRICED_WITH_NO_WORD = re.compile(rf"{_NAMED} ?[(\[](?P<points>\d{{2,4}})[)\]](?P<wargear>:.*|)", re.IGNORECASE)
_WARLORD_MARK = re.compile(r" ?[(\[]warlord[)\]]", re.IGNORECASE)
_RULED = re.compile(r"[-=_\u2500\u2501\u2550]{2}")  # how a heading that is drawn as a line begins
_INNER_BULLETS = "\u25e6\u25cb\u25ab"  # hollow ones, which are nested however they are indented
_BULLET = re.compile(rf"(?:[\u2022\u00b7\u25cf\u25aa\u2023{_INNER_BULLETS}] ?|[-*.\u2013] )+")
_COUNTED = re.compile(r"(\d{1,4}) ?[x\u00d7] ")
_SO_MANY_WITH = re.compile(r"\d+ with ")
_LABEL = re.compile(
    r"warlord$|leading\b"
    r"|(enhancements?|warlord|attached \w+|categor\w+|rules?|selections?|abilit\w+|profiles?|unit) ?:",
    re.IGNORECASE,
)
_RULES_LABEL = re.compile(r"^(?:abilit(?:y|ies)|(?:special )?rules?): ?", re.IGNORECASE)
_TOTAL = re.compile(r"((army|list) )?(total|points)\b|battle size|[\d,.' ]+/ ?\d", re.IGNORECASE)
_SECTION = re.compile(  # a heading that may have its points beside it
    r"attached units?( \w)?|characters?|epic hero(es)?|battleline|infantry|mounted|monsters?|vehicles?|beasts?|swarms?"
    r"|(dedicated )?transports?|other datasheets|allied units|hq|troops|elites|fast attack|heavy support",
    re.IGNORECASE,
)
_BATTLE_SIZE = re.compile(r"combat patrol|incursion|strike force|onslaught|force de frappe|einsatzverband", re.I)
_ATTACHED_AS = r"(?:attached as|attach\u00e9e? en tant que|angeschlossen als) ?: ?"
_ROLES = {
    "Leader": re.compile(rf"{_ATTACHED_AS}(?:leader|meneur|anf\u00fchrer)|\W*attached to:$", re.IGNORECASE),
    "Support": re.compile(rf"{_ATTACHED_AS}(?:support|appui|unterst\u00fctz)", re.IGNORECASE),
    "Bodyguard": re.compile(rf"{_ATTACHED_AS}(?:bodyguard|gardes? du corps|leibw)", re.IGNORECASE),
}
_LEADING = re.compile(r"leading:? ([^\[]+)", re.IGNORECASE)
_CHARACTERS = re.compile(r"chara[ck]ter|epic hero|\bhq\b|person+a[gj]", re.IGNORECASE)
# The commonest, for lists that have no headings.
_CARRIERS = re.compile(
    r"\b(rhino|razorback|impulsor|repulsor|raider|drop pod|chimera|taurox|trukk|devilfish|wave serpent|transport)\b",
    re.I,
)
_LARGE_CHARACTER = 200  # points; a dearer character is more often a monster than a unit's leader
_NEARLY_ALL = 0.9  # of the army's points: a line worth so much is its title or its limit, even if it is overspent
_ROUND_LIMIT = 250  # points: games are played to a multiple of this
_STEM_LETTERS = 4  # that a model's name shares with its unit's
_PREAMBLE_LINES = 8  # among which a list names its faction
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
    remarks: list[str] = field(default_factory=list)  # lines with a label, such as its weapons
    stands_apart: bool = False  # an empty line or a heading comes between it and the next unit
    role: str | None = None

    @property
    def name(self) -> str:
        return _WARLORD_MARK.sub("", self.line["name"]) or self.line["name"]

    @property
    def points(self) -> int:
        return as_number(self.line["points"])

    @property
    def stated_count(self) -> str | None:
        return self.line["before"] or self.line["after"] or self.line["bracketed"]

    @property
    def is_bare(self) -> bool:
        return not (self.details or self.stated_count or self.line["wargear"])


def _detail(line: str) -> _Detail:
    line = line.expandtabs(4)
    text = " ".join(line[:_READ_LETTERS].replace("**", "").split())
    bullet = found[0] if (found := _BULLET.match(text)) else ""
    depth = len(line) - len(line.lstrip()) + bullet.count(".") + any(mark in bullet for mark in _INNER_BULLETS)
    return _Detail(text.removeprefix(bullet), depth, bool(bullet))


def _abilities(detail: _Detail) -> list[str]:
    """The abilities that the line gives in plain words, with any clauses that follow them."""
    parts = parts_of(_RULES_LABEL.sub("", detail.text))
    understood = ability_rules(parts) if any(map(is_an_ability, parts)) else set()
    if detail.bulleted or _RULES_LABEL.match(detail.text):  # or else it may be a heading
        understood |= set(filter(is_a_way_to_set_up, parts))
    return [part for part in parts if part in understood]


def _priced(detail: _Detail) -> re.Match[str] | None:
    if _LABEL.match(detail.text):
        return None
    if found := _PRICED.fullmatch(detail.text):
        return found
    found = _PRICED_WITH_NO_WORD.fullmatch(detail.text)
    is_counted = found and (found["before"] or found["after"] or found["bracketed"])
    return found if found and (is_counted or int(found["points"]) > MOST_IN_BRACKETS) else None


def _is_of_the_unit(detail: _Detail, unit: _Block) -> bool:
    """`12x Pikeman` under `Pikemen` is, but `10x Archers` is more likely a unit whose points were left out."""
    if detail.bulleted or _LEADING.match(detail.text):
        return True
    if not detail.count or detail.depth or any(each.bulleted for each in unit.details):
        return detail.text[0].isdecimal() and bool(unit.details or detail.depth or _SO_MANY_WITH.match(detail.text))
    stems = {word[:_STEM_LETTERS] for word in unit.name.casefold().split()}
    return bool(unit.details) or not stems.isdisjoint(word[:_STEM_LETTERS] for word in detail.text.casefold().split())


def _is_marked_off(text: str) -> bool:
    return bool(text.startswith(("+", "#", "&")) or _TOTAL.match(text) or _RULED.match(text))


def is_a_heading(text: str) -> bool:
    return _is_marked_off(text) or text.endswith(":") or bool(_SECTION.fullmatch(text))


def _blocks(lines: Sequence[str]) -> tuple[list[_Block], list[str]]:
    """Splits the list into units, and also gives the lines that are no unit, no part of one and no heading."""
    blocks: list[_Block] = []
    passed_over: list[str] = []
    heading, unit = "", None
    for detail in map(_detail, lines):
        text = detail.text
        is_heading = _is_marked_off(text)
        priced = None if is_heading or not text else _priced(detail)
        role = next((name for name, pattern in _ROLES.items() if pattern.match(text)), None)
        if blocks and not priced:
            blocks[-1].stands_apart = True
        if not text:
            continue
        if priced and _SECTION.fullmatch(priced["name"]):
            heading, unit = text, None
        # Under a unit, a bullet with points is one of its options.
        elif priced and (not detail.bulleted or not unit or unit.bullet_depth == detail.depth):
            blocks.append(unit := _Block(priced, heading, detail.depth if detail.bulleted else None))
        elif unit and role:
            unit.role = role
        elif unit and (abilities := _abilities(detail)):
            unit.abilities += abilities
        elif unit and not is_heading and _is_of_the_unit(detail, unit):
            unit.details.append(detail)
        elif unit and ":" in text and not is_heading and not text.endswith(":"):
            unit.remarks.append(text)
        elif is_heading or ":" not in text or text.endswith(":"):
            passed_over += [] if is_heading else [text]
            heading, unit = heading if detail.count else text, None
    return blocks, passed_over


def _is_a_subtotal(block: _Block, later: Sequence[_Block]) -> bool:
    """Whether the line only adds up those below it, like `Warden + Pickets (255 pts)`."""
    parts = block.name.count(" + ") + 1
    return parts > 1 and block.is_bare and block.points == sum(each.points for each in later[:parts])


def _is_a_title(block: _Block, later: Sequence[_Block], has_a_limit: bool) -> bool:
    """A title is written just as a unit is, so its points have to tell."""
    rest = sum(each.points for each in later)
    if not block.is_bare or not later:
        return False
    if has_a_limit or (block.points == rest and (later[1:] or block.stands_apart)):
        return True
    is_set_off = block.stands_apart and not later[0].is_bare
    may_be_one = block.points >= _NEARLY_ALL * rest and (is_set_off or block.points % _ROUND_LIMIT == 0)
    return may_be_one and not datasheets.knows(block.name)


def _units_and_title(blocks: Sequence[_Block]) -> tuple[list[_Block], _Block | None]:
    limits = [block for block in blocks if _BATTLE_SIZE.fullmatch(block.name)]
    units = [
        block
        for index, block in enumerate(blocks)
        if not (_BATTLE_SIZE.fullmatch(block.name) or _is_a_subtotal(block, blocks[index + 1 : index + 5]))
    ]
    if not units:
        return [], None
    first, *later = units
    # With a colon in its name and nothing under it, it is a setting.
    later = [block for block in later if ":" not in block.name or not block.is_bare]
    has_a_limit = bool(limits) and blocks[0] is first and blocks[1] is limits[0]
    if not limits and len(later) > 1 and first.is_bare and later[0].is_bare and later[0].points % _ROUND_LIMIT == 0:
        # The size of the battle, in a language that we lack.
        has_a_limit = abs(first.points - (rest := sum(each.points for each in later[1:]))) <= (1 - _NEARLY_ALL) * rest
        later = later[has_a_limit:]
    if _is_a_title(first, later, has_a_limit):
        return later, first
    return ([first] if ":" not in first.name or not first.is_bare else []) + later, None


def _models(details: Sequence[_Detail], counts_singles: bool) -> int:
    """A bullet with wargear under it or after it is a model. With no such bullet, the unit is one model.

    Where a list `counts_singles` as `1x`, a bullet with no count is never one."""
    if not any(each.bulleted for each in details):
        return sum(each.count for each in details if not each.depth)
    top = min((each.depth for each in details if each.count and each.bulleted), default=0)
    counts = []
    for detail, after in pairwise([*details, _Detail("", 0, False)]):
        equipped = ":" in detail.text or (after.depth > top and (after.bulleted or _SO_MANY_WITH.match(after.text)))
        may_be_one = detail.count or not (counts_singles or _LABEL.match(detail.text))
        if detail.bulleted and detail.depth == top and equipped and may_be_one:
            counts.append(detail.count)
    return sum(max(count, 1) for count in counts) if any(counts) else 0


def _models_without_indents(details: Sequence[_Detail]) -> int:
    """Chat programs strip the indents. Then bullets take turns: a model, and the first of its wargear."""
    bullets = [each.count for each in details if each.bulleted and each.count]
    return 0 if len(bullets) % 2 else sum(bullets[::2])


def _bodyguard(block: _Block, blocks: Sequence[_Block]) -> str | None:
    named = (found[1].strip() for each in block.details if (found := _LEADING.match(each.text)))
    beside = (each.name for each in blocks if each.heading == block.heading and each.role == "Bodyguard")
    return next(named, None) or (next(beside, None) if block.role in ("Leader", "Support") else None)


def _entry(block: _Block, models: int, blocks: Sequence[_Block]) -> Entry:
    entry = Entry(block.name, models, points=block.points, guessed={"type", "rules"})
    entry.details = [*filter(None, [block.line["wargear"]]), *(each.text for each in block.details), *block.remarks]
    entry.carries = "transport" in block.heading.casefold() or (models == 1 and bool(_CARRIERS.search(entry.name)))
    bodyguard = _bodyguard(block, blocks)
    is_character = bool(block.line["character"] or (_CHARACTERS.search(block.heading) and block.role != "Bodyguard"))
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


def read_text_list(lines: Sequence[str]) -> Reading:
    blocks, passed_over = _blocks(lines)
    units, title = _units_and_title(blocks)
    for block, after in pairwise(units):  # some lists name only the leader's part
        if block.role == "Leader" and not after.role and after.heading == block.heading:
            after.role = "Bodyguard"
    details = [each for block in units for each in block.details if each.count]
    is_flat = len({each.depth for each in details}) == 1 and any(each.bulleted for each in details)
    lost_indents = is_flat and not all(each.bulleted for each in details)
    counts_singles = any(each.count == 1 for each in details)
    entries = []
    for block in units:
        counted = _models_without_indents(block.details) if lost_indents else _models(block.details, counts_singles)
        entries.append(entry := _entry(block, int(block.stated_count or counted or 1), units))
        if not block.stated_count and (lost_indents or block.is_bare or (is_flat and not counted)):
            entry.guessed.add("models")
    return Reading(
        title.name if title else "",
        entries,
        total=stated_total(lines) or (title.points if title else None),
        passed_over=passed_over,
        preamble=" ".join(lines[:_PREAMBLE_LINES]),
        unread=[text for text in passed_over if _COUNTED.match(text) or looks_priced(text)],
        says_who_leads=any(block.role for block in units),
    )
