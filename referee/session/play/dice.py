"""Gets the rolls that the game asks for: from the device, or made up on the spot."""

from __future__ import annotations

import secrets

from hardware.dice.link import DiceLink, UnkeptError
from hardware.dice.ports import Port
from hardware.dice.protocol import Request, Throw
from referee.game.commands import GiveAnswer
from referee.game.state import State
from referee.record.game_file import NotSavedError
from referee.rules.core.dice import Roll, Scatter
from referee.session.play.game import LiveGame
from tabletop.errors import BadInputError


def rolled_on_screen(state: State) -> GiveAnswer:
    if not (question := state.dice_awaited):
        raise BadInputError("No roll is awaited.")
    d6 = tuple(secrets.randbelow(6) + 1 for _ in range(question.d6))
    scatter = tuple(Scatter(secrets.randbelow(360), secrets.randbelow(3) == 0) for _ in range(question.scatter))
    return GiveAnswer(question=state.counts.questions, answer=Roll(d6, scatter), source="screen")


class DeviceDice:
    """Request ids count on from the game's `key`, so a resumed game asks for the same roll and gets the same one."""

    def __init__(self, port: Port, game: LiveGame, key: int) -> None:
        self._game, self._key = game, key
        self.link = DiceLink(port, self._keep)
        game.listeners.append(self._ask)
        self._ask(game.state)

    def _id(self, state: State) -> str:
        return f"{(self._key + state.counts.questions) % 2**32:08X}"

    def _ask(self, state: State) -> None:
        question = state.dice_awaited
        self.link.want(Request(self._id(state), question.d6, question.scatter) if question else None)

    def _keep(self, throw: Throw) -> None:
        state, roll = self._game.state, Roll(throw.d6, tuple(Scatter(angle, hit) for hit, angle in throw.scatter))
        number = state.counts.questions if throw.request == self._id(state) else 0
        try:
            self._give(number, roll)
        except NotSavedError as error:
            raise UnkeptError from error

    def _give(self, number: int, roll: Roll) -> None:
        try:
            self._game.submit(GiveAnswer(question=number, answer=roll, source="device"))
        except NotSavedError:
            raise
        except BadInputError as error:  # the box must still be told that its roll came
            self._game.submit(GiveAnswer(question=0, answer=roll, source="device"))
            self._game.step_problem = f"The roll of {roll} could not be used. {error}"
