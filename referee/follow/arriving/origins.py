"""Where an arriving unit may have come from: Reserve, a transport, or having been taken for dead."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from referee.follow import leaving, priors
from referee.follow.account import Account
from referee.follow.ledger import Remark
from referee.follow.records import Model
from referee.follow.whereabouts import is_beside, marked, withdrawn
from referee.geometry.gaps import gap
from referee.rules.actions import RECALLED
from referee.rules.core.board import DEPLOYMENT
from referee.rules.core.ruling import breaches
from referee.rules.core.units import Posting
from referee.rules.movement.transports import may_be_a_passenger, nearest_transport


def _unnamed_carrier(account: Account, unit: int, base: Model) -> int | None:
    """The nearest transport, if the unit could have been aboard it with nothing said."""
    board, may_board = account.board(unit, replace(account.turn, phase=DEPLOYMENT)), account.system.shelter.may_board
    carrier = nearest_transport(board, base.footprint)
    if not (may_board and carrier and may_be_a_passenger(board.squad, carrier)):
        return None
    with_its_wrecks = replace(carrier, standing=carrier.standing + carrier.lifted)
    return None if breaches(may_board(board, with_its_wrecks)) else carrier.id


def _could_be(waiting: Sequence[Model], group: Sequence[Model], has_a_lead: bool) -> bool:
    """One base of several waits for the rest to show what it is, unless it is a lead model that needs its dice."""
    fitting = (Counter(model.base for model in group) & Counter(model.base for model in waiting)).total()
    return fitting > 1 or (fitting == 1 and (has_a_lead or len(waiting) <= 2))


def with_its_missing(account: Account, unit: int, group: Sequence[Model]) -> Iterator[Account]:
    """The account, and one in which models that were not seen to leave with their unit left with it all the same."""
    yield account
    party = account.party(unit)
    spare = Counter(model.base for model in group) - Counter(model.base for model in party.waiting)
    missing = (m for m in (*party.hidden, *party.lost) if m.dead_odds is not None and not m.is_followed)
    likeliest_first = sorted(missing, key=lambda model: model.dead_odds or 0)
    alive = []
    for base, count in spare.items():
        alive += [model for model in likeliest_first if model.base == base][:count]
    if alive and party.waiting and not party.on_table and account.camera.hidden:
        cost = sum(priors.REAPPEARING + max(model.dead_odds or 0, 0) for model in alive)
        yield withdrawn(account, unit, alive, account.sheet(unit).posting).costing(cost)


def before_its_transport_moved(account: Account, unit: int, group: Sequence[Model], number: int) -> Iterator[Account]:
    """Players drive a transport off, and then put its passengers where it stood. Its move is made act `number`."""
    carrier = account.sheet(unit).posting.carrier
    drive = account.latest_act(carrier)
    if not (carrier and drive and drive.turn.index == account.turn.index and drive.id in account.findings):
        return
    was_by_the_hatch = any(
        gap(base.footprint, start) <= priors.BESIDE for base in group for start in drive.starts.values()
    )
    if was_by_the_hatch and not any(is_beside(base.footprint, account.seen_of(carrier)) for base in group):
        reordered = account.without_act(drive).with_act(replace(drive, id=number), account.findings[drive.id])
        said = Remark(f"It is taken to have got out before {account.units[carrier].name} moved", unit, amber=True)
        yield reordered.saying(said).costing(priors.OUT_OF_ORDER)


def origins_of(account: Account, unit: int, group: Sequence[Model], is_told: bool) -> Iterator[tuple[Account, bool]]:
    """Where the unit may have come from, and whether that is a transport that nobody named."""
    waiting = account.models_of(unit, "reserve")
    has_a_lead = is_told or bool(waiting and (account.system.scatters or account.sheet(unit).posting.carrier))
    was_taken_for_dead = not waiting and not account.models_of(unit)  # or for hidden
    if was_taken_for_dead:
        lost = [model for model in account.models_of(unit, "hidden", "unseen", "casualty") if not model.lingers]
        last = max((model.since for model in lost), default=0)
        waiting = [m for m in lost if m.dead_odds is not None and (m.since == last or m.dead_odds < priors.KNOCKED)]
        if not _could_be(waiting, group, has_a_lead=False):
            return
        account = marked(withdrawn(account, unit, waiting, Posting()), unit, RECALLED).costing(priors.NEVER_DIED)
        waiting = account.models_of(unit, "reserve")
    elif not _could_be(waiting, group, has_a_lead):
        return
    has_its_own_way = account.squad(unit).any_has(account.system.reserve_rule)
    yield account.costing(priors.NEVER_DIED) if was_taken_for_dead and not has_its_own_way else account, False
    was_taken_to_embark = any(deed == leaving.EMBARKED for deed, _ in account.sheet(unit).deeds)
    if was_taken_to_embark and has_its_own_way and account.sheet(unit).posting.carrier:  # it may have gone to Reserve
        recalled = marked(withdrawn(account, unit, waiting, Posting()), unit, RECALLED)
        yield recalled.costing(priors.WRONG_ABOUT_LEAVING), False
    if account.sheet(unit).posting == Posting() and (carrier := _unnamed_carrier(account, unit, group[0])):
        aboard = withdrawn(account, unit, waiting, Posting(carrier=carrier))
        yield aboard.costing(priors.UNDECLARED_ABOARD * (1 + has_its_own_way)), True
