"""Armies that players have confirmed, kept for later games."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from calibration.plain_files import read_json
from hardware.disk import changing, replace_file
from referee.armies.figures import FIGURES, ArmyUnit
from referee.game.message import Message
from referee.game.profiles import Name
from referee.rules.core.units import MAX_UNITS
from tabletop.errors import BadInputError
from tabletop.shapes import Base
from tabletop.tracks import Paint

MAX_ARMIES = 500
_STEM_LETTERS = 54  # of a name, which leaves room for a number after it

ArmyUnits = Annotated[tuple[ArmyUnit, ...], Field(min_length=1, max_length=MAX_UNITS)]


class Army(Message):
    format: Literal[1, 2, 3, 4] = 4  # 2 marks guesses and keeps paint, 3 gives each figure's source, 4 adds a source
    name: Name
    units: ArmyUnits


@dataclass(frozen=True)
class Look:
    """A unit as the camera has seen it."""

    paint: Paint
    base: Base


def _with_look(unit: ArmyUnit, look: Look | None) -> ArmyUnit:
    """A base that a player or a list has given is never changed."""
    if not look:
        return unit
    measured = unit.with_figures("measured", {"base": look.base}) if "base" in unit.guessed else unit
    return measured.model_copy(update={"paint": look.paint})


def _in_place_of(old: ArmyUnit, new: ArmyUnit) -> ArmyUnit:
    """What the camera measured never replaces what a player or a list gave, nor a guess what the camera learnt."""
    for figure in FIGURES:
        was, now = old.sources[figure], new.sources[figure]
        if (now == "measured" and figure not in old.guessed) or (was, now) == ("measured", "guessed"):
            new = new.with_figures(was, {figure: getattr(old, figure)})
    return new.model_copy(update={"paint": new.paint or old.paint})


def _replacing(old: Sequence[ArmyUnit], new: Sequence[ArmyUnit]) -> Iterator[ArmyUnit]:
    """Namesakes are paired in order, unless there are now more or fewer of them."""
    for place, unit in enumerate(new):
        before = [each for each in old if each.name == unit.name]
        places = [index for index, each in enumerate(new) if each.name == unit.name]
        yield _in_place_of(before[places.index(place)], unit) if len(before) == len(places) else unit


def _as_written(army: Army) -> list[dict[str, object]]:
    """The army without what the camera has learnt since it was written."""
    return [unit.model_dump(exclude={"paint", "sources", *({"base"} & {*unit.guessed})}) for unit in army.units]


def _numbered(name: str) -> Iterator[str]:
    return (f"{name[:_STEM_LETTERS]} {number}" for number in count(2))


def _told_apart(stored: dict[Path, Army]) -> dict[Path, Army]:
    """Where two files give one name, the second is numbered, so that deleting one army cannot delete another."""
    taken = {army.name for army in stored.values()}
    listed: dict[Path, Army] = {}
    seen: set[str] = set()
    for path, army in stored.items():
        name = army.name
        if name in seen:
            name = next(each for each in _numbered(name) if each not in taken)
            taken.add(name)
        seen.add(name)
        listed[path] = army.model_copy(update={"name": name})
    return listed


class SavedArmies:
    """An army is known by the name inside its file, since people copy and rename the files."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _read(self) -> tuple[dict[Path, Army], list[str]]:
        armies, problems = {}, []
        for path in sorted(self._folder.glob("*.json")):
            try:
                armies[path] = read_json(path, Army, "a saved army")
            except BadInputError as error:
                problems.append(str(error))
        return armies, problems

    def _unused_path(self, name: str) -> Path:
        stem = hashlib.sha256(name.encode()).hexdigest()[:16]
        stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
        return next(path for each in stems if not (path := self._folder / f"{each}.json").exists())

    def all(self) -> tuple[list[Army], list[str]]:
        """Gives every saved army, and why any file could not be read."""
        stored, problems = self._read()
        return sorted(_told_apart(stored).values(), key=lambda army: army.name.casefold()), problems

    def save(self, army: Army, replacing: bool) -> Army:
        """Another army of the same name is kept, unless this one is replacing it. Gives it as it was saved."""
        with changing(self._folder):
            saved = _told_apart(self._read()[0])
            paths = {each.name: path for path, each in saved.items()}
            for name in chain([army.name], _numbered(army.name)):
                army, path = Army(name=name, units=army.units), paths.get(name)
                if path is None or replacing:
                    break
                if _as_written(saved[path]) == _as_written(army):
                    return saved[path]
            if path:
                army = Army(name=army.name, units=tuple(_replacing(saved[path].units, army.units)))
            if path is None and len(saved) >= MAX_ARMIES:
                raise BadInputError(f"{MAX_ARMIES} armies are saved, which is the limit. Delete one first.")
            replace_file(path or self._unused_path(army.name), army.model_dump_json(indent=1).encode())
        return army

    def learn(self, name: str, looks: Mapping[str, Look]) -> None:
        """`looks` are by the names of its units."""
        self.revise(name, lambda _, unit: _with_look(unit, looks.get(unit.name)))

    def revise(self, name: str, revised: Callable[[int, ArmyUnit], ArmyUnit]) -> None:
        """`revised` is given each of its units, with that unit's place in the list."""
        with changing(self._folder):
            stored = self._read()[0]
            for path in (path for path, army in _told_apart(stored).items() if army.name == name):
                units = tuple(revised(place, unit) for place, unit in enumerate(stored[path].units))
                replace_file(path, Army(name=stored[path].name, units=units).model_dump_json(indent=1).encode())

    def delete(self, name: str) -> None:
        with changing(self._folder):
            for path, army in _told_apart(self._read()[0]).items():
                if army.name == name:
                    path.unlink()
