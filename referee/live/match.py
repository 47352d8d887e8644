"""Starts and stops everything that a live game needs."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import platformdirs

from hardware.cameras import Feed, Film
from hardware.dice.link import DiceLink
from hardware.dice.ports import Port
from referee.live.dice import DeviceDice
from referee.live.eyes import Eyes
from referee.live.game import LiveGame
from referee.live.setup import TableSetup
from referee.record.game_file import GameFile


@dataclass(frozen=True)
class Match:
    game: LiveGame
    eyes: Eyes
    dice: DiceLink | None
    film: Film | None


def new_game_path(name: str) -> Path:
    folder = platformdirs.user_data_path("table-referee", appauthor=False, ensure_exists=True)
    return folder / f"{name}-{datetime.now():%Y-%m-%d-%H%M%S}.game"


@contextmanager
def playing(file: GameFile, setup: TableSetup, feed: Feed, dice_port: Port | None) -> Iterator[Match]:
    with ExitStack() as stack:
        game = stack.enter_context(closing(LiveGame(file, setup.calibration.size_mm)))
        eyes = stack.enter_context(closing(Eyes(feed, scanner := setup.scanner(), game)))
        key = file.setup().get("key") or secrets.token_bytes(4)
        dice = (
            stack.enter_context(closing(DeviceDice(dice_port, game, int.from_bytes(key)).link)) if dice_port else None
        )
        file.save_setup(setup.stored(scanner) | {"key": key})
        eyes.start()
        if dice:
            dice.start()
        yield Match(game, eyes, dice, feed.source if isinstance(feed.source, Film) else None)
