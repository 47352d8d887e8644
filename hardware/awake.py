"""Nobody touches the computer during a game, and it must not go to sleep."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from wakepy import keep


@contextmanager
def staying_awake() -> Iterator[bool]:
    """The screen stays on too, since it shows the rulings. Gives whether the system agreed."""
    # One thread must both begin and end it, and a game is begun and put away by whichever the server has free.
    with ThreadPoolExecutor(1, "awake") as owner:
        stack = ExitStack()
        mode = owner.submit(lambda: stack.enter_context(keep.presenting(on_fail="pass"))).result()
        try:
            yield bool(mode.active)
        finally:
            owner.submit(stack.close).result()
