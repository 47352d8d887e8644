"""Explains bases that are no model on the table: a reserve arriving, passengers getting out, or nobody."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from referee.follow import finishing, priors, sidelines
from referee.follow.account import Account
from referee.follow.acts.move_costs import far_beyond_any_move
from referee.follow.acts.timing import Timing
from referee.follow.arriving import placing
from referee.follow.arriving.arrival_costs import by_its_best_way, with_the_arrival
from referee.follow.arriving.origins import before_its_transport_moved, origins_of, with_its_missing
from referee.follow.leaving import EMBARKED
from referee.follow.ledger import Remark
from referee.follow.look import Look
from referee.follow.party import has_shifted
from referee.follow.phantoms import stranger_cost
from referee.follow.records import BEFORE_PLAY, Act, Arriving, Model, Turn
from referee.follow.search import Candidate, Explanation
from referee.follow.whereabouts import (
    accounted_for,
    is_beside,
    is_beside_its_like,
    joined,
    on_its_own_base,
    together,
    withdrawn,
)
from referee.rules.core.board import MOVEMENT
from referee.rules.core.units import Posting, Side
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.kinds import MOVED
from tabletop.shapes import Base, inches
from tabletop.tracks import ALIKE, may_be_read_as, paint_gap

_TOGETHER = inches(4.5)  # between the bases of one arriving unit, with a hidden one between them
_COMING_ON = priors.ARRIVING - priors.WITH_ITS_UNIT  # what any arrival costs, besides its bases
_PUT_DOWN_WITHIN = 2  # changes
_SAME_ARRIVAL = inches(12)  # from those that are down already: a base that far off is badly placed, not a stranger


def fresh_strangers(account: Account) -> list[Model]:
    return [model for model in account.strangers if model.changed_at == account.camera.looks]


def _paired(loose: Sequence[Model], waiting: Sequence[Base]) -> list[tuple[Model, int]]:
    """Each loose base that fits, with an index into `waiting`. Those of just the right size choose first."""
    free, indices = dict(enumerate(waiting)), dict[int, int]()
    for fits in (operator.eq, may_be_read_as):
        for base in (each for each in loose if each.id not in indices):
            if fitting := [index for index, size in free.items() if fits(size, base.base)]:
                indices[base.id] = fitting[0]
                del free[fitting[0]]
    return [(base, indices[base.id]) for base in loose if base.id in indices]


def _fitting(account: Account, loose: Sequence[Model], waiting: Sequence[Base]) -> list[Model]:
    """The loose bases that can be matched, one for one, with those that are waiting.

    Any spare are those that are likeliest to be another unit's, and then the outermost. A base of the next size is
    one of them only if it stands with those that fit, and they outnumber it.
    """

    def spareness(model: Model) -> tuple[float, float]:
        remoteness = sum(math.dist(model.footprint.centre, other.footprint.centre) for other in loose)
        return account.kept_back.get(model.track.id, 0) if model.track else 0, remoteness

    has_spares = len(loose) > len(waiting) > 1
    pairs = _paired(sorted(loose, key=spareness) if has_spares else loose, waiting)
    exact = [base for base, index in pairs if base.base == waiting[index]]
    misread = [base for base, index in pairs if base.base != waiting[index] and is_beside(base.footprint, exact)]
    chosen = {base.id for base in (*exact, *(misread if len(misread) < len(exact) else ()))}
    return [model for model in loose if model.id in chosen]


def new_act(account: Account, unit: int, way: Arrival, turn: Turn, number: int) -> Act:
    board = account.board(unit, turn, before=number)
    arrival = Arriving(tuple(figure.id for figure in way.who(board)), board.squad.posting)
    return Act(number, unit, way.id, turn, account.turn, way.leaves(board), arrival=arrival, uses=way.uses)


def adopted(account: Account, act: Act, bases: Sequence[Model]) -> tuple[Account, Act]:
    """Each loose base is one of the models that are still to come. The first down is the lead."""
    waiting, pairs = placing.still_to_place(account, act), []
    for base, index in _paired(bases, [model.base for model in waiting]):
        model = replace(waiting[index], status="on_table", track=None, pinned=base.pinned, changed_at=base.changed_at)
        pairs.append((replace(model, track=base.track and on_its_own_base(model, base.track)), base))
    misread = sum(model.base != base.base for model, base in pairs)
    account = account.costing(priors.other_size(account.camera) * misread)
    account = accounted_for(account.with_models((), forget=(base for _, base in pairs)), (model for model, _ in pairs))
    arrival = placing.progress(act)
    if pairs and arrival.lead is None:  # it may have been aimed, and moved to its spot, before it was known for a lead
        (lead, base), *_ = pairs
        aims = (base.rest,) if base.rest and has_shifted(base.rest, base.footprint) else arrival.aims
        arrival = replace(arrival, lead=lead.id, aims=aims)
    return account.busy_with(act.unit), replace(act, arrival=arrival, touched=account.counts.changes + 1)


def _saving(account: Account, bases: Sequence[Model], look: Look) -> float:
    """What they cost as strangers, less what they cost as part of a unit, which is put down without long pauses."""
    tracks = [base.track for base in bases if base.track]
    as_they_are = sum(stranger_cost(account, track, look) - account.kept_back.get(track.id, 0) for track in tracks)
    saving = as_they_are - priors.WITH_ITS_UNIT * len(tracks)
    unmoved = (base for base in bases if base.changed_at < account.camera.looks)
    return saving - priors.THERE_ALREADY * sum(_came_long_ago(account, base) for base in unmoved)


def _came_long_ago(account: Account, base: Model) -> bool:
    return account.counts.changes - base.since > _PUT_DOWN_WITHIN


def _is_setting_off(account: Account, act: Act, moved: Sequence[Model], hop: float) -> bool:
    """Whether a unit that has arrived can only be making a move now, and not being put down somewhere else."""
    way, finding = placing.way_of(account, act), account.findings.get(act.id)
    if account.sheet(act.unit).intent:
        return True
    if act.finished:
        return act.turn != account.turn or not far_beyond_any_move(account, act.unit)
    if act.unit in account.acted or (finding and finding.is_fault):  # more of it has just come, or it needs mending
        return False
    if MOVED not in act.leaves:  # and so it is free to move, unless it came in the opponent's turn
        return Timing(account, act.unit).is_its_turn
    if not (way.lead and account.system.scatters):  # so it gains nothing that it could not have had by arriving there
        return False
    board = placing.board_before(account, act)
    may_have_scattered = not placing.progress(act).rolled and way.scatters(moved[0].footprint, board)
    is_a_move = priors.LONGEST_KNOCK < hop <= account.system.plain_move.gait(board).reach + priors.LONGEST_KNOCK
    return is_a_move and not may_have_scattered and 2 * len(moved) > len(account.seen_of(act.unit))


def placed_again(account: Account, act: Act, moved: Sequence[Model], hop: float, look: Look) -> Iterator[Explanation]:
    """An arrival can be tidied, or put somewhere else."""
    arrival, is_mending = placing.progress(act), act.unit in look.called_out
    the_rest_are_hidden = account.camera.hidden > 0 and 2 * len(moved) > len(arrival.models) and hop > priors.BESIDE
    is_down = the_rest_are_hidden or placing.is_down(account, act)
    if not is_mending and is_down and _is_setting_off(account, act, moved, hop):
        return
    is_a_fresh_start = not (is_mending or arrival.origin.carrier) and len(moved) > 1 and hop > _TOGETHER
    is_moved_twice = not is_mending and len(moved) > 1 and hop > priors.LONGEST_KNOCK
    cost = priors.GOING_ON_AGAIN if is_a_fresh_start else priors.MOVED_TWICE * is_moved_twice
    placed = accounted_for(account, moved).costing(cost)
    placed = placed.busy_with(act.unit) if hop >= priors.KNOCK else placed
    paid = account.findings[act.id].cost if act.id in account.findings else 0
    yield Explanation(placed.cost - paid, lambda: [by_its_best_way(placed, act, look)], turn=account.turn.index)


def _more_of(account: Account, act: Act, group: Sequence[Model], look: Look) -> Iterator[Account]:
    """More of the unit that is arriving, or a character in Reserve that turns out to have joined it."""
    arrival, down = placing.progress(act), placing.models_of(account, act, "on_table")
    near = [m for m in group if not down or act.told or is_beside(m.footprint, down, _SAME_ARRIVAL)]
    near = [base for base in near if look.owners.get(base.track.id if base.track else 0, act.unit) == act.unit]
    if own := _fitting(account, near, [model.base for model in placing.still_to_place(account, act)]):
        cost = (priors.AS_THEY_SAID if act.told and not down else 0) - _saving(account, own, look)
        if down and not any(is_beside(base.footprint, down, _TOGETHER) for base in own):
            cost += priors.STRAGGLING
        yield by_its_best_way(*adopted(account.costing(cost), act, own), look, is_lone=len(own) == 1 and bool(down))
        return
    if account.units[act.unit].type in ("vehicle", "monster"):
        return
    friends = (
        each for each in account.squads if each.unit.side == account.units[act.unit].side and each.id != act.unit
    )
    for character in (each for each in friends if each.in_reserve and each.unit.is_a(*account.system.characters)):
        for base in (m for m in near if [m.base] == character.bases_waiting and is_beside(m.footprint, down)):
            led_too = replace(arrival, models=(*arrival.models, character.waiting[0].id), done=False)
            led = joined(account, character.id, act.unit).costing(priors.MOST_OF_IT - _saving(account, [base], look))
            led = led.saying(Remark(f"It has joined {account.units[act.unit].name}", character.id))
            yield by_its_best_way(*adopted(led, replace(act, arrival=led_too), [base]), look)
            return


def _paint_cost(account: Account, side: Side, base: Model) -> float:
    """The cost of a base that looks like the other army's, and like none of its own."""
    if not base.paint:
        return 0
    nearest = {True: math.inf, False: math.inf}
    for model in (each for each in account.models.values() if each.unit and each.paint):
        is_own = account.units[model.unit or 0].side == side
        nearest[is_own] = min(nearest[is_own], paint_gap(base.paint, model.paint))
    return priors.ENEMY_PAINT if nearest[False] < ALIKE < nearest[True] < math.inf else 0


