"""Follows a recorded game as fast as it can be read, with nobody at the screen."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from calibration.plain_files import first_fault
from referee.game.commands import FieldArmies, Fielded, Sight
from referee.game.state import State
from referee.rules.core.board import Terrain
from referee.rules.written.situation import Match
from referee.session.play.game import LiveGame
from referee.session.play.reporting import Reporter
from tabletop.errors import BadInputError
from tabletop.shapes import Base, Footprint
from tabletop.tracks import Track
from tabletop.typed import Millimetres, Typed
from vision.scanner import Scanner
from vision.track.films import Filmed, shown_to

MAX_TRACKS = 2000  # on one line
_MAX_LINE = 1_000_000  # bytes, which is ample for that many


class _Seen(Typed):
    id: Annotated[int, Field(ge=0)]
    x: Millimetres
    y: Millimetres
    z: Millimetres = 0
    base: Base
    angle: float = 0
    error: Annotated[Millimetres, Field(ge=0)] = 1
    flat: bool = False
    confidence: Annotated[float, Field(ge=0, le=1)] = 1


class TrackLine(Typed):
    """As `referee track` prints it."""

    t: float
    models: Annotated[tuple[_Seen, ...], Field(max_length=MAX_TRACKS)]

    @property
    def tracks(self) -> dict[int, Track]:
        places = ((m, Footprint(m.base, m.x, m.y, m.angle, m.z, m.error)) for m in self.models)
        return {m.id + 1: Track(m.id + 1, place, flat=m.flat, confidence=m.confidence) for m, place in places}


def _numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        with path.open("rb") as file:
            for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE), b""), 1):
                if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and number == 1:
                    raise BadInputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
                if text := line.removeprefix(codecs.BOM_UTF8).strip():
                    yield number, text
    except OSError as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}. Check the name and the folder.") from error


def track_lines(path: Path, warn: Callable[[str], None]) -> Iterator[TrackLine]:
    """Each line holds the whole table, so one that is cut short or garbled is passed over, and `warn` is told.

    If that is the first line, or if a whole line has the wrong fields, this is no recording, and it is refused."""
    begun = False
    for number, text in _numbered_lines(path):
        try:
            line = TrackLine.model_validate_json(text)
        except ValidationError as error:
            if not (begun and error.errors()[0]["type"] == "json_invalid"):
                cause = f"Line {number} of {path} is not as `referee track --json` prints it. {first_fault(error)}"
                raise BadInputError(cause) from error
            warn(f"Line {number} of {path} is damaged or cut short, and was skipped.")
        else:
            begun = True
            yield line


def armies_of(match: Match) -> FieldArmies:
    units = tuple(
        Fielded(
            unit=unit.profile,
            standing=tuple(model.standing(model.at) for model in unit.models if model.at),
            waiting=tuple(model.base for model in unit.models if not model.at),
            status=unit.status,
            leads=match.index_of(unit.leads) if unit.leads else None,
            aboard=match.index_of(unit.aboard) if unit.aboard else None,
        )
        for unit in match.units
    )
    return FieldArmies(units=units, markers=match.marked)


def follow_lines(game: LiveGame, lines: Iterable[TrackLine], match: Match | None) -> Iterator[float]:
    """Gives the time after each change."""
    told: dict[int, Track] = {}
    for line in lines:
        tracks, first = line.tracks, not game.state.sighted
        terrain: tuple[Terrain, ...] | None = match.pieces if match and first else None
        changed = tuple(track for track in tracks.values() if track != told.get(track.id))
        game.submit(Sight(tracks=changed, gone=tuple(told.keys() - tracks.keys()), terrain=terrain), t=line.t)
        if first and match:
            game.submit(armies_of(match), t=line.t)
        told = tracks
        yield line.t


def follow_films(
    game: LiveGame, frames: Iterable[Filmed], scanners: Sequence[Scanner], match: Match | None
) -> Iterator[float]:
    """Gives the time after each change."""
    reporter = Reporter(scanners, game, recorded=True)
    reporter.take_hints()
    for t in shown_to(reporter.tracker, frames, reporter.look):
        before = game.state
        if reporter.wait(t) and match and game.state.models and not game.state.units:
            game.submit(armies_of(match), t=t)
        reporter.take_hints()
        if game.state is not before:
            yield t
    if not game.state.sighted:
        raise BadInputError(f"The table is never in clear view on film. {reporter.tracker.blind or ''}".strip())


@dataclass(frozen=True)
class Standing:
    round: int
    faults: list[str]
    questions: int
    models: dict[str, int]


def standing(state: State) -> Standing:
    names = {number: unit.name for number, unit in state.units.items()}
    models = dict.fromkeys(names.values(), 0)
    for model in (each for each in state.models.values() if each.unit and each.status in ("on_table", "hidden")):
        models[names[model.unit or 0]] += 1
    faults = list(dict.fromkeys(names[fault.unit] for fault in state.faults if fault.unit))
    return Standing(state.turn.round, faults, state.counts.questions + state.counts.doubts, models)
