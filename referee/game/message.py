"""The base of every command and event: it cannot be changed, and it refuses fields that it does not know."""

from pydantic import BaseModel, ConfigDict


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
