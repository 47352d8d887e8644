import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from calibration.errors import BadInputError
from referee.armies.line import read_line
from referee.armies.roster import read_roster
from referee.armies.saved import SavedArmies
from referee.armies.selections import MAX_DEPTH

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
        ("Tactical Detachment", 6, "infantry", 5, "25", ("Deep Strike",)),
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
    ],
)
def test_counting_models(selection, models):
    assert [unit.models for unit in read_roster(roster(selection)).units] == [models]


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
        {"name": "Jet", "models": 1, "type": "infantry", "move_inches": 20, "base": "105x70", "rules": ["Points (150)"]}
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
    "not a .ros": b"10 Tactical Marines",
    "no units": roster(),
    "less than or equal to 100": roster(pick("Horde", "model", number=101)),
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
    ],
)
def test_a_unit_in_one_line(line, read):
    unit = read_line(line)
    assert (unit.name, unit.models, str(unit.base), unit.move_inches, unit.type, unit.rules) == read


@pytest.mark.parametrize(
    ("line", "cause"),
    [("Boyz, 6", "Move or the base"), ("0 Boyz", "models"), (", 32mm", "name"), ("Boyz, 2mm", "not a base")],
)
def test_a_line_that_cannot_be_read(line, cause):
    with pytest.raises(BadInputError, match=cause):
        read_line(line)


def test_an_army_of_format_one_opens_beside_a_damaged_one(tmp_path):
    shutil.copy(Path(__file__).parent / "format-1.json", tmp_path)
    (tmp_path / "damaged.json").write_text("{")
    (army,), (problem,) = SavedArmies(tmp_path).all()
    assert (army.units, "damaged.json" in problem) == (read_roster(LEGION).units, True)
