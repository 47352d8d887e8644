"""The secrets that the dashboard's links are made from. They are kept with a game's note, so they outlast a restart."""

from __future__ import annotations

import secrets

from pydantic import BaseModel, Field


class Links(BaseModel):
    host: str = Field(default_factory=secrets.token_hex)
    guests: str = Field(default_factory=secrets.token_hex)  # the players' phones, and spectators