def _on_the_move(account: Account) -> list[int]:
    """The units that have been carried somewhere at this very look."""
    return [unit for unit in account.hosts if account.party(unit).hop > priors.LONGEST_JUMP]


def _for_mingling(account: Account, bases: Sequence[Model]) -> float:
    """The cost of a unit arriving among look-alikes just as those are put down. Phantoms and hidden models do that."""
    put_down = [model for unit in _on_the_move(account) for model in account.party(unit).shifted]
    return priors.MINGLING * (account.camera.hidden > 0 and any(is_beside_its_like(base, put_down) for base in bases))


def _arrived(account: Account, act: Act, bases: Sequence[Model], look: Look, rarity: float) -> Iterator[Account]:
    busy = [act.unit, placing.progress(act).origin.carrier or act.unit]
    account = finishing.played_on(finishing.finished(account, but=_on_the_move(account)), act.turn, but=busy)
    bases = [account.models[base.id] for base in bases if base.id in account.models]
    is_noticed_late = any(_came_long_ago(account, base) for base in bases)  # and so not where it arrived
    yield with_the_arrival(*adopted(account, act, bases), look, rarity, is_noticed_late)


def _may_come_alone(account: Account, unit: int, base: Model, look: Look, is_busy: bool) -> bool:
    """A quick test, since most lone bases are phantoms. The first of a unit is taken up when the rest come."""
    waiting = account.models_of(unit, "reserve") or account.models_of(unit, "hidden", "unseen", "casualty")
    if all(model.base != base.base for model in waiting):
        return False
    is_a_lead = account.system.scatters and not is_busy and account.squad(unit).any_has(account.system.reserve_rule)
    if is_a_lead and sum(each.base == base.base for each in fresh_strangers(account)) > 1:
        return False  # either could be the lead model, and its dice must not be rolled for a phantom
    least = _COMING_ON - _saving(account, [base], look)
    least += priors.BY_THE_HATCH * bool(account.sheet(unit).posting.carrier)
    if not account.party(unit).waiting:  # it was taken for dead
        least += priors.NEVER_DIED * (1 if account.squad(unit).any_has(account.system.reserve_rule) else 2)
    if len(waiting) <= 2 or account.seen_of(unit):
        return least + priors.WHILE_OTHERS_MOVE * (is_busy and account.camera.phantoms > 0) < priors.A_LONG_SHOT
    return least + priors.ONLY_ITS_FIRST + (0 if is_a_lead else priors.WHILE_OTHERS_MOVE) < 0


