"""Nothing on the table puts a wrong round right, so the referee is slow to skip one, and says when it may have."""

from dataclasses import replace

from referee.follow import priors
from referee.follow.acts.timing import Timing
from referee.follow.search import likeliest
from referee.game.commands import JumpTo
from tests.referee.game.test_later_evidence import step_forward, two_lines
from tests.referee.game.test_real_armies import listed, match

EVERYONE = [track for blue in range(1, 9) for track in (blue, blue + 8)]


def cost_of_a_new_round(before, now):
    table = two_lines("li")
    step_forward(table, *before)
    table.do(JumpTo(round=3, phase="movement"))
    step_forward(table, *now)
    _, (turn, cost) = Timing(table.state, 1).of(table.state.system.plain_move.when)
    assert turn.round == 4
    return cost


def test_an_army_that_was_on_the_move_is_slower_than_one_that_was_not_to_be_taken_to_have_stood_still():
    few = (2, 10)
    assert cost_of_a_new_round(EVERYONE, few) > cost_of_a_new_round(few, few) + 5
    assert cost_of_a_new_round(EVERYONE, EVERYONE[2:]) == cost_of_a_new_round(few, EVERYONE[2:])


def test_the_best_account_of_an_earlier_turn_is_kept_when_any_other_would_be_dropped():
    table = two_lines("w10")
    step_forward(table, 1)
    best = table.state.beam.accounts[0].but(cost=0)
    behind = priors.WORTH_KEEPING + 1
    rivals = [best.but(turn=replace(best.turn, round=round), acts={}, cost=behind) for round in (1, 2, 3)]
    assert [each.turn.round for each in likeliest([best, *rivals])] == [2, 1]


def test_a_round_that_may_be_miscounted_is_pointed_out_once():
    table = two_lines("w10")
    step_forward(table, 1)
    best = table.state.beam.accounts[0]
    later = {number: replace(act, turn=replace(act.turn, round=3)) for number, act in best.acts.items()}
    rival = best.but(turn=replace(best.turn, round=3), acts=later).costing(1)
    table.state = table.state.but(beam=replace(table.state.beam, accounts=(best, rival)))
    step_forward(table, 2, 3)
    doubts = [call.text for call in table.state.calls if call.amber]
    assert doubts == ["This may be round 3, and not round 2. If so, tap the turn to correct it"]


def test_tests_that_fell_due_as_a_turn_ended_are_withdrawn_if_it_had_not():
    few = listed("Few", 1, *((x, 30) for x in (10, 11.5, 13, 14.5, 16)))
    table = match("w10", listed("Squad", 0, (10, 10)), few)
    table.move(t1=(10, 14))
    table.lift(4, 5, 6)
    table.move(t7=(30, 34), t8=(31.5, 34))
    assert (table.turn[1], table.state.last_call("due", 2).text) == (1, "It takes a Battle-shock test")
    table.move(t7=(30, 40), t8=(31.5, 40))
    assert (table.turn[1], table.state.last_call("due", 2)) == (0, None)
