"""Exports a game's events as JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import count

from referee.game.events import BeamKept, Called, ExcerptBegun
from referee.record.replay import Replay


def event_lines(replay: Replay) -> Iterator[str]:
    """Each event as a line of JSON, but for the calls that were later taken back."""
    calls, retracted = count(1), replay.retracted
    for number, step in enumerate(replay.file.steps(commands=False), 1):
        for event in (each for each in step.events if not isinstance(each, BeamKept)):
            if isinstance(event, ExcerptBegun):
                calls = count(event.counts.calls + 1)
            if not (isinstance(event, Called) and next(calls) in retracted):
                yield json.dumps({"step": number, "time": step.time, **event.model_dump(mode="json")}) + "\n"
