import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from referee.armies.figures import FIGURES
from referee.armies.line import read_line
from referee.armies.roster import read_roster
from referee.armies.saved import SavedArmies
from referee.armies.selections import MAX_DEPTH
from tabletop.errors import BadInputError

SHARED = Path(__file__).resolve().parents[3].parent / "shared" / "rosters"


def pick(name, kind, *inside, number=1, move=None, rules=(), categories=()):
    def listed(many, one, names):
        return f"<{many}>{''.join(f'<{one} name={name!r}/>' for name in names)}</{many}>"

    stats = f'<characteristics><characteristic name="Move">{move}</characteristic></characteristics>'
    profiles = f'<profiles><profile name="{name}" typeName="Detachment">{stats}</profile></profiles>' * bool(move)
    parts = profiles + listed("rules", "rule", rules) + listed("categories", "category", categories)
    parts += f"<selections>{''.join(inside)}</selections>"
    return f'<selection name="{name}" type="{kind}" number="{number}">{parts}</selection>'


def roster(*selections, game="Legions Imperialis"):
    force = f"<force><forces><force><selections>{''.join(selections)}</selections></force></forces></force>"
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<roster name="Ours" gameSystemName="{game}" xmlns="urn:roster">'
    return f"{head}\n<forces>{force}</forces></roster>".encode()


