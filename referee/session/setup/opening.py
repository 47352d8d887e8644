"""Opens a game on a prepared table, as its players have chosen it."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from referee.follow.ledger import Leeway
from referee.game.commands import Command, JumpTo, SetLeeway, SetRules
from referee.game.message import Message
from referee.game.state import State
from referee.rules.core.board import MOVEMENT
from referee.rules.core.house import HouseRules
from referee.rules.systems.catalogue import RuleSet
from referee.session.game_night import GameNight
from referee.session.remembered.memory import Choices, chosen_port, remember_if_possible
from referee.session.setup.table import MAX_BASES
from referee.session.setup.terrain_layout import setup_of
from tabletop.shapes import Base


class Opening(Message):
    rules: RuleSet
    leeway: Leeway
    bases: Annotated[tuple[Base, ...], Field(max_length=MAX_BASES)] = ()  # with none, any base or hull is measured
    dice: str | None = None  # as last time
    plain: bool = False
    house_rules: bool = True  # a game without them leaves them remembered
    only_measure: bool = False
    corrections: bool | None = None  # of the terrain, from the last game; or only if it stands as it did


def open_game(night: GameNight, chosen: Opening) -> None:
    with night.between_games() as table:
        given = night.house if chosen.house_rules else None
        house = (given or Choices.recalled().house) if chosen.house_rules else HouseRules()
        commands: list[Command] = [SetRules(rules=chosen.rules, house=house), SetLeeway(leeway=chosen.leeway)]
        if chosen.only_measure:
            commands.append(JumpTo(round=1, phase=MOVEMENT))
        table.tasks.check_idle()
        layout = table.terrain
        if not layout.has_been_looked_at:
            layout.look_among_models()
        setup = setup_of(cameras := layout.ready(), chosen.bases, night.notes or layout.notes)
        night.restoring = layout.is_as_before if chosen.corrections is None else chosen.corrections
        dice = chosen_port(chosen.dice, chosen.plain)
        night.begin(setup, dice, commands, cameras)
        remember_if_possible(rules=chosen.rules, leeway=chosen.leeway, bases=chosen.bases, house=given)


def opening_as_remembered(asked: SetRules) -> list[Command]:
    """For a new game that is not set up on the page. What was not asked for is as it was last time."""
    remembered, blank = Choices.recalled(), State()
    rules, house = asked.rules or remembered.rules, asked.house or remembered.house
    commands: list[Command] = []
    if (rules, house) != (blank.rules, blank.house):
        commands.append(SetRules(rules=rules, house=house))
    if remembered.leeway != blank.leeway:
        commands.append(SetLeeway(leeway=remembered.leeway))
    return commands