def _has_been_down(account: Account, unit: int) -> bool:
    """Whether the unit, or any in its transport, has been on the table in this turn. It may be there still."""
    if not (carrier := account.sheet(unit).posting.carrier):
        return unit in account.moved_this_turn
    deeds = (deed for sheet in account.sheets.values() if sheet.posting.carrier == carrier for deed in sheet.deeds)
    return any(deed == EMBARKED and turn.index == account.turn.index for deed, turn in deeds)


def _new_arrivals(
    account: Account, unit: int, group: Sequence[Model], look: Look, number: int, is_busy: bool
) -> Iterator[Explanation]:
    """`is_busy` if some unit is on the move at this very look."""
    own = [base for base in group if look.owners.get(base.track.id if base.track else 0, unit) == unit]
    if len(own) == 1 and unit not in look.owners.values() and not _may_come_alone(account, unit, own[0], look, is_busy):
        return
    is_told, side = unit in look.owners.values(), account.units[unit].side
    pasts = (*with_its_missing(account, unit, own), *before_its_transport_moved(account, unit, own, number + 1))
    origins = (each for past in pasts for each in origins_of(past, unit, own, is_told))
    for origin, is_unnamed in origins:
        timing, has_been_down = Timing(origin, unit, look), _has_been_down(origin, unit)
        for way in (each for each in origin.ways(unit) if isinstance(each, Arrival) and each.when.rarity is not None):
            moments = [(turn, cost, False) for turn, cost in timing.of_an_arrival(way.when)]
            if (
                not timing.is_its_turn
                and way.when.phases
                and not way.when.either_side
                and account.turn.first is not None
            ):
                moments.append((timing.now, priors.UNLISTED, True))
            for turn, for_its_moment, unlisted in moments:
                board = origin.board(unit, turn, before=number)
                cost = for_its_moment + priors.GOING_BACK * (has_been_down and turn.index == account.turn.index)
                sizes = [figure.footprint.base for figure in way.who(board)] if way.offered(board) else []
                if not (bases := _fitting(account, own, sizes)):
                    continue
                act = replace(new_act(origin, unit, way, turn, number), unlisted=unlisted)
                act = replace(act, arrival=replace(placing.progress(act), guessed_aboard=is_unnamed))
                cost += (
                    _COMING_ON
                    - _saving(account, bases, look)
                    + look.once(("paint", side, bases[0].paint), partial(_paint_cost, account, side, bases[0]))
                    + (_for_mingling(account, bases) if is_busy and not is_told else 0)
                    + (0 if board.squad.posting.carrier else timing.same_side_again())
                )
                hulls = origin.models_of(board.squad.posting.carrier or 0, "on_table", "hidden", "unseen")
                is_by_the_hatch = way.when.slot != MOVEMENT and is_beside(bases[0].footprint, hulls, _TOGETHER)
                cost += priors.BY_THE_HATCH * is_by_the_hatch
                rarity, start = way.when.rarity or 0, origin.costing(cost)
                coming = len(sizes)
                among_phantoms = max(priors.A_LEAD_MODEL - priors.phantom(account.camera), 0)
                is_distracted = is_busy and account.camera.phantoms > 0
                if len(bases) == 1 and (coming > 1 or is_distracted) and not is_told:
                    is_a_lead = way.scatters(bases[0].footprint, board) and not is_busy
                    start = start.costing(among_phantoms if is_a_lead else priors.WHILE_OTHERS_MOVE)
                    if start.cost - for_its_moment + rarity + priors.ONLY_ITS_FIRST > account.cost:
                        continue  # it can still be taken up when the rest come
                elif len(bases) < coming and not is_told:
                    is_little_of_it = 2 * len(bases) <= coming
                    start = start.costing(priors.WHILE_OTHERS_MOVE * is_distracted + among_phantoms * is_little_of_it)
                further = partial(_arrived, start, act, bases, look, rarity)
                yield Explanation(start.cost + rarity, further, (id(account), unit, turn.index), turn.index)


