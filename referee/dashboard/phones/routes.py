"""All that a phone may do: send pictures and heartbeats, and be told what to show. None of it changes the game."""

from __future__ import annotations

from typing import Annotated, cast

from fastapi import APIRouter, Body, Depends, Query, Request
from pydantic import BaseModel

from hardware.cameras.phone import Phone
from hardware.cameras.phone_feed import Doing, Still
from hardware.cameras.walk import FEWEST_PICTURES, MOST_PICTURES, Walks
from referee.dashboard import messages
from referee.dashboard.messages.phone import Briefing, Receipt, WalkSoFar
from referee.dashboard.view.rulings import call_view
from referee.game.state import State
from referee.session.game_night import GameNight


class Heartbeat(BaseModel):
    doing: Doing
    receipt: str | None = None


def _phone(request: Request) -> Phone:
    return cast(Phone, request.state.phone)


Sender = Annotated[Phone, Depends(_phone)]
JpegBytes = Annotated[bytes, Body(media_type="image/jpeg")]
Seconds = Annotated[float, Query(ge=0, allow_inf_nan=False)]


class _LeadingRuling:
    """The newest open fault, or else the newest call. It is worked out once for each state."""

    def __init__(self) -> None:
        self._known: tuple[State | None, messages.Call | None] = (None, None)

    def of(self, state: State) -> messages.Call | None:
        known, ruling = self._known
        if known is not state and state.log:
            faults = [(n, call) for n, call in state.log if call.is_fault and state.standing.get(call.matter) is call]
            number, call = max(faults or state.log, key=lambda numbered: numbered[0])
            ruling = call_view(state, call, number)
            ruling.update({"reasons": [], "answers": [], "other_readings": [], "switches": []})
            self._known = (state, ruling)
        return ruling if state.log else None


def _walk_so_far(walks: Walks, phone: Phone) -> WalkSoFar | None:
    if not walks.is_wanted:
        return None
    walk = walks.current
    is_ours = walk is not None and walk.phone is phone
    return {
        "whose": "yours" if is_ours else "anyone's" if walks.is_open_to(phone) else "another's",
        "count": walk.count if walk else 0,
        "fewest": FEWEST_PICTURES,
        "most": MOST_PICTURES,
    }


def phone_routes(night: GameNight) -> APIRouter:
    router, walks, leading = APIRouter(), night.phones.walks, _LeadingRuling()

    @router.post("/heartbeat")
    def heartbeat(phone: Sender, beat: Heartbeat) -> Briefing:
        phone.feed.hear(beat.doing, beat.receipt)
        outline, match = phone.outline_px, night.match
        return {
            "name": phone.name,
            "advice": phone.advice,
            "outline_px": None if outline is None else outline.round().tolist(),
            "size_px": phone.size_px,
            "wants_still": phone.feed.wants_still,
            "walk": _walk_so_far(walks, phone),
            "ruling": leading.of(match.game.state) if match else None,
        }

    @router.post("/still")
    def still(phone: Sender, jpeg: JpegBytes, settled: bool = True) -> Receipt:
        return {"receipt": phone.feed.take(Still(jpeg), settled)}

    @router.post("/glimpse", status_code=204)
    def glimpse(phone: Sender, jpeg: JpegBytes, age_s: Seconds = 0) -> None:
        phone.feed.take_glimpse(jpeg, age_s)

    @router.post("/walk/begin", status_code=204)
    def begin_walk(phone: Sender) -> None:
        walks.begin(phone)

    @router.post("/walk/picture", status_code=204)
    def walk_picture(phone: Sender, jpeg: JpegBytes) -> None:
        walks.add(phone, jpeg)

    @router.post("/walk/finish", status_code=204)
    def finish_walk(phone: Sender) -> None:
        walks.finish(phone)

    @router.post("/walk/give-up", status_code=204)
    def give_up_walk(phone: Sender) -> None:
        walks.give_up(phone)

    return router
