"""Rules on where an arriving unit has been put, and on which way it came."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from referee.game.records import Act, Arriving, Model
from referee.game.state import State
from referee.rules.core.board import Board
from referee.rules.core.limits import judge_places
from referee.rules.core.ruling import Distance, Ruling, at_most, breaches
from referee.rules.movement.arrivals import Arrival, Landing, judge_others
from tabletop.shapes import inches

ON_THE_SPOT = inches(0.5)  # as near as a hand puts a model to a place that it found with a tape
_MOST_LEADS_TRIED = 4


def way_of(state: State, act: Act) -> Arrival:
    way = state.system.kinds[act.kind]
    assert isinstance(way, Arrival)
    return way


def progress(act: Act) -> Arriving:
    assert act.arrival
    return act.arrival


def models_of(state: State, act: Act, *statuses: str) -> list[Model]:
    """Of those that are arriving, with the lead first."""
    arrival = progress(act)
    own = (state.models[number] for number in arrival.models if number in state.models)
    chosen = (model for model in own if model.unit and model.status in statuses)
    return sorted(chosen, key=lambda model: model.id != arrival.lead)


def still_to_place(state: State, act: Act) -> list[Model]:
    """Once all have been down, one that is lifted is a casualty."""
    return [] if progress(act).done else models_of(state, act, "unseen", "reserve")


def board_before(state: State, act: Act) -> Board:
    """With the unit still where it came from."""
    board, arrival = state.board(act.unit, act.turn, before=act.id), progress(act)
    squad = board.squad
    coming = [figure for figure in (*squad.standing, *squad.lifted, *squad.waiting) if figure.id in arrival.models]
    building = next((piece for piece in board.terrain if piece.id == arrival.origin.building), None)
    return board.with_own(
        replace(
            squad,
            standing=tuple(figure for figure in squad.standing if figure not in coming),
            lifted=tuple(figure for figure in squad.lifted if figure not in coming),
            waiting=(*coming, *(figure for figure in squad.waiting if figure not in coming)),
            posting=arrival.origin,
            walls=building.thing if building else None,
        )
    )


def lead_of(state: State, act: Act) -> Model | None:
    """If it is on the table."""
    return next((model for model in models_of(state, act, "on_table") if model.id == progress(act).lead), None)


def is_on_the_spot(state: State, act: Act) -> bool:
    lead, landing = lead_of(state, act), progress(act).landing
    return bool(lead and landing and math.dist(lead.footprint.centre, landing.lead.centre) <= ON_THE_SPOT)


def as_landed(state: State, act: Act) -> Landing | None:
    """The others are measured from the lead model as it stands."""
    landing, lead = progress(act).landing, lead_of(state, act)
    if landing and landing.lead_lost:
        return landing
    if lead and way_of(state, act).lead:
        return replace(landing, lead=lead.footprint) if landing else Landing(lead.footprint)
    return landing


_FORBIDDEN = inches(6)  # a breach that no placing could mend is as telling as being this far out


@dataclass(frozen=True)
class Placing:
    act: Act
    rulings: list[Ruling]

    @property
    def is_legal(self) -> bool:
        return not breaches(self.rulings)


def _lead_rulings(state: State, act: Act, board: Board, alone: bool, mends: bool) -> list[Ruling]:
    way, arrival, lead = way_of(state, act), progress(act), lead_of(state, act)
    if not (way.lead and lead):
        return []
    if arrival.landing:
        aimed = judge_places(arrival.aims[-1:], way.lead(board), board, mends=False)
        if (alone and not (act.finished or arrival.done)) or arrival.landing.lead_lost:
            return aimed  # it is on its way to the spot
        spot = arrival.landing.lead
        off_by = Distance(
            math.dist(lead.footprint.centre, spot.centre), lead.footprint.error, (lead.footprint.centre, spot.centre)
        )
        ruling = at_most(ON_THE_SPOT, off_by, "GEN-3", "The lead model is {} from where it landed")
        return [*aimed, *(replace(each, mend=spot) for each in breaches([ruling.eased(board.leeway)]))]
    # With no dice entered, a lead that has been moved, or joined by the others, may have scattered.
    moved = any(aim.centre != lead.footprint.centre for aim in arrival.aims)
    aim = arrival.aims[0] if arrival.aims else lead.footprint
    scattered = (moved or not alone) and way.scatters(aim, board)
    return judge_places([lead.footprint], way.others(None, board) if scattered else way.lead(board), board, mends)


def judge(state: State, act: Act, mends: bool = True) -> Placing:
    way, arrival, board = way_of(state, act), progress(act), board_before(state, act)
    landing, missing = as_landed(state, act), still_to_place(state, act)
    others = [
        model.footprint for model in models_of(state, act, "on_table") if model.id != arrival.lead or not way.lead
    ]
    rulings = way.may(board) + _lead_rulings(state, act, board, alone=not others, mends=mends)
    if way.offered(board) or act.told:
        lost = [model.footprint for model in missing] if arrival.gave_up or not missing else None
        whole = len(models_of(state, act, "on_table")) == len(arrival.models) or not arrival.done
        if landing or not way.lead:
            rulings += judge_others(way, landing, others, lost if whole else None, board, mends)
    # Bases may touch, so that is never a close call.
    return Placing(act, state.house.heeding(r for r in rulings if r.verdict != "too_close" or r.allowed))


def _middle_first(models: Sequence[Model]) -> list[Model]:
    def farthest(model: Model) -> float:
        return max(math.dist(model.footprint.centre, other.footprint.centre) for other in models)

    return sorted(models, key=farthest)


def with_each_lead(state: State, act: Act) -> Iterator[Act]:
    """Unless dice were entered for one, any of the models could have been first down."""
    yield act
    arrival, down = progress(act), models_of(state, act, "on_table")
    if way_of(state, act).lead and not arrival.rolled and down:
        for model in _middle_first(down)[:_MOST_LEADS_TRIED]:
            if model.id != arrival.lead:
                yield replace(act, arrival=replace(arrival, lead=model.id))


def kindest(state: State, acts: Sequence[Act]) -> Placing:
    """The first that is legal, or else the one that is least far out."""
    tried = []
    for act in (each for way in acts for each in with_each_lead(state, way)):
        tried.append(placing := judge(state, act, mends=False))
        if placing.is_legal:
            return placing
    return min(tried, key=lambda each: misfit(state, each))


def misfit(state: State, placing: Placing) -> float:
    """How far out the placing is, as a length."""
    forbidden = breaches(way_of(state, placing.act).may(board_before(state, placing.act)))
    overstep = max((-(ruling.margin or 0) for ruling in breaches(placing.rulings)), default=0)
    return _FORBIDDEN * len(forbidden) + overstep


def _by_each_way(state: State, act: Act) -> list[Act]:
    """Of those by which the unit could have come at that point in the game."""
    board, own = board_before(state, act), way_of(state, act)
    alike = (
        way
        for way in state.system.arrivals
        if way.when.rarity is not None
        and (way.when.phases, way.when.either_side) == (own.when.phases, own.when.either_side)
        and way.offered(board)
    )
    ways = sorted(alike, key=lambda way: (way.when.rarity, way is not own))
    return [replace(act, kind=way.id, leaves=way.leaves(board)) for way in ways]


def best_way(state: State, act: Act) -> Placing:
    arrival = progress(act)
    if act.told or arrival.rolled:
        return kindest(state, [act])
    ways = _by_each_way(state, act) or [act]
    if arrival.guessed_aboard and state.squad(act.unit).any_has(state.system.reserve_rule):
        from_reserve = replace(arrival, origin=replace(arrival.origin, carrier=None), guessed_aboard=False)
        ways += _by_each_way(state, replace(act, arrival=from_reserve))
    return kindest(state, ways)