def from_the_edge(account: Account, unit: int, look: Look, number: int) -> Iterator[Explanation]:
    """The arrivals of a unit that seemed to be in play already. Those of it that have shifted are the first down."""
    tracks = {model.track.id for model in account.party(unit).shifted if model.track}
    for act in (each for each in account.acts_of(unit) if each.turn.index == account.turn.index):
        account = account.without_act(act)
    account = withdrawn(account, unit, account.models_of(unit, "on_table", "hidden"), Posting())
    loose = (model for model in account.seen_of(None) if model.track and model.track.id in tracks)
    bases = [replace(base, since=account.counts.changes, changed_at=account.camera.looks) for base in loose]
    cost = priors.PARKED + _saving(account, bases, look) - _COMING_ON
    as_told = replace(look, owners={**look.owners, **dict.fromkeys(tracks, unit)})
    return _new_arrivals(account.with_models(bases).costing(cost), unit, bases, as_told, number, is_busy=False)


def _set_out(account: Account, group: Sequence[Model], look: Look) -> Iterator[Account]:
    """Bases that are stood along the table's edge may only be waiting there."""
    if sidelines.are_set_out(account, [base.footprint for base in group]):
        parked = account.with_models(replace(base, since=BEFORE_PLAY) for base in group)
        yield parked.costing(priors.PARKED + _COMING_ON - _saving(account, group, look))


