"""Explains several units that have shifted a little at once: the table was jogged, or a sleeve swept over them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.acts.trips import longest_move
from referee.follow.ledger import Remark
from referee.follow.whereabouts import mean_step, with_starts_shifted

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


def explanations(account: Account) -> Iterator[Account]:
    """The account in which one jolt shifted them all, if it could have. That uses up nobody's move."""
    hops = _hops(account)
    is_general = sum(hop < priors.NO_ACCIDENT for hop in hops.values()) >= _MANY_UNITS
    longest = priors.NO_ACCIDENT if is_general else priors.LONGEST_KNOCK
    jolted = {unit: hop for unit, hop in hops.items() if hop < longest}
    models = [model for unit in jolted for model in account.party(unit).shifted]
    if len(jolted) < 2 or len(models) < _FEWEST_BASES:
        return
    if (farthest := max(jolted.values())) > priors.LONGEST_JUMP:
        if not _slid_one_way(account, jolted):
            return
        account = account.saying(Remark("Several units slid at once, as if the table was jogged. That is no move", 0))
    # A slight jolt may be put right, so their next move may still be measured from where they were.
    is_slight = farthest < priors.LONGEST_KNOCK
    settled = (replace(m, rest=m.footprint, anchor=m.rest if is_slight else m.footprint) for m in models)
    cost = priors.JOLTED - priors.TWO_AT_ONCE * (len(jolted) - 2)  # each further unit makes moves less likely
    yield with_starts_shifted(account, models).with_models(settled).costing(cost)
