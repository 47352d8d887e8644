"""Opens a game on a prepared table, as its players have chosen it."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from referee.game.commands import Command, JumpTo, Message, SetLeeway, SetRules
from referee.game.state import Leeway
from referee.live.memory import Choices, chosen_port, remember
from referee.live.night import Night
from referee.live.setup import MAX_BASES
from referee.rules.core.board import MOVEMENT
from referee.rules.core.house import HouseRules
from referee.rules.systems.catalogue import RuleSet
from tabletop.shapes import Base


class Opening(Message):
    rules: RuleSet
    leeway: Leeway
    bases: Annotated[tuple[Base, ...], Field(max_length=MAX_BASES)] = ()  # with none, any base or hull is measured
    dice: str | None = None  # as last time
    plain: bool = False
    house_rules: bool = True
    only_measure: bool = False
    corrections: bool | None = None  # of the terrain, from the last game; or only if it stands as it did


def open_game(night: Night, chosen: Opening) -> None:
    with night.between_games() as table:
        house = (night.house or Choices.recalled().house) if chosen.house_rules else HouseRules()
        commands: list[Command] = [SetRules(rules=chosen.rules, house=house), SetLeeway(leeway=chosen.leeway)]
        if chosen.only_measure:
            commands.append(JumpTo(round=1, phase=MOVEMENT))
        if not table.has_looked_for_terrain:
            table.skip_terrain()
        table.restoring = table.is_as_before if chosen.corrections is None else chosen.corrections
        setup = table.setup(chosen.bases)
        night.begin(replace(setup, notes=night.notes or setup.notes), chosen_port(chosen.dice, chosen.plain), commands)
        remember(bases=chosen.bases)
