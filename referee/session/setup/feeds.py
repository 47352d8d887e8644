"""Opens the cameras for a game, each in its place in the game's rig."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from calibration.rig import Rig
from calibration.table import Calibration
from hardware.cameras import Feed
from referee.record.game_file import GameFile
from referee.session.play.posts import Post, posts_in
from referee.session.setup.table_camera import TableCamera
from tabletop.errors import BadInputError


def posts_of(game: Path | None, rig: Rig) -> list[Post]:
    """The game need not have begun."""
    if not (game and game.exists()):
        return [Post()] * len(rig.calibrations)
    with closing(GameFile(game, writing=True)) as file:
        return posts_in(file, len(rig.calibrations))


def at_posts(wired: Sequence[TableCamera], posts: Sequence[Post]) -> list[TableCamera | None]:
    """In their order, passing over the posts where phones stood. Phones find their own, once the game has begun."""
    waiting = iter(wired)
    return [None if post.phone else next(waiting, None) for post in posts]


def _opened(camera: TableCamera, calibration: Calibration) -> Feed:
    feed = camera.feed(calibration)
    if not camera.phone:
        calibration.check_size(feed.picture(), "The camera's picture")
        camera.lock()
    return feed


def open_feeds(cameras: Sequence[TableCamera | None], rig: Rig, may_do_without: bool) -> list[Feed | None]:
    """A game that has been played already `may_do_without` a camera that fails, if it has any other."""
    feeds: list[Feed | None] = []
    failures = []
    for camera, calibration in zip(cameras, rig.calibrations, strict=True):
        try:
            feeds.append(_opened(camera, calibration) if camera else None)
        except BadInputError as error:
            feeds.append(None)
            failures.append(error)
    if failures and (len(failures) == len(feeds) or not may_do_without):
        raise failures[0]
    return feeds
