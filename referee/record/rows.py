"""What the rows of a game file hold: steps, pieces of pictures, and checkpoints."""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass

from pydantic import TypeAdapter

from referee.game.commands import Command, Sight
from referee.game.events import Event
from referee.record import stored
from referee.record.summary import TELLING

SIGHTING, THROWING = '{"do":"sight"', '{"do":"see_throw"'  # how those commands begin, as they are stored
_WORTH_DEFLATING = 2000  # letters: a shorter step would save little
_MOST_INFLATED = 64 * 2**20  # far more than any step or checkpoint, since a small file can claim a vast one
_COMMAND: TypeAdapter[Command] = TypeAdapter(Command)
_ONE_EYE = re.compile(r'"eye":(?:null|(\[[^]]*]))')  # in a sighting from before there could be several cameras


@dataclass(frozen=True)
class Step:
    time: float
    command: Command | None  # unless it was not asked for, or is a tap in an older format
    events: list[Event]
    is_old: bool = False  # an earlier release wrote it


@dataclass(frozen=True)
class Patch:
    """All of one camera's picture of the table, or a strip of the `blocks` of it that changed.

    Before format 5 a part was a rectangle, with its top left pixel at `x` and `y`.
    """

    whole: bool
    x: int
    y: int
    jpeg: bytes
    camera: int = 0
    blocks: bytes | None = None


@dataclass(frozen=True)
class Checkpoint:
    """`checkpoints.py` packs and reads these. Only a file's last one has its timeline."""

    step: int
    shape: str
    state: bytes
    timeline: bytes


def inflated(content: bytes) -> bytes:
    return zlib.decompressobj().decompress(content, _MOST_INFLATED)


def step_row(step: Step) -> tuple[float, str, str | bytes]:
    """Sightings are most of a record, so their events are deflated, but for the few that a search must find."""
    assert step.command
    command, events = _COMMAND.dump_json(step.command).decode(), stored.written(step.events)
    is_searched_for = not isinstance(step.command, Sight) or any(each in events for each in TELLING)
    is_left_as_text = is_searched_for or len(events) < _WORTH_DEFLATING
    return step.time, command, events if is_left_as_text else zlib.compress(events.encode())


def command_in(text: str) -> Command:
    if text.startswith(SIGHTING):
        text = _ONE_EYE.sub(lambda eye: f'"eyes":{{"0":{eye[1]}}}' if eye[1] else '"eyes":{}', text)
    return _COMMAND.validate_json(text)


def events_in(kept: str | bytes) -> list[Event]:
    return stored.read(inflated(kept) if isinstance(kept, bytes) else kept)
