"""A move is judged on the table that it was made on, however late the referee learns that it has finished."""

import pytest

from referee.game.commands import (
    EndTurn,
    FinishUnit,
    GiveOrder,
    JumpTo,
    NextPhase,
    Ready,
    Reread,
    SetLeeway,
    SetPause,
    Sight,
)
from tests.referee.game.test_following import carry, row
from tests.referee.game.test_real_armies import listed, match
from tests.support.games import block

TAPS = [EndTurn(side=0), NextPhase(), FinishUnit(), JumpTo(round=2, side=1, phase="movement")]


def after_a_charge(rules, lost):
    """Track 1 has reached track 4, and no other model is near an enemy."""
    chargers, foes = listed("Chargers", 0, (10, 10), (10, 8), (10, 6)), listed("Foes", 1, (10, 20), (10, 22.8))
    table = match(rules, chargers, foes)
    carry(table, 1, [(10, 15), (10, 13), (10, 11)])
    table.do(JumpTo(round=2, side=0, phase=table.state.system.phases[-1 - (rules[:2] == "w1")]))
    table.move(t1=(10, 18.98), t2=(10, 16.2))
    assert table.did(1)[-1] == "charge"
    table.lift(lost)
    return table


@pytest.mark.parametrize("lost", [1, 4], ids=["its own", "the enemy's"])
@pytest.mark.parametrize("tap", TAPS, ids=lambda tap: tap.do)
@pytest.mark.parametrize("rules", ["w10", "w7", "w3"])
def test_a_charge_is_no_fault_for_the_casualties_that_follow(rules, tap, lost):
    (table := after_a_charge(rules, lost)).do(tap)
    assert [fault.text for fault in table.state.faults if fault.topic == "move"] == []


def test_nor_when_it_is_ruled_on_afresh():
    table = after_a_charge("w10", 4)
    for paused in ("resumed", ""):
        table.do(SetPause(paused=paused))
    table.do(SetLeeway(leeway="tournament"))
    table.do(Reread(act=table.state.latest_act(1).id, kind="charge"))
    table.do(FinishUnit())
    assert [fault.text for fault in table.state.faults if fault.topic == "move"] == []


@pytest.mark.parametrize(("last", "faults"), [((11.5, 19.98), 0), ((11.5, 18), 1), (None, 1)])
def test_a_charge_order_waits_for_the_model_that_makes_contact(last, faults):
    table = match("li", listed("Chargers", 0, *row(10, 10, count=2)), listed("Foes", 1, (11.5, 21)))
    table.do(JumpTo(round=3, phase="orders"))
    table.do(GiveOrder(unit=1, order="charge"))
    table.do(Ready())
    table.move(t1=(10, 18))
    assert table.state.faults == []
    if last:
        table.move(t2=last)
    table.do(FinishUnit())
    assert sum(fault.topic == "move" for fault in table.state.faults) == faults


def test_under_a_charge_order_the_model_that_makes_contact_may_be_hidden():
    table = match("li", listed("Chargers", 0, *row(10, 10, count=3)), listed("Foes", 1, (11.5, 21)))
    table.do(JumpTo(round=3, phase="orders"))
    table.do(GiveOrder(unit=1, order="charge"))
    table.do(Ready())
    table.do(Sight(blind=(block("ruin", 10.5, 19.2, 12.5, 20.4).outline,)))
    table.do(Sight(tracks=table.tracks(t1=(10, 18.5), t3=(13, 18.5)), gone=(2,)))
    table.do(FinishUnit())
    assert (len(table.state.hidden_of(1)), table.state.faults) == (1, [])
