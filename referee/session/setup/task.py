"""A step that takes several seconds, on a thread of its own, so that the page can show how far it has come."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable

from tabletop.errors import BadInputError

Progress = Callable[[float], None]  # is told the share that is done

log = logging.getLogger(__name__)


class _CancelledError(Exception):
    pass


class Task:
    """`work` stops at its next word of progress once it is cancelled."""

    def __init__(self, doing: str, work: Callable[[Progress], object]) -> None:
        self.doing, self.share = doing, 0.0
        self.is_running = True
        self.failure: BadInputError | None = None
        self._is_cancelled = False
        threading.Thread(target=self._run, args=(work,), name="set-up", daemon=True).start()

    def _progress(self, share: float) -> None:
        if self._is_cancelled:
            raise _CancelledError
        self.share = max(self.share, share)

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            work(self._progress)
        except _CancelledError:
            pass
        except BadInputError as error:
            self.failure = error
        except Exception:
            log.exception("%s failed", self.doing)
            self.failure = BadInputError(f"{self.doing} failed. Try it again. The referee's log has the details.")
        self.is_running = False

    def cancel(self) -> None:
        self._is_cancelled = True


class Tasks:
    """One at a time. The `last` is kept when it ends, for what it has to say."""

    def __init__(self) -> None:
        self.last: Task | None = None

    @property
    def is_busy(self) -> bool:
        return bool((task := self.last) and task.is_running)

    def check_idle(self) -> None:
        if (task := self.last) and task.is_running:
            raise BadInputError(f"{task.doing} is not done yet. Wait a moment, or stop it.")

    def start(self, doing: str, work: Callable[[Progress], object]) -> None:
        self.stop()
        self.last = Task(doing, work)

    def stop(self) -> None:
        if task := self.last:
            self.last = None
            task.cancel()
