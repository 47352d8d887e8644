"""Lists as text. These are our own, laid out as each builder lays its out."""

import json
import re
from pathlib import Path

import pytest

from referee.armies.roster import read_roster
from tabletop.errors import BadInputError

APP = """GameNight Shift (1,015 points)

Void Wardens
Incursion (1,000 points)
Picket Line (2 Detachment Points)

Attached Unit 1

Warden Zo\u00eb (95 points)
* Attached as: Leader (Character)
  * 1x Sabre
    2x Pistol
  * Enhancement: Old Map (+15 pts)

Pickets (160 points)
* Attached as: Bodyguard (Battleline)
  * 1x Picket Chief
    * 1x Sabre
      1x Pistol
  * 9x Picket
    * 9x Rifle

CHARACTERS

Lone Sniper (70 points)
  * 1x Long rifle

DEDICATED TRANSPORTS

Mule (90 points)
  * 2x Gun
    1x Tracks

OTHER DATASHEETS

Outrider Bikes (600 points)
  * 3x Outrider
    * 3x Lance

Exported with App Version: v9 (1), Data Version: v2
""".replace("*", "\u2022")
UNITS = [("Warden Zo\u00eb", 1), ("Pickets", 10), ("Lone Sniper", 1), ("Mule", 1), ("Outrider Bikes", 3)]


def counts(text, encoding="utf-8"):
    return [(unit.name, unit.models) for unit in read_roster(text.encode(encoding)).units]


