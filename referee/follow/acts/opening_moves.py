"""Scouting and redeploying that no list named, which look just like the first moves of the battle."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.look import Look
from referee.follow.records import Act
from referee.rules.movement.kinds import CHARGED, Kind
from referee.rules.movement.manoeuvres import EXTRA_MOVE, FREE_MOVE
from referee.rules.movement.rulings import Judged, least_over
from tabletop.shapes import Point, inches

_LONGEST_SCOUTING, _SCOUTING_EXTRA = inches(9), inches(3)  # of the usual such abilities: in all, and past the Move
_IN_THE_ZONE = inches(3)  # ahead of the foremost model, which may not have been on its zone's edge


def players_have_begun(account: Account, look: Look) -> bool:
    """Whether the clock or an Order shows that the battle is under way."""
    return look.on_the_clock is not None or any(sheet.order for sheet in account.sheets.values())


def reaches(account: Account, unit: int) -> dict[str, float | None]:
    """The kinds of move that the unit may have made before the battle, and how far each may go."""
    scouting = min((account.units[unit].move or math.inf) + _SCOUTING_EXTRA, _LONGEST_SCOUTING)
    return {EXTRA_MOVE: scouting, FREE_MOVE: None} if _is_behind_its_lines(account, unit) else {EXTRA_MOVE: scouting}


def _is_behind_its_lines(account: Account, unit: int) -> bool:
    """Whether the unit stands about as far from the enemy as its army was deployed."""
    places: dict[bool, list[Point]] = {True: [], False: []}
    for host in account.hosts:
        is_own = account.units[host].side == account.units[unit].side
        places[is_own] += [model.anchor.centre for model in account.seen_of(host) if model.anchor]
    now = [model.footprint.centre for model in account.seen_of(unit)]
    if not (places[True] and places[False] and now):
        return False
    forward = np.mean(places[False], axis=0) - np.mean(places[True], axis=0)
    square_on = forward * (abs(forward) == max(abs(forward)))  # most zones run along an edge
    lines = (forward, square_on)
    return any(max(now @ way) <= max(places[True] @ way) + _IN_THE_ZONE * np.linalg.norm(way) for way in lines)


def made_before_the_battle(account: Account, last: Act) -> Account | None:
    """The account in which that act, and all before it, were made before the first turn. None if any cannot have been.

    Where players alternate, this shows only when such a unit moves again, which is too late to keep an account for it.
    """
    opening = [act for act in account.acts.values() if act.id <= last.id and account.way_of(act).when.phases]
    for act in opening:
        finding = account.findings.get(act.id)
        if act.told or CHARGED in act.leaves or not (finding and finding.judged):
            return None
        if not (early := next(_as_opening_moves(account, act, finding.judged), None)):
            return None
        cost = (priors.SCOUTING + priors.REDEPLOYING * (early.kind == FREE_MOVE)) * early.unlisted
        account = account.with_act(early, replace(finding, cost=cost)).costing(cost - finding.cost)
    return account.costing(priors.SCOUTING) if opening else None


def _as_opening_moves(account: Account, act: Act, judged: Judged) -> Iterator[Act]:
    """The act, as each move before the battle that is long enough: the unit's own first, and then the unlisted."""
    early, length = replace(act, turn=replace(act.turn, first=None), leaves=(), uses=()), judged.longest.measured or 0
    for kind in (way for way in account.ways(act.unit) if isinstance(way, Kind) and way.when.before_the_game):
        if kind.offered(judged.trip.board) and least_over(kind, judged.trip) <= 0:
            yield replace(early, kind=kind.id, uses=kind.uses)
    for name, reach in reaches(account, act.unit).items():
        if length <= (reach or math.inf):
            yield replace(early, kind=name, reach=reach, unlisted=True)