def zipped(content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        archive.writestr("other name.ros", content)
    return buffer.getvalue()


RHINO = pick("Rhino", "model", number=2, move='9"', rules=["Transport (2)"], categories=["Vehicle (2)"])
LEGION = roster(
    pick("Allegiance", "upgrade", pick("Loyalist", "upgrade")),
    pick(
        "  Tactical\u00a0Detachment",
        "unit",
        pick(
            "Legionaries",
            "model",
            number=4,
            move='5"',
            rules=["Deep  Strike", "Steadfast"],
            categories=["Infantry (1)"],
        ),
        pick(
            "2 Legionaries",
            "upgrade",
            pick("Legionaries", "model", pick("Bolters", "upgrade", rules=["Outflank"]), number=2),
        ),
        pick("Rhino Detachment", "unit", RHINO),
    ),
)


@pytest.mark.parametrize("content", [LEGION, zipped(LEGION), b"\xef\xbb\xbf\r\n" + LEGION.replace(b"\n", b"\r\n")])
def test_stands_in_wrappers_and_a_nested_transport(content):
    units = [(u.name, u.models, u.type, u.move_inches, str(u.base), u.rules) for u in read_roster(content).units]
    assert units == [
        ("Tactical Detachment", 6, "infantry", 5, "25", ("Deep Strike", "Steadfast")),
        ("Rhino Detachment", 2, "vehicle", 9, "hull:45x28", ("Transport (2)",)),
    ]


@pytest.mark.parametrize(
    ("selection", "models"),
    [
        (pick("Captain", "unit", pick("Sword", "upgrade", number=2), move=6), 1),
        (pick("Captain", "model", pick("Captain", "model", move=6)), 1),
        (pick("Captain", "model", pick("Drone", "model", number=2, move=8), move=6), 3),
        (pick("Tank", "upgrade", pick("Tank", "upgrade", move=12, categories=["Transport"])), 1),
        (pick("Biker", "unit", pick("Biker with Sword", "upgrade", number=3), pick("Sword", "upgrade"), move=14), 3),
        (pick("Pilot", "unit", pick("Ace", "model", move=6), pick("Pilot with Flare", "upgrade", number=2), move=6), 3),
        (pick("Pilot", "unit", pick("Pilot", "model", number=4), pick("Pilot Helmets", "upgrade"), move=6), 4),
        (pick("Hound", "model", pick("Alpha", "model", move=9), pick("Hound", "model", number=4), move=9), 5),
    ],
)
def test_counting_models(selection, models):
    assert [unit.models for unit in read_roster(roster(selection)).units] == [models]


def test_a_transport_inside_a_retinue_is_its_own_unit():
    carrier = pick("Mule", "model", move=12, rules=["Transport (10)"], categories=["Vehicle"])
    retinue = pick("Guard", "unit", pick("Guard", "model", number=4, move=6), carrier)
    units = read_roster(roster(pick("Lord", "model", retinue, move=6, categories=["Infantry"]), game="Large")).units
    assert [(unit.name, unit.models, unit.type, unit.rules) for unit in units] == [
        ("Lord", 5, "infantry", ()),
        ("Mule", 1, "vehicle", ("Transport (10)",)),
    ]


def test_a_capacity_in_a_sentence_and_the_rules_of_the_current_edition():
    said = [{"name": "Capacity", "$text": "This model has a transport capacity of 11 Wardens."}]
    unit = {"name": "Mule", "type": "model", "profiles": [{"typeName": "Transport", "characteristics": said}]}
    unit["rules"] = [{"name": name} for name in ('Scouts 9"', "Hover", "Assault Ramp", "Deadly Demise D3")]
    (mule,) = read_roster(json.dumps({"roster": {"forces": [{"selections": [unit]}]}}).encode()).units
    assert mule.rules == ("Assault Ramp", "Hover", "Scouts (9)", "Transport (11)")
    assert (mule.type, mule.guessed) == ("vehicle", ("base", "move_inches", "type"))


def test_a_bunker_is_no_infantry():
    (keep,) = read_roster(roster(pick("Keep", "model", move="-", categories=["Fortification"]), game="Large")).units
    assert (keep.type, keep.move_inches, keep.rules, keep.guessed) == ("vehicle", 0, ("Fortification",), ("base",))


def test_new_recruit_with_a_base_and_points(referee, tmp_path):
    stats = [{"name": "M", "$text": '20+"'}, {"name": "Base", "$text": "105x70mm"}, {"name": "SV"}]
    unit = {
        "name": "J\x1bet",
        "type": "model",
        "profiles": [{"typeName": "Unit", "characteristics": stats}],
        "costs": [{"name": "pts", "value": 150}],
    }
    (file := tmp_path / "list.txt").write_text(
        json.dumps({"roster": {"forces": [{"selections": [unit]}]}}), "utf-8-sig"
    )
    assert json.loads(referee("roster", file, "--json"))["units"] == [
        {"name": "Jet", "models": 1, "type": "vehicle", "move_inches": 20, "base": "105x70"}
        | {"rules": ["Aircraft", "Points (150)"], "guessed": []}
    ]


@pytest.mark.skipif(not SHARED.exists(), reason="other people's rosters are not in this repository")
def test_rosters_as_players_export_them():
    for name, units in json.loads((SHARED / "truth.json").read_text()).items():
        assert [[unit.name, unit.models] for unit in read_roster((SHARED / name).read_bytes()).units] == units


BAD = {
    "over the limit of 10 MB": zipped(b" " * 30_000_000),
    "zipped the usual way": zipped(LEGION, zipfile.ZIP_BZIP2),
    "damaged": zipped(LEGION)[:200],
    "entities": b'<!DOCTYPE r [<!ENTITY a "aaaa">]><roster name="&a;"/>',
    "nested": b"<roster>" * (MAX_DEPTH + 1),
    "elements": b"<roster>" + b"<a/>" * 200_001,
    "200000 elements.": b'{"roster": {"forces": [' + b"{}," * 200_000 + b"{}]}}",
    "recursion": b'{"roster":' + b'{"forces":[' * 5000,
    "catalogue": b"<catalogue/>",
    "not a .ros": b"<roster><forces>",
    "no units": roster(),
    "100 or less": roster(pick("Horde", "model", number=101)),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_roster_is_refused_with_its_cause(refusal, tmp_path, cause):
    (file := tmp_path / "list.rosz").write_bytes(BAD[cause])
    assert cause in refusal("roster", file)


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("10 Tactical Squad, 32mm, move 6, Deep Strike", ("Tactical Squad", 10, "32", 6, "infantry", ("Deep Strike",))),
        (" 3x  Outriders ; BIKES; 90 x 52 MM; 12\u201d,", ("Outriders", 3, "90x52", 12, "bike", ())),
        (
            "Thallax x4, M7, 25, Cybernetica Cortex (Advance, Charge)",
            ("Thallax", 4, "25", 7, "infantry", ("Cybernetica Cortex (Advance, Charge)",)),
        ),
        ("Rhino, Vehicle, Hull 115x75, Move: 12in, Magos", ("Rhino", 1, "hull:115x75", 12, "vehicle", ("Magos",))),
        ("Boyz (20), 28.5mm base", ("Boyz", 20, "28.5", None, "infantry", ())),
        ("Tactical Squad, 10 models, 28,5mm, move 6,5", ("Tactical Squad", 10, "28.5", 6.5, "infantry", ())),
        ('Boyz x10,32,5"', ("Boyz", 10, "32", 5, "infantry", ())),
        ("Phalanx 3, 40mm round, movement 6, jump troops", ("Phalanx 3", 1, "40", 6, "jump", ())),
        ("Scouts (5 models) (70 pts), 75 x 42 oval base", ("Scouts", 5, "75x42", None, "infantry", ("Points (70)",))),
        ('Rhino, tank, 12"', ("Rhino", 1, "hull:115x75", 12, "vehicle", ())),
        ('Jet, Tank, M 20+", 120x92 hull', ("Jet", 1, "hull:120x92", 20, "vehicle", ("Aircraft",))),
    ],
)
def test_a_unit_in_one_line(line, read):
    unit = read_line(line)
    assert (unit.name, unit.models, str(unit.base), unit.move_inches, unit.type, unit.rules) == read


