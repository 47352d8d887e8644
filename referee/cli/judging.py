"""judge."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

from typer import Argument

from calibration.errors import BadInputError
from calibration.files import read_json
from referee.cli.house import HouseFile, read_house_rules
from referee.cli.options import AsJson
from referee.rules import judge as rules
from referee.rules.ruling import gravest_first, verdict_of
from referee.rules.situation import Situation


def judge(
    files: Annotated[list[Path], Argument(metavar="SITUATION.json...")],
    as_json: AsJson = False,
    house: HouseFile = None,
) -> None:
    """Rule on written situations."""
    house_rules = read_house_rules(house)
    for path in files:
        situation = read_json(path, Situation, "a situation")
        try:
            rulings, findings = rules.judge(situation, house_rules)
        except BadInputError as error:
            raise BadInputError(f"{path}: {error}") from error
        verdict = verdict_of(rulings)
        telling = [ruling for ruling in gravest_first(rulings) if ruling.verdict != "legal" or ruling.decisive]
        if as_json:
            print(json.dumps({"verdict": verdict, "rules": list(dict.fromkeys(r.rule for r in telling))} | findings))
            continue
        print(f"{path}: {verdict.replace('too_close', 'too close to call')}")
        print(*(f"  {ruling.rule}: {ruling.text}\n" for ruling in telling or rulings[:1]), sep="", end="")
        print(*(f"  {name}: {value}\n" for name, value in findings.items()), sep="", end="")
