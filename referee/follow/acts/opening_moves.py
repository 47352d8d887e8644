"""Scouting and redeploying that no list named, which look just like the first moves of the battle."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.look import Look
from referee.follow.records import Act
from referee.rules.movement.kinds import CHARGED
from referee.rules.movement.manoeuvres import EXTRA_MOVE, FREE_MOVE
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
    opening = [act for act in account.acts.values() if act.id <= last.id and not act.unlisted]
    for act in opening:
        finding = account.findings.get(act.id)
        if act.told or act.uses or CHARGED in act.leaves or not (finding and finding.judged):
            return None
        length = finding.judged.longest.measured or 0
        kinds = (each for each in reaches(account, act.unit).items() if length <= (each[1] or math.inf))
        if not (fitting := next(kinds, None)):
            return None
        early = replace(act, kind=fitting[0], reach=fitting[1], turn=replace(act.turn, first=None), leaves=())
        cost = priors.SCOUTING + priors.REDEPLOYING * (early.kind == FREE_MOVE)
        account = account.with_act(replace(early, unlisted=True), replace(finding, cost=cost))
        account = account.costing(cost - finding.cost)
    return account.costing(priors.SCOUTING)
