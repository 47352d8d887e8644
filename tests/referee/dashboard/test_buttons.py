"""Nobody is offered a button that will be refused."""

import pytest
from pydantic import TypeAdapter

from referee.dashboard.view import view
from referee.game.commands import JumpTo, PlayerCommand, TakeAction
from referee.game.decide import decide
from referee.rules.systems.catalogue import SYSTEMS
from tests.support.games import INCH, Table, dice, strike

PLAYER_COMMAND = TypeAdapter(PlayerCommand)


def press_everything(state):
    """Gives how many there were."""
    told = view(state)
    commands = [
        button["command"]
        for call in told["rulings"]
        for button in call["answers"] + call["other_readings"] + call["switches"]
    ]
    commands += [choice["command"] for choice in told["turn_choices"] if not choice["is_now"]]
    commands += [{"do": "end_turn", "side": side} for side in (0, 1) if told["game"]["may_end_turn"]]
    commands += [{"do": "act", "action": action} for action in told["game"]["actions"]]
    commands += [{"do": "next_phase"}] if told["game"]["moving_on"] else []
    for unit in (each for each in told["units"] if not told["arrival"] or told["arrival"]["unit"] != each["id"]):
        commands += [{"do": "act", "action": action, "unit": unit["id"]} for action in unit["actions"]]
        commands += [{"do": "arrive", "way": way, "unit": unit["id"]} for way in unit["arrivals"]]
    for command in commands:
        decide(state, PLAYER_COMMAND.validate_python(command))
    return len(commands)


@pytest.mark.parametrize("rules", SYSTEMS)
def test_with_no_enemy_a_lost_transport_and_a_fault(rules):
    table = Table(rules=rules)
    table.unit("Ours", 0, (10, 10))
    table.unit("Carrier", 0, (40, 10), type="vehicle", rules=("Transport (10)",))
    table.do(JumpTo(round=2, phase="movement"))
    table.lift(2)
    assert press_everything(table.state)
    table.move(t1=(10, 40))
    assert press_everything(table.state)
    table.lift(1)
    assert press_everything(table.state)


def test_while_dice_are_awaited_or_half_rolled():
    table = Table(rules="w7")
    table.unit("Theirs", 1, (30, 30))
    for name in ("First", "Second"):
        table.unit(name, 0, reserve=(INCH,) * 2, rules=("Deep Strike",))
    table.do(JumpTo(round=2, phase="movement"))
    table.do(TakeAction(action="set_zones"))
    strike(table, (10, 10))
    assert press_everything(table.state)
    table.answer(dice(arrow=90))
    assert table.state.is_rolling and press_everything(table.state) == 0
