"""Where things are kept. It is apart from `memory`, so that reading a list loads no camera code."""

from pathlib import Path

import platformdirs

from referee.armies.known import KnownUnits


def data_path() -> Path:
    """It may not exist yet."""
    return platformdirs.user_data_path("table-referee", appauthor=False)


def known_units() -> KnownUnits:
    return KnownUnits(data_path() / "units")
