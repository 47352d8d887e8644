"""The `doctor` command, which says whether this computer can referee a game."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from calibration.plain_files import write_bytes
from referee.cli.dice import Plain
from referee.cli.machine_checks import Finding, camera_findings, dice_findings, disk_findings, speed_findings, versions
from referee.cli.options import AsJson
from tabletop.errors import BadInputError

_MARKS = {True: "ok", False: "FIX", None: "note"}
_HEADING = "Table Referee: a check of this computer"


def _line(finding: Finding, text: str) -> str:
    return f"{_MARKS[finding.ok]:<4}  {finding.topic}: {text}"


def _refuse_to_replace(report: Path) -> None:
    """Only an earlier report is written over."""
    try:
        with report.open("rb") as earlier:
            start = earlier.read(len(_HEADING))
    except OSError:  # there is none, or else writing it will say what is wrong
        return
    if start not in (b"", _HEADING.encode()):
        raise BadInputError(f"{report} is not a report, and would be lost. Choose another name with --report.")


def doctor(
    camera: Annotated[str | None, Option(help="The camera to try, if not the one last chosen.")] = None,
    dice: Annotated[str | None, Option(help="The dice's serial port, if not the one remembered.")] = None,
    plain: Plain = False,
    report: Annotated[Path, Option(help="Where to write the report.")] = Path("referee-report.txt"),
    as_json: AsJson = False,
) -> None:
    """Try this computer's camera, dice, disk and speed, and write a report to attach to a bug."""
    _refuse_to_replace(report)
    findings = []
    for check in (disk_findings(), camera_findings(camera), dice_findings(dice, plain), speed_findings()):
        for finding in check:
            findings.append(finding)
            if not as_json:
                print(_line(finding, finding.private or finding.text), flush=True)
    software = versions()
    lines = [_HEADING, "", *(_line(each, each.text) for each in findings), ""]
    lines += [f"{name} {version}" for name, version in software.items()]
    write_bytes(report, "".join(f"{line}\n" for line in lines).encode())
    if as_json:
        told = [{"topic": each.topic, "ok": each.ok, "text": each.text} for each in findings]
        print(json.dumps({"findings": told, "versions": software}))
    else:
        print(f"Wrote {report}. It holds no names, addresses, paths or pictures.")
    if any(finding.ok is False for finding in findings):
        raise Exit(1)
