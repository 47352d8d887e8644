"""From an empty table that the camera is watching, in 11th edition, to round 1."""

from itertools import count

from playwright.sync_api import expect

from referee.game.commands import Begin, Sight
from tabletop.shapes import Base, inches
from tabletop.tracks import Track
from tests.support.games import Table, at
from tests.support.pages import LAPTOP, press, says, tap

COUNTER = "window.taps = 0; addEventListener('pointerdown', () => taps++, true);"
BLUE = """Harbour Watch (700 points)

Space Marines
Gladius Task Force
Incursion (1000 points)

CHARACTERS

Captain in Terminator Armour (95 points)
  • Warlord
  • 1x Relic weapon
  • 1x Storm bolter

BATTLELINE

Intercessor Squad (80 points)
  • 1x Intercessor Sergeant
     ◦ 1x Bolt rifle
  • 4x Intercessor
     ◦ 4x Bolt rifle

OTHER DATASHEETS

Aggressor Squad (100 points)
  • 1x Aggressor Sergeant
     ◦ 1x Flamestorm gauntlets
  • 2x Aggressor
     ◦ 2x Flamestorm gauntlets

Redemptor Dreadnought (205 points)
  • 1x Macro plasma incinerator
  • 1x Redemptor fist

Hellblaster Squad (220 points)
  • 1x Hellblaster Sergeant
     ◦ 1x Plasma incinerator
  • 9x Hellblaster
     ◦ 9x Plasma incinerator
"""
RED = """+++++++++++++++++++++++++++++++++++++++++++++++
+ FACTION KEYWORD: Xenos - Necrons
+ DETACHMENT: Awakened Dynasty
+ TOTAL ARMY POINTS: 445pts
+++++++++++++++++++++++++++++++++++++++++++++++

Char1: 1x Overlord (85 pts): Warlord, Overlord's blade, Tachyon arrow
10x Necron Warriors (90 pts): 10 with Close combat weapon, Gauss flayer
3x Skorpekh Destroyers (90 pts): 3 with Skorpekh hyperphase weapons
3x Canoptek Scarab Swarms (40 pts): 3 with Feeder mandibles
1x Canoptek Doomstalker (140 pts): Doomsday blaster, Doomstalker limbs, Twin gauss flayer
"""
# Each unit as it is put down: its base in millimetres, and how many. Blue's Captain stays in reserve.
DEPLOYED = (
    {
        "Intercessor Squad": (32, 5),
        "Aggressor Squad": (40, 3),
        "Redemptor Dreadnought": (90, 1),
        "Hellblaster Squad": (32, 10),
    },
    {
        "Necron Warriors": (32, 10),
        "Skorpekh Destroyers": (50, 3),
        "Canoptek Scarab Swarms": (40, 3),
        "Overlord": (40, 1),
        "Canoptek Doomstalker": (90, 1),
    },
)


def paste(page, army, text):
    press(page, army)
    expect(page.locator("#army")).to_be_visible()
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+V")
    expect(page.locator("#army .listed li")).to_have_count(5)
    expect(page.locator("#army :is(.guess, .unread)")).to_have_count(0)
    press(page, "Use this army")
    expect(page.locator("#army")).to_have_count(0)


def test_two_pasted_lists_and_a_mission_reach_round_1_in_ten_taps(served, browse):
    table = Table(rules="w11")
    table.do(Begin(size=(inches(60), inches(44))))
    table.put()
    access = served(table)
    page = browse(access.link(), LAPTOP, COUNTER)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    paste(page, "Blue's army", BLUE)
    paste(page, "Red's army", RED)
    press(page, "Set up a tournament mission", "Take and Hold")
    says(page, "#step", "Red's force disposition")
    press(page, "Take and Hold", "Dawn of War")
    says(page, "#step", "Tap where Blue deploys")
    tap(page, *at(30, 2).centre)
    says(page, "#rulings", "Blue plays")
    ids = count(1)
    for y, army in zip((3, 39), DEPLOYED, strict=True):
        for x, (size, models) in zip((3, 20, 35, 45, 55), army.values(), strict=False):
            places = (
                at(x + n % 5 * (size / 25.4 + 0.5), y + n // 5 * 2, Base(size, size), error=1) for n in range(models)
            )
            access.game.submit(Sight(tracks=tuple(Track(next(ids), place) for place in places)))
    press(page, "Start round 1")
    says(page, "#turn", "Round 1")
    assert page.evaluate("taps") <= 10
    state = access.game.state
    assert all(unit.move for unit in state.units.values())
    assert {s.unit.name: len(s.models) for s in state.squads if s.models} == {
        name: models for army in DEPLOYED for name, (_, models) in army.items()
    }
