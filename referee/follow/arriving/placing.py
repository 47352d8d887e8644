"""Rules on where an arriving unit has been put, and on which way it came."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.records import Act, Arriving, Model
from referee.follow.whereabouts import put_back
from referee.rules.core.board import Board
from referee.rules.core.limits import judge_places
from referee.rules.core.ruling import Distance, Ruling, at_most, breaches
from referee.rules.movement.arrivals import Arrival, Landing, judge_others
from tabletop.shapes import Footprint, inches

ON_THE_SPOT = inches(0.5)  # as near as a hand puts a model to a place that it found with a tape
LANDS_ON_THE_SPOT = "GEN-3"
_MOST_LEADS_TRIED = 4


def way_of(account: Account, act: Act) -> Arrival:
    way = account.way_of(act)
    assert isinstance(way, Arrival)
    return way


def progress(act: Act) -> Arriving:
    assert act.arrival
    return act.arrival


def models_of(account: Account, act: Act, *statuses: str) -> list[Model]:
    """The arriving models that have one of these statuses, with the lead first."""
    arrival = progress(act)
    own = (account.models[number] for number in arrival.models if number in account.models)
    chosen = (model for model in own if model.unit and model.status in statuses)
    return sorted(chosen, key=lambda model: model.id != arrival.lead)


def still_to_place(account: Account, act: Act) -> list[Model]:
    """Once all have been down, one that is lifted is a casualty."""
    hidden = () if is_down(account, act) else ("hidden",)
    return [] if progress(act).done else models_of(account, act, "unseen", "reserve", *hidden)


def is_down(account: Account, act: Act) -> bool:
    """Whether all of the unit has been put down. Only the best account is told so, and a lone model may yet scatter."""
    arrival = progress(act)
    return arrival.done or (len(arrival.models) > 1 and not models_of(account, act, "reserve"))


def board_before(account: Account, act: Act) -> Board:
    """The board with the unit still where it came from."""
    board, arrival = account.board_for(act), progress(act)
    squad = board.squad
    everyone = (*squad.standing, *squad.hidden, *squad.lifted, *squad.waiting)
    coming = [figure for figure in everyone if figure.id in arrival.models]
    building = next((piece for piece in board.terrain if piece.id == arrival.origin.building), None)
    return board.with_own(
        replace(
            squad,
            standing=tuple(figure for figure in squad.standing if figure not in coming),
            hidden=tuple(figure for figure in squad.hidden if figure not in coming),
            lifted=tuple(figure for figure in squad.lifted if figure not in coming),
            waiting=(*coming, *(figure for figure in squad.waiting if figure not in coming)),
            posting=arrival.origin,
            walls=building.thing if building else None,
        )
    )


def lead_of(account: Account, act: Act) -> Model | None:
    """The lead model, if it is on the table."""
    return next((model for model in models_of(account, act, "on_table") if model.id == progress(act).lead), None)


def is_on_the_spot(account: Account, act: Act) -> bool:
    lead, landing = lead_of(account, act), progress(act).landing
    return bool(lead and landing and math.dist(lead.footprint.centre, landing.lead.centre) <= ON_THE_SPOT)


def as_landed(account: Account, act: Act) -> Landing | None:
    """The others are measured from the lead model as it stands."""
    landing, lead = progress(act).landing, lead_of(account, act)
    if landing and landing.lead_lost:
        return landing
    if lead and way_of(account, act).lead:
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


def _lead_rulings(account: Account, act: Act, board: Board, alone: bool, mends: bool) -> list[Ruling]:
    way, arrival, lead = way_of(account, act), progress(act), lead_of(account, act)
    if not (way.lead and lead) or lead.is_a_guess:
        return []
    if arrival.landing:
        aimed = judge_places(arrival.aims[-1:], way.lead(board), board, mends=False)
        if (alone and not (act.finished or arrival.done)) or arrival.landing.lead_lost:
            return aimed  # it is on its way to the spot
        spot = arrival.landing.lead
        off_by = Distance(
            math.dist(lead.footprint.centre, spot.centre), lead.footprint.error, (lead.footprint.centre, spot.centre)
        )
        ruling = at_most(ON_THE_SPOT, off_by, LANDS_ON_THE_SPOT, "The lead model is {} from where it landed")
        return [*aimed, *(replace(each, mend=spot) for each in breaches([ruling.eased(board.leeway)]))]
    # With no dice entered, a lead that has been moved, or joined by the others, may have scattered.
    moved = any(aim.centre != lead.footprint.centre for aim in arrival.aims)
    aim = arrival.aims[0] if arrival.aims else lead.footprint
    scattered = (moved or not alone) and way.scatters(aim, board)
    return judge_places([lead.footprint], way.others(None, board) if scattered else way.lead(board), board, mends)


def _where_the_others_stood(account: Account, act: Act) -> Mapping[int, Footprint]:
    """Where its transport and the enemy set off from, if they have moved since it arrived or at the same time."""
    side, carrier = account.units[act.unit].side, progress(act).origin.carrier
    stood: dict[int, Footprint] = {}
    for unit in (each for each in account.hosts if each == carrier or account.units[each].side != side):
        if later := next((each for each in account.acts_of(unit) if each.id > act.id and each.starts), None):
            stood.update(later.starts)
        elif account.party(unit).hop >= priors.LONGEST_KNOCK:
            stood.update({model.id: model.rest for model in account.party(unit).shifted if model.rest})
    return stood


def judge(account: Account, act: Act, mends: bool = True) -> Placing:
    placing = _as_things_stand(account, act, mends)
    if placing.is_legal or not (stood := _where_the_others_stood(account, act)):
        return placing
    earlier = _as_things_stand(put_back(account, stood), act, mends)
    return min(placing, earlier, key=lambda each: (not each.is_legal, misfit(account, each)))


def _as_things_stand(account: Account, act: Act, mends: bool) -> Placing:
    way, arrival, board = way_of(account, act), progress(act), board_before(account, act)
    landing, missing = as_landed(account, act), still_to_place(account, act)
    down = (model for model in models_of(account, act, "on_table") if not model.is_a_guess)
    others = [model.footprint for model in down if model.id != arrival.lead or not way.lead]
    rulings = way.may(board) + account.overuse(act) + _lead_rulings(account, act, board, alone=not others, mends=mends)
    if way.offered(board) or act.told:
        lost = [model.footprint for model in missing] if arrival.gave_up or not missing else None
        whole = len(models_of(account, act, "on_table")) == len(arrival.models) or not arrival.done
        if landing or not way.lead:
            rulings += judge_others(way, landing, others, lost if whole else None, board, mends)
    # Bases may touch, so that is never a close call.
    return Placing(act, account.house.heeding(r for r in rulings if r.verdict != "too_close" or r.allowed))


def _middle_first(models: Sequence[Model]) -> list[Model]:
    def farthest(model: Model) -> float:
        return max(math.dist(model.footprint.centre, other.footprint.centre) for other in models)

    return sorted(models, key=farthest)


def with_each_lead(account: Account, act: Act) -> Iterator[Act]:
    """Unless dice were entered for one, any of the models could have been first down."""
    yield act
    arrival, down = progress(act), models_of(account, act, "on_table")
    way = way_of(account, act)
    if (
        way.lead
        and not arrival.rolled
        and down
        and (way.lost_rule or way.scatters(down[0].footprint, board_before(account, act)))
    ):
        for model in _middle_first(down)[:_MOST_LEADS_TRIED]:
            if model.id != arrival.lead:
                yield replace(act, arrival=replace(arrival, lead=model.id))


def kindest(account: Account, acts: Sequence[Act]) -> Placing:
    """The first placing that is legal, or else the one that is least far out."""
    tried = []
    for act in (each for way in acts for each in with_each_lead(account, way)):
        tried.append(placing := judge(account, act, mends=False))
        if placing.is_legal:
            return placing
    return min(tried, key=lambda each: misfit(account, each))


def misfit(account: Account, placing: Placing) -> float:
    """How far out the placing is, as a length."""
    forbidden = breaches(way_of(account, placing.act).may(board_before(account, placing.act)))
    overstep = max((-(ruling.margin or 0) for ruling in breaches(placing.rulings)), default=0)
    return _FORBIDDEN * len(forbidden) + overstep


def _by_each_way(account: Account, act: Act) -> list[Act]:
    """The act, as each way by which the unit could have come at that point in the game."""
    board, own = board_before(account, act), way_of(account, act)
    alike = (
        way
        for way in account.ways(act.unit)
        if isinstance(way, Arrival)
        and way.when.rarity is not None
        and (way.when.phases, way.when.either_side) == (own.when.phases, own.when.either_side)
        and way.offered(board)
    )
    ways = sorted(alike, key=lambda way: (way.when.rarity, way is not own))
    return [replace(act, kind=way.id, uses=way.uses, leaves=way.leaves(board)) for way in ways]


def best_way(account: Account, act: Act) -> Placing:
    arrival = progress(act)
    if arrival.rolled:
        return kindest(account, [act])
    if act.told:
        forms = (way for way in account.ways(act.unit) if way.id == act.kind and isinstance(way, Arrival))
        board = board_before(account, act)
        return kindest(account, [replace(act, uses=way.uses, leaves=way.leaves(board)) for way in forms])
    ways = _by_each_way(account, act) or [act]
    if arrival.guessed_aboard and account.squad(act.unit).any_has(account.system.reserve_rule):
        from_reserve = replace(arrival, origin=replace(arrival.origin, carrier=None), guessed_aboard=False)
        ways += _by_each_way(account, replace(act, arrival=from_reserve))
    return kindest(account, ways)