@pytest.mark.parametrize(
    "line",
    [
        "10 Boyz 25mm move 5 Deep Strike",
        "Boyz x10 - 25mm - M5, Deep Strike",
        '10xBoyz (M 5", 25mm) Deep Strike',
        'Boyz\t10\t25mm\t5"\tDeep Strike',
        '| Boyz | 10 | 25 mm | 5" | Deep Strike |',
        '- x10 Boyz: 25mm bases / 5", Deep Strike.',
        '1. Boyz, 10 models 25mm 5", Deep Strike',
    ],
)
def test_a_line_needs_no_commas_between_its_figures(line):
    assert read_line(line) == read_line("10 Boyz, 25mm, move 5, Deep Strike")


@pytest.mark.parametrize("rule", ["Move 6 after shooting", "Move 6 after fighting", '6" aura', 'Scouts 6"'])
def test_a_figure_in_a_rule_is_not_the_units_move(rule):
    unit = read_line(f"M4 Sherman, 80mm, {rule}")
    assert (unit.name, unit.move_inches, unit.rules) == ("M4 Sherman", None, (rule,))


def test_typed_units_can_be_pasted_together():
    typed = 'Da Ladz\n\nHQ:\nWarboss, 50mm, 5", 65 pts\n10 Boyz 25mm move 6 (85 points)\nNobz, 5\nTrukk'
    army = read_roster(typed.encode())
    read = [(unit.name, unit.models, str(unit.base), unit.move_inches) for unit in army.units]
    assert read[:2] == [("Warboss", 1, "50", 5), ("Boyz", 10, "25", 6)]
    assert (army.name, read[2][0], army.unread) == ("Da Ladz", "Trukk", ("Nobz, 5",))


@pytest.mark.parametrize(
    "sheet",
    [
        "Unit\tModels\tBase\tMove\tRules\tNotes\nBoyz\t10\t28.5\t5\tDeep Strike, Fly\tpainted\n\t\t\t\t\t",
        'My army,,\nQty,Name,M,Base (mm),Rules\n10,Boyz,"5""",28.5,"Deep Strike, Fly"',
        "Unit;Models;Base;Move;Rules\nBoyz;10,0;28,5;5;Deep Strike, Fly\nTotal;10;;;",
    ],
)
def test_a_spreadsheet_is_read_by_its_headings(sheet):
    (unit,) = read_roster(sheet.encode(), "w7").units
    read = (unit.name, unit.models, str(unit.base), unit.move_inches, unit.rules)
    assert read == ("Boyz", 10, "28.5", 5, ("Deep Strike", "Fly"))
    assert unit.guessed == ("type",)


def test_a_line_under_a_priced_unit_is_no_unit():
    (unit,) = read_roster(b'Scouts (70 points)\nProfile: M 6"\nRifle: range 24"').units
    assert unit.name == "Scouts"


def test_a_pasted_list_needs_no_points():
    units = read_roster(b"Warboss\n20 Boyz\nNobz x5", "w11").units
    assert [(unit.name, unit.models, unit.guessed) for unit in units] == [
        ("Warboss", 1, ()),
        ("Boyz", 20, ()),
        ("Nobz", 5, ()),
    ]
    with pytest.raises(BadInputError, match="No unit was found"):
        read_roster(b"20x Boyz\n  19x Slugga\n  19x Choppa")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Boyz, 6", "Move or its models"),
        ("2x10 Boyz", "write 10 Boyz once for each"),
        ("0 Boyz", "Models: it must be 1 or more"),
        (", 32mm", "Name: it is empty"),
        ("Boyz, 2mm", "not a base"),
        ("Intercessor Squad (80)", "points or its models"),
        ("10 Boyz, 20 models", "both 10 and 20 models"),
    ],
)
def test_a_line_that_cannot_be_read(line, cause):
    with pytest.raises(BadInputError, match=cause):
        read_line(line)


def test_an_army_of_format_one_opens_beside_a_damaged_one(tmp_path):
    shutil.copy(Path(__file__).parent / "format-1.json", tmp_path)
    (tmp_path / "damaged.json").write_text("{")
    (army,), (problem,) = SavedArmies(tmp_path).all()
    stored = json.loads((tmp_path / "format-1.json").read_text())["units"]
    confirmed = {"guessed": [], "sources": dict.fromkeys(FIGURES, "typed")}
    assert [unit.model_dump(mode="json") for unit in army.units] == [unit | confirmed for unit in stored]
    assert "damaged.json" in problem
