"""Models that leave the table, alive or dead, and those that come back."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from referee.game.draft import KNOCK, Draft
from referee.game.records import BEFORE_PLAY, Model
from referee.game.state import State
from referee.geometry.gaps import gap, gap_to_edge
from referee.rules.actions import RECALLED
from referee.rules.core.units import Posting
from tabletop.shapes import Footprint, inches

BESIDE = inches(2.5)  # coherency, and a little
_HELD_THROUGH = 2  # changes to other units, which a model may spend in a hand
_IN_A_CORNER = inches(2)  # from both edges
_TOWARDS_A_CORNER = inches(6)  # will do for a model that has left the rest of its unit behind
_LONGEST_MARCH = 3  # plain moves: no game lets a unit go farther
_IN_A_PILE = inches(1.5)  # from the next of the dead


def is_beside(place: Footprint, others: Iterable[Model], within: float = BESIDE) -> bool:
    reach = within + place.base.reach
    near = (m for m in others if math.dist(m.footprint.centre, place.centre) <= reach + m.base.reach)
    return any(gap(place, model.footprint) <= within for model in near)


def gone(state: State, model: Model) -> Model:
    """As of now."""
    when = BEFORE_PLAY if state.setting_up else state.turn.index
    return replace(model, status="unseen", since=state.counts.changes, gone_in=when)


def destroy(draft: Draft, models: Sequence[Model]) -> None:
    """Whatever killed them. Those aboard a transport that never stood on the table die with it."""
    state, alive = draft.state, [model for model in models if model.status != "casualty"]
    arriving = {
        number for act in state.acts.values() if act.arrival and not act.arrival.done for number in act.arrival.models
    }
    never_down = {model.id for model in alive if model.status == "reserve" or model.id in arriving}
    aboard = [m for m in state.models.values() if m.status == "reserve" and m.hull in never_down and m not in alive]
    draft.change(
        replace(model if model.status == "unseen" else gone(state, model), status="casualty", lingers=model.is_followed)
        for model in (*alive, *aboard)
    )


def release(draft: Draft, models: Sequence[Model], since: int = BEFORE_PLAY) -> None:
    """They go off the table alive. Whatever still stands there is a loose base until it is picked up."""
    numbers = count(draft.state.counts.models + 1)
    left = [
        Model(next(numbers), model.base, "on_table", None, model.track, model.rest, model.anchor, since=since)
        for model in models
        if model.status == "on_table"
    ]
    off = (replace(model, status="reserve", pinned=None, rest=None, anchor=None) for model in models)
    draft.change([*off, *left])


def withdraw(draft: Draft, unit: int, models: Sequence[Model], posting: Posting) -> None:
    """Into Reserve, a building or a transport. Passengers are spread evenly over its hulls."""
    release(draft, models)
    state, leaving = draft.state, {model.id for model in models}
    hulls = [hull.id for hull in state.models_of(posting.carrier, "on_table", "reserve")] if posting.carrier else []
    hulls = hulls or [hull.id for hull in state.models_of(posting.carrier, "unseen") if posting.carrier]
    load = {
        hull: sum(m.hull == hull and m.status == "reserve" and m.id not in leaving for m in state.models.values())
        for hull in hulls
    }
    seated = []
    for model in models:
        hull = min(load, key=load.__getitem__, default=None)
        if hull:
            load[hull] += 1
        seated.append(replace(state.models[model.id], hull=hull))
    draft.change(seated)
    draft.write(unit, posting=posting)


def settle(draft: Draft, but: Iterable[int] = (), patiently: bool = False) -> None:
    """Play has moved on, so models that are still away are not in anybody's hand.

    Within a phase two players may be moving at once, so it is done `patiently`.
    """
    state, spared = draft.state, set(but)
    latest = state.counts.changes - _HELD_THROUGH if patiently else state.counts.changes
    for squad in (each for each in state.squads if each.lifted and each.id not in spared):
        if not (lifted := [model for model in state.models_of(squad.id, "unseen") if model.since <= latest]):
            continue
        if squad.aloft and not squad.standing:
            withdraw(draft, squad.id, lifted, Posting())
            draft.mark(squad.id, RECALLED)
            draft.note("It has flown back into Reserve. If it was shot down, enter its Casualties", squad.id)
        else:
            destroy(draft, [model for model in lifted if not _may_be_under_a_floor(state, model)])
    draft.change((), forget=[model for model in state.models_of(None, "unseen") if model.since <= latest])


def _may_be_under_a_floor(state: State, model: Model) -> bool:
    """It vanished in its own move, within reach of somewhere that the camera cannot see."""
    assert model.unit
    host = state.host_of(model.unit)
    if not any(
        act.touched - 1 <= model.since <= act.touched and act.turn.index == model.gone_in for act in state.acts_of(host)
    ):
        return False
    floors = [piece.polygon for piece in state.landscape if piece.floors]
    mates = [mate.footprint for mate in state.models_of(host)]
    return any(gap(mate, floor) <= BESIDE for floor in floors for mate in mates)


def may_be_hidden(state: State, unit: int) -> list[Model]:
    return [model for model in state.models_of(unit, "unseen") if _may_be_under_a_floor(state, model)]


def _is_in_a_corner(state: State, place: Footprint, within: float) -> bool:
    gaps = [gap_to_edge(place, state.size, edge) for edge in range(4)]
    return min(gaps[:2]) <= within and min(gaps[2:]) <= within


def _piled(state: State, movers: Sequence[Model], corner: float) -> list[Model]:
    """Those that stand in a corner, or against the dead who do."""
    pile, rest = list[Model](), [*movers, *(model for model in state.models.values() if model.lingers)]
    joining = [m for m in rest if _is_in_a_corner(state, m.footprint, _TOWARDS_A_CORNER if m.lingers else corner)]
    while joining:
        pile += joining
        rest = [model for model in rest if model not in joining]
        joining = [model for model in rest if is_beside(model.footprint, joining, _IN_A_PILE)]
    return [model for model in pile if not model.lingers]


def _may_have_walked(state: State, unit: int, models: Sequence[Model], moves: float = 1) -> bool:
    """In so many plain moves, whichever look-alike each was. Or been put back where its move began."""

    def are_within(reach: float, starts: Iterable[Footprint]) -> bool:
        places = [start.centre for start in starts]
        return all(any(math.dist(m.footprint.centre, place) <= reach for place in places) for m in models)

    act = state.latest_act(unit)
    if act and are_within(KNOCK, act.starts.values()):
        return True
    reach = moves * state.system.plain_move.gait(state.board(unit)).reach + KNOCK
    is_its_turn = state.system.alternating or state.turn.first is None or state.turn.side == state.units[unit].side
    return is_its_turn and are_within(reach, (model.rest for model in state.models_of(unit) if model.rest))


def stood_aside(state: State, unit: int, movers: Sequence[Model]) -> list[Model]:
    """The dead that a player has stood in a corner."""
    own, piled = state.models_of(unit), _piled(state, movers, _IN_A_CORNER)
    # A pile has gaps, so once some are plainly in it, those near them are too.
    if 0 < len(movers) < len(own) and (piled or not _may_have_walked(state, unit, movers, _LONGEST_MARCH)):
        piled = _piled(state, movers, _TOWARDS_A_CORNER)
    staying = [model for model in own if model not in piled]
    with_the_living = [model for model in piled if is_beside(model.footprint, staying)]
    if len(with_the_living) == len(piled):
        return []
    the_dead = [model for model in state.models.values() if model.lingers]
    if staying and any(is_beside(model.footprint, the_dead, _IN_A_PILE) for model in piled):
        return piled
    return [] if with_the_living or _may_have_walked(state, unit, piled) else piled


def bring_back(draft: Draft, models: Sequence[Model]) -> None:
    """A healed or returned model makes no move."""
    draft.change(replace(model, status="on_table", lingers=False) for model in models)
    draft.account_for(draft.models(model.id for model in models))
    for unit in dict.fromkeys(model.unit for model in models):
        number = sum(model.unit == unit for model in models)
        draft.note(f"{number} {'is' if number == 1 else 'are'} back with the unit", unit)
