"""Puts into words what the follower's accounts disagree about, so that the referee can say what it cannot tell."""

from __future__ import annotations

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.ledger import Finding
from referee.follow.records import Act
from referee.follow.tracker import Beam
from referee.game.move_calls import MISPLACED_BASE
from referee.rules.core.ruling import breaches
from referee.rules.core.units import SIDE_NAMES

_AS_LIKELY = 1.0  # nats behind the best account
_CREDIBLE = 4.5  # likewise: one in ninety, for a reading that the players have already been told


def _named(account: Account, act: Act) -> str:
    name = account.way_of(act).name
    return f"{'an' if name[0] in 'AEIOU' else 'a'} {name}"


def _rivals(beam: Beam, within: float) -> list[Account]:
    return [account for account in beam.accounts[1:] if account.cost < beam.accounts[0].cost + within]


def _is_at_fault(account: Account, unit: int) -> bool:
    act = account.latest_act(unit)
    return bool(act and act.id in account.findings and account.findings[act.id].is_fault)


def _comes_no_better(account: Account, act: Act) -> bool:
    """Whether that account has the unit arrive in another way, whose rules it breaks as well."""
    other = account.latest_act(act.unit)
    finding = other and other.arrival and other.kind != act.kind and account.findings.get(other.id)
    return bool(act.arrival and finding and finding.may_be_a_jump)


def agreeing(beam: Beam, unit: int, at_fault: bool) -> tuple[Account, ...]:
    return tuple(account for account in beam.accounts if _is_at_fault(account, unit) == at_fault)


def with_a_new_turn(beam: Beam, act: Act) -> tuple[Account, ...]:
    """The accounts in which the act needed no ability, because the turn had changed or the game had begun."""

    def is_one(account: Account) -> bool:
        own = account.latest_act(act.unit)
        return bool(own and not own.unlisted and (act.turn.first is None or own.turn.index > act.turn.index))

    return tuple(filter(is_one, beam.accounts))


def _other_owner(best: Account, rival: Account, unit: int) -> int | None:
    """The one other unit that the rival gives all of this unit's bases to, if there is one."""
    followed = rival.followed()
    tracks = (model.track.id for model in best.models_of(unit) if model.track and model.track.id in followed)
    owners = {rival.host_of(followed[track].unit or 0) for track in tracks}
    return owners.pop() or None if len(owners) == 1 and unit not in owners else None


def of_the_verdict(beam: Beam, act: Act, finding: Finding) -> str:
    """What the verdict hangs on, where the accounts disagree about it."""
    best = beam.accounts[0]
    agreed = beam.share(lambda account: _is_at_fault(account, act.unit) == finding.is_fault)
    if finding.is_fault:
        agreed += beam.share(lambda account: _comes_no_better(account, act))
    if (
        act.told
        or act != best.latest_act(act.unit)
        or agreed >= (priors.SURE_ENOUGH if finding.is_fault else priors.FAIR)
    ):
        return ""
    legal, broken = (agreeing(beam, act.unit, at_fault)[0] for at_fault in (False, True))
    if legal.turn.index != broken.turn.index:
        whose = "" if best.system.alternating else f"{SIDE_NAMES[legal.turn.side]}'s turn in "
        return f"it is {whose}round {legal.turn.round}"
    if owner := _other_owner(best, legal, act.unit):
        return f"these are {legal.title(owner)}"
    other = legal.latest_act(act.unit)
    if other and other.unlisted:
        return "an ability allows it"
    if not other or (other.id < act.id and other.touched < act.touched):
        return "it was only knocked, or put back"
    if other.id < act.id:
        return f"this is all part of {_named(legal, other)}"
    if other.kind != act.kind:
        return f"it was {_named(legal, other)}"
    if other.id != act.id:
        return "this is a new move"
    before, was = _act_before(legal, other), _act_before(best, act)
    if before and was and before.leaves != was.leaves:
        return f"its move before was {_named(legal, before)}"
    return MISPLACED_BASE


def _act_before(account: Account, act: Act) -> Act | None:
    return next((each for each in reversed(account.acts_of(act.unit)) if each.id < act.id), None)


def of_a_lifted_bar(beam: Beam, act: Act, earlier: Act) -> str:
    """What the act would break, if it passes only because the unit's `earlier` act has just been read afresh."""
    best, now = beam.accounts[0], beam.accounts[0].acts.get(earlier.id)
    if not now or now.id == act.id or now.leaves == earlier.leaves or _is_at_fault(best, act.unit):
        return ""
    for rival in _rivals(beam, _CREDIBLE):
        kept, latest = rival.acts.get(earlier.id), rival.latest_act(act.unit)
        finding = rival.findings.get(latest.id) if latest and latest.id != earlier.id else None
        if kept and kept.leaves == earlier.leaves and finding and finding.judged:
            for bar in (each for each in breaches(finding.judged.rulings) if each.margin is None):
                return f"{bar.text}, unless that was {_named(best, now)}"
    return ""


def of_a_charge_on_arriving(best: Account, act: Act) -> str:
    """Nobody arrives in a fight by mistake, but players who have rolled the charge put models straight there."""
    may_charge_on_arriving = not (best.system.scatters or act.told)
    return "it has charged as well" if may_charge_on_arriving and best.system.melee.foes(best.board(act.unit)) else ""


def of_who_arrived(beam: Beam, act: Act) -> str:
    """Names another unit that these bases could as well be."""
    for rival in _rivals(beam, _AS_LIKELY) if not act.told else ():
        if other := _other_owner(beam.accounts[0], rival, act.unit):
            return f"This may be {rival.title(other)} instead. If so, tap a model and hand it over"
    return ""
