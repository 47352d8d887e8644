"""A game as a battle report: one page that needs nothing else, and that holds no secret Order."""

from __future__ import annotations

import base64
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files

import jinja2

from calibration.files import as_jpeg, narrowed
from referee.follow.records import Turn
from referee.game.events import Event, Rolled, ThrowSet
from referee.game.queries.turn_names import turn_name
from referee.game.records import Call
from referee.game.state import State
from referee.record.faults import FATES
from referee.record.luck import luck
from referee.record.replay import Replay
from referee.record.story import Chapter, chapters_of
from referee.rules.core.board import OVER
from referee.rules.core.units import SIDE_NAMES, SIDES, Side
from tabletop.errors import BadInputError
from tabletop.shapes import Point, inches

_PHOTO_PX, _PHOTO_QUALITY = 1100, 70  # about 150 kB a turn, so that a whole game can be posted
_SHORTEST_TRAIL = inches(1)  # shorter ones only blur the bases
_CHART_STEPS = (1, 2, 5, 10, 20, 25, 50, 100, 250, 500, 1000)  # between the lines of the score's chart
_CHART_LINES = 4
_GONE = ("unseen", "casualty")
_WORKING = re.compile(r'(?: of|, [\d.]+" over the) [\d.]+" allowed|\. It may move$')  # of a move that passed


@dataclass(frozen=True)
class _Badge:
    """A unit is known by its number in its army, since names would cover a map on a phone."""

    side: Side
    number: int
    name: str
    left: int
    size: int


def local_date(time: float) -> str:
    return f"{datetime.fromtimestamp(min(max(time, 0), 2**32)):%d %B %Y, %H:%M}"


def _badges(state: State) -> dict[int, _Badge]:
    badges: dict[int, _Badge] = {}
    for number, unit in state.units.items():
        own = [model.status for model in state.models.values() if model.unit == number and model.status != "dismissed"]
        if own:
            place = 1 + sum(badge.side == unit.side for badge in badges.values())
            left = sum(status not in _GONE for status in own)
            badges[number] = _Badge(unit.side, place, unit.name, left, len(own))
    return badges


def _points(corners: Iterable[Point]) -> str:
    return " ".join(f"{x:.0f},{-y:.0f}" for x, y in corners)


def _middle(places: list[Point]) -> Point:
    return sum(x for x, _ in places) / len(places), sum(y for _, y in places) / len(places)


def _lost_by(latest: State, turn: Turn) -> set[int]:
    """A model that turned up again had only been in a player's hand, or missed."""
    return {m.id for m in latest.models.values() if m.status in _GONE and m.gone_in <= turn.index}


def _map(began: State, ended: State, lost: set[int]) -> dict[str, object]:
    sides = {number: unit.side for number, unit in ended.units.items()}
    starts = {number: m.footprint.centre for number, m in began.models.items() if m.status == "on_table"}
    gone = [m for m in ended.models.values() if m.id in starts and m.unit and m.status in _GONE]
    fallen = [model for model in gone if model.id in lost]
    standing = [model for model in ended.models.values() if model.status == "on_table"]
    standing += [model for model in gone if model.id not in lost]
    trails, labels = [], []
    for unit in ended.hosts:
        own = ended.models_of(unit)
        if moved := [model for model in own if model.id in starts]:
            start, end = _middle([starts[m.id] for m in moved]), _middle([m.footprint.centre for m in moved])
            trails += [(sides[unit], _points([start, end]))] if math.dist(start, end) > _SHORTEST_TRAIL else []
        if own:
            top = max(own, key=lambda model: model.footprint.y + model.base.reach)
            labels.append((unit, top.footprint.x, top.footprint.y + top.base.reach))
    return {
        "terrain": [_points(piece.outline) for piece in ended.landscape],
        "objectives": [marker.at for marker in ended.markers if marker.kind == "objective"],
        "bases": [(sides.get(m.unit or 0), _points(m.footprint.rim(4 if m.base.hull else 16))) for m in standing],
        "fallen": [(sides[m.unit or 0], *m.footprint.centre) for m in fallen],
        "trails": trails,
        "labels": labels,
    }


