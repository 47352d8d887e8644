"""Reads a house-rules file."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import ValidationError
from typer import Option

from calibration.errors import BadInputError
from calibration.files import first_fault, read_text
from referee.rules.house import HouseRules

HouseFile = Annotated[Path | None, Option("--house-rules", help="A TOML file of the settings that you change.")]


def read_house_rules(path: Path | None) -> HouseRules:
    try:
        return HouseRules.model_validate(tomllib.loads(read_text(path)) if path else {})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInputError(f"{path} is not valid TOML: {error}.") from error
    except ValidationError as error:
        fault = first_fault(error).replace("Extra inputs are not permitted", "there is no such setting")
        raise BadInputError(f"{path} has a bad house rule. {fault}") from error