def _least_for_an_arrival(account: Account, unit: int, group: Sequence[Model], look: Look) -> float:
    """The least that the account could cost, if the unit arrived on some of these bases."""
    sizes = {model.base for model in account.party(unit).models}
    saving = sum(max(_saving(account, [base], look), 0) for base in group if base.base in sizes)
    return account.cost + _COMING_ON + priors.BY_THE_HATCH - saving


def explanations(account: Account, track: int, look: Look, number: int) -> Iterator[Candidate]:
    """The explanations of the stranger on that track, and those that stand with it. Ids are free from `number` on."""
    strangers = account.strangers
    first = next((model for model in strangers if model.track and model.track.id == track), None)
    yield account.costing(priors.INEXPLICABLE) if first and track in look.owners else account
    group = together(first, strangers, _TOGETHER) if first else []
    if all(model.track and model.track.flat for model in group):
        return  # tokens; a model is now and then taken for one, so they count when they come with others
    tracks = frozenset(model.track.id for model in group if model.track)
    if look.once(("first of", tracks), lambda: track) != track:
        return  # they have all been tried together, as the first of them was
    if track not in look.owners:
        yield from _set_out(account, group, look)
    latest = account.arriving or account.latest_act(account.acting)
    if latest and latest.arrival:
        yield from _more_of(account, latest, group, look)
    is_busy = bool(_on_the_move(account))
    for unit in account.hosts:
        is_awaited = account.party(unit).waiting or not account.party(unit).on_table
        if is_awaited and not (account.arriving and account.arriving.unit == unit):
            further = partial(_new_arrivals, account, unit, group, look, number, is_busy)
            yield Explanation(_least_for_an_arrival(account, unit, group, look), further)