def _photo(replay: Replay, step: int) -> str:
    try:
        picture = replay.picture_after(step, replay.file.camera_at(step))
    except BadInputError:  # the map still tells the turn
        return ""
    return "" if picture is None else base64.b64encode(as_jpeg(narrowed(picture, _PHOTO_PX), _PHOTO_QUALITY)).decode()


def _line(call: Call) -> dict[str, object]:
    """What was asked of the players at the time is no part of the story."""
    is_fault = call.verdict == "illegal" and call.topic != "outcome"
    by_margin = not is_fault and any(ruling.on_leeway for ruling in call.rulings)
    remark = FATES[call.fate].lower() if call.fate else "within the agreed margin" if by_margin else ""
    text = call.text.rpartition(". ")[0] if call.text.endswith("?") and ". " in call.text else call.text
    text = text if is_fault or call.amber else _WORKING.sub("", text)
    return {"unit": call.unit, "text": text, "is_fault": is_fault, "remark": remark}


def _is_empty(chapter: Chapter) -> bool:
    told = (chapter.orders, chapter.acts, chapter.outcomes, chapter.rolls, chapter.faults, chapter.losses)
    return not (any(told) or chapter.scored or any(chapter.added))


def _turns(replay: Replay, latest: State, chapters: list[Chapter]) -> list[dict[str, object]]:
    turns: list[dict[str, object]] = []
    began = State()
    for chapter in chapters:
        ended = replay.state_after(chapter.last_step)
        is_the_only_one = chapter is chapters[-1] and not turns
        if ended.models != began.models or not _is_empty(chapter) or is_the_only_one:
            turns.append(
                {
                    "name": "Deployment" if chapter is chapters[0] else turn_name(latest, chapter.turn),
                    "chapter": chapter,
                    "map": _map(began, ended, _lost_by(latest, chapter.turn)),
                    "photo": _photo(replay, chapter.last_step),
                    "lines": [*map(_line, (*chapter.acts, *chapter.faults, *chapter.outcomes))],
                }
            )
        began = ended
    return turns


def _chart(chapters: list[Chapter]) -> dict[str, object] | None:
    """Places are shares of its width and height."""
    if len(chapters) < 2 or not (most := max(max(chapter.score) for chapter in chapters)):
        return None
    step = next((each for each in _CHART_STEPS if each * _CHART_LINES >= most), most)
    top, across = step * math.ceil(most / step), [n / (len(chapters) - 1) for n in range(len(chapters))]
    rounds = {chapter.turn.round: x for x, chapter in zip(across[1:], chapters[1:], strict=True)}
    return {
        "grid": [(points, points / top) for points in range(0, top + 1, step)],
        "rounds": rounds.items(),
        "lines": [[(x, each.score[side] / top) for x, each in zip(across, chapters, strict=True)] for side in SIDES],
    }


def _result(state: State) -> str:
    if state.turn.phase != OVER:
        return f"The story so far: {turn_name(state)}"
    blue, red = state.score
    return f"{SIDE_NAMES[red > blue]} wins" if blue != red else "Level on points" if blue else "Game over"


def battle_report(replay: Replay) -> str:
    dice: list[Event] = []
    chapters = chapters_of(replay, lambda events: dice.extend(e for e in events if isinstance(e, Rolled | ThrowSet)))
    state = replay.state_after(chapters[-1].last_step)
    clock, ended = state.clock, replay.times[chapters[-1].last_step - 1]
    template: jinja2.Template = jinja2.Template(
        (files("referee.record") / "report.html").read_text("utf-8"), autoescape=True, trim_blocks=True
    )
    return template.render(
        game=state.system.name,
        date=local_date(replay.times[0]),
        result=_result(state),
        sides=SIDE_NAMES,
        score=state.score,
        size=state.size if all(state.size) else (1, 1),
        minutes=[round(clock.used_by(side, ended) / 60) for side in SIDES] if clock else None,
        badges=_badges(state),
        chart=_chart(chapters),
        turns=_turns(replay, state, chapters),
        luck={"The table" if side is None else SIDE_NAMES[side]: its for side, its in luck(dice, state.logo).items()},
    )
