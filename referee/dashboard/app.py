"""The whole dashboard."""

from __future__ import annotations

from fastapi import FastAPI

from referee.dashboard.access import Access
from referee.dashboard.armies import army_routes
from referee.dashboard.past_games import past_game_routes
from referee.dashboard.phones.server import camera_code_routes
from referee.dashboard.playing import playing_routes
from referee.dashboard.preparing import preparing_routes
from referee.dashboard.server import dashboard
from referee.dashboard.watching import watching_routes
from referee.record.replay import Replay
from referee.session.game_night import GameNight


def night_dashboard(night: GameNight, access: Access, only: Replay | None = None) -> FastAPI:
    in_play = (watching_routes(night, only), playing_routes(night), army_routes(night))
    app = dashboard(
        access, *in_play, preparing_routes(night), past_game_routes(night), camera_code_routes(night, access)
    )
    app.state.break_off = night.break_off
    return app
