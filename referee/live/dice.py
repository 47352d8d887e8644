"""Gets the rolls that the game asks for: from the device, or made up on the spot."""

from __future__ import annotations

import logging
import secrets

from hardware.dice.link import DiceLink
from hardware.dice.protocol import Request, Throw
from referee.game.commands import GiveRoll
from referee.game.state import RollRequest, State
from referee.live.game import LiveGame
from referee.rules.dice import Roll, Scatter

log = logging.getLogger(__name__)


def rolled_on_screen(request: RollRequest) -> GiveRoll:
    d6 = tuple(secrets.randbelow(6) + 1 for _ in range(request.d6))
    scatter = tuple(Scatter(secrets.randbelow(360), secrets.randbelow(3) == 0) for _ in range(request.scatter))
    return GiveRoll(request=request.number, roll=Roll(d6, scatter), source="screen")


class DeviceDice:
    """Request ids count on from the game's `key`, so a resumed game asks for the same roll and gets the same one."""

    def __init__(self, port: str, game: LiveGame, key: int) -> None:
        self._game, self._key = game, key
        self.link = DiceLink(port, self._keep)
        game.listeners.append(self._ask)
        self._ask(game.state)

    def _id(self, request: RollRequest) -> str:
        return f"{(self._key + request.number) % 2**32:08X}"

    def _ask(self, state: State) -> None:
        request = state.request
        self.link.want(Request(self._id(request), request.d6, request.scatter) if request else None)

    def _keep(self, throw: Throw) -> None:
        request, roll = self._game.state.request, Roll(throw.d6, tuple(Scatter(a, hit) for hit, a in throw.scatter))
        number = request.number if request and throw.request == self._id(request) else 0
        self._game.submit(GiveRoll(request=number, roll=roll, source="device"))
