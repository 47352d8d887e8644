"""What players can do to the game being played."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException

from referee.dashboard import shown
from referee.dashboard.access import Asking, players_only
from referee.game.commands import GiveAnswer, GiveOrder, Muster, PlayerCommand, SetLogo, SetRules
from referee.live.dice import rolled_on_screen
from referee.live.house import parse_house_rules
from referee.live.match import Match
from referee.live.memory import remember
from referee.live.night import Night
from tabletop.errors import BadInputError


def playing_routes(night: Night) -> APIRouter:
    router = APIRouter(dependencies=[Depends(players_only)])

    def match() -> Match:
        if not night.match:
            raise BadInputError("No game is being played.")
        return night.match

    @router.post("/command")
    def command(command: Annotated[PlayerCommand, Body(discriminator="do")], viewer: Asking) -> shown.Accepted:
        game = match().game
        ordered = game.state.units.get(command.unit) if isinstance(command, GiveOrder) else None
        if ordered and viewer.side not in (None, ordered.side):
            raise HTTPException(403, "That is the other player's unit.")
        vouched = {"by": viewer.side, "source": "typed"} if isinstance(command, GiveAnswer) else {"by": viewer.side}
        game.submit(command.model_copy(update=vouched))
        if isinstance(command, SetLogo):
            with suppress(BadInputError):  # on a full disk, the game comes first
                remember(logo=command.face)
        return {"seen": game.state.counts.version}

    @router.post("/muster", status_code=204)
    def muster(command: Muster) -> None:
        match().game.submit(command)

    @router.post("/house-rules", status_code=204)
    def house_rules(toml: Annotated[str, Body(embed=True)]) -> None:
        match().game.submit(SetRules(house=parse_house_rules(toml, "That file")))

    @router.post("/roll", status_code=204)
    def roll() -> None:
        match().game.submit(rolled_on_screen(match().game.state))

    @router.post("/film", status_code=204)
    def pause(paused: Annotated[bool, Body(embed=True)]) -> None:
        if not (film := match().film):
            raise BadInputError("Only a video file can be paused.")
        film.paused = paused

    return router
