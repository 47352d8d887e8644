"""judge."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

from typer import Argument

from calibration.errors import BadInputError
from calibration.files import read_json
from calibration.shapes import in_inches
from referee.cli.options import AsJson
from referee.rules import situation
from referee.rules.ruling import gravest_first, verdict_of


def _answer(path: Path) -> situation.Answer:
    written = read_json(path, situation.Situation, "a situation")
    try:
        return situation.judge(written)
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from error


def judge(files: Annotated[list[Path], Argument(metavar="SITUATION.json...")], as_json: AsJson = False) -> None:
    """Rule on written situations."""
    for path in files:
        answer = _answer(path)
        verdict, rulings = verdict_of(answer.rulings), gravest_first(answer.rulings)
        telling = [r for r in rulings if r.verdict != "legal" or r.rule in situation.OUTCOME_RULES]
        lands = answer.lands and [round(in_inches(each), 4) for each in answer.lands]
        if as_json:
            outcome = {"lands": lands, "outcome": answer.outcome} if answer.outcome else {}
            rules = list(dict.fromkeys(ruling.rule for ruling in telling))
            print(json.dumps({"verdict": verdict, "rules": rules, "destroyed": answer.destroyed} | outcome))
            continue
        print(f"{path}: {verdict.replace('too_close', 'too close to call')}")
        for ruling in telling or rulings[:1]:
            print(f"  {ruling.rule}: {ruling.text}")
        if lands:
            print(f'  Lands at {lands[0]:.2f}", {lands[1]:.2f}": {answer.outcome}, with {answer.destroyed} lost')
