"""Which camera stands at each place of a game's rig. The game file keeps it, so that they can come back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from referee.record.game_file import GameFile

_IN_THE_FILE = "cameras.json"


@dataclass(frozen=True)
class Post:
    phone: str | None = None  # the id of the last one that stood there, if it was a phone
    in_use: bool = True  # or else its camera has gone elsewhere, or players have said to carry on without it


_POSTS = TypeAdapter(list[Post])


def posts_in(file: GameFile, cameras: int) -> list[Post]:
    """A game that does not say was played with webcams."""
    try:
        posts = _POSTS.validate_json(file.setup().get(_IN_THE_FILE, b"[]"))
    except ValidationError:
        posts = []
    return posts if len(posts) == cameras else [Post()] * cameras


def as_stored(posts: Sequence[Post]) -> dict[str, bytes]:
    return {_IN_THE_FILE: _POSTS.dump_json([*posts])}
