"""Reads house rules."""

from __future__ import annotations

import tomllib

from pydantic import ValidationError

from calibration.plain_files import first_fault
from referee.rules.core.house import HouseRules
from tabletop.errors import BadInputError


def parse_house_rules(toml: str, source: object) -> HouseRules:
    """Text that is copied from a web page may have no-break spaces, which TOML refuses."""
    plain = "\n".join(toml.replace("\N{NO-BREAK SPACE}", " ").splitlines())
    try:
        return HouseRules.model_validate(tomllib.loads(plain))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInputError(f"{source} is not valid TOML: {error}.") from error
    except ValidationError as error:
        fault = first_fault(error).replace("no such field", "no such setting")
        raise BadInputError(f"{source} has a bad house rule. {fault}") from error
