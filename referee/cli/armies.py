"""roster."""

from __future__ import annotations

import json
from pathlib import Path

from calibration.errors import BadInputError
from calibration.files import read_bytes
from referee.armies.roster import read_roster
from referee.armies.selections import MAX_ROSTER_MB
from referee.cli.options import AsJson


def roster(file: Path, as_json: AsJson = False) -> None:
    """Read an army list from BattleScribe or New Recruit: .ros, .rosz or .json."""
    content = read_bytes(file, MAX_ROSTER_MB)
    try:
        army = read_roster(content)
    except BadInputError as error:
        raise BadInputError(f"{file}: {error}") from error
    if as_json:
        print(json.dumps(army.model_dump(mode="json", exclude={"format"})))
        return
    for unit in army.units:
        print(", ".join([f"{unit.models:3} {unit.name}", unit.type, f'move {unit.move_inches:g}"', *unit.rules]))
    print(f"{len(army.units)} units, {sum(unit.models for unit in army.units)} models.")
