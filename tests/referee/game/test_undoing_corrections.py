"""After an Undo, the game is read as if the tap had never been made."""

import pytest

from referee.game.commands import AddScore, Assign, Dismiss, EndTurn, JumpTo, MarkCasualties, NextPhase, Reread, Undo
from tabletop.errors import BadInputError
from tests.referee.game.test_abilities import armies
from tests.referee.game.test_untidy_games import a_turn_too_soon
from tests.support.games import Table

TAPS = {
    "another kind": lambda table: Reread(act=table.state.latest_act(5).id, kind="extra_move"),
    "an earlier turn": lambda _: JumpTo(round=1, side=1, phase="fight"),
    "a later turn": lambda _: JumpTo(round=4, side=0, phase="movement"),
    "the phase": lambda _: NextPhase(),
    "the turn": lambda _: EndTurn(side=0),
    "another unit": lambda table: Assign(models=(table.model(7).id,), unit=6),
    "a casualty": lambda table: MarkCasualties(models=(table.model(7).id,)),
    "no model": lambda table: Dismiss(models=(table.model(7).id,)),
}


def after_a_knock():
    """It looks like the start of Red's turn, until Blue moves on."""
    table = armies()
    table.move(t1=(10, 14), t2=(20, 14))
    table.move(t5=(10, 25), t6=(11.5, 25), t7=(13, 25))
    return table


def readings(table):
    state = table.state
    accounts = [
        (each.turn, sorted((act.unit, act.kind) for act in each.acts.values()), round(each.cost, 6))
        for each in state.beam.accounts
    ]
    return (
        accounts,
        table.turn,
        [(call.unit, call.asks) for call in state.standing.values() if call.asks or call.is_fault],
    )


@pytest.mark.parametrize("moves_between", [0, 1, 2])
@pytest.mark.parametrize("tap", TAPS)
def test_the_rival_readings_come_back(tap, moves_between):
    plain, tapped = after_a_knock(), after_a_knock()
    assert len(plain.state.beam.accounts) > 1
    tapped.do(TAPS[tap](tapped))
    for number, move in enumerate([{"t3": (30, 14)}, {"t4": (40, 14)}, {"t8": (30, 36), "t9": (31.5, 36)}]):
        if number == moves_between:
            tapped.do(Undo())
            assert readings(tapped) == readings(plain)
        for table in (plain, tapped):
            table.move(**move)
    assert readings(tapped) == readings(plain)


def test_two_corrections_are_undone_one_after_the_other():
    plain, tapped = a_turn_too_soon(), a_turn_too_soon()
    for tap in ("another kind", "a later turn"):
        tapped.do(TAPS[tap](tapped))
    for table in (plain, tapped):
        table.move(t8=(30, 36))
    for _ in range(2):
        tapped.do(Undo())
    assert readings(tapped) == readings(plain)


def test_the_readings_from_before_an_old_tap_are_let_go():
    (table := armies()).move(t1=(10, 14))
    table.do(NextPhase())
    assert table.state.past[-1].beam.accounts
    for _ in range(21):
        table.lift(*table.put((55, 24)))
    table.do(NextPhase())
    assert not table.state.past[-2].beam.accounts


def test_a_stray_undo_in_the_middle_of_a_game_takes_back_nothing_from_long_ago():
    (table := Table(rules="w10")).put()
    for side, y in enumerate((10, 38)):
        for x in (20, 40):
            table.unit(f"Squad {side}{x}", side, (x, y))
    table.do(NextPhase())
    table.move(t1=(20, 14), t2=(40, 14))
    with pytest.raises(BadInputError, match="part of the set-up"):
        table.do(Undo())
    table.do(AddScore(side=0, points=5))
    table.move(t3=(20, 34), t4=(40, 34))
    table.move(t1=(20, 18), t2=(40, 18))
    table.do(Undo(by=0))
    assert table.state.score == [5, 0]
    table.do(Undo(by=1))
    assert table.state.score == [0, 0]
