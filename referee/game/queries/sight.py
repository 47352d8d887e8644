"""Who can see whom, and the ground that the enemy sees or threatens. Nothing here is recorded."""

from __future__ import annotations

from dataclasses import dataclass, replace

import shapely

from referee.game.draft import require
from referee.game.queries.prospects import next_charge
from referee.game.state import State
from referee.geometry.ground import Ground
from referee.rules.core.limits import ground_for
from referee.rules.core.units import Side, Squad
from referee.rules.movement.arrivals import Arrival
from referee.rules.sight import answers, ground
from referee.rules.sight.optics import on_show
from referee.rules.sight.pairs import Look, count
from tabletop.shapes import Base, Footprint, Point

SHADES = {
    "seen": "Seen by the enemy",
    "reached": "Within the enemy's move",
    "charged": "Within the enemy's charge",
    "deep_strike": "Open to an enemy Deep Strike",
}
_USUAL_BASE = Base(32, 32)  # for a Deep Strike, while the enemy is not known to have anything in Reserve


@dataclass(frozen=True)
class Sighting:
    lines: list[str]  # the gist first
    seeing: int
    models: int
    line: tuple[Point, ...]  # along which it sees; or else one that is blocked
    is_clear: bool
    blocking: list[int]  # the pieces that stop those that see nothing
    hangs_on_firing: bool  # more would see the target if it has fired


def _squad(state: State, unit: int) -> Squad:
    require(unit in state.units, "There is no such unit.")
    return state.board(state.host_of(unit)).squad


def between(state: State, unit: int, target: int) -> Sighting:
    own, other = _squad(state, unit), _squad(state, target)
    require(own.id != other.id, "Pick two different units.")
    for squad in (own, other):
        require(on_show(squad), f"{squad.unit.name} is not on the table.")
    look = Look(own, other, state.board(own.id), state.system.optics)
    return Sighting(
        [ruling.text for ruling in answers.answers(look, state.system.sight_remarks)],
        count(look.sees),
        len(look.viewers.places),
        look.line,
        bool(look.sees.any()),
        [piece.id for piece in look.blocking],
        answers.hangs_on_firing(look),
    )


def _deep_strike(state: State) -> Arrival | None:
    return next((way for way in state.system.arrivals if way.lead), None)


def shades(state: State) -> dict[str, str]:
    """The kinds of shaded ground that this game has."""
    return {what: name for what, name in SHADES.items() if what != "deep_strike" or _deep_strike(state)}


def _landing_ground(state: State, enemies: list[Squad]) -> Ground:
    """Where the middle of an enemy's first model may land, for whichever unit has the smallest base."""
    way = _deep_strike(state)
    assert way
    assert way.lead
    waiting = [squad for squad in enemies if squad.in_reserve]
    able = [squad for squad in waiting if squad.all_have(state.system.reserve_rule)] or waiting
    squad = min(able, key=lambda each: min(each.bases_waiting), default=enemies[0])
    base = min(squad.bases_waiting) if able else _USUAL_BASE
    return ground_for(Footprint(Base(base.width, base.width), 0, 0), way.lead(state.board(squad.id)), state.size)


def shade(state: State, side: Side, what: str, unit: int | None = None) -> Ground:
    """Shades ground for that side.

    A `unit` of theirs is the one that would stand there; an enemy's is the only threat.
    """
    require(what in shades(state), "This game has no such ground to show.")
    board, picked = state.board(None), None if unit is None else _squad(state, unit)
    own = picked if picked and picked.unit.side == side else None
    enemies = [squad for squad in ([picked] if picked and not own else board.squads) if squad.unit.side != side]
    if not enemies:
        return shapely.Polygon()
    if what == "seen":
        return ground.seen_by(enemies, board, state.system.optics, own)
    if what == "deep_strike":
        return _landing_ground(state, enemies)
    enemies = [squad for squad in enemies if on_show(squad) and not squad.aloft]
    if what == "reached":
        return ground.reached_by(((state.system.plain_move, replace(board, own=each.id)) for each in enemies), board)
    return ground.charged_by(filter(None, (next_charge(state, squad.id) for squad in enemies)), board)
