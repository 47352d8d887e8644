"""Measures a move from where its act began, in the way that is kindest to it."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.party import has_shifted
from referee.follow.records import Act, Model
from referee.geometry.pairing import kindest_pairing
from referee.rules.core.board import Board
from referee.rules.core.ruling import breaches
from referee.rules.core.units import Figure, Squad, somewhere_among
from referee.rules.movement.kinds import Kind, Trip
from tabletop.pairing import cheapest_pairs
from tabletop.shapes import Footprint, inches
from tabletop.tracks import NEXT_SIZE

_NEVER = inches(200)  # added to a distance, so that a pairing avoids it


def longest_move(models: Collection[Model] | Collection[Figure], starts: Mapping[int, Footprint]) -> float:
    """The farthest that any has gone from its start, however look-alikes have been swapped."""
    if not models:
        return 0
    apart = cdist([starts[model.id].centre for model in models], [model.footprint.centre for model in models])
    sizes = [[math.log(model.footprint.base.reach)] for model in models]
    apart[cdist(sizes, sizes) > NEXT_SIZE] += _NEVER
    return float(max(apart[start, end] for start, end in enumerate(kindest_pairing(apart, [priors.KNOCK]))))


def _kindest_starts(squad: Squad, act: Act, unless: Callable[[Footprint], bool]) -> dict[int, Footprint]:
    """Any model may have begun where a look-alike did that is now out of view.

    For each whose start nobody saw, the move that fits worst may be that one's, so it is not measured.
    """
    starts = {figure.id: act.starts.get(figure.id, figure.footprint) for figure in squad.standing}
    away = [figure for figure in (*squad.lifted, *squad.hidden) if figure.id in act.starts]
    for unit in {figure.unit for figure in squad.standing}:
        own = [figure for figure in squad.standing if figure.unit == unit]
        pool = [act.starts[each.id] for each in (*own, *away) if each.unit == unit and each.id in act.starts]
        unknown = sum(figure.id not in act.starts for figure in own)
        if pool and (unknown or len(pool) > len(own) or _has_a_leapfrog(own, starts)):
            apart = cdist([figure.footprint.centre for figure in own], [start.centre for start in pool])
            apart += [_NEVER * unless(start) for start in pool]
            pairs = cheapest_pairs(np.pad(apart**2, ((0, 0), (0, unknown))))
            starts |= {own[row].id: pool[n] if n < len(pool) else own[row].footprint for row, n in pairs.items()}
    return starts


def _has_a_leapfrog(own: Sequence[Figure], starts: Mapping[int, Footprint]) -> bool:
    """Whether a model that seems not to have moved, while most have, makes their moves much longer than they need be.

    One that ends just where a squadmate began cannot be told from that squadmate standing still.
    """
    moved = [figure for figure in own if has_shifted(starts[figure.id], figure.footprint)]
    if not 0 < 2 * (len(own) - len(moved)) <= len(moved):
        return False
    return longest_move(own, starts) < longest_move(moved, starts) - priors.KNOCK


def _trip_from(starts: Mapping[int, Footprint], board: Board, act: Act) -> Trip:
    """A model that nobody saw begin counts as hidden, since it says nothing of where the unit was."""
    known = [start.centre for start in act.starts.values()]
    standing = [f for f in board.squad.standing if starts[f.id].centre in known]
    unknown = (figure for figure in board.squad.standing if figure not in standing)
    hidden = tuple(
        f._replace(footprint=act.starts[f.id]) if f.id in act.starts else somewhere_among([*act.starts.values()], f)
        for f in (*board.squad.hidden, *unknown)
    )
    places = {figure.id: figure.footprint for figure in standing if has_shifted(starts[figure.id], figure.footprint)}
    began = (f._replace(footprint=_on_its_base(starts[f.id], f.footprint)) for f in standing)
    return Trip(board.with_own(replace(board.squad, standing=tuple(began), hidden=hidden)), places, act.roll, act.reach)


def _on_its_base(start: Footprint, now: Footprint) -> Footprint:
    """A base may since have been read as another size."""
    return start if start.base == now.base else replace(start, base=now.base)


def _with_doubtful_losses_hidden(account: Account, squad: Squad, board: Board) -> Squad:
    """No fault rests on another unit's model being dead, if the camera may only have lost it."""
    if squad.id == board.own or not (doubtful := account.party(squad.id).perhaps_hidden):
        return squad
    hidden = tuple(figure for figure in (*squad.lifted, *squad.dead) if figure.id in doubtful)
    return replace(squad, hidden=squad.hidden + hidden, lifted=tuple(f for f in squad.lifted if f.id not in doubtful))


def with_doubtful_enemies_hidden(account: Account, trip: Trip) -> Trip:
    """The trip, if the enemy's bases that may be mistaken are not relied on."""

    def cautious(squad: Squad) -> Squad:
        doubtful = {model.id for model in account.party(squad.id).models if account.may_be_mistaken(model)}
        hidden = tuple(figure for figure in squad.standing if figure.id in doubtful)
        standing = tuple(figure for figure in squad.standing if figure.id not in doubtful)
        return replace(squad, standing=standing, hidden=squad.hidden + hidden)

    board = trip.board
    squads = (squad if squad.unit.side == board.unit.side else cautious(squad) for squad in board.squads)
    return replace(trip, board=replace(board, squads=tuple(squads)))


def trip_of(account: Account, act: Act) -> Trip:
    """The trip from where the act began to where its models stand now."""
    board, kind = account.board_for(act), kind_of(account, act)
    if account.camera.hidden:
        squads = (_with_doubtful_losses_hidden(account, squad, board) for squad in board.squads)
        board = replace(board, squads=tuple(squads))
    trip = _trip_from(_kindest_starts(board.squad, act, lambda _: False), board, act)
    if not (board.squad.lifted and breaches(kind.needs(trip.board))):
        return trip

    def was_fighting(start: Footprint) -> bool:
        return account.system.melee.may_reach([start], board.enemies, board.leeway)

    # Those that were fighting may be the ones that died, which would have left the rest free.
    freed = _trip_from(_kindest_starts(board.squad, act, was_fighting), board, act)
    return trip if breaches(kind.needs(freed.board)) else freed


def kind_of(account: Account, act: Act) -> Kind:
    kind = account.way_of(act)
    assert isinstance(kind, Kind)
    return kind
