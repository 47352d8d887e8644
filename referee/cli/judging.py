"""The `judge` command, which rules on written situations."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from calibration.plain_files import read_json
from referee.cli.house import HouseFile, read_house_rules
from referee.cli.options import AsJson
from referee.rules.core.ruling import gravest_first, verdict_of
from referee.rules.systems.catalogue import SYSTEMS, unknown_ids, unknown_rules
from referee.rules.written import verdicts as rules
from referee.rules.written.situation import Situation
from tabletop.errors import BadInputError


def judge(
    files: Annotated[list[Path], Argument(metavar="SITUATION.json...")],
    as_json: AsJson = False,
    house: HouseFile = None,
) -> None:
    """Rule on written situations."""
    house_rules = read_house_rules(house)
    if unknown := unknown_ids(house_rules.core.off):
        print(f"{house} switches off {', '.join(unknown)}, but the referee knows no such rule.", file=sys.stderr)
    for path in files:
        situation = read_json(path, Situation, "a situation")
        if unknown := unknown_rules((unit.profile for unit in situation.units), SYSTEMS[situation.rules]):
            print(f"{path}: in this game the referee does not act on {', '.join(unknown)}.", file=sys.stderr)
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
