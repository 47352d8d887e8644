"""Shares the survey's work among the cores, and says how far it has got."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[float], None]  # takes the share that is done, and may raise to cancel
_MOST_THREADS = 4  # each holds about 100 MB


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + share * (end - start))


def each_of(items: Sequence[Item], work: Callable[[Item], Result], progress: Progress | None = None) -> list[Result]:
    pool, results = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)), []
    try:
        for result in pool.map(work, items):
            results.append(result)
            if progress:
                progress(len(results) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
