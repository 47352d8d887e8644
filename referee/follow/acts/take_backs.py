"""Explains bases that are back where their unit's last move began."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from referee.follow import departures, finishing, priors
from referee.follow.account import Account
from referee.follow.acts.shift import Shift
from referee.follow.acts.timing import position
from referee.follow.ledger import Remark
from referee.follow.party import has_shifted
from referee.follow.records import Act, Model
from referee.follow.whereabouts import accounted_for
from referee.rules.movement.kinds import FELL_BACK
from tabletop.pairing import cheapest_pairs, distances
from tabletop.shapes import Footprint

_A_FEW = 3  # models


def _on_vacant_starts(act: Act, standing: Sequence[Model], out_of_view: Sequence[Model]) -> Iterator[Model]:
    """Look-alikes swap places, so those that are out of view went back to whichever starts the rest did not."""
    away = [model for model in out_of_view if model.id in act.starts]
    starts = [act.starts[model.id] for model in (*standing, *away)]
    taken = cheapest_pairs(distances([m.footprint.centre for m in standing], [start.centre for start in starts]) ** 2)
    vacant = [start for index, start in enumerate(starts) if index not in taken.values()]
    by_size = zip(sorted(away, key=lambda m: m.base.reach), sorted(vacant, key=lambda s: s.base.reach), strict=True)
    return (replace(model, rest=start, anchor=start) for model, start in by_size)


def _anchored(model: Model, starts: Collection[Footprint]) -> Model:
    """However sloppily it was put back, its next move may be measured from where it truly began."""
    return replace(model, anchor=min(starts, key=lambda start: math.dist(start.centre, model.footprint.centre)))


def if_its_movers_vanish(account: Account) -> Account:
    """Calls off the latest move, if all the models that made it have gone.

    A fault waits until its unit has finished, since the models may only have been lifted to put it right.
    """
    act = account.last_touched
    finding = act and account.findings.get(act.id)
    if not (act and finding) or act.finished or finding.is_fault or not departures.vanished(account, act.unit):
        return account
    if not (without_them := finishing.without_its_movers(account, act)):
        return account
    return finishing.unmade(without_them, act).costing(-priors.NEW_TURN * (act.turn.index > act.before.index))


def taken_back(shift: Shift, act: Act) -> Iterator[Account]:
    """The models are back where the act began. Only lifting the one that went too far does not count."""
    account, places = shift.account, [start.centre for start in act.starts.values()]
    standing = [model for model in account.seen_of(shift.unit) if model.id in act.starts]
    if not standing or (act.turn.index != account.turn.index and not shift.is_mending):
        return
    lifted = [model for model in account.models_of(shift.unit, "unseen") if model.id in act.starts]
    offenders = sum(has_shifted(act.starts[model.id], model.footprint) for model in lifted)
    if shift.is_mending and shift.hop < priors.LONGEST_KNOCK and len(shift.models) <= offenders:
        return
    misses = [min(math.dist(m.footprint.centre, at) for at in places) - m.footprint.error for m in standing]
    astray = sum(miss > (priors.LONGEST_JUMP if shift.is_at_work else priors.KNOCK) for miss in misses)
    # Look-alikes swap places, so any of them may now stand where one began that nobody saw.
    unseen_starts = sum(m.id not in act.starts for m in account.party(shift.unit).perhaps_alive)
    may_be_misplaced = shift.is_mending and bool(account.camera.hidden) and len(misses) > _A_FEW
    if astray > min(max(unseen_starts, may_be_misplaced), len(misses) // 2):
        return
    cost = priors.SLOPPILY_PUT_BACK if sum(miss > priors.KNOCK for miss in misses) * 2 >= len(misses) else 0
    cost += 0 if shift.is_at_work else priors.TAKEN_BACK_LATE + shift.timing.within_the_turn(act.turn.phase)
    is_superseded = position(account, shift.timing.at_this_moment) > position(account, act.turn)
    cost += priors.ONCE_DICE_HAVE_DECIDED * (is_superseded and not shift.is_at_work)
    cost += priors.FOUND_ELSEWHERE * astray
    said = Remark("The move is taken back", shift.unit, takes_back=act.id)
    if FELL_BACK in act.leaves and not shift.is_at_work:
        said = replace(said, text=f"{said.text}, unless it has charged back in after falling back", amber=True)
    out_of_view = (*account.hidden_of(shift.unit), *departures.vanished(account, shift.unit))
    account = account.with_models(_on_vacant_starts(act, standing, out_of_view))
    if act.told and not act.unlisted and (act.roll or not shift.is_mending):  # its dice stand
        account = account.with_sheet(shift.unit, intent=act.intent)
    account = accounted_for(account, account.seen_of(shift.unit)).busy_with(shift.unit).saying(said)
    account = account.with_models(_anchored(account.models[m.id], act.starts.values()) for m in standing)
    refund = max(shift.pricing.paid(act) - shift.pricing.rarity(act), 0)  # it was tried, however rare
    account = account.costing(cost + shift.pricing.unprompted(act) - refund)
    yield finishing.unmade(account, act)
    if shift.hop >= priors.BESIDE:  # a move that was plainly tried may show how far play has got
        yield account.without_act(act).costing(priors.FADING)
