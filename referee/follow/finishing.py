"""What follows for an account when units finish, an act is called off, or the turn moves on."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.arriving import placing
from referee.follow.ledger import Finding, Remark
from referee.follow.party import has_shifted
from referee.follow.records import BEFORE_PLAY, Act, Model, Turn
from referee.follow.whereabouts import (
    accounted_for,
    confirmed,
    destroyed,
    doubted,
    is_among_look_alikes,
    is_beside,
    marked,
    never_found,
    put_back,
    released,
    together,
)
from referee.geometry.gaps import gap
from referee.rules.core.board import MOVEMENT
from referee.rules.core.units import Posting

_HELD_THROUGH = 2  # changes to other units, which a model may spend in a hand
_NEVER_WITH_THEM = 2 * priors.BESIDE  # from where the rest of its unit began: more than a casualty leaves
_LEFT_IN_THE_CASE = 5.5  # the cost of a model of an arriving unit not being put down at all


def _settled(account: Account, but: Collection[int], held_through: int) -> Account:
    """Play has moved on, so models that are still away are not in anybody's hand."""
    latest = account.counts.changes - held_through
    away = [model for model in account.models.values() if model.status == "unseen" and model.since <= latest]
    own = (m for m in away if m.unit and account.host_of(m.unit) not in but and m.dead_odds is not None)
    return account.with_models((replace(m, status="casualty") for m in own), forget=(m for m in away if not m.unit))


def unmade(account: Account, act: Act) -> Account:
    """If the act was all that moved the game on, the game goes back too."""
    account = account.without_act(act)
    is_last = all(other.id < act.id for other in account.acts.values())
    return account.but(turn=act.before) if is_last and account.turn == act.turn and not act.told else account


def without_its_movers(account: Account, act: Act) -> Account | None:
    """Casualties are often put down on their way off the table. If only they had moved, nothing of the move is left."""
    own = [model for model in account.party(act.unit).models if model.id in act.starts]
    movers = [model for model in own if not model.rest or has_shifted(act.starts[model.id], model.rest)]
    finding = account.findings.get(act.id, Finding(0, False))  # a fault may have been put right out of sight
    have_gone = not any(model.is_seen or (model.is_hidden and not finding.is_fault) for model in movers)
    if act.told or not (movers and have_gone and account.seen_of(act.unit)):
        return None
    account = account.with_models(replace(m, rest=act.starts[m.id], anchor=act.starts[m.id]) for m in movers)
    return account.without_act(act).costing(-finding.cost)


def arrival_called_off(account: Account, act: Act, since: int = BEFORE_PLAY) -> Account:
    """Its bases are loose again, as of `since`."""
    arrival = placing.progress(act)
    account = released(account, placing.models_of(account, act, "on_table", "hidden", "unseen"), since)
    origin = replace(arrival.origin, carrier=None) if arrival.guessed_aboard else arrival.origin
    return unmade(account.with_sheet(act.unit, posting=origin), act)


def is_abandoned(account: Account, act: Act) -> bool:
    """Whether little came of an arrival, and no dice: a slip of the camera, or a change of mind."""
    arrival = act.arrival
    if not arrival or arrival.done or arrival.rolled:
        return False
    down, missing = placing.models_of(account, act, "on_table"), placing.still_to_place(account, act)
    camera = account.camera
    if len(down) <= 1:
        return not down or len(missing) * priors.miss(camera) > _LEFT_IN_THE_CASE
    is_little_of_it = camera.hidden > 0 and len(down) < len(missing) and not act.told
    as_phantoms = _LEFT_IN_THE_CASE + len(down) * priors.phantom(camera)
    return is_little_of_it and len(missing) * priors.miss_on_the_move(camera) > as_phantoms


def out_of_its_origin(account: Account, act: Act) -> Account:
    if not account.models_of(act.unit, "reserve"):
        account = account.with_sheet(act.unit, posting=Posting(), to_deploy=False)
    for status in account.system.while_in_reserve:
        account = marked(account, act.unit, status, on=False)
    return account


def _arrival_finished(account: Account, act: Act) -> Account:
    arrival, down = placing.progress(act), placing.models_of(account, act, "on_table")
    if arrival.done:
        return account
    if not placing.is_down(account, act) and (missing := placing.still_to_place(account, act)):
        odds = round(priors.miss_on_the_move(account.camera) - _LEFT_IN_THE_CASE, 2)
        near = (down or missing)[0].footprint
        account = account.with_models(never_found(account, model, near, odds) for model in missing)
        fate = "lost" if odds > 0 else "hidden"
        account = account.saying(
            Remark(f"Not all of it has been seen, so {len(missing)} will count as {fate}", act.unit)
        )
    return out_of_its_origin(account.with_act(replace(act, arrival=replace(arrival, done=True))), act)


def _has_another_reading(account: Account, act: Act, stray: Model, mates: Sequence[Model]) -> bool:
    """Whether the stray was never by its own unit, is by another's look-alikes, or has a loose base in its stead."""
    began = [act.starts[mate.id] for mate in mates if mate.id in act.starts]
    from_the_start = min((gap(stray.footprint, start) for start in began), default=0)
    if not account.may_be_mistaken(stray):
        return account.camera.hidden > 0 and from_the_start > _NEVER_WITH_THEM
    return (
        from_the_start > priors.BESIDE
        or is_among_look_alikes(account, stray)
        or any(loose.base == stray.base and is_beside(loose.footprint, mates) for loose in account.seen_of(None))
    )


