"""What a correction takes back leaves the replay and the exports, and no secret Order is ever in them."""

import json
import re
from contextlib import closing

import pytest

from referee.dashboard.likely_actions import likely_actions
from referee.dashboard.prospects import prospects
from referee.dashboard.view import view
from referee.dashboard.view.table import rings_of
from referee.game.commands import AddRule, GiveOrder, JumpTo, Ready, SetMission, TakeAction, Undo
from referee.game.queries.guidance import ground_to_move_to
from referee.record.event_lines import event_lines
from referee.record.replay import open_replay
from referee.record.report import battle_report
from referee.rules.core.scoring import Award
from tabletop.shapes import inches
from tests.support.games import Table


@pytest.fixture
def told(recorded):
    """The timeline, each step's cards, the report and the events of the game on a `Table`, as text."""

    def tell(table):
        replay = open_replay(path := recorded(table))
        with closing(replay.file):
            cards = [call.text for step in range(len(replay.times)) for call in replay.state_after(step + 1).calls]
            calls = (json.loads(line).get("call") for line in event_lines(replay))
            texts = {
                "timeline": "\n".join(mark.text for mark in replay.marks),
                "cards": "\n".join(cards),
                "report": battle_report(replay),
                "events": "\n".join(call["text"] for call in calls if call),
            }
        path.unlink()
        return texts

    return tell


def holding(texts, words):
    return [name for name, text in texts.items() if words in text]


def armies(rules):
    table = Table(rules=rules)
    for side in (0, 1):
        for n in range(3):
            table.unit(f"Squad {n}", side, (10 + 15 * n, 10 + 30 * side))
    return table


def test_a_fault_that_an_ability_explains_is_gone_and_another_stays(told):
    (table := armies("w10")).move(t2=(25, 27))
    table.move(t1=(10, 24))
    assert len(holding(told(table), "Advanced 14")) == 4
    table.do(AddRule(unit=1, rule="+3 Move"))
    texts = told(table)
    assert [len(re.findall(r"over the 12", texts[name])) for name in ("timeline", "report", "events")] == [1, 1, 1]
    assert (texts["report"].count("✕"), '14", 2" over' in texts["cards"]) == (1, False)
    assert len(holding(texts, "with +3 Move")) == 4


def test_a_turn_that_never_happened_takes_its_points_with_it(told):
    (table := armies("w10")).act("place_objective", None, (inches(10), inches(12)))
    table.do(SetMission(awards=(Award("fight", points=5),)))
    table.move(t1=(10, 11))
    table.do(JumpTo(round=2, side=0, phase="movement"))
    texts = told(table)
    assert len(holding(texts, "Blue scores 5")) == 4
    assert re.findall(r"<small>Blue (\d+)", texts["report"]) == ["5", "5"]
    table.do(JumpTo(round=1, side=0, phase="shooting"))
    texts = told(table)
    assert (holding(texts, "scores 5"), holding(texts, "Round 2")) == ([], [])
    assert re.findall(r"<small>Blue (\d+)", texts["report"]) == ["0"]
    table.do(Undo())
    assert len(holding(told(table), "Blue scores 5")) == 4


def seen_by_others(state):
    units, models = state.units, state.models
    asked = [(prospects(state, unit), likely_actions(state, unit)) for unit in units]
    return view(state, 1), view(state, None), asked, [rings_of(ground_to_move_to(state, each)) for each in models]


def test_nothing_that_others_can_see_depends_on_a_secret_order(told):
    def played(order):
        (table := armies("li")).do(JumpTo(round=1, phase="orders"))
        steps = [
            lambda: table.do(GiveOrder(unit=1, order=order, by=0)),
            lambda: table.do(Ready(by=1)),  # Red alone is ready
            lambda: table.move(t4=(10, 39.4)),  # and shifts a stand
            lambda: table.move(t2=(25, 14)),
            lambda: table.do(GiveOrder(unit=2, order=order, by=0)),  # for the next round
            lambda: table.do(GiveOrder(unit=3, order=order)),  # on the shared screen, in the middle of Movement
            lambda: table.do(TakeAction(action="reaction", unit=3)),
            lambda: table.move(t3=(40, 12)),
        ]
        seen = [step() or seen_by_others(table.state) for step in steps]
        return table, seen, {name: re.sub(r"\d\d:\d\d", "", text) for name, text in told(table).items()}

    (table, *first), (_, *second) = played("march"), played("first_fire")
    assert first == second
    table.do(Ready())
    assert [unit["order"] for unit in view(table.state, 1)["units"]][1] == "march"
