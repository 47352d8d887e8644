"""Reads an arrival anew when what vanishes next shows it to have been something else."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from referee.follow import finishing, priors
from referee.follow.account import Account
from referee.follow.acts.timing import Timing, position
from referee.follow.arriving import placing
from referee.follow.arriving.arrival_costs import by_its_best_way
from referee.follow.departures import vanished
from referee.follow.ledger import Remark
from referee.follow.look import Look
from referee.follow.records import Act
from referee.rules.movement.arrivals import Arrival


def _called_off(account: Account, act: Act, cost: float) -> Account:
    said = Remark("It did not arrive", act.unit, takes_back=act.id)
    cost -= priors.VANISHING * len(vanished(account, act.unit))
    return finishing.arrival_called_off(account, act).saying(said).costing(cost)


def taken_off_again(account: Account, look: Look) -> Iterator[Account]:
    """An arrival that was only a guess, or a fault, is called off when none of it is left on the table.

    A legal one may be called off too, or its unit may be in a hand, or dead.
    """
    changes_of_mind = []
    for act in [each for each in account.acts.values() if each.arrival and not each.finished]:
        is_meant = act.told or placing.progress(act).rolled or act.unit == look.scattering
        if is_meant or placing.models_of(account, act, "on_table"):
            continue
        if not placing.is_down(account, act):
            account = _called_off(account, act, 0)
        elif act.unit in look.called_out | look.queried:
            account = _called_off(account, act, -account.findings[act.id].cost if act.id in account.findings else 0)
        elif vanished(account, act.unit) and Timing(account, act.unit).is_its_turn:
            changes_of_mind.append(act)
    yield account
    yield from (_called_off(account, act, priors.TAKEN_OFF_AGAIN) for act in changes_of_mind)


def _for_being_untimely(account: Account, act: Act) -> float:
    """What was paid for the act coming in the enemy's turn, or after its phase."""
    if act.unlisted:
        return priors.UNLISTED
    return priors.GOING_BACK if position(account, act.turn) < position(account, act.before) else 0


def out_of_a_wreck(account: Account, look: Look) -> Account:
    """Players often stand passengers round a wreck first, and only then lift it."""
    act = account.last_touched
    carrier = act and act.arrival and not (act.finished or act.told) and act.arrival.origin.carrier
    if not (act and carrier and vanished(account, carrier) and (paid := _for_being_untimely(account, act))):
        return account
    board = placing.board_before(account, act)
    for way in (each for each in account.ways(act.unit) if isinstance(each, Arrival) and not each.when.phases):
        if way.when.either_side and way.offered(board):
            escape = replace(act, kind=way.id, uses=way.uses, turn=act.before, unlisted=False)
            return by_its_best_way(account.but(turn=act.before).costing(-paid), escape, look)
    return account
