"""Starts and stops everything that a live game needs."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from hardware.cameras import Feed, Film
from hardware.cameras.phone_feed import PhoneFeed
from hardware.cameras.phones import Phones
from hardware.dice.link import DiceLink
from hardware.dice.ports import Port
from referee.game.commands import Command
from referee.record.game_file import GameFile
from referee.session.play.dice import DeviceDice
from referee.session.play.game import LiveGame
from referee.session.play.game_rig import GameRig
from referee.session.play.joining import Joining
from referee.session.play.posts import Post, as_stored, posts_in
from referee.session.play.watching import TableWatcher
from referee.session.setup.table import TableSetup


@dataclass(frozen=True)
class Match:
    game: LiveGame
    watcher: TableWatcher
    cameras: Joining
    dice: DiceLink | None = None
    films: Sequence[Film] = ()


def _post_of(feed: Feed, phones: Phones) -> Post:
    return Post(next((phone.id for phone in phones.joined if phone.feed is feed), None))


@contextmanager
def playing(
    file: GameFile,
    setup: TableSetup,
    feeds: Sequence[Feed | None],
    dice_port: Port | None,
    opening: Sequence[Command] = (),
    phones: Phones | None = None,
) -> Iterator[Match]:
    """`feeds` are in the rig's order. A camera that has none is left for any of the `phones` to stand in for."""
    phones = phones or Phones()
    posts = [
        _post_of(feed, phones) if feed else post for feed, post in zip(feeds, posts_in(file, len(feeds)), strict=True)
    ]
    with ExitStack() as stack:
        game = stack.enter_context(closing(LiveGame(file, setup.size_mm)))
        watcher = stack.enter_context(closing(TableWatcher(scanners := setup.scanners(), game)))
        for camera, feed in enumerate(feeds):
            if feed and not isinstance(feed, PhoneFeed):
                watcher.find_again(camera, feed.picture())
        key = file.setup().get("key") or secrets.token_bytes(4)
        dice = (
            stack.enter_context(closing(DeviceDice(dice_port, game, int.from_bytes(key)).link)) if dice_port else None
        )
        file.save_setup(setup.stored(scanners) | as_stored(posts) | {"key": key})
        game.resume()
        for command in opening:
            game.submit(command)
        for camera, feed in enumerate(feeds):
            if feed:
                watcher.watch(camera, feed)
        joining = stack.enter_context(closing(Joining(GameRig(setup, posts, watcher, file), watcher, phones)))
        joining.start()
        if dice:
            dice.start()
        films = [feed.source for feed in feeds if feed and isinstance(feed.source, Film)]
        yield Match(game, watcher, joining, dice, films)
