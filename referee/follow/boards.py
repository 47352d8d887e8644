"""Turns an account's records into what rules are written on: figures, squads and terrain."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from referee.follow.records import Act, Model, PieceOfTerrain, Sheet, Turn
from referee.rules.core.board import MOVEMENT, Terrain
from referee.rules.core.units import Figure, Side, Squad, Unit, somewhere_among
from referee.rules.layouts.comparing import furnished
from referee.rules.layouts.plan import WITHOUT_WALLS
from referee.rules.movement.kinds import FELL_BACK
from referee.rules.system import System
from tabletop.shapes import Point


def figure_of(model: Model, units: Mapping[int, Unit]) -> Figure:
    assert model.unit
    return Figure(model.id, units[model.unit], model.footprint, model.hull)


def squad_of(
    host: int, models: Sequence[Model], sheet: Sheet, units: Mapping[int, Unit], landscape: Sequence[Terrain], turn: int
) -> Squad:
    """The unit with its characters, in the turn of that index."""
    own_first = sorted(models, key=lambda model: model.unit != host)
    by_status: dict[str, list[Figure]] = defaultdict(list)
    for model in own_first:
        by_status["hidden" if model.is_hidden else model.status].append(figure_of(model, units))
    mates, placed = [figure.footprint for figure in by_status["on_table"]], {m.id for m in models if m.has_a_place}
    hidden = (figure if figure.id in placed else somewhere_among(mates, figure) for figure in by_status["hidden"])
    building = next((piece for piece in landscape if piece.id == sheet.posting.building), None)
    lost = (model for model in own_first if model.status in ("unseen", "casualty") and model.gone_in == turn)
    return Squad(
        host,
        units[host],
        standing=tuple(by_status["on_table"]),
        waiting=tuple(by_status["reserve"]),
        lifted=tuple(by_status["unseen"]),
        dead=tuple(by_status["casualty"]),
        hidden=tuple(hidden),
        fallen=tuple(model.rest for model in lost if model.rest),
        status=sheet.status,
        posting=sheet.posting,
        walls=building.thing if building and by_status["reserve"] else None,
        split_from=sheet.split_from,
        accords=sheet.accords,
    )


def _is_remembered(when: Turn, now: Turn, side: Side) -> bool:
    """Whether that was in this turn, or in the side's own if that was the one before."""
    age = now.index - when.index
    return age == 0 or (age == 1 and when.side == side)


def deeds_remembered(
    turn: Turn,
    acts: Iterable[Act],
    sheets: Mapping[int, Sheet],
    units: Mapping[int, Unit],
    host_of: Callable[[int], int],
) -> Mapping[int, list[str]]:
    """What each unit, with its characters, is remembered to have done."""
    done = [(act.unit, deed, act.turn) for act in acts for deed in act.leaves]
    done += [(unit, deed, when) for unit, sheet in sheets.items() for deed, when in sheet.deeds]
    deeds = defaultdict(list)
    for unit, deed, when in done:
        if _is_remembered(when, turn, units[unit].side):
            deeds[host_of(unit)].append(deed)
    return deeds


def with_flights(squads: Sequence[Squad], acts: Iterable[Act], turn: Turn) -> Iterator[Squad]:
    """The squads, with where each stood that has just fled. Its enemies have fought, though it is gone."""
    flights = {act.unit: act for act in acts if FELL_BACK in act.leaves and act.turn.phase != MOVEMENT}
    for squad in squads:
        act = flights.get(squad.id)
        is_remembered = act and _is_remembered(act.turn, turn, squad.unit.side)
        yield replace(squad, fled_from=tuple(act.starts.values())) if act and is_remembered else squad


def landscape_of(
    pieces: Iterable[PieceOfTerrain], system: System, facts: Mapping[str, int], size: Point
) -> tuple[Terrain, ...]:
    kept = ((piece.id, piece.said or piece.seen) for piece in pieces if not piece.deleted)
    landscape = tuple(replace(terrain, id=number) for number, terrain in kept if terrain)
    layout = system.layout(facts, size)
    return furnished(layout, landscape, not facts.get(WITHOUT_WALLS)) if layout else landscape
