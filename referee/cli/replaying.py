"""The `replay` command. The dashboard and vision take a second to load, so they wait until they are needed."""

from __future__ import annotations

import json
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from referee.cli.options import DEFAULT_PORT, AsJson, NoBrowser, Port, progress
from referee.cli.saving import save
from referee.record import verify as verifying
from referee.record.event_lines import event_lines
from referee.record.excerpts import complaint_in
from referee.record.game_file import GameFile
from referee.record.replay import Replay
from referee.record.report import battle_report
from tabletop.errors import BadInputError


def _verify(file: GameFile, as_json: bool) -> bool:
    result = verifying.verify(file)
    lines = [f"{result.events} events, {result.rulings} rulings, {len(result.differences)} differences"]
    lines += ["Step {step}\n  recorded: {recorded}\n  now: {now}".format(**each) for each in result.differences]
    print(json.dumps(asdict(result)) if as_json else "\n".join(lines))
    return bool(result.differences)


def _rescan(file: GameFile, as_json: bool) -> bool:
    from referee.session.play import rescan as rescanning

    result = rescanning.rescan(Replay(file), lambda steps: progress(steps, "Scanning"))
    lines = [f"Found {result.found} of {result.confirmed} confirmed models on {result.tables} tables"]
    lines += ["Step {step}: {what}, {base} at {x}, {y} mm".format(**each) for each in result.differences]
    print(json.dumps(asdict(result)) if as_json else "\n".join(lines))
    return bool(result.differences)


def _export(path: Path, text: str, game: Path) -> None:
    if path.exists() and (path.samefile(game) or path.suffix.lower() == ".game"):
        raise BadInputError(f"{path} is a game, and would be lost. Choose another name.")
    save(path, text.encode())
    print(f"Wrote {path}", file=sys.stderr)


def _show(file: GameFile, port: int, no_browser: bool) -> None:
    from referee.cli.serving import show
    from referee.dashboard.access import Access
    from referee.dashboard.app import night_dashboard
    from referee.dashboard.server import listen
    from referee.session.game_night import GameNight
    from referee.session.setup.preparation import Preparation

    with listen(port) as listener, closing(GameNight(Preparation())) as night:
        access = Access(listener.getsockname()[1])
        show(night_dashboard(night, access, Replay(file)), listener, access, no_browser)


def replay(
    game: Annotated[Path, Argument(metavar="FILE")],
    verify: Annotated[bool, Option("--verify", help="Judge the record again, and list any differences.")] = False,
    rescan: Annotated[bool, Option("--rescan", help="Scan its pictures again, and list any differences.")] = False,
    report: Annotated[Path | None, Option(help="Write a battle report, as one HTML page.")] = None,
    events: Annotated[Path | None, Option(help="Write the events, as JSON Lines.")] = None,
    as_json: AsJson = False,
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
) -> None:
    """Step through a recorded game, check it or export it."""
    with closing(GameFile(game)) as file:
        if complaint := complaint_in(file):
            print(complaint, file=sys.stderr)
        if report:
            _export(report, battle_report(Replay(file)), game)
        if events:
            _export(events, "".join(event_lines(Replay(file))), game)
        if verify or rescan or report or events:
            raise Exit((verify and _verify(file, as_json)) | (rescan and _rescan(file, as_json)))
        _show(file, port, no_browser)
