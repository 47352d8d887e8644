"""roster."""

from __future__ import annotations

import json
from pathlib import Path

from calibration.files import read_bytes
from referee.armies.roster import read_roster
from referee.armies.selections import MAX_ROSTER_MB
from referee.cli.options import AsJson
from referee.game.commands import Guess, Listed
from tabletop.errors import BadInputError


def _line(unit: Listed) -> str:
    def marked(field: Guess, text: str) -> str:
        return f"{text}?" if field in unit.guessed else text

    figures = (marked("type", unit.type), marked("move_inches", f'move {unit.move_inches:g}"'))
    rules = (rule if rule.startswith("Points") else marked("rules", rule) for rule in unit.rules)
    count = marked("models", str(unit.models))
    return ", ".join([f"{count:>3} {unit.name}", *figures, marked("base", f"base {unit.base}"), *rules])


def roster(file: Path, as_json: AsJson = False) -> None:
    """Read an army list as text, or a builder's .ros, .rosz or .json file."""
    content = read_bytes(file, MAX_ROSTER_MB)
    try:
        army = read_roster(content)
    except BadInputError as error:
        raise BadInputError(f"{file}: {error}") from error
    if as_json:
        print(json.dumps(army.model_dump(mode="json", exclude={"format": True, "units": {"__all__": {"sources"}}})))
        return
    for unit in army.units:
        print(_line(unit))
    print(f"{len(army.units)} units, {sum(unit.models for unit in army.units)} models.")
    if any(unit.guessed for unit in army.units):
        print("A ? marks a guess, where the list does not say.")
