"""The `dice` command, which rolls and tests a dice shaker."""

from __future__ import annotations

import json
import re
import secrets
import sys
from collections import Counter
from contextlib import closing
from typing import Annotated

from scipy.special import chdtrc
from typer import Argument, Option

from hardware.dice.link import DiceLink
from hardware.dice.ports import Port, listed
from hardware.dice.protocol import Request, Throw, split_pool
from referee.cli.options import AsJson
from referee.rules.core.dice import Roll, Scatter
from tabletop.errors import BadInputError

MAX_POOL = 9999
_SUSPECT = 0.01
_BAR = 40

Plain = Annotated[bool, Option("--plain", help="The dice print bare numbers, at 9600 baud.")]


def parse_pool(text: str) -> tuple[int, int]:
    """`2d6+scatter` is two D6 and one scatter die."""
    counts = {"d6": 0, "scatter": 0}
    for part in "".join(text.lower().split()).split("+"):
        if match := re.fullmatch(r"([1-9]\d{0,3})?(d6|scatter)", part):
            counts[match[2]] += int(match[1] or 1)
        if not match or max(counts.values()) > MAX_POOL:
            raise BadInputError(
                f"Cannot read {text!r} as dice. Write it like 2d6+scatter, with up to {MAX_POOL} of each."
            )
    return counts["d6"], counts["scatter"]


def _thrown(port: Port, d6: int, scatter: int) -> Roll:
    if port.plain and scatter:
        raise BadInputError("Plain dice have no scatter die. Ask for D6 only; a game asks for the arrow on screen.")
    throws: dict[str, Throw] = {}
    requests = [Request(secrets.token_hex(4).upper(), *part) for part in split_pool(d6, scatter)]
    with closing(DiceLink(port, lambda throw: throws.update({throw.request: throw}))) as link:
        for number, request in enumerate(requests, 1):
            link.want(request)
            status = link.status
            while request.id not in throws:
                link.step()
                if status != (status := link.status) and sys.stderr.isatty():
                    print(f"{number} of {len(requests)}: " * (len(requests) > 1) + status, file=sys.stderr)
    mine = [throws[request.id] for request in requests]
    arrows = tuple(Scatter(angle, hit) for throw in mine for hit, angle in throw.scatter)
    return Roll(tuple(face for throw in mine for face in throw.d6), arrows)


def _report_fairness(faces: tuple[int, ...], as_json: bool) -> None:
    counts = [Counter(faces)[face] for face in range(1, 7)]
    statistic = sum((count - len(faces) / 6) ** 2 for count in counts) / (len(faces) / 6)
    chance = float(chdtrc(5, statistic))
    if as_json:
        print(json.dumps({"counts": counts, "chi_square": statistic, "p": chance}))
        return
    for face, count in enumerate(counts, 1):
        print(face, ("#" * round(_BAR * count / max(counts))).ljust(_BAR), count)
    verdict = "They look unfair: check again to be sure." if chance < _SUSPECT else "There is no sign of bias."
    print(f"Chi-square {statistic:.1f}: fair dice are this uneven {chance:.1%} of the time. {verdict}")


def _list_ports(as_json: bool) -> None:
    ports = listed()
    lines = [f"{name}  {about}{'  (likely)' * likely}" for name, about, likely in ports]
    found = [{"port": name, "description": about, "likely": likely} for name, about, likely in ports]
    print(json.dumps({"ports": found}) if as_json else "\n".join(lines) or "No serial ports. Plug the dice in.")


def dice(
    port: Annotated[str | None, Argument(help="Leave it out to list the ports.")] = None,
    roll: Annotated[str, Option(help="The dice to ask for, like 2d6+scatter.")] = "d6",
    check: Annotated[int | None, Option(min=30, max=MAX_POOL, help="Roll so many D6, and test their fairness.")] = None,
    plain: Plain = False,
    as_json: AsJson = False,
) -> None:
    """List serial ports, ask electronic dice for a roll, or check that they are fair."""
    if port is None:
        _list_ports(as_json)
    elif check:
        _report_fairness(_thrown(Port.named(port, plain), check, 0).d6, as_json)
    else:
        result = _thrown(Port.named(port, plain), *parse_pool(roll))
        arrows = [{"hit": die.hit, "angle": die.angle} for die in result.scatter]
        print(json.dumps({"d6": result.d6, "scatter": arrows}) if as_json else result)
