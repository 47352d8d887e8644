"""Lets every camera read its own picture at once, and one thread at a time do anything else with vision."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class VisionLock:
    def __init__(self) -> None:
        self._free = threading.Condition()
        self._readers = 0

    @property
    def is_being_read(self) -> bool:
        return self._readers > 0

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._free:
            self._readers += 1
        try:
            yield
        finally:
            with self._free:
                self._readers -= 1
                self._free.notify_all()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Each camera asks for this between two readings, so they cannot keep it from another for long."""
        with self._free:
            self._free.wait_for(lambda: not self._readers)
            yield
