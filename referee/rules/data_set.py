"""40kdc-data, which holds 11th edition's units, layouts and missions. It is slow to load, so it waits until needed."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wh40kdc import Dataset

CREDIT, CREDIT_URL = "Powered by 40kdc-data", "https://40kdc.alpacasoft.dev"  # its makers ask that both are shown


@cache
def dataset() -> Dataset:
    from wh40kdc import Dataset

    return Dataset.embedded()
