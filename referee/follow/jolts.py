"""Explains several units that have shifted a little at once: the table was jogged, or a sleeve swept over them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.acts.trips import longest_move
from referee.follow.ledger import Remark
from referee.follow.whereabouts import accounted_for, mean_step, with_starts_shifted

_FEWEST_BASES = 4  # fewer are explained well enough as knocks
_MANY_UNITS = 4  # which nobody moves in one go, so they may have slid farther than any knock
_ONE_WAY = 0.6  # the length of the mean step, as a share of the mean length, for units that slid together


def _slid_one_way(account: Account, units: Iterable[int]) -> bool:
    steps = [mean_step(account.party(unit).shifted) for unit in units]
    return abs(sum(steps)) > _ONE_WAY * sum(map(abs, steps))


def _hops(account: Account) -> dict[int, float]:
    """How far each unit has gone, if most of it has shifted by more than is ignored."""
    parties = ((unit, account.party(unit)) for unit in account.hosts)
    shifted = {unit: party.shifted for unit, party in parties if 2 * len(party.shifted) > len(party.seen)}
    if len(shifted) < 2:
        return {}
    hops = {unit: longest_move(own, {m.id: m.rest for m in own if m.rest}) for unit, own in shifted.items()}
    return {unit: hop for unit, hop in hops.items() if hop >= priors.KNOCK}


def _with_their_unit(account: Account, unit: int) -> Iterator[Model]:
    """Those that are hidden have slid too, and the places where others fell must stay among the rest."""
    party = account.party(unit)
    step = mean_step(party.shifted)
    for model in (each for each in (*party.hidden, *party.lost) if not each.is_followed):
        if model.track and model.rest:
            place = model.rest.at((model.rest.x + step.real, model.rest.y + step.imag))
            yield replace(model, track=replace(model.track, footprint=place), rest=place, anchor=place)


def explanations(account: Account) -> Iterator[Account]:
    """The account in which one jolt shifted them all, if it could have. That uses up nobody's move."""
    hops = _hops(account)
    is_general = sum(hop < priors.NO_ACCIDENT for hop in hops.values()) >= _MANY_UNITS
    longest = priors.NO_ACCIDENT if is_general else priors.LONGEST_KNOCK
    jolted = {unit: hop for unit, hop in hops.items() if hop < longest}
    models = [model for unit in jolted for model in account.party(unit).shifted]
    if len(jolted) < 2 or len(models) < _FEWEST_BASES:
        return
    if max(jolted.values()) > priors.LONGEST_JUMP:
        if not _slid_one_way(account, jolted):
            return
        account = account.saying(Remark("Several units slid at once, as if the table was jogged. That is no move", 0))
    out_of_view = [model for unit in jolted for model in _with_their_unit(account, unit)]
    account = accounted_for(with_starts_shifted(account, models), models).with_models(out_of_view)
    cost = priors.JOLTED - priors.TWO_AT_ONCE * (len(jolted) - 2)  # each further unit makes moves less likely
    yield account.costing(cost)
