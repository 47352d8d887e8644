"""The profiles that players have typed or given in a catalogue, kept for each game so that they are asked for once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Literal

from pydantic import Field

from calibration.plain_files import MAX_TEXT_MB, read_json
from hardware.disk import changing, replace_file
from referee.armies.catalogues import read_catalogue
from referee.armies.figures import ArmyUnit, Source
from referee.armies.guesses import Entry, Profile, name_key
from referee.game.message import Message
from referee.rules.core.units import name_and_value
from referee.rules.systems.catalogue import SYSTEMS, RuleSet
from tabletop.errors import BadInputError

MAX_KNOWN = 3000  # of each kind in one game
_OF_ONE_LIST = ("Points", "May lead")  # rules that differ from army to army
Profiles = Mapping[str, Profile]  # by the keys of their names


class _Stored(Message):
    format: Literal[1] = 1
    typed: dict[str, Profile] = Field(default_factory=dict)
    catalogued: dict[str, Profile] = Field(default_factory=dict)


def _lasting(rules: Iterable[str]) -> tuple[str, ...]:
    named = ((name_and_value(rule)[0], rule) for rule in rules)
    return tuple(name if name in ("Leader", "Support") else rule for name, rule in named if name not in _OF_ONE_LIST)


def with_what_was_typed(profiles: Profiles, units: Iterable[ArmyUnit]) -> dict[str, Profile]:
    now = dict(profiles)
    for unit in units:
        typed = {figure for figure, source in unit.sources.items() if source == "typed"}
        was, rules = now.get(name_key(unit.name), Profile()), _lasting(unit.rules)
        profile = Profile(
            unit.type if "type" in typed else was.type,
            unit.move_inches if "move_inches" in typed and unit.move_inches is not None else was.move,
            unit.base if "base" in typed else was.base,
            rules if "rules" in typed and rules else was.rules,
        )
        if profile != Profile():
            now[name_key(unit.name)] = profile
    return now


def _newest(profiles: Profiles) -> dict[str, Profile]:
    return dict([*profiles.items()][-MAX_KNOWN:])


class KnownUnits:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _changing(self) -> AbstractContextManager[None]:
        with suppress(OSError):  # which `changing` then reports
            self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)  # it is the data folder, which is private
        return changing(self._folder)

    def _path(self, rules: RuleSet) -> Path:
        return self._folder / f"{rules}.json"

    def _read(self, rules: RuleSet) -> _Stored:
        path = self._path(rules)
        return read_json(path, _Stored, "a list of known units") if path.exists() else _Stored()

    def _write(self, rules: RuleSet, stored: _Stored) -> None:
        if len(content := stored.model_dump_json(exclude_none=True).encode()) > MAX_TEXT_MB * 2**20:
            raise BadInputError(f"The profiles of that game would be over the limit of {MAX_TEXT_MB} MB.")
        replace_file(self._path(rules), content)

    def typed(self, rules: RuleSet) -> Profiles:
        return self._read(rules).typed

    def keep_typed(self, rules: RuleSet, changed: Mapping[str, Profile | None]) -> None:
        """A profile of None is forgotten."""
        with self._changing():
            stored = self._read(rules)
            typed = {key: profile for key, profile in {**stored.typed, **changed}.items() if profile}
            self._write(rules, _Stored(typed=_newest(typed), catalogued=stored.catalogued))

    def add_catalogue(self, content: bytes, rules: RuleSet) -> str:
        """Gives what to tell the player."""
        name, found = read_catalogue(content, small_scale=rules == "li")
        if len(found) > MAX_KNOWN:
            raise BadInputError(f"It has {len(found)} units, which is over the limit of {MAX_KNOWN}.")
        keyed = {name_key(unit): profile for unit, profile in reversed(found.items())}
        with self._changing():
            stored = self._read(rules)
            self._write(rules, _Stored(typed=stored.typed, catalogued=_newest(stored.catalogued | keyed)))
        return f"Read {len(keyed)} profiles from {name}. Lists for {SYSTEMS[rules].name} now get them by name."

    def fill_from_memory(self, entries: Sequence[Entry], rules: RuleSet) -> None:
        stored = _Stored()
        with suppress(BadInputError):  # the list is still of use without them
            stored = self._read(rules)
        sources: tuple[tuple[Profiles, Source], ...] = ((stored.typed, "typed"), (stored.catalogued, "listed"))
        for entry in entries:
            for profiles, source in sources:
                if profile := profiles.get(name_key(entry.name)):
                    entry.fill_from(profile, source)
