"""What the page can ask of a live game, and of a recorded one."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from calibration.errors import BadInputError
from referee.dashboard.view import Json, rings_of, view
from referee.game.commands import GiveAnswer, PlayerCommand
from referee.game.guidance import ground_to_move_to
from referee.game.state import State
from referee.live.dice import rolled_on_screen
from referee.live.match import Match
from referee.record.replay import Replay


def _devices(match: Match) -> Json:
    eyes, dice, film = match.eyes, match.dice, match.film
    return {
        "camera": {
            "ok": not eyes.problem,
            "text": eyes.problem or ("Hands at work" if eyes.hands else "Table in view"),
        },
        "dice": {"ok": not (dice and dice.problem), "text": dice.status if dice else "Dice on screen, or typed"},
        "film": film and {"paused": film.paused, "over": film.over},
        "problem": match.game.problem,
    }


def live_routes(match: Match, extras: Callable[[], Json] = dict) -> APIRouter:
    router, game = APIRouter(), match.game
    shown: tuple[State, Json] = (game.state, view(game.state))

    @router.get("/state")
    def state() -> Json:
        nonlocal shown
        if (now := game.state) is not shown[0]:
            shown = (now, view(now))
        return shown[1] | _devices(match) | extras()

    @router.get("/picture")
    def picture() -> Response:
        return Response(match.eyes.picture(), media_type="image/jpeg")

    @router.get("/ground/{model}")
    def ground(model: int) -> list[list[list[float]]]:
        return rings_of(ground_to_move_to(game.state, model))

    @router.post("/command", status_code=204)
    def command(command: Annotated[PlayerCommand, Body(discriminator="do")]) -> None:
        game.submit(command.model_copy(update={"source": "typed"}) if isinstance(command, GiveAnswer) else command)

    @router.post("/roll", status_code=204)
    def roll() -> None:
        game.submit(rolled_on_screen(game.state))

    @router.post("/film", status_code=204)
    def pause(paused: Annotated[bool, Body(embed=True)]) -> None:
        if not match.film:
            raise BadInputError("Only a video file can be paused.")
        match.film.paused = paused

    return router


def replay_routes(replay: Replay) -> APIRouter:
    router, last = APIRouter(), len(replay.steps)

    @router.get("/state")
    def state(step: Annotated[int, Query(ge=1, le=last)] = last) -> Json:
        elapsed = replay.steps[step - 1].time - replay.steps[0].time
        return view(replay.state_after(step)) | {"replay": {"step": step, "steps": last, "seconds": elapsed}}

    @router.get("/picture")
    def picture(step: Annotated[int, Query(ge=1, le=last)] = last) -> Response:
        jpeg = replay.picture_after(step)
        return Response(jpeg, 200 if jpeg else 204, media_type="image/jpeg")

    return router
