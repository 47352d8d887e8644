"""Threads that work in the background. None may stop without the players being told."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
_AFTER_FAILURE_S = 1  # so that a lasting fault neither spins nor floods the log

log = logging.getLogger(__name__)
_dead: list[str] = []  # the names of threads that an error has ended


class Worker:
    """Repeats `step`, which gives the seconds to wait until the next. One that fails is logged and tried again."""

    def __init__(self, name: str, step: Callable[[], float]) -> None:
        self.failure: str | None = None  # to show, until a step succeeds
        self._step, self._stop = step, threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def _run(self) -> None:
        name, pause = self._thread.name, 0.0
        while not self._stop.wait(pause):
            try:
                pause, self.failure = self._step(), None
            except Exception:
                log.exception("The %s failed", name)
                self.failure = f"The referee's {name} failed, and is trying again. Its log has the details."
                pause = _AFTER_FAILURE_S

    def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()


def in_background(name: str, work: Callable[[], T]) -> Future[T]:
    """For work that may be abandoned. Python would wait for an executor's thread before it exits."""
    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name=name, daemon=True).start()
    return future


@contextmanager
def noticing_dead_threads() -> Iterator[None]:
    """For threads that are not a `Worker`. Python would only print their error, to a terminal that nobody watches."""

    def notice(death: threading.ExceptHookArgs) -> None:
        _dead.append(name := death.thread.name if death.thread else "unnamed")
        log.error("The %s thread has stopped", name, exc_info=death.exc_value)

    usual, threading.excepthook = threading.excepthook, notice
    try:
        yield
    finally:
        threading.excepthook = usual
        _dead.clear()


def dead_thread_warning() -> str | None:
    if not _dead:
        return None
    return f"Part of the referee has stopped ({_dead[-1]}), and its log says why. The game is saved: start it again."
