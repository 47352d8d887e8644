"""A game as a battle report, and as JSON Lines."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from importlib.resources import files
from itertools import count, pairwise

import jinja2

from calibration.files import as_jpeg, narrowed
from referee.game.events import BeamKept, Called, Rolled, ThrowSet
from referee.game.records import Call
from referee.game.state import State
from referee.record.luck import luck
from referee.record.replay import Replay, turn_name
from referee.rules.core.units import SIDE_NAMES
from tabletop.shapes import Point

_MAP_PX = 1100


def event_lines(replay: Replay) -> Iterator[str]:
    """All but the calls that were later taken back."""
    calls, retracted = count(1), replay.retractions.calls
    for number, step in enumerate(replay.file.steps(commands=False), 1):
        for event in (each for each in step.events if not isinstance(each, BeamKept)):
            if not (isinstance(event, Called) and next(calls) in retracted):
                yield json.dumps({"step": number, "time": step.time, **event.model_dump(mode="json")}) + "\n"


def _points(corners: Iterable[Point]) -> str:
    return " ".join(f"{x:.0f},{-y:.0f}" for x, y in corners)


def _score_by(then: State, latest: State) -> list[int]:
    """As that turn ended, by the points that still stand. The referee may have given them later, or taken some back."""
    if then.setting_up:
        return then.score
    return then.but(scored={n: each for n, each in latest.scored.items() if each.turn.index <= then.turn.index}).score


def _turn(replay: Replay, first: int, last: int) -> dict[str, object]:
    state, picture = replay.state_after(last), replay.picture_after(last)
    began, standing = (
        replay.state_after(max(first - 1, 1)).models,
        [m for m in state.models.values() if m.status == "on_table"],
    )
    starts = {number: model.footprint.centre for number, model in began.items() if model.track}
    sides = {number: unit.side for number, unit in state.units.items()}
    return {
        "name": turn_name(state),
        "size": state.size,
        "picture": picture is not None and base64.b64encode(as_jpeg(narrowed(picture, _MAP_PX), 70)).decode(),
        "terrain": [_points(piece.outline) for piece in state.landscape],
        "markers": [marker.at for marker in state.markers if marker.kind == "objective"],
        "bases": [(sides.get(m.unit or 0), _points(m.footprint.rim(4 if m.base.hull else 20))) for m in standing],
        "trails": [
            (sides.get(m.unit or 0), _points([starts[m.id], m.footprint.centre])) for m in standing if m.id in starts
        ],
        "labels": [(s.unit.side, s.unit.name, max(s.models, key=lambda m: m.y)) for s in state.squads if s.models],
        "score": _score_by(state, replay.latest),
        "marks": [mark for mark in replay.marks if first <= mark.step <= last and mark.kind != "turn"],
    }


def _passed_on_leeway(call: Call) -> bool:
    return call.verdict != "illegal" and any(ruling.on_leeway for ruling in call.rulings)


def battle_report(replay: Replay) -> str:
    """One page that needs nothing else."""
    state, ends = replay.latest, replay.ends_of("turn")
    events = (event for step in replay.file.steps(commands=False) for event in step.events)
    told = [event for event in events if isinstance(event, Called | Rolled | ThrowSet)]
    calls = [event.call for event in told if isinstance(event, Called)]
    template: jinja2.Template = jinja2.Template(
        (files("referee.record") / "report.html").read_text("utf-8"), autoescape=True, trim_blocks=True
    )
    return template.render(
        game=state.system.name,
        date=local_date(replay.times[0]),
        sides=SIDE_NAMES,
        score=state.score,
        squads=[squad for squad in state.squads if squad.size or squad.lost],
        turns=[_turn(replay, first + 1, last) for first, last in pairwise([0, *ends])],
        luck={"The table" if side is None else SIDE_NAMES[side]: each for side, each in luck(told, state.logo).items()},
        on_leeway={number for number, call in enumerate(calls, 1) if _passed_on_leeway(call)},
    )


def local_date(time: float) -> str:
    return f"{datetime.fromtimestamp(min(max(time, 0), 2**32)):%d %B %Y, %H:%M}"
