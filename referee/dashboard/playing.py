"""What players can do to the game being played."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Query

from referee.armies.fielded import FieldedUnit
from referee.armies.saved import ArmyUnits
from referee.dashboard import messages
from referee.dashboard.access import Asking, host_only, players_only
from referee.game.commands import GiveAnswer, GiveOrder, Muster, PlayerCommand, SetRules
from referee.game.secrecy import UnconfirmedError
from referee.rules.core.units import SIDES
from referee.session.game_night import GameNight
from referee.session.play.dice import rolled_on_screen
from referee.session.play.mustering import army_in
from referee.session.setup.house import parse_house_rules
from tabletop.errors import BadInputError


class ArmyMuster(Muster):
    """A muster with each figure's source, which the game itself does not keep."""

    units: ArmyUnits


def playing_routes(night: GameNight) -> APIRouter:
    router = APIRouter(dependencies=[Depends(players_only)])

    @router.post("/command")
    def command(command: Annotated[PlayerCommand, Body(discriminator="do")], viewer: Asking) -> messages.Accepted:
        game = night.current().game
        ordered = game.state.units.get(command.unit) if isinstance(command, GiveOrder) else None
        if ordered and viewer.side not in (None, ordered.side):
            raise HTTPException(403, "That is the other player's unit.")
        vouched = {"by": viewer.side, "source": "typed"} if isinstance(command, GiveAnswer) else {"by": viewer.side}
        try:
            night.submit(command.model_copy(update=vouched))
        except UnconfirmedError as error:
            return {"seen": game.state.counts.version, "to_confirm": str(error)}
        return {"seen": game.state.counts.version}

    @router.post("/muster", status_code=204)
    def muster(command: ArmyMuster, viewer: Asking) -> None:
        night.submit(Muster(**{**dict(command), "by": viewer.side}))

    @router.get("/muster")
    def army(side: Annotated[int, Query(ge=0, le=1)]) -> list[FieldedUnit]:
        return army_in(night.current().game, SIDES[side])

    @router.post("/house-rules", status_code=204)
    def house_rules(toml: Annotated[str, Body(embed=True)]) -> None:
        night.submit(SetRules(house=parse_house_rules(toml, "That file")))

    @router.post("/roll", status_code=204)
    def roll() -> None:
        night.submit(rolled_on_screen(night.current().game.state))

    @router.post("/film", status_code=204)
    def pause(paused: Annotated[bool, Body(embed=True)]) -> None:
        if not (films := night.current().films):
            raise BadInputError("Only a video file can be paused.")
        for film in films:
            film.paused = paused

    @router.post("/cameras/leave-out", status_code=204, dependencies=[Depends(host_only)])
    def leave_out(name: Annotated[str, Body(embed=True)]) -> None:
        night.current().cameras.leave_out(name)

    return router
