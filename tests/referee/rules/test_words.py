"""What the rules say is in the players' words."""

import ast
import re
from pathlib import Path

import pytest

import referee.rules
from referee.game.commands import JumpTo
from referee.rules.actions import actions_of
from referee.rules.core.ruling import Distance, at_most, why_it_passes
from referee.rules.systems.catalogue import SYSTEMS, rule_name, unknown_ids
from tabletop.shapes import inches
from tests.support.games import Table

ROOT = Path(referee.rules.__file__).parents[2]
RULE_ID = re.compile(r"\b(?:GEN|LI|OA|W3|W7|W10|W11)(?:-[A-Z]+)?-\d+\b")


def texts():
    """All but docstrings."""
    for path in (ROOT / "referee" / "rules").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        yield from (str(n.value) for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)


def test_every_rule_that_is_cited_or_documented_has_a_name():
    manual = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    rules = {*RULE_ID.findall(" ".join([manual, *texts()])), *(f"W{e}-{n}" for e in (10, 11) for n in range(1, 49))}
    assert len(rules) > 250
    assert unknown_ids(rules) == []
    assert all(0 < len(rule_name(rule)) <= 40 and not RULE_ID.search(rule_name(rule)) for rule in rules)


@pytest.mark.parametrize("system", SYSTEMS.values(), ids=SYSTEMS)
def test_no_two_rules_of_a_game_share_a_name(system):
    assert len(set(system.rule_names.values())) == len(system.rule_names)


def test_no_sentence_holds_an_id():
    assert [text for text in texts() if RULE_ID.search(text) and " " in text] == []


@pytest.mark.parametrize(
    ("moved", "words"),
    [(5.9, ""), (6.2, 'Within your 0.25" margin'), (6.81, 'Too close to call: the camera may be 0.6" out'), (7, "")],
)
def test_only_what_is_within_the_leeway_is_said_to_be(moved, words):
    ruling = at_most(inches(6), Distance(inches(moved), inches(0.6)), "GEN-2", "Moved {}").eased(inches(0.25))
    assert why_it_passes([ruling], inches(0.25)) == words


@pytest.mark.parametrize("rules", SYSTEMS)
def test_a_special_move_is_picked_by_what_the_rule_lets_the_unit_do(rules):
    listed = {action.id for action in actions_of(SYSTEMS[rules]).values() if action.listed}
    assert listed & {"special_move", "reaction", "extra_move", "surge", "free_move"} == {"special_move"}
    table = Table(rules=rules)
    table.put((50, 40))
    unit = table.unit("Blue", 0, (10, 10))
    table.do(JumpTo(round=1, phase="movement"))
    table.move(t2=(40, 10))
    assert table.state.faults or table.last.amber
    table.act("special_move", unit, "free_move")
    assert not table.state.faults
    assert table.state.last_call("move", unit).text == 'Was set up again, moving 30"'