def _paying_for_a_split(account: Account, act: Act) -> Account:
    """Charges the account if the move has split the unit, by more than its hidden models could bridge."""
    seen, lost = account.seen_of(act.unit), account.models_of(act.unit, "unseen", "casualty")
    doubtful = account.party(act.unit).doubtfully_lost
    links = len(account.hidden_of(act.unit)) + sum(model.since >= act.touched or model in doubtful for model in lost)
    if not seen or len(group := together(seen[0], seen, priors.BESIDE * (1 + links))) == len(seen):
        return account
    strays, mates = sorted([group, [model for model in seen if model not in group]], key=len)
    if all(_has_another_reading(account, act, each, mates) for each in strays):
        return account.with_models(doubted(account, each) for each in strays).costing(priors.MISTAKEN)
    return account.costing(priors.SPLIT)


def _vouching_for_each_other(account: Account, unit: int) -> Account:
    """Where most of a unit was put down afresh in one group, that is no chance gathering of bases."""
    seen = account.seen_of(unit)
    afresh = [model for model in seen if not model.is_confirmed]
    if 2 * len(afresh) <= len(seen):
        return account
    group = max((together(model, afresh, priors.BESIDE) for model in afresh), key=len)
    return account.with_models(map(confirmed, group)) if 2 * len(group) > max(len(seen), 2) else account


def _weighing_how_it_stood(account: Account, act: Act) -> Account:
    """A unit that has begun its next act no longer stands as it finished this one, and so vouches for no base."""
    if stood := {model.id: model.rest for model in account.party(act.unit).shifted if model.rest}:
        return account.but(cost=_paying_for_a_split(put_back(account, stood), act).cost)
    return _vouching_for_each_other(_paying_for_a_split(account, act), act.unit)


def _left_unseen(model: Model, act: Act) -> Model:
    """One that was hidden before the move would most likely have come into view by its end."""
    odds = model.dead_odds
    if (
        odds is not None
        and not model.is_a_guess
        and model.since < act.touched - _HELD_THROUGH
        and act.turn.phase == MOVEMENT
    ):
        odds += priors.STILL_HIDDEN_AFTER_A_MOVE
    return replace(model, rest=None, anchor=None, dead_odds=odds)


def with_hindsight(account: Account, act: Act, but: Collection[int]) -> Account:
    """The next act shows whether models that vanished just before it did so while there was shooting to be had."""
    if not account.camera.hidden or account.turn.phase != MOVEMENT:
        return account
    went_on = (act.turn.index, act.turn.phase) == (account.turn.index, MOVEMENT)
    revised = []
    for unit in (each for each in account.hosts if each not in but):
        for model in filter(account.has_just_gone, account.models_of(unit, "unseen", "hidden")):
            if model.dead_odds is not None and model.dead_odds > priors.NEVER_SEEN:
                odds = round(model.dead_odds + (priors.MOVING_WENT_ON if went_on else priors.MOVING_WAS_OVER), 2)
                revised.append(replace(model, dead_odds=odds, status="unseen" if odds > 0 else "hidden"))
    return account.with_models(revised)


def paying_for_the_dead(account: Account, but: Collection[int]) -> Account:
    """Hands are on those units, so what the others have lost was in no hand, and costs what casualties do."""
    due = {unit: cost for unit, cost in account.owed.items() if unit not in but}
    cost = sum(cost for unit, cost in due.items() if account.models_of(unit, "unseen"))
    owed = {unit: cost for unit, cost in account.owed.items() if unit not in due}
    return account.but(owed=owed, cost=account.cost + cost) if due else account


def finished(account: Account, but: Collection[int] = ()) -> Account:
    """Every other unit has finished what it was doing, and the account pays for whatever they left undone."""
    account = _settled(paying_for_the_dead(account, but).but(owed={}), but, _HELD_THROUGH)
    for act in [each for each in account.acts.values() if not each.finished and each.unit not in but]:
        if without_them := without_its_movers(account, act):
            account = without_them
            continue
        if finding := account.findings.get(act.id):
            paid = replace(
                finding,
                cost=finding.cost + finding.debt,
                debt=0,
                is_fault=finding.is_fault or (finding.debt > 0 and not act.arrival),
            )
            account = account.costing(finding.debt).with_act(act, paid if finding.debt else finding)
        if is_abandoned(account, act):
            account = arrival_called_off(account, act).saying(Remark("It did not arrive", act.unit, takes_back=act.id))
            continue
        account = account.with_act(act := replace(act, finished=True))
        if act.arrival:
            account = _arrival_finished(account, act)
        else:  # those that were not seen on the way could now be anywhere among the rest
            account = _weighing_how_it_stood(account, act)
            overdue = (m for m in account.models_of(act.unit, "casualty") if m.is_overdue)
            unseen = (*account.hidden_of(act.unit), *overdue)
            account = account.with_models(_left_unseen(model, act) for model in unseen)
    return account


def played_on(account: Account, turn: Turn, but: Collection[int] = ()) -> Account:
    """Moves the account on to a later phase or turn. `but` are the units that are moving just now."""
    before = account.turn
    if turn == before:
        return account
    if not account.setting_up:
        account = _settled(account, but, 0)
    account = accounted_for(account.but(turn=turn), account.models_of(None))
    if turn.index <= before.index:
        return account
    if any(sheet.posting.carrier for sheet in account.sheets.values()):
        board = account.board(None)
        for squad in (each for each in board.squads if each.id not in but and each.posting.carrier not in but):
            if stranded := [account.models[figure.id] for figure in board.stranded(squad)]:
                said = Remark(f"{len(stranded)} never got out of the wreck, and are lost", squad.id)
                account = destroyed(account, stranded).saying(said)
    for unit, sheet in account.sheets.items():
        if sheet.intent and unit not in but and (account.system.alternating or account.units[unit].side != turn.side):
            account = account.with_sheet(unit, intent=None)
    return account
