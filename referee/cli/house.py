"""The --house-rules option."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from calibration.plain_files import read_text
from referee.rules.core.house import HouseRules
from referee.session.setup.house import parse_house_rules

HouseFile = Annotated[Path | None, Option("--house-rules", help="A TOML file of the settings that you change.")]


def read_house_rules(path: Path | None) -> HouseRules:
    return parse_house_rules(read_text(path) if path else "", path)
