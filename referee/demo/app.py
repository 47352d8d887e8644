"""The demo as a dashboard: a live game on the virtual table, and the visitor's hands."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Response

from hardware.cameras.phones import Phones
from hardware.dice.ports import Port
from hardware.virtual.shaker import VirtualDice
from referee.dashboard.access import Access, players_only
from referee.dashboard.armies import army_routes
from referee.dashboard.messages import Beside
from referee.dashboard.playing import playing_routes
from referee.dashboard.server import dashboard
from referee.dashboard.watching import jpeg_response, watching_routes
from referee.demo.phones import VirtualPhone
from referee.demo.players import Players
from referee.demo.scripts import SHOWS
from referee.demo.stage import PHONES, Stage
from referee.game.commands import SetRules
from referee.game.message import Message
from referee.record.game_file import GameFile
from referee.rules.systems.catalogue import USUAL, RuleSet
from referee.session.game_night import GameNight
from referee.session.play.match import playing
from referee.session.remembered.memory import new_game_path
from referee.session.setup.preparation import Preparation
from tabletop.shapes import Point

_DICE_SEED = 7  # the shaker's first throw is an arrow, so that a visitor's Deep Strike has a scatter to show


class Drag(Message):
    start: Point | None
    end: Point | None


class Demo:
    """Plays one game at a time on the same table, each in a file of its own."""

    def __init__(self, path: Path, rules: RuleSet, quick: bool = False) -> None:
        self.night, self._stage, self._lock = GameNight(Preparation()), Stage(), threading.Lock()
        self.night.remembers = False
        self._runs, self._quick = 0, quick
        self._begin(path, rules)

    def _begin(self, path: Path, rules: RuleSet) -> None:
        stage, self._show = self._stage, SHOWS[rules]
        stage.deploy(self._show.armies)
        with ExitStack() as stack:
            file = stack.enter_context(closing(GameFile(path, writing=True)))
            self.dice = stack.enter_context(closing(VirtualDice(_DICE_SEED)))
            joined = Phones()  # apart from any real ones that this computer remembers
            self.phones = [VirtualPhone(stage.table, camera, joined) for camera in range(len(PHONES))]
            feeds = [phone.feed for phone in self.phones]
            opening = [] if rules == USUAL else [SetRules(rules=rules)]
            match = stack.enter_context(playing(file, stage.setup, feeds, Port(self.dice.port), opening, joined))
            players = Players(stage, self.phones, match.game, self._show.script, self._quick)
            self.players = stack.enter_context(closing(players))
            self._playing = stack.pop_all()
        self._runs += 1
        self.night.match = match

    def restart(self, rules: RuleSet) -> None:
        with self._lock:
            self.close()
            self._begin(new_game_path("demo"), rules)

    def beside(self) -> Beside:
        players = self.players
        return {
            "demo": {
                "saying": players.saying,
                "playing": players.playing,
                "phones": [phone.name for phone in self.phones],
                "reaching": self._stage.table.reaching,
                "boxed": len(players.boxed),
                "run": self._runs,
                "sequel": self._show.sequel if players.has_finished else None,
            }
        }

    def close(self) -> None:
        self.night.put_away()
        self._playing.close()


def _demo_routes(demo: Demo) -> APIRouter:
    router = APIRouter(prefix="/demo", dependencies=[Depends(players_only)])

    @router.post("/drag", status_code=204)
    def drag(drag: Drag) -> None:
        demo.players.drag(drag.start, drag.end)

    @router.post("/take-over", status_code=204)
    def take_over() -> None:
        demo.players.take_over()

    @router.post("/shake", status_code=204)
    def shake() -> None:
        demo.dice.shake()

    @router.post("/restart", status_code=204)
    def restart(rules: Annotated[RuleSet, Body(embed=True)]) -> None:
        demo.restart(rules)

    return router


def _viewfinder_routes(demo: Demo) -> APIRouter:
    router = APIRouter(prefix="/demo")

    @router.get("/phone/{camera}")
    def viewfinder(camera: int) -> Response:
        if camera not in range(len(demo.phones)):
            raise HTTPException(404, "The demo has no such phone.")
        return jpeg_response(demo.phones[camera].viewfinder())

    return router


@contextmanager
def demo_dashboard(path: Path, access: Access, rules: RuleSet = USUAL, quick: bool = False) -> Iterator[FastAPI]:
    with closing(Demo(path, rules, quick)) as demo:
        watching = watching_routes(demo.night, extras=demo.beside)
        in_play = (watching, playing_routes(demo.night), army_routes(demo.night))
        yield dashboard(access, *in_play, _demo_routes(demo), _viewfinder_routes(demo))
