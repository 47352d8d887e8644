"""The demo as a dashboard: a live game on the virtual table, and the visitor's hands."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI

from hardware.cameras import Feed
from hardware.dice.ports import Port
from hardware.virtual.shaker import VirtualDice
from referee.dashboard.access import Access, players_only
from referee.dashboard.armies import army_routes
from referee.dashboard.playing import playing_routes
from referee.dashboard.server import dashboard
from referee.dashboard.shown import Beside
from referee.dashboard.watching import watching_routes
from referee.demo.players import Players
from referee.demo.stage import set_the_stage
from referee.game.commands import Message
from referee.live.match import playing
from referee.live.night import Night
from referee.live.preparation import Preparation
from referee.record.game_file import GameFile
from tabletop.shapes import Point

_DICE_SEED = 7  # the shaker's first throw is an arrow, so that a visitor's Deep Strike has a scatter to show


class Drag(Message):
    start: Point | None
    end: Point | None


@contextmanager
def demo_dashboard(path: Path, access: Access) -> Iterator[FastAPI]:
    with ExitStack() as stack:
        file, stage = stack.enter_context(closing(GameFile(path, writing=True))), set_the_stage()
        dice, feed = (
            stack.enter_context(closing(VirtualDice(_DICE_SEED))),
            stack.enter_context(closing(Feed(stage.table))),
        )
        match = stack.enter_context(playing(file, stage.setup, feed, Port(dice.port)))
        players = stack.enter_context(closing(Players(stage, match.game)))
        router = APIRouter(prefix="/demo", dependencies=[Depends(players_only)])

        @router.post("/drag", status_code=204)
        def drag(drag: Drag) -> None:
            players.drag(drag.start, drag.end)

        @router.post("/take-over", status_code=204)
        def take_over() -> None:
            players.take_over()

        @router.post("/shake", status_code=204)
        def shake() -> None:
            dice.shake()

        def extras() -> Beside:
            return {"demo": {"saying": players.saying, "playing": players.playing, "boxed": len(players.boxed)}}

        night = Night(Preparation())
        night.match, night.kept_choices = match, None
        yield dashboard(access, watching_routes(night, extras=extras), playing_routes(night), army_routes(), router)
