"""What a phone that is a camera is told."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from referee.dashboard.messages.rulings import Call


class CameraCode(TypedDict):
    link: str
    code: str  # a picture of it to scan


class WalkSoFar(TypedDict):
    whose: Literal["anyone's", "yours", "another's"]
    count: int
    fewest: int
    most: int


class Briefing(TypedDict):
    name: str
    advice: str
    outline_px: Sequence[Sequence[float]] | None
    size_px: tuple[int, int] | None
    wants_still: bool
    walk: WalkSoFar | None
    ruling: Call | None


class Receipt(TypedDict):
    receipt: str