VARIANTS = {
    "as exported": APP,
    "from Windows": "\ufeff" + APP.replace("\n", "\r\n"),
    "tabs": APP.replace("  ", "\t"),
    "hard spaces": APP.replace(" ", "\u00a0"),
    "dashes": APP.replace("\u2022", "-"),
    "hollow bullets": re.sub(r"(?m)^ {4,}\u2022? ?", "  \u25e6 ", re.sub(r"(?m)^ {4}(?=\d)", "  \u2022 ", APP)),
    "indents stripped": re.sub(r"(?m)^ +", "", APP),
    "no empty lines": APP.replace("\n\n", "\n"),
    "square brackets": re.sub(r"\(([\d,]+) points\)", r"[\1pts]", APP),
    "German": APP.replace("points", "Punkte").replace("1,0", "1.0").replace("Incursion", "Einfall"),
    "in a chat's code block": f"```\n{APP}```",
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_app_s_list_however_it_was_passed_on(variant):
    assert counts(VARIANTS[variant]) == UNITS


def test_a_list_saved_by_notepad_as_unicode():
    assert counts(APP, "utf-16") == UNITS


def test_leaders_transports_and_guesses():
    army = read_roster(APP.encode())
    warden, pickets, sniper, mule, bikes = army.units
    assert (army.name, warden.rules, sniper.rules) == (
        "GameNight Shift",
        ("Leader (Pickets)", "Points (95)"),
        ("Points (70)",),
    )
    assert (mule.type, mule.rules[0], bikes.type) == ("vehicle", "Transport (12)", "bike")
    assert pickets.guessed == ("base", "move_inches", "rules", "type")
    assert "models" in read_roster(VARIANTS["indents stripped"].encode()).units[1].guessed


TOURNAMENT = """++++++++
+ TOTAL ARMY POINTS: 415pts
+ ENHANCEMENT: Old Map (on Char1: Warden)
++++++++
Char1: 1x Warden (95 pts): Warlord, Sabre
Enhancement: Old Map (+15 pts)
10x Pickets (160 pts)
\u2022 9x Picket
    9 with Rifle
\u2022 1x Picket Chief: Sabre
2x Hounds (60 pts): 2 with Teeth
"""
MARKDOWN = """Void Wardens - GameNight Shift - [315 pts]
# ++ Army Roster ++ [315 pts]
## Character [95 pts]
Warden [95 pts]: Warlord, 2x Pistol
## Battleline [220 pts]
Pickets [160 pts]:
\u2022 1x Picket Chief: Sabre
\u2022 9x Picket: Rifle
Hounds [60 pts]:
\u2022 2x Hound: Teeth
"""
BATTLESCRIBE = """++ Patrol Detachment (Void Wardens) [16 PL, 315pts] ++
+ HQ +
Warden [5 PL, -1CP, 95pts]: Sabre
+ Troops +
Pickets [8 PL, 160pts]
. 9x Picket: 9x Rifle
. Picket Chief [10pts]
. . Sabre
Hounds [3 PL, 60pts]
. 2x Hound: 2x Teeth
++ Total: [16 PL, 315pts] ++
"""
BY_HAND = "HQ\n- Warden - 95 pts\nTroops\n- Pickets x10 - 160 pts\n- Hounds (2), 60 points"


@pytest.mark.parametrize("text", [TOURNAMENT, MARKDOWN, BATTLESCRIBE, BY_HAND])
def test_other_builders(text):
    assert counts(text) == [("Warden", 1), ("Pickets", 10), ("Hounds", 2)]
    assert read_roster(text.encode()).units[0].rules == ("Leader", "Points (95)")


def test_a_colon_in_a_name_a_remark_after_the_points_and_a_total_at_the_end():
    text = "1x Warden (95 pts) - proxied\nTeam: Alpha (60 pts)\n- 5x Agent: Knife\nRelic: Map (5 pts)\nTotal: 160 pts"
    assert counts(text) == [("Warden", 1), ("Team: Alpha", 5)]


LEGION = """Iron Tide
List total: 257 points
Main faction: Legiones Astartes
Iron Hands, Demi-Company, 257pts
Formation Strength: 12
HQ: Legion Command (1), 25pts
Core: Tactical Detachment (6), 47pts
2 Tactical Legionaries 12pts
Transport: Rhino Detachment (3), 30pts
x3
Pintle: Havoc launcher 5pts
Support: Dreadnought Talon (4), 70pts
Air Support: Interceptor Squadron (1), 85pts
"""


def test_legion_builder():
    army = read_roster(LEGION.encode())
    assert army.name == "Iron Tide"
    assert [(unit.name, unit.models, unit.type, str(unit.base), unit.rules[:-1]) for unit in army.units] == [
        ("Legion Command", 1, "infantry", "25", ("Commander",)),
        ("Tactical Detachment", 6, "infantry", "25", ()),
        ("Rhino Detachment", 3, "vehicle", "hull:45x28", ("Transport (2)",)),
        ("Dreadnought Talon", 4, "walker", "32", ()),
        ("Interceptor Squadron", 1, "vehicle", "hull:45x28", ("Flyer",)),
    ]


def test_the_command_marks_each_guess(referee, tmp_path):
    (file := tmp_path / "list.txt").write_text(TOURNAMENT, "utf-8")
    assert ' 10 Pickets, infantry?, move 6"?, base 32?, Points (160)' in referee("roster", file).splitlines()


BAD = {
    "No unit was found": b"Dear Sam,\nsee you on Friday.",
    "UTF-8": APP.encode("cp1252"),
    "5000 lines": b"a\n" * 5001,
    "at most 200": b"1x Grot (5 pts)\n" * 201,
    "Grots cannot be played. Models": b"500x Grots (5 pts)",
}


@pytest.mark.parametrize("cause", BAD)
def test_text_that_is_no_army(cause):
    with pytest.raises(BadInputError, match=cause):
        read_roster(BAD[cause])


AWKWARD = Path(__file__).parent / "awkward"


@pytest.mark.parametrize(("name", "models"), json.loads((AWKWARD / "counts.json").read_text()).items())
def test_lists_that_once_lost_or_gained_units(name, models):
    roster = read_roster((AWKWARD / name).read_bytes())
    assert ([unit.models for unit in roster.units], roster.unread) == (models, ())


@pytest.mark.parametrize("name", ["french.txt", "ruled-headings.txt"])
def test_who_leads_whom_in_other_layouts(name):
    leader, led, _ = read_roster((AWKWARD / name).read_bytes()).units
    assert (leader.rules[0], len(led.rules)) == (f"Leader ({led.name})", 1)


@pytest.mark.parametrize("limit", ["Strike Force (500 points)", "Fuerza de choque (1.000 puntos)"])
def test_a_list_over_its_limit_gains_no_unit(limit):
    roster = read_roster(APP.replace("Incursion (1,000 points)", limit).encode())
    assert ([(unit.name, unit.models) for unit in roster.units], roster.notes) == (UNITS, ())


def test_subtotals_are_no_units():
    text = "Warden + Pickets (255 pts)\nWarden (95 pts)\n10x Pickets (160 pts)\nVehicles (90 pts)\nMule (90 pts)"
    assert counts(text) == [("Warden", 1), ("Pickets", 10), ("Mule", 1)]


def test_what_looks_like_a_unit_and_was_not_read_is_shown_and_the_total_is_checked():
    text = "Warden (95 pts)\n10x Pickets\nHounds 60 pts or so\nMule (90 pts)\nRhino\nTotal: 420 pts"
    roster = read_roster(text.encode(), "w11")
    assert [(unit.name, unit.models) for unit in roster.units] == [("Warden", 1), ("Mule", 1)]
    assert roster.unread == ("10x Pickets", "Hounds 60 pts or so", "Rhino")
    assert "420 points, and the units that were read come to 185" in roster.notes[0]
    assert read_roster(f"{LEGION}Core: Lost Detachment, 40pts".encode()).unread == ("Core: Lost Detachment, 40pts",)
