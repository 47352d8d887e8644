"""The units in a BattleScribe catalogue. It lists what may be bought, so each is read as bought with no options."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from pydantic import ValidationError

from calibration.plain_files import first_fault
from referee.armies import profiles
from referee.armies.guesses import Profile
from referee.armies.selections import Node, as_data, read_xml, tag_of, unpacked
from referee.game.profiles import MOST_MOVE_INCHES
from tabletop.errors import BadInputError

_ENTRIES = ("selectionEntry", "selectionEntryGroup")
_MOST_NESTED = 4  # a unit, a group of options, a wrapper, and the model
_MOST_VISITS = 500_000  # links let a small file stand for a vast tree
Shared = Mapping[str, Element]  # by id


def _listed(entry: Element, *lists: str) -> Iterator[Element]:
    return (each for part in entry if tag_of(part) in lists for each in part if each.get("hidden") != "true")


def _is_conditional(link: Element) -> bool:
    """Whether the link holds only sometimes, like a rule that only one formation gives."""
    changes = (each for part in link if tag_of(part).startswith("modifier") for each in part.iter())
    return any(change.get("field") == "hidden" for change in changes)


def _with_values(rule: Element, link: Element) -> str:
    """A link names `Transport (X)`, and a modifier on it makes that `Transport (2)`."""
    name = link.get("name") or rule.get("name", "")
    for change in _listed(link, "modifiers"):
        if change.get("field") == "name" and change.get("type") == "set" and not len(change):
            name = change.get("value", name)
    return name


class _Catalogue:
    def __init__(self, root: Element) -> None:
        self._shared: Shared = {each.attrib["id"]: each for each in root.iter() if "id" in each.attrib}
        self._visits = 0

    def _children(self, entry: Element, *lists: str) -> Iterator[Element]:
        for each in _listed(entry, *lists):
            self._visits += 1
            if self._visits > _MOST_VISITS:
                raise BadInputError("Its entries link to each other too often to be read.")
            yield each

    def _models(self, entry: Element, depth: int) -> list[dict[str, object]]:
        """Other units inside it are its transports, and upgrades are optional, unless they only wrap its models."""
        links = self._children(entry, "entryLinks")
        parts = [
            *self._children(entry, "selectionEntries", "selectionEntryGroups"),
            *(target for link in links if (target := self._shared.get(link.get("targetId", ""))) is not None),
        ]
        found: list[dict[str, object]] = []
        for part in (each for each in parts if depth and tag_of(each) in _ENTRIES and each.get("type") != "unit"):
            if "transport" not in part.get("name", "").casefold():
                found += [self.bought(part, 0)] if part.get("type") == "model" else self._models(part, depth - 1)
        return found

    def bought(self, entry: Element, depth: int = _MOST_NESTED) -> dict[str, object]:
        """The entry as a roster would hold it, with one model: the first that has a profile."""
        stats = [*self._children(entry, "profiles")]
        rules = [each.get("name", "") for each in self._children(entry, "rules")]
        for link in self._children(entry, "infoLinks"):
            target = self._shared.get(link.get("targetId", ""), link)  # a rule may lie in the game's own file
            if tag_of(target) == "profile":
                stats.append(target)
            elif link.get("type") == "rule" and not _is_conditional(link):
                rules.append(_with_values(target, link))
        categories = (
            self._shared.get(link.get("targetId", ""), link).get("name", "")
            for link in self._children(entry, "categoryLinks")
        )
        models = [model for model in self._models(entry, depth) if model["profiles"]]
        return {
            "number": max(len(models), 1),  # of kinds of model, which tells a squad from a character
            "name": entry.get("name", ""),
            "type": entry.get("type", ""),
            "profiles": [*map(as_data, stats)],
            "rules": [{"name": name} for name in rules],
            "categories": [{"name": name} for name in categories],
            "selections": models[:1],
        }


def read_catalogue(content: bytes, small_scale: bool) -> tuple[str, dict[str, Profile]]:
    """Gives the catalogue's name, and each unit's profile by the unit's name."""
    root = read_xml(unpacked(content), "BattleScribe .cat, .catz or .gst")
    if tag_of(root) not in ("catalogue", "gameSystem"):
        raise BadInputError("It is not a BattleScribe catalogue. Choose the .cat or .catz file of your faction.")
    catalogue, found = _Catalogue(root), dict[str, Profile]()
    entries = [each for each in root.iter() if tag_of(each) == "selectionEntry" and each.get("type") != "upgrade"]
    for entry in sorted(entries, key=lambda each: each.get("type") != "unit"):  # a unit, before a model of its name
        try:
            unit = Node.model_validate(catalogue.bought(entry))
        except ValidationError as error:
            raise BadInputError(f"It is not a catalogue that can be read. {first_fault(error)}") from error
        read = profiles.described(unit, unit.number, small_scale)
        move = read.move if (read.move or 0) <= MOST_MOVE_INCHES else None  # or no list could name the unit
        if unit.name and any(map(profiles.stat_lines, profiles.within(unit))):
            found.setdefault(unit.name, Profile(read.type, move, read.base, tuple(read.rules)))
    if not found:
        raise BadInputError("No unit with a profile was found in it. Try the other catalogues of that game.")
    return Node.model_validate({"name": root.get("name")}).name[:60] or "the catalogue", found
