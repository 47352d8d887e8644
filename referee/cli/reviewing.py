"""review."""

from __future__ import annotations

import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from calibration.files import read_json, write_bytes
from hardware.cameras import Film
from referee.cli.house import HouseFile, read_house_rules
from referee.cli.options import AsJson, BaseList, CalibrationFile, EmptyPhoto, PiecesFile, TerrainPhoto, progress
from referee.cli.table import table_setup
from referee.game.commands import SetRules
from referee.game.records import Call
from referee.game.state import State
from referee.live import review as reviewing
from referee.live.game import LiveGame
from referee.record.game_file import GameFile
from referee.rules.written.situation import Match
from tabletop.errors import BadInputError
from tabletop.shapes import Point, in_inches, inches

_TEXT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".txt")
_SAME_TABLE = inches(1.5)  # a mat is seldom quite its nominal size
_MARGIN = inches(2)  # round the models, where nothing gives the table's size


def _extent(path: Path) -> Point:
    places = [(model.x, model.y) for line in reviewing.track_lines(path) for model in line.models]
    return (max((x for x, _ in places), default=0) + _MARGIN, max((y for _, y in places), default=0) + _MARGIN)


def _require_same_table(match: Match, size: Point) -> None:
    if any(abs(written - real) > _SAME_TABLE for written, real in zip(match.table, size, strict=True)):
        written, real = (" x ".join(f"{in_inches(side):.0f}" for side in each) for each in (match.table, size))
        raise BadInputError(f"The match is on a table of {written} inches, and the calibration on one of {real}.")


def _said(state: State, call: Call, t: float) -> str:
    about = f"{state.title(call.unit)}: " if call.unit else ""
    mark = "FAULT " if call.is_fault else {"": "", "waived": "waived ", "let_stand": "let stand "}[call.fate]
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


def review(
    recording: Annotated[Path, Argument(help="A video, or the .jsonl that `referee track --json` prints.")],
    match_file: Annotated[
        Path | None, Option("--match", help="The rules and units. Without it, moves are only measured.")
    ] = None,
    calibration: CalibrationFile = None,
    empty: EmptyPhoto = None,
    terrain: TerrainPhoto = None,
    pieces: PiecesFile = None,
    bases: BaseList = None,
    out: Annotated[Path | None, Option("--game", help="Save the game here, for `referee replay`.")] = None,
    house: HouseFile = None,
    as_json: AsJson = False,
) -> None:
    """Referee a recorded game, with nobody at the screen."""
    match, house_rules = read_json(match_file, Match, "a match") if match_file else None, read_house_rules(house)
    if out and out.exists():
        raise BadInputError(f"{out} is there already, and would be lost. Choose another name.")
    with ExitStack() as stack:
        draft = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "review.game"
        with closing(GameFile(draft, writing=True, durable=False)) as file, ExitStack() as playing:
            if recording.suffix.lower() in _TEXT_SUFFIXES or not (calibration or recording.suffix):
                game = playing.enter_context(closing(LiveGame(file, match.table if match else _extent(recording))))
                times = reviewing.follow_lines(game, reviewing.track_lines(recording), match)
            else:
                written = (
                    ",".join(dict.fromkeys(str(m.base) for unit in match.units for m in unit.models)) if match else None
                )
                setup = table_setup(calibration, empty, terrain, pieces, bases or written)
                if match:
                    _require_same_table(match, setup.calibration.size_mm)
                film, scanner = playing.enter_context(closing(Film(recording))), setup.scanner()
                decoded = playing.enter_context(closing(film.frames()))
                frames = decoded if sys.stdout.isatty() else progress(decoded, "Reviewing", film.length or None)
                game = playing.enter_context(
                    closing(LiveGame(file, setup.calibration.size_mm, keeps_pictures=bool(out)))
                )
                if out:
                    file.save_setup(setup.stored(scanner))
                times = reviewing.follow_film(game, frames, scanner, match, recording)
            game.submit(SetRules(rules=match.rules if match else None, house=house_rules), t=0)
            for line in _lines(game, times, as_json):
                # A progress bar takes over sys.stdout, and these lines are for the pipe.
                print(line, file=sys.__stdout__ if sys.stderr.isatty() else sys.stdout, flush=True)
        if out:
            write_bytes(out, draft.read_bytes())
            print(f"The game is saved in {out}", file=sys.stderr)
