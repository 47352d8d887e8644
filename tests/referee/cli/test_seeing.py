import json
import math

import cv2
import pytest

from referee.cli.options import items_of


def test_scan_prints_models_and_terrain_and_draws_them(referee, files, tmp_path):
    report = json.loads(
        referee("scan", files.folder / "photo.jpg", *files.options, "--json", "--draw", tmp_path / "o.PNG")
    )
    assert [(m["base"], round(m["x"], -1), round(m["y"], -1)) for m in report["models"]] == [
        ("32", 300, 100),
        ("32", 600, 200),
    ]
    assert sorted((piece["kind"], piece["height"]) for piece in report["terrain"]) == [("hill", 30), ("structure", 60)]
    assert (cv2.imread(str(tmp_path / "o.PNG")) == (255, 0, 255)).all(axis=2).any()


def test_track_prints_a_line_for_each_change(referee, files):
    first, second = (json.loads(line) for line in referee("track", files.film, *files.options, "--json").splitlines())
    moved = [
        math.dist((a["x"], a["y"]), (b["x"], b["y"]))
        for a in first["models"]
        for b in second["models"]
        if a["id"] == b["id"]
    ]
    assert sorted(moved) == [0, pytest.approx(160, abs=1)]


def test_pieces_as_people_type_them(referee, files, tmp_path):
    typed = '\ufeff[{"Kind": " Hill ", "AT": ["76 cm", "420"], "height": "30mm"},\r\n'
    typed += '{"kind": "STRUCTURE", "at": [150, 420], "Height": 60}]'
    (tmp_path / "pieces.json").write_text(typed, encoding="utf-8")
    scan = ("scan", files.folder / "photo.jpg", *files.options, "--json")
    assert referee(*scan, "--pieces", tmp_path / "pieces.json") == referee(*scan)


def test_bases_as_people_type_them():
    assert items_of("25, 32 mm; 75 X 42  Hull : 115x75,") == ["25", "32mm", "75X42", "Hull:115x75"]


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("--empty", None, "Cannot read"),
        ("--empty", b"", "not a picture"),
        ("--empty", b"P5 2 2 255 abcd", "2x2 pixels, but the calibration is for 1600x1000"),
        ("--calibration", b"{}", "not a calibration"),
        ("--pieces", b'[{"kind": "hill", "at": [1, 2]}]', "#1.height"),
        ("--pieces", b"[" * 100_000, "not a list of terrain pieces"),
        ("--pieces", b" " * 3_000_000, "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_mend(refusal, files, tmp_path, option, content, message):
    if content is not None:
        (tmp_path / "bad").write_bytes(content)
    options = list(files.options)
    options[options.index(option) + 1] = tmp_path / "bad"
    assert message in refusal("scan", files.folder / "photo.jpg", *options)


def test_a_start_with_no_empty_mat_says_what_it_needs(refusal, files):
    assert "--empty" in refusal("scan", files.folder / "photo.jpg", *files.options[:2], "--bases", "32")


def test_an_unknown_option_is_one_line(refusal):
    assert "--nonsense" in refusal("scan", "--nonsense")
