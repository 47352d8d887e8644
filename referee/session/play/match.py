"""Starts and stops everything that a live game needs."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from hardware.cameras import Feed, Film
from hardware.dice.link import DiceLink
from hardware.dice.ports import Port
from referee.game.commands import Command
from referee.record.game_file import GameFile
from referee.session.play.dice import DeviceDice
from referee.session.play.game import LiveGame
from referee.session.play.watching import CameraWatcher
from referee.session.setup.table import TableSetup


@dataclass(frozen=True)
class Match:
    game: LiveGame
    eyes: CameraWatcher
    dice: DiceLink | None
    film: Film | None


@contextmanager
def playing(
    file: GameFile, setup: TableSetup, feed: Feed, dice_port: Port | None, opening: Sequence[Command] = ()
) -> Iterator[Match]:
    with ExitStack() as stack:
        game = stack.enter_context(closing(LiveGame(file, setup.size_mm)))
        eyes = stack.enter_context(closing(CameraWatcher(feed, (scanners := setup.scanners())[0], game)))
        key = file.setup().get("key") or secrets.token_bytes(4)
        dice = (
            stack.enter_context(closing(DeviceDice(dice_port, game, int.from_bytes(key)).link)) if dice_port else None
        )
        file.save_setup(setup.stored(scanners) | {"key": key})
        game.resume()
        for command in opening:
            game.submit(command)
        eyes.start()
        if dice:
            dice.start()
        yield Match(game, eyes, dice, feed.source if isinstance(feed.source, Film) else None)
