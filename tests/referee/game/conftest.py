import pytest
from pydantic import TypeAdapter

from referee.dashboard.view import view
from referee.game.commands import Command, JumpTo
from referee.record import stored
from tests.support.games import INCH, Table

COMMAND = TypeAdapter(Command)


@pytest.fixture
def game():
    """Red is unit 1 and track 1, at (30, 30); Blue is unit 2."""
    tables = []

    def start(rules, *places, special=(), enemy=(), terrain=(), reserve=0, round=2, phase="movement", **unit):
        tables.append(table := Table(*terrain, rules=rules))
        table.unit("Red", 1, (30, 30), rules=enemy)
        table.unit("Blue", 0, *places, rules=special, reserve=(INCH,) * reserve, **unit)
        table.do(JumpTo(round=round, phase=phase))
        return table

    yield start
    for table in tables:  # whatever was played can be stored and shown
        for command, events in table.steps:
            assert COMMAND.validate_json(COMMAND.dump_json(command)) == command
            assert stored.read(stored.written(events)) == [each for each in events if each.event != "beam_kept"]
        assert view(table.state)["units"]
