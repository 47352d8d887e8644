"""Explains several units that have shifted a little at once: the table was jogged, or a sleeve swept over them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.acts.trips import longest_move
from referee.follow.ledger import Remark
from referee.follow.records import Model
from referee.follow.whereabouts import accounted_for, mean_step, with_starts_shifted

_FEWEST_BASES = 4  # fewer are explained well enough as knocks
_MANY_UNITS = 4  # which nobody moves in one go, so they may have slid farther than any knock
_ONE_WAY = 0.6  # the length of the mean step, as a share of the mean length, for units that slid together


def _hops(account: Account) -> dict[int, float]:
    """How far each unit has gone, if most of it has shifted by more than is ignored."""
    parties = ((unit, account.party(unit)) for unit in account.hosts)
    shifted = {unit: party.shifted for unit, party in parties if 2 * len(party.shifted) > len(party.seen)}
    if len(shifted) < 2:
        return {}
    hops = {unit: longest_move(own, {m.id: m.rest for m in own if m.rest}) for unit, own in shifted.items()}
    return {unit: hop for unit, hop in hops.items() if hop >= priors.KNOCK}


def _out_of_view(account: Account, unit: int, step: complex) -> Iterator[Model]:
    """Those that are hidden have slid too, and the places where others fell must stay among the rest."""
    party = account.party(unit)
    for model in (each for each in (*party.hidden, *party.lost) if not each.is_followed):
        if model.track and model.rest:
            place = model.rest.at((model.rest.x + step.real, model.rest.y + step.imag))
            yield replace(model, track=replace(model.track, footprint=place), rest=place, anchor=place)


def _settled(account: Account, unit: int, slid: list[Model], step: complex) -> Account:
    account = with_starts_shifted(account, slid).with_models(_out_of_view(account, unit, step))
    return accounted_for(account, slid).busy_with(unit)


def explanations(account: Account) -> Iterator[Account]:
    """The account in which one jolt shifted them all, if it could have. That uses up nobody's move."""
    hops = _hops(account)
    is_general = sum(hop < priors.NO_ACCIDENT for hop in hops.values()) >= _MANY_UNITS
    longest = priors.NO_ACCIDENT if is_general else priors.LONGEST_KNOCK
    steps = {unit: mean_step(account.party(unit).shifted) for unit, hop in hops.items() if hop < longest}
    if len(steps) < 2 or sum(len(account.party(unit).shifted) for unit in steps) < _FEWEST_BASES:
        return
    if any(hops[unit] > priors.LONGEST_JUMP for unit in steps):
        if abs(sum(steps.values())) <= _ONE_WAY * sum(map(abs, steps.values())):
            return
        account = account.saying(Remark("Several units slid at once, as if the table was jogged. That is no move", 0))
    for unit, step in steps.items():
        account = _settled(account, unit, account.party(unit).shifted, step)
    yield account.costing(priors.JOLTED - priors.TWO_AT_ONCE * (len(steps) - 2))  # each makes moves less likely
