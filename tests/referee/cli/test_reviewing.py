import json
import resource
import subprocess
import sys

import pytest

from referee.cli.main import run
from referee.session.play import review

MATCH = {
    "rules": "w10",
    "table": [60, 44],
    "units": [
        {"name": "Squad", "side": 0, "move": 6, "models": [{"base": "32", "at": [x, 10]} for x in (10, 12)]},
        {"name": "Boyz", "side": 1, "move": 6, "models": [{"base": "32", "at": [x, 36]} for x in (10, 12)]},
    ],
}
# How far up the table each side stands, in inches; and whether the last of the Boyz is still there.
STORY = [(10, 36, True), (15, 36, True), (15, 36, False), (15, 20, False), (15, 31, False), (19, 31, False)]


@pytest.fixture
def recording(tmp_path):
    def line(t, blue, red, whole):
        places = [(10, blue), (12, blue), (10, red), (12, red)][: 3 + whole]
        models = [{"id": n, "x": x * 25.4, "y": y * 25.4, "base": "32"} for n, (x, y) in enumerate(places)]
        return json.dumps({"t": t, "models": models})

    (tmp_path / "match.json").write_text(json.dumps(MATCH))
    (tmp_path / "tracks.jsonl").write_text("\n".join(line(10 * n, *each) for n, each in enumerate(STORY)))
    return [tmp_path / "tracks.jsonl", "--match", tmp_path / "match.json"]


def test_it_follows_rounds_faults_and_losses(referee, recording):
    lines = [json.loads(line) for line in referee("review", *recording, "--json").splitlines()]
    assert [(line["t"], line["round"], line["faults"], line["models"]["Boyz"]) for line in lines] == [
        (0, 1, [], 2),
        (20, 1, [], 1),
        (30, 1, ["Boyz"], 1),
        (40, 1, [], 1),
        (50, 2, [], 1),
    ]
    assert "FAULT Red's Boyz: Advanced 16" in referee("review", *recording)


def test_a_game_with_guided_steps_is_reviewed_with_no_question(referee, recording):
    recording[-1].write_text(json.dumps(MATCH | {"rules": "oa"}))
    assert {json.loads(line)["questions"] for line in referee("review", *recording, "--json").splitlines()} == {0}


def test_its_game_verifies_and_is_never_written_over(referee, refusal, recording, tmp_path):
    referee("review", *recording, "--game", game := tmp_path / "a.game")
    checked = json.loads(referee("replay", game, "--verify", "--json"))
    assert (checked["rulings"], checked["differences"]) == (4, [])
    assert "would be lost" in refusal("review", *recording, "--game", game)


def test_lines_as_windows_saves_them_read_the_same(referee, recording):
    clean = referee("review", *recording, "--json")
    recording[0].write_bytes(b"\xef\xbb\xbf" + recording[0].read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert referee("review", *recording, "--json") == clean


@pytest.mark.parametrize(("content", "cause"), [("", "empty"), ('{"t": 1}', "Line 1"), ("[" * 100_000, "Line 1")])
def test_a_bad_recording_is_refused_with_its_cause(refusal, recording, content, cause):
    recording[0].write_text(content)
    assert cause in refusal("review", *recording)


def test_with_no_match_a_films_moves_are_measured(referee, files):
    assert "base moved 6.3" in referee("review", files.film, *files.options)


def rulings_in(referee, game):
    checked = json.loads(referee("replay", game, "--verify", "--json"))
    assert checked["differences"] == []
    return checked["rulings"]


def test_ctrl_c_keeps_the_game_so_far(referee, recording, tmp_path, monkeypatch):
    follow = review.follow_lines

    def interrupted(*given):
        for t in follow(*given):
            if t == 30:
                raise KeyboardInterrupt
            yield t

    monkeypatch.setattr(review, "follow_lines", interrupted)
    referee("review", *recording, "--game", game := tmp_path / "a.game", status=130)
    assert rulings_in(referee, game) > 0


@pytest.mark.parametrize("damage", [lambda line: line[:70], lambda line: line[:20] + b"\0\xff" * 9 + line[38:]])
@pytest.mark.parametrize("number", [3, 6])
def test_a_damaged_line_is_skipped_and_named(referee, recording, tmp_path, capfd, damage, number):
    lines = recording[0].read_bytes().splitlines()
    recording[0].write_bytes(b"\n".join(lines[: number - 1] + lines[number:]))
    without_it = referee("review", *recording, "--json")
    lines[number - 1] = damage(lines[number - 1])
    recording[0].write_bytes(b"\n".join(lines))
    assert run(["review", *map(str, recording), "--json", "--game", str(game := tmp_path / "a.game")]) == 0
    printed = capfd.readouterr()
    assert (printed.out, printed.err.count(f"Line {number} ")) == (without_it, 1)
    assert rulings_in(referee, game) > 0


def test_a_place_that_cannot_be_written_is_refused_before_the_review(recording, capfd):
    assert run(["review", *map(str, recording), "--json", "--game", str(recording[0] / "a.game")]) == 2
    printed = capfd.readouterr()
    assert (printed.out, printed.err.startswith("Cannot write")) == ("", True)


def test_a_review_that_fails_keeps_what_it_had_and_frees_the_name(referee, refusal, recording, tmp_path):
    whole, command = recording[0].read_text(), ["review", *recording, "--game", game := tmp_path / "a.game"]
    for content in ("", whole + '\n{"t": 60}', whole + '\n{"t": 60}'):
        recording[0].write_text(content)
        refusal(*command)
    recording[0].write_text(whole)
    referee(*command)
    kept = {path.name: rulings_in(referee, path) for path in tmp_path.glob("*.game")}
    assert kept == dict.fromkeys(["a.game", "a-unfinished-1.game", "a-unfinished-2.game"], rulings_in(referee, game))


@pytest.mark.parametrize(("room", "kept"), [(9000, []), (70_000, ["a-unfinished-1.game"])])
def test_a_full_disk_does_not_block_the_next_try(referee, recording, tmp_path, room, kept):
    recording[0].write_text("\n".join([recording[0].read_text()] * 20))
    command = ["review", *recording, "--game", tmp_path / "a.game"]
    failed = subprocess.run(
        [sys.executable, "-B", "-m", "referee", *command],  # -B, or the limit could cut Python's own files short
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (failed.returncode, "Cannot" in failed.stderr) == (2, True)
    assert [path.name for path in tmp_path.glob("a*") if rulings_in(referee, path)] == kept
    assert not (tmp_path / "a.game").exists()


def test_a_move_after_the_damage_in_a_film_is_still_ruled_on(files, tmp_path, capfd):
    content = bytearray(files.film.read_bytes())
    start = len(content) // 3
    content[start : start + 2**16] = bytes(2**16)
    (film := tmp_path / "damaged.avi").write_bytes(content)
    assert run(["review", str(film), *map(str, files.options)]) == 0
    printed = capfd.readouterr()
    assert ("base moved 6.3" in printed.out, "was skipped" in printed.err) == (True, True)
