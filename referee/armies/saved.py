"""Armies that players have confirmed, kept for later games."""

from __future__ import annotations

import hashlib
from itertools import chain, count
from pathlib import Path
from typing import Literal

from calibration.errors import BadInputError
from calibration.files import read_json, replace_file
from referee.game.commands import ListedUnits, Message, Name

MAX_ARMIES = 500


class Army(Message):
    format: Literal[1] = 1
    name: Name
    units: ListedUnits


class SavedArmies:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _path(self, name: str) -> Path:
        return self._folder / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.json"

    def all(self) -> tuple[list[Army], list[str]]:
        """And why any file could not be read."""
        armies, problems = [], []
        for path in self._folder.glob("*.json"):
            try:
                armies.append(read_json(path, Army, "a saved army"))
            except BadInputError as error:
                problems.append(str(error))
        return sorted(armies, key=lambda army: army.name.casefold()), problems

    def save(self, army: Army, replacing: bool) -> None:
        """Another army of the same name is kept, unless this one is replacing it."""
        if len([*self._folder.glob("*.json")]) >= MAX_ARMIES:
            raise BadInputError(f"{MAX_ARMIES} armies are saved, which is the limit. Delete one first.")
        for name in chain([army.name], (f"{army.name[:54]} {number}" for number in count(2))):
            path, content = self._path(name), army.model_copy(update={"name": name}).model_dump_json(indent=1).encode()
            if replacing or not path.exists() or path.read_bytes() == content:
                replace_file(path, content)
                break

    def delete(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)
