import pytest

from referee.armies.line import read_line
from referee.armies.roster import read_roster
from tests.benchmarks.wording import meaning, readings

SKULK = "Skulking Horrors of the Outer Dark: move D6 when an enemy ends a move within 9"


@pytest.mark.parametrize("move", ["move 5", 'Move: 5"', "M5", "moves 5 inches"])
@pytest.mark.parametrize("ability", ['Move 6" after shooting', "+2 Move", f"{SKULK}, once per turn", "Extra Move (6)"])
def test_a_typed_ability_is_not_taken_for_the_move(move, ability):
    unit = read_line(f"10 Gaunts, {ability}, {move}, 28mm")
    assert (unit.move_inches, ", ".join(unit.rules)) == (5, ability)


@pytest.mark.parametrize("start", ["  • ", "", "  • Abilities: "])
def test_a_line_under_a_pasted_unit_gives_it_an_ability_and_no_model(start):
    pasted = f"""Gaunts (60 points)
  • 10x Gaunt
     ◦ 10x Claws
{start}{SKULK}, once per turn
  • Move 6"

Warriors (70 points)
{start}Charge after advancing
  • 3x Warrior
     ◦ 3x Talons
"""
    assert [(unit.models, unit.rules) for unit in read_roster(pasted.encode()).units] == [
        (10, (SKULK, "once per turn", "Points (60)")),
        (3, ("Charge after advancing", "Points (70)")),
    ]


@pytest.mark.parametrize("name", ["studied", "held_back"])
def test_typed_phrases_are_read_as_meant_or_refused(name):
    wrong = [(phrase, read) for phrase, meant, read in readings(name) if read != meant]
    assert [read for _, read in wrong] == ["none"], wrong


@pytest.mark.parametrize(
    "phrase",
    [
        *("Run 12", "Run D6", "Advance - 2", "+2 Move after shooting", "deep strike within 6", "Enemy: +1 Move"),
        *("arrives from reserves", "Move 6 after shooting when shot", "Power Surge D3", "no surge D6", "Charge 3D6"),
    ],
)
def test_words_that_could_be_misread_are_refused(phrase):
    assert meaning(phrase) == "none"


@pytest.mark.parametrize(("line", "is_a_rule"), [("  • deepstrike", 1), ('  • Scouts 6"', 1), ("Deep Strike", 0)])
def test_a_bullet_under_a_pasted_unit_may_give_a_named_rule(line, is_a_rule):
    pasted = f"Gaunts (60 points)\n  • 10x Gaunt\n     ◦ 10x Claws\n{line}\n\nWarriors (70 points)\n"
    assert read_roster(pasted.encode()).units[0].rules[:-1] == (line.lstrip(" •"),)[:is_a_rule]
