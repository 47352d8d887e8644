"""`python -m referee.dashboard.schema` prints all that a page can be sent, as a JSON Schema.

`npm run lint` makes the page's types from it.
"""

from __future__ import annotations

import json

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import DataclassField, ModelField, TupleSchema, TypedDictField
from typing_extensions import TypedDict

from referee.armies.fielded import FieldedUnit
from referee.armies.figures import ArmyUnit
from referee.armies.roster import Roster
from referee.armies.saved import Army
from referee.dashboard import messages, preparing, progress
from referee.dashboard.armies import Shelf
from referee.dashboard.messages.phone import Briefing, CameraCode, Receipt
from referee.game.queries.sight import Sighting
from referee.record.timeline import Mark

Gets = TypedDict(
    "Gets",
    {
        "armies": Shelf,
        "faults": list[Mark],
        "games/interrupted": messages.Interrupted | None,
        "ground": messages.Rings,
        "join": list[messages.Seat],
        "likely": list[str],
        "measure": messages.Distance,
        "move": messages.Dispute,
        "muster": list[FieldedUnit],
        "odds": str | None,
        "prospects": messages.Prospects,
        "ranges": messages.Ranges,
        "setup": progress.Progress,
        "setup/cameras": list[progress.CameraOffer],
        "setup/games": list[preparing.PastGame],
        "shade": messages.Rings,
        "sight": Sighting,
        "state": messages.State | messages.Unchanged | messages.Preparing,
        "timeline": list[Mark],
    },
)
Posts = TypedDict(
    "Posts",
    {
        "armies": Army,
        "armies/catalogue": str,
        "armies/import": Roster,
        "armies/line": ArmyUnit,
        "armies/unit": ArmyUnit,
        "cameras/code": CameraCode,
        "command": messages.Accepted,
        "games/open": messages.Opened,
        "heartbeat": Briefing,
        "still": Receipt,
        "setup/check": preparing.Checked,
        "setup/corners": preparing.Doubted,
        "setup/measures": preparing.AsRead,
        "setup/modes": list[preparing.ModeOffer],
    },
)


class Api(TypedDict):
    """The answer to each path."""

    get: Gets
    post: Posts
    beside: messages.Beside  # which is part of several


class _ForTypeScript(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        """Each title would become a type, and the field `unit` would take the name of `Unit`."""
        return False

    def field_is_required(self, field: ModelField | DataclassField | TypedDictField, total: bool) -> bool:
        """A model's field is sent even if it has a default."""
        return field["type"] != "typed-dict-field" or super().field_is_required(field, total)

    def tuple_schema(self, schema: TupleSchema) -> JsonSchemaValue:
        """Writes tuples in the older form, which is the one that json-schema-to-typescript reads."""
        written = super().tuple_schema(schema)
        if "variadic_item_index" in schema:  # a limit on its length would become a type for each length
            return {"type": "array", "items": written["items"]}
        return {("items" if key == "prefixItems" else key): value for key, value in written.items()}


if __name__ == "__main__":
    print(json.dumps(TypeAdapter(Api).json_schema(mode="serialization", schema_generator=_ForTypeScript)))
