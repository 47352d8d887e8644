"""The `roster` command, which reads an army list."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from calibration.plain_files import read_bytes
from referee.armies.roster import read_roster
from referee.armies.selections import MAX_ROSTER_MB
from referee.cli.options import AsJson
from referee.game.profiles import Guess, Listed
from referee.rules.data_set import CREDIT, CREDIT_URL
from referee.rules.systems.catalogue import RuleSet
from referee.session.remembered.folders import known_units
from tabletop.errors import BadInputError


def _line(unit: Listed) -> str:
    def marked(field: Guess, text: str) -> str:
        return f"{text}?" if field in unit.guessed else text

    figures = (marked("type", unit.type), marked("move_inches", f'move {unit.move_inches:g}"'))
    rules = (rule if rule.startswith("Points") else marked("rules", rule) for rule in unit.rules)
    count = marked("models", str(unit.models))
    return ", ".join([f"{count:>3} {unit.name}", *figures, marked("base", f"base {unit.base}"), *rules])


@contextmanager
def _naming(file: Path) -> Iterator[bytes]:
    """Gives its content, and puts its name to any complaint about that."""
    content = read_bytes(file, MAX_ROSTER_MB)
    try:
        yield content
    except BadInputError as error:
        raise BadInputError(f"{file}: {error}") from error


def roster(
    file: Path,
    rules: Annotated[RuleSet | None, Option(case_sensitive=False, help="The game, for its profiles.")] = None,
    catalogue: Annotated[Path | None, Option(help="A BattleScribe .cat or .catz, whose profiles are kept.")] = None,
    as_json: AsJson = False,
) -> None:
    """Read an army list as text, or a builder's .ros, .rosz or .json file."""
    known = known_units()
    if catalogue:
        if not rules:
            raise BadInputError("Add --rules, to say which game the catalogue is for.")
        with _naming(catalogue) as content:
            print(known.add_catalogue(content, rules), file=sys.stderr)
    with _naming(file) as content:
        army = read_roster(content, rules, known)
    if as_json:
        print(json.dumps(army.model_dump(mode="json", exclude={"format": True, "units": {"__all__": {"sources"}}})))
        return
    for unit in army.units:
        print(_line(unit))
    print(f"{len(army.units)} units, {sum(unit.models for unit in army.units)} models.")
    if any(unit.guessed for unit in army.units):
        print("A ? marks a guess, where the list does not say.")
    for line in army.unread:
        print(f"Not read: {line}")
    for note in army.notes:
        print(note.replace(CREDIT, f"{CREDIT} ({CREDIT_URL})"))
