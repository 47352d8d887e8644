"""Points as lists write them, and the total that a list gives for itself."""

from __future__ import annotations

import re
from collections.abc import Sequence

FIGURE = r"\d{1,3}[,. '\u2019]\d{3}|\d{1,5}"
POINTS = r"(?:pts?|points?|punkte|pkte?|puntos|ptos|punti|p)\b"
_PRICE = re.compile(rf"(?<![\d+])(?:{FIGURE}) ?{POINTS}(?! d[e'i])", re.IGNORECASE)  # not `3 Points de Détachement`
_TOTALS = (
    re.compile(rf"\W*(?:(?:army|list) )?total\b[^\d]*(?:-?\d+ ?(?:PL|CP), )*({FIGURE}) ?{POINTS}", re.IGNORECASE),
    re.compile(rf"\W*({FIGURE}) ?/ ?(?:{FIGURE}) ?{POINTS}", re.IGNORECASE),
)
_READ_LETTERS = 100  # of a line that may give the total


def as_number(figure: str) -> int:
    return int(re.sub(r"\D", "", figure))


def looks_priced(line: str) -> bool:
    return bool(_PRICE.search(line))


def stated_total(lines: Sequence[str]) -> int | None:
    """The last total in the list counts, since any before it are those of the list's parts."""
    found = (pattern.match(" ".join(line[:_READ_LETTERS].split())) for line in reversed(lines) for pattern in _TOTALS)
    return next((as_number(each[1]) for each in found if each), None)
