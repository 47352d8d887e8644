"""Scouting and redeploying that no list named, which look just like the first moves of the battle."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from referee.follow import priors
from referee.follow.account import BEGUN, TOLD, Account
from referee.follow.acts.move_costs import Measuring, found
from referee.follow.ledger import Finding
from referee.follow.look import Look
from referee.follow.records import BEFORE_PLAY, Act, Turn
from referee.rules.core.board import MOVEMENT
from referee.rules.core.units import Side
from referee.rules.movement.kinds import CHARGED, Kind, Trip
from referee.rules.movement.manoeuvres import EXTRA_MOVE, FREE_MOVE
from tabletop.shapes import Footprint, Point, inches

_LONGEST_SCOUTING, _SCOUTING_EXTRA = inches(9), inches(3)  # of the usual such abilities: in all, and past the Move
_IN_THE_ZONE = inches(3)  # ahead of the foremost model, which may not have been on its zone's edge
_NOT_BEGUN = Turn(phase=MOVEMENT)


def players_have_begun(account: Account, look: Look) -> bool:
    """Whether the clock, an Order or a tap shows that the battle is under way."""
    has_an_order = any(sheet.order for sheet in account.sheets.values())
    return look.on_the_clock is not None or has_an_order or TOLD in account.facts or BEGUN in account.facts


def _has_seen_fighting(account: Account) -> bool:
    dead = (model for model in account.models.values() if model.status == "casualty" and not model.is_overdue)
    return account.has_lost_any() or any(model.gone_in != BEFORE_PLAY for model in dead)


def reaches(account: Account, unit: int, ends: Sequence[Footprint]) -> dict[str, float | None]:
    """The kinds of move that the unit may have made to those `ends` before the battle, and how far each may go."""
    scouting = min((account.units[unit].move or math.inf) + _SCOUTING_EXTRA, _LONGEST_SCOUTING)
    may_redeploy = _is_behind_its_lines(account, unit, ends)
    return {EXTRA_MOVE: scouting, FREE_MOVE: None} if may_redeploy else {EXTRA_MOVE: scouting}


def _is_behind_its_lines(account: Account, unit: int, ends: Sequence[Footprint]) -> bool:
    """Whether those places are about as far from the enemy as the unit's army was deployed."""
    places: dict[bool, list[Point]] = {True: [], False: []}
    for host in account.hosts:
        is_own, acts = account.units[host].side == account.units[unit].side, account.acts_of(host)
        deployed = acts[0].starts.values() if acts else (model.anchor for model in account.seen_of(host))
        places[is_own] += [place.centre for place in deployed if place]
    now = [end.centre for end in ends]
    if not (places[True] and places[False] and now):
        return False
    forward = np.mean(places[False], axis=0) - np.mean(places[True], axis=0)
    square_on = forward * (abs(forward) == max(abs(forward)))  # most zones run along an edge
    lines = (forward, square_on)
    return any(max(now @ way) <= max(places[True] @ way) + _IN_THE_ZONE * np.linalg.norm(way) for way in lines)


def rarity(account: Account, unit: int, but: int | None = None) -> float:
    """The cost of the unit making an unlisted move before the battle. Few armies make many. `but` is that act."""
    army = [each for each in account.hosts if account.units[each].side == account.units[unit].side]
    earlier = sum(act.unit in army and act.turn.first is None and act.id != but for act in account.acts.values())
    return priors.SCOUTING + priors.ALL_SCOUTING * (1 + earlier) / len(army)


def listed(account: Account, unit: int) -> list[Kind]:
    """The moves before the battle that the unit is known to have."""
    early = (way for way in account.ways(unit) if isinstance(way, Kind) and way.when.before_the_game)
    return [kind for kind in early if kind.offered(account.board(unit))]


def least_cost(account: Account, opening: Sequence[Act]) -> float:
    """The least that it could add to the account, to take those acts for moves before the battle."""
    paid = sum(account.findings[act.id].cost for act in opening if act.id in account.findings)
    return sum(rarity(account, act.unit) for act in opening if not listed(account, act.unit)) - paid


def before_its_first_move(account: Account, unit: int, look: Look) -> list[Act]:
    """The acts that must have been made before the battle, if the unit is to move now in the first turn of all.

    They are its own, any that were out of turn, and all that came before those. There are none if it is too late.
    """
    if account.turn.round > 1 or players_have_begun(account, look) or _has_seen_fighting(account):
        return []

    def is_in_the_way(act: Act) -> bool:
        is_the_enemys = account.units[act.unit].side != account.units[unit].side
        return act.unit == unit or act.unlisted or (is_the_enemys and not account.system.alternating)

    in_battle = [act for _, act in sorted(account.acts.items()) if act.turn.first is not None]
    last = max((act.id for act in in_battle if is_in_the_way(act)), default=0)
    return [act for act in in_battle if act.id <= last]


def made_before_the_battle(account: Account, opening: Sequence[Act], side: Side, look: Look) -> Account | None:
    """The account in which those acts were made before the battle, and that side began it. None if they cannot be."""
    for act in opening:
        was = account.findings.get(act.id)
        if (act.told and not act.unlisted) or CHARGED in act.leaves or not (was and was.judged):
            return None
        if not (reread := next(_as_opening_moves(account, act, was.judged.trip, look), None)):
            return None
        account = account.with_act(*reread).costing(reread[1].cost - was.cost)
    first = 0 if account.system.alternating else side
    in_battle = [act for act in account.acts.values() if act.turn.first is not None]
    for act in in_battle:
        turn, before = (replace(each, side=first, first=first) for each in (act.turn, act.before))
        account = account.with_act(replace(act, turn=turn, before=before))
    return account.but(turn=replace(account.turn, side=first, first=first) if in_battle else _NOT_BEGUN)


def _as_opening_moves(account: Account, act: Act, trip: Trip, look: Look) -> Iterator[tuple[Act, Finding]]:
    """The act, as each move before the battle that allows it: the unit's own first, and then the unlisted."""
    early = replace(act, turn=_NOT_BEGUN, before=_NOT_BEGUN, leaves=(), uses=(), reach=None, unlisted=False)
    options = [(replace(early, kind=kind.id, uses=kind.uses), 0.0) for kind in listed(account, act.unit)]
    for name, reach in reaches(account, act.unit, trip.ends).items():
        cost = rarity(account, act.unit) + priors.REDEPLOYING * (name == FREE_MOVE)
        options.append((replace(early, kind=name, reach=reach, unlisted=True), cost))
    for option, cost in options:
        finding = found(account, option, Measuring(replace(trip, roll=(), reach=option.reach), look))
        if finding.judged and finding.judged.is_legal:
            yield option, replace(finding, cost=finding.cost + cost)
