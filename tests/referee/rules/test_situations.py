import json
import random
import re
import tomllib
from pathlib import Path

import pytest

from referee.rules.core.house import HouseRules

SITUATIONS = sorted((Path(__file__).parent.parent / "situations").glob("*.json"))


def as_written(_situation):
    pass


def mirrored(situation):
    def flip(*points):
        for point in filter(None, points):
            point[0] = situation["table"][0] - point[0]

    action = situation["action"]
    flip(action.get("aim"), situation["expect"].get("lands"), *action.get("to", []), *action.get("placed", []))
    flip(*(marker["at"] for marker in situation.get("markers", [])))
    flip(*(corner for piece in situation.get("terrain", []) for corner in piece["outline"]))
    for model in (model for unit in situation["units"] for model in unit["models"]):
        flip(model.get("at"))
        model["angle"] = -model.get("angle", 0)
    for die in situation.get("dice", []):
        if isinstance(die, dict):
            die["scatter"] = 180 - die["scatter"]


def reordered(situation):
    chance = random.Random(0)
    for each in (situation["units"], situation["action"].get("placed", []), *(u["models"] for u in situation["units"])):
        chance.shuffle(each)


@pytest.fixture
def judge(referee, tmp_path):
    def answer(situation, *options):
        (tmp_path / "case.json").write_text(json.dumps(situation))
        return json.loads(referee("judge", tmp_path / "case.json", "--json", *options))

    return answer


@pytest.mark.parametrize("change", [as_written, mirrored, reordered])
@pytest.mark.parametrize("path", SITUATIONS, ids=lambda path: path.stem)
def test_situations(judge, path, change):
    situation = json.loads(path.read_text())
    change(situation)
    expected = situation.pop("expect")
    answer, rules = judge(situation), expected.pop("rules", None)
    assert not rules or set(rules) & set(answer["rules"])
    if "lands" in expected:
        expected["lands"] = pytest.approx(expected["lands"], abs=0.04)
    assert {key: answer[key] for key in expected} == expected


def case(name):
    return json.loads(next(path for path in SITUATIONS if path.stem == name).read_text())


@pytest.mark.parametrize(
    ("models", "x", "outcome"), [(7, 1.39, "arrived"), (7, 1.35, "delayed"), (5, 0.51, "arrived"), (6, 0.51, "delayed")]
)
def test_w7_ds_3_rings_fit_at_their_best_turn_and_a_part_ring_on_any_side(judge, models, x, outcome):
    situation = case("w7-full-ring-does-not-fit")
    situation["units"][0]["models"] = [{"base": "25.4"}] * models
    situation["action"]["aim"] = [x + 5, 24]
    assert judge(situation)["outcome"] == outcome


@pytest.mark.parametrize(("placed", "verdict"), [([[31, 20], [29, 20]], "legal"), ([[31, 20], [32, 20]], "illegal")])
def test_w7_ds_3_a_ring_is_filled_before_the_next(judge, placed, verdict):
    situation = case("w7-scatter-arrives") | {"dice": [{"scatter": 0, "hit": True}, 1, 1]}
    situation["units"][0]["models"] = [{"base": "25.4"}] * 3
    situation["action"] |= {"aim": [30, 20], "placed": placed}
    assert judge(situation)["verdict"] == verdict


def test_oa_dd_3_a_lead_that_scatters_somewhere_illegal_dies_alone(judge):
    situation = case("oa-disrupted-drop-scatters") | {"dice": [{"scatter": 0}, 6, 6]}
    situation["action"]["placed"] = [[38, 20], [38, 22]]
    assert judge(situation).items() >= {"verdict": "legal", "outcome": "arrived", "destroyed": 1}.items()


@pytest.mark.parametrize(("right", "destroyed"), [(19.8, 0), (42, 1)])
def test_w3_bk_2_bikes_roll_only_if_they_cannot_skirt_the_wood(judge, right, destroyed):
    situation = case("w3-bikes-cross-wood")
    situation["terrain"][0]["outline"] = [[2, 14], [right, 14], [right, 17], [2, 17]]
    assert judge(situation)["destroyed"] == destroyed


def test_an_objective_is_too_close_to_call_only_if_the_doubt_matters(judge):
    situation = case("oa-objective-exactly-3") | {"error": 0.05}
    assert judge(situation)["verdict"] == "too_close"
    situation["units"][1]["models"].append({"base": "25", "at": [20, 23]})
    assert judge(situation)["verdict"] == "legal"


def test_mixed_bases_may_end_in_any_order(judge):
    situation = case("w7-coherency-long-chain")
    situation["units"][0]["models"] = [{"base": "60", "at": [20, 10]}, {"base": "25", "at": [23, 10]}]
    situation["action"]["to"] = [[23, 15.9], [20, 15.9]]
    assert judge(situation)["verdict"] == "legal"


def test_house_rules_change_a_ruling(judge, tmp_path):
    (tmp_path / "house.toml").write_bytes("\ufeff[LI]\r\nCoherency = '2.5\"'\r\n".encode())
    assert judge(case("li-coherency-split-pairs"), "--house-rules", tmp_path / "house.toml")["verdict"] == "legal"


def test_a_misspelt_house_rule_is_named(refusal, tmp_path):
    (tmp_path / "house.toml").write_text("[li]\ncoherancy = 3")
    assert "li.coherancy: there is no such setting" in refusal(
        "judge", SITUATIONS[0], "--house-rules", tmp_path / "house.toml"
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"dice": [4]}, "a scatter die, then 1 D6"),
        ({"dice": [{"scatter": 0}, 7]}, "dice.#2"),
        ({"rules": "w3"}, "has no deep_strike"),
        ({"action": {"do": "move", "unit": "Nobody"}}, "0 units are named 'Nobody'"),
    ],
)
def test_a_situation_that_cannot_be_judged_says_why(refusal, tmp_path, change, cause):
    (tmp_path / "case.json").write_text(json.dumps(case("li-aim-exactly-2") | change))
    assert cause in refusal("judge", tmp_path / "case.json")


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (Path(__file__).parents[3] / "docs" / page).read_text("utf-8"), re.S)[
        1
    ]


def test_the_manual_lists_every_house_rule_with_its_default():
    assert tomllib.loads(example("rules.md", "toml")) == HouseRules().model_dump(mode="json")


def test_the_manuals_situation(judge):
    assert judge(json.loads(example("commands.md", "json"))).items() >= {"verdict": "legal", "lands": [37, 30]}.items()


def looking(y, **more):
    squad = {"name": "Squad", "side": 0, "models": [{"base": "25.4", "at": [30, y]}]}
    quarry = {"name": "Quarry", "side": 1, "models": [{"base": "25.4", "at": [30, 30]}]} | more
    ruin = {"kind": "ruin", "outline": [[26, 28], [34, 28], [34, 34], [26, 34]]}
    action = {"do": "sight", "unit": "Squad", "target": "quarry"}
    return {"rules": "w11", "table": [60, 44], "terrain": [ruin], "units": [squad, quarry], "action": action}


@pytest.mark.parametrize(("y", "status", "seeing"), [(14, [], 1), (13.99, [], 0), (5, ["Fired"], 1)])
def test_w11_44_sight_of_a_hidden_unit(judge, y, status, seeing):
    answer = judge(looking(y, status=status))
    assert (answer["verdict"], answer["seeing"]) == ("legal", seeing)


def test_sight_that_hangs_on_the_error_is_too_close(judge):
    assert [judge(looking(y) | {"error": 0.1})["verdict"] for y in (13.9, 14.5)] == ["too_close", "legal"]
