import pytest

from referee.armies.line import read_line
from referee.armies.roster import read_roster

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
