"""Going back to a game that was interrupted, and opening a friend's. These are for the host alone."""

from __future__ import annotations

import tempfile
from pathlib import Path

from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool

from hardware.disk import why_not_written
from referee.dashboard import messages
from referee.dashboard.access import host_only
from referee.record.report import local_date
from referee.rules.systems.catalogue import SYSTEMS
from referee.session.game_night import GameNight
from referee.session.remembered.interrupted import remove_notes
from referee.session.remembered.memory import chosen_port, data_folder
from tabletop.errors import BadInputError


def past_game_routes(night: GameNight) -> APIRouter:
    router = APIRouter(prefix="/games", dependencies=[Depends(host_only)])

    @router.get("/interrupted")
    def interrupted() -> messages.Interrupted | None:
        if not (found := night.interrupted()):
            return None
        _, summary = found
        return {"game": SYSTEMS[summary.rules].name, "date": local_date(summary.began), "round": summary.round}

    @router.post("/interrupted", status_code=204)
    def resume() -> None:
        night.resume_interrupted(chosen_port(None, False))

    @router.post("/interrupted/decline", status_code=204)
    def decline() -> None:
        """Turns down the offer to resume. The games stay among the past ones."""
        remove_notes()

    @router.post("/open")
    async def open_file(request: Request) -> messages.Opened:
        """A long game is hundreds of megabytes, so it goes straight to the disk."""
        try:
            with tempfile.TemporaryDirectory(dir=data_folder()) as folder:
                with (draft := Path(folder) / "sent").open("wb") as file:
                    async for chunk in request.stream():
                        await run_in_threadpool(file.write, chunk)
                return {"key": await run_in_threadpool(night.take_in, draft)}
        except OSError as error:
            raise BadInputError(f"Cannot keep that game. {why_not_written(error)}") from error

    return router
