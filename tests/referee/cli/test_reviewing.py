import json

import pytest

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
