"""Importing, typing and saving armies."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request
from fastapi.concurrency import run_in_threadpool

from referee.armies.figures import ArmyUnit
from referee.armies.line import read_line, read_unit
from referee.armies.roster import Roster, read_roster
from referee.armies.saved import Army
from referee.dashboard.access import HOST, Asking, host_only, players_only
from referee.game.message import Message
from referee.rules.systems.catalogue import RuleSet
from referee.session.game_night import GameNight
from referee.session.remembered.folders import known_units
from referee.session.remembered.memory import saved_armies


class Shelf(Message):
    """The saved armies, and why any could not be read."""

    armies: list[Army]
    problems: list[str]


def army_routes(night: GameNight) -> APIRouter:
    router, saved = (
        APIRouter(prefix="/armies", dependencies=[Depends(players_only)]),
        saved_armies(),
    )

    def rules() -> RuleSet | None:
        return match.game.state.rules if (match := night.match) else None

    @router.post("/import")
    async def imported(request: Request) -> Roster:
        return await run_in_threadpool(read_roster, await request.body(), rules(), known_units())

    @router.post("/catalogue", dependencies=[Depends(host_only)])
    async def catalogue(request: Request) -> str:
        """Gives what to tell the player."""
        played = night.current().game.state.rules
        return await run_in_threadpool(known_units().add_catalogue, await request.body(), played)

    @router.post("/line")
    def typed(line: Annotated[str, Body(embed=True)]) -> ArmyUnit:
        return read_line(line, rules(), known_units())

    @router.post("/unit")
    def checked(fields: Annotated[dict[str, object], Body()]) -> ArmyUnit:
        return read_unit(fields)

    @router.post("")
    def save(army: Army, viewer: Asking, replacing: bool = False) -> Army:
        return saved.save(army, replacing and viewer == HOST)

    @router.get("", dependencies=[Depends(host_only)])
    def listed() -> Shelf:
        armies, problems = saved.all()
        return Shelf(armies=armies, problems=problems)

    @router.post("/delete", status_code=204, dependencies=[Depends(host_only)])
    def delete(name: Annotated[str, Body(embed=True)]) -> None:
        saved.delete(name)

    return router
