"""Remembers what players choose in a game, for later games.

Only a choice that is made here and now counts. What a game merely holds does not, since it may be a friend's.
"""

from __future__ import annotations

import json
from contextlib import suppress

from pydantic import JsonValue, ValidationError

from referee.game.commands import Command, SetLeeway, SetLogo, SetRules, SwitchRule
from referee.game.state import State, Undoable
from referee.rules.core.house import Core
from referee.session.play.game import LiveGame
from referee.session.remembered.memory import Choices, changing_memory, remember
from referee.session.remembered.replaced import Change, Replaced
from tabletop.errors import BadInputError


def _chosen(command: Command, remembered: Choices) -> dict[str, object]:
    """By their names in `Choices`."""
    match command:
        case SetRules():
            return {name: given for name, given in (("rules", command.rules), ("house", command.house)) if given}
        case SetLeeway():
            return {"leeway": command.leeway}
        case SetLogo():
            return {"logo": command.face}
        case SwitchRule():
            core = remembered.house.core
            off = {*core.off} - {command.rule} if command.on else {*core.off, command.rule}
            core = Core.model_validate(core.model_dump() | {"off": sorted(off)})
            return {"house": remembered.house.model_copy(update={"core": core})}
    return {}


def _keep(game: LiveGame, command: Command) -> None:
    remembered = Choices.recalled()
    remember(**(chosen := _chosen(command, remembered)))
    was, now = (each.model_dump(mode="json", include={*chosen}) for each in (remembered, Choices.recalled()))
    if changes := {name: Change[JsonValue](was=was[name], now=now[name]) for name in chosen if was[name] != now[name]}:
        replaced = Replaced.by(game)
        replaced.choices[game.state.counts.version] = changes
        replaced.keep_for(game)


def _take_back(game: LiveGame, action: Undoable) -> None:
    _, after = action.steps[0]
    if changes := Replaced.by(game).choices.get(after.counts.version):
        held = Choices.recalled().model_dump(mode="json", include={*changes})
        earlier = {name: change.was for name, change in changes.items() if held.get(name) == change.now}
        with suppress(ValidationError):  # another release may have noted it
            choices = Choices.model_validate_json(json.dumps(earlier))
            remember(**{name: getattr(choices, name) for name in earlier})


def keep_choices(game: LiveGame, command: Command, before: State) -> None:
    """The game has just accepted this command from its players."""
    with suppress(BadInputError):  # on a full disk, the game comes first
        if game.state.counts.undos > before.counts.undos:
            with changing_memory():
                _take_back(game, before.past[-1])
        elif isinstance(command, SetRules | SetLeeway | SetLogo | SwitchRule):
            with changing_memory():
                _keep(game, command)
