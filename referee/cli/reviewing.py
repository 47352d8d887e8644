"""review."""

from __future__ import annotations

import itertools
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from calibration.plain_files import read_json, write_bytes
from referee.cli.clearing import setup_without_people
from referee.cli.house import HouseFile, read_house_rules
from referee.cli.options import (
    AsJson,
    BaseList,
    CalibrationFile,
    EmptyPhotos,
    NobodyThere,
    PiecesFile,
    TerrainPhotos,
    warn,
)
from referee.cli.table import early_frames_of, films_for, table_setup
from referee.game.commands import SetRules, Sight
from referee.game.records import Call
from referee.game.state import State
from referee.record.game_file import GameFile
from referee.rules.written.situation import Match
from referee.session.play import review as reviewing
from referee.session.play.game import LiveGame
from tabletop.errors import BadInputError
from tabletop.shapes import Point, in_inches, inches

_TEXT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".txt")
_SAME_TABLE = inches(1.5)  # a mat is seldom quite its nominal size
_MARGIN = inches(2)  # round the models, where nothing gives the table's size
_NEW_GAME_BYTES = 2**16  # room for a game with no steps, and its journal


def _extent(path: Path) -> Point:
    lines = reviewing.track_lines(path, warn=lambda _: None)  # the review itself says what it skips
    places = [(model.x, model.y) for line in lines for model in line.models]
    return (max((x for x, _ in places), default=0) + _MARGIN, max((y for _, y in places), default=0) + _MARGIN)


def _require_same_table(match: Match, size: Point) -> None:
    if any(abs(written - real) > _SAME_TABLE for written, real in zip(match.table, size, strict=True)):
        written, real = (" x ".join(f"{in_inches(side):.0f}" for side in each) for each in (match.table, size))
        raise BadInputError(f"The match is on a table of {written} inches, and the calibration on one of {real}.")


def _said(state: State, call: Call, t: float) -> str:
    about = f"{state.title(call.unit)}: " if call.unit else ""
    mark = "FAULT " if call.is_fault else {"": "", "waived": "allowed ", "let_stand": "played on "}[call.fate]
    rule = f" ({call.rulings[0].rule})" if call.is_fault and call.rulings else ""
    return f"{t:7.1f} s  round {call.turn.round}  {mark}{about}{call.text}{rule}"


def _lines(game: LiveGame, times: Iterator[float], as_json: bool) -> Iterator[str]:
    before, said = None, 0
    for t in times:
        state = game.state
        if not as_json:
            yield from (_said(state, call, t) for number, call in state.log if number > said)
        elif (now := reviewing.standing(state)) != before:
            before = now
            yield json.dumps({"t": round(t, 3), **asdict(now)})
        said = state.counts.calls
    if not game.state.sighted:
        raise BadInputError("The recording is empty. Give a video, or the lines that `referee track --json` prints.")


def _opened(path: Path) -> GameFile:
    return GameFile(path, writing=True, durable=False)  # after a power cut, the recording can be reviewed again


def _try_writing(path: Path) -> None:
    """The system names what is wrong with a folder or a disk, where SQLite would not."""
    try:
        write_bytes(path, bytes(_NEW_GAME_BYTES))
    finally:
        with suppress(OSError):
            path.unlink()


def _holds_no_table(path: Path) -> bool:
    with suppress(BadInputError), closing(GameFile(path)) as file:
        return not any(isinstance(step.command, Sight) for step in file.steps())
    return not (path.exists() and path.stat().st_size)


def _set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-unfinished-{number}") for number in itertools.count(1))
    with suppress(OSError):  # it then stays where it is
        return path.rename(next(name for name in names if not name.exists()))
    return path


@contextmanager
def _game_file(out: Path | None) -> Iterator[GameFile]:
    """Each step is saved as it is made. A review that fails leaves its name free for the next try."""
    if not out:
        with TemporaryDirectory() as folder, closing(_opened(Path(folder, "review.game"))) as file:
            yield file
        return
    if out.exists() and (out.stat().st_size or not out.is_file()):
        raise BadInputError(f"{out} is there already, and would be lost. Choose another name.")
    _try_writing(out)
    try:
        with closing(_opened(out)) as file:
            yield file
    except BaseException as stop:
        if _holds_no_table(out):
            out.unlink(missing_ok=True)
        else:
            warn(f"The game so far is saved in {_set_aside(out) if isinstance(stop, BadInputError) else out}")
        raise
    warn(f"The game is saved in {out}")


def review(
    recordings: Annotated[
        list[Path], Argument(help="A video from each camera, or the .jsonl that `referee track --json` prints.")
    ],
    match_file: Annotated[
        Path | None, Option("--match", help="The rules and units. Without it, moves are only measured.")
    ] = None,
    calibration: CalibrationFile = None,
    empty: EmptyPhotos = None,
    terrain: TerrainPhotos = None,
    nobody_there: NobodyThere = False,
    pieces: PiecesFile = None,
    bases: BaseList = None,
    out: Annotated[Path | None, Option("--game", help="Save the game here, for `referee replay`.")] = None,
    house: HouseFile = None,
    as_json: AsJson = False,
) -> None:
    """Referee a recorded game, with nobody at the screen."""
    match, house_rules = read_json(match_file, Match, "a match") if match_file else None, read_house_rules(house)
    with ExitStack() as stack:
        file = stack.enter_context(_game_file(out))
        recording, *others = recordings
        if recording.suffix.lower() in _TEXT_SUFFIXES or not (calibration or recording.suffix):
            if others:
                raise BadInputError(f"{recording} holds what every camera saw. Give it alone, or a video from each.")
            game = stack.enter_context(closing(LiveGame(file, match.table if match else _extent(recording))))
            times = reviewing.follow_lines(game, reviewing.track_lines(recording, warn), match)
        else:
            written = (
                ",".join(dict.fromkeys(str(m.base) for unit in match.units for m in unit.models)) if match else None
            )
            setup = table_setup(calibration, empty, terrain, pieces, bases or written)
            if match:
                _require_same_table(match, setup.size_mm)
            if out:
                setup = setup_without_people(setup, early_frames_of(setup.rig, recordings), nobody_there)
            frames, scanners = stack.enter_context(films_for(setup.rig, recordings, "Reviewing")), setup.scanners()
            game = stack.enter_context(closing(LiveGame(file, setup.size_mm, keeps_pictures=bool(out))))
            if out:
                file.save_setup(setup.stored(scanners))
            times = reviewing.follow_films(game, frames, scanners, match)
        game.submit(SetRules(rules=match.rules if match else None, house=house_rules, guided=False), t=0)
        for line in _lines(game, times, as_json):
            # A progress bar takes over sys.stdout, and these lines are for the pipe.
            print(line, file=sys.__stdout__ if sys.stderr.isatty() else sys.stdout, flush=True)
        if game.problem:
            warn(game.problem)
