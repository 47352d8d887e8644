"""Does the same work for each camera at once. OpenCV and the networks let other threads run while they work."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def side_by_side(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(len(items), "camera") as pool:
        return list(pool.map(work, items))
