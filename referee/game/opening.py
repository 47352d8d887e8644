"""Tells from the table that deployment is over."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.follow.party import has_shifted
from referee.game import procedures
from referee.game.commands import turns
from referee.game.draft import Draft
from referee.game.state import State
from referee.rules.core.board import MOVEMENT
from referee.rules.core.units import SIDES, Squad
from referee.rules.movement.transports import is_transport
from tabletop.shapes import inches
from tabletop.tracks import Track

_TWO_ARMIES_SPAN = 0.5  # of the table's depth; one unit, or a few strays, cover less
_A_FIRST_STEP = inches(2)  # towards the enemy; less may be tidying


def _may_be_left_off(state: State, squad: Squad) -> bool:
    board = state.board(squad.id, replace(state.turn, round=2))
    ways = (way for way in state.system.arrivals if way.lead and way.offered(board))
    rides = squad.unit.type == "infantry" and any(map(is_transport, board.others(friendly=True)))
    return not squad.standing and (rides or not squad.in_reserve or any(not way.may(board) for way in ways))


def _is_mostly_down(squad: Squad) -> bool:
    """Whether most of the unit is on the table. The rest may be under a floor."""
    return len(squad.standing) > len(squad.waiting)


def awaited(state: State) -> list[Squad]:
    """The units that are still to be put down before round 1 can begin by itself."""
    waiting = (squad for squad in state.squads if squad.waiting)
    return [squad for squad in waiting if not (_is_mostly_down(squad) or _may_be_left_off(state, squad))]


def _advances(state: State, squad: Squad) -> bool:
    """Whether this unit has gone towards the enemy, and was not the last one put down."""
    models = state.models_of(squad.id)
    moved = [model for model in models if model.rest and has_shifted(model.rest, model.footprint)]
    newest = max((model.track.id, model.unit) for model in state.models.values() if model.track and model.unit)[1]
    enemies = [model.centre for other in state.squads if other.unit.side != squad.unit.side for model in other.models]
    if 2 * len(moved) <= len(models) or state.host_of(newest) == squad.id:
        return False
    start, end = (
        np.mean([p.centre for m in moved if (p := m.rest if was else m.footprint)], axis=0) for was in (True, False)
    )
    enemy = np.mean(enemies, axis=0)
    gained = float(np.linalg.norm(enemy - start) - np.linalg.norm(enemy - end))
    return _A_FIRST_STEP <= gained <= 2 * state.system.plain_move.gait(state.board(squad.id)).reach + inches(6)


def found_deployed(state: State, tracks: Sequence[Track]) -> bool:
    """Whether, at the camera's first look, two armies face each other and no list is waiting to be put down."""
    if state.mustering or not tracks:
        return False
    places = np.array([track.footprint.centre for track in tracks])
    return bool(np.ptp(places, axis=0).max() > _TWO_ARMIES_SPAN * min(state.size))


def begins(draft: Draft) -> bool:
    """Begins round 1 if both armies are down and a unit sets off. A guided set-up ends only when players say so."""
    state, steps = draft.state, draft.state.system.setup
    if len(steps) > 1 or state.turn.phase != steps[0].id:
        return False
    both_down = all(map(state.has_deployed, SIDES))
    if not both_down or not any(_advances(state, squad) for squad in state.squads):
        return False
    if awaited(state):
        return False
    as_deployed = Draft(state)
    as_deployed.change(replace(m, pinned=m.rest) for m in state.models.values() if m.status == "on_table" and m.rest)
    procedures.run_unasked(draft, as_deployed.state.board(None), steps[0].finish)
    turns.enter(draft, replace(state.turn, phase=MOVEMENT))
    return True
