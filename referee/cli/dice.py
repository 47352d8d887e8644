"""dice."""

from __future__ import annotations

import json
import re
import secrets
import sys
from contextlib import closing
from typing import Annotated

from typer import Option

from calibration.errors import BadInputError
from hardware.dice.link import DiceLink
from hardware.dice.protocol import Request, Throw, split_pool
from referee.cli.options import AsJson
from referee.rules.dice import Roll, Scatter

MAX_POOL = 9999


def parse_pool(text: str) -> tuple[int, int]:
    """`2d6+scatter` is two D6 and one scatter die."""
    counts = {"d6": 0, "scatter": 0}
    for part in "".join(text.lower().split()).split("+"):
        if not (match := re.fullmatch(r"([1-9]\d{0,3})?(d6|scatter)", part)):
            raise BadInputError(
                f"Cannot read {text!r} as dice. Write it like 2d6+scatter, with up to {MAX_POOL} of each."
            )
        counts[match[2]] += int(match[1] or 1)
    return counts["d6"], counts["scatter"]


def _thrown(port: str, d6: int, scatter: int) -> Roll:
    throws: dict[str, Throw] = {}
    requests = [Request(secrets.token_hex(4).upper(), *part) for part in split_pool(d6, scatter)]
    with closing(DiceLink(port, lambda throw: throws.update({throw.request: throw}))) as link:
        for request in requests:
            link.want(request)
            status = link.status
            while request.id not in throws:
                link.step()
                if status != (status := link.status) and sys.stderr.isatty():
                    print(status, file=sys.stderr)
    mine = [throws[request.id] for request in requests]
    arrows = tuple(Scatter(angle, hit) for throw in mine for hit, angle in throw.scatter)
    return Roll(tuple(face for throw in mine for face in throw.d6), arrows)


def dice(
    port: str,
    roll: Annotated[str, Option(help="The dice to ask for, like 2d6+scatter.")] = "d6",
    as_json: AsJson = False,
) -> None:
    """Ask electronic dice for a roll."""
    result = _thrown(port, *parse_pool(roll))
    arrows = [{"hit": die.hit, "angle": die.angle} for die in result.scatter]
    print(json.dumps({"d6": result.d6, "scatter": arrows}) if as_json else result)
