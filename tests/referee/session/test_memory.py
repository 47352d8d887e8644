"""The data folder: as 0.2 wrote it, damaged, and shared by two referees."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hardware.dice.ports import Port
from referee.armies.line import read_line
from referee.armies.saved import Army, SavedArmies
from referee.session.remembered.interrupted import note_of
from referee.session.remembered.memory import Choices, chosen_port, data_folder, remember
from referee.session.setup.chosen_camera import ChosenCamera
from referee.session.setup.preparation import Preparation
from tests.support.serving import serving

RELEASED = Path(__file__).with_name("data-folder-0.2")
OLD_GAME = Path(__file__).parents[1] / "record" / "format-1" / "orbital-assault.game"


@pytest.fixture
def released():
    shutil.copytree(RELEASED, data_folder(), dirs_exist_ok=True)
    return data_folder()


def holds(now, before):
    """Everything that was stored is still there, whatever has been added beside it."""
    if isinstance(before, dict):
        return all(key in now and holds(now[key], value) for key, value in before.items())
    if isinstance(before, list):
        return len(now) == len(before) and all(map(holds, now, before))
    return now == before


def test_a_data_folder_from_the_last_release_opens_whole_and_stays_whole(released):
    def stored(name):
        return json.loads((RELEASED / name).read_text())

    remember(leeway="tournament")
    assert holds(json.loads((released / "choices.json").read_text()), stored("choices.json"))
    (camera,) = Preparation().cameras
    assert holds(camera.calibration.model_dump(mode="json"), stored("table.json"))
    assert (camera.chosen.source, camera.empty.shape) == ("0", (1000, 1600, 3))
    assert chosen_port(None, False) == Port("/dev/ttyUSB0", True, "6790:29987:1-2")
    (army,), problems = SavedArmies(released / "armies").all()
    assert holds(army.model_dump(mode="json"), stored("armies/84d75d5450d8eb09.json"))
    assert (problems, [*released.glob("*.damaged")]) == ([], [])


@pytest.mark.parametrize("content", [b"", b'{"camera": "0", "ru', b"\0" * 500, b"\xff\xfe", b"[1]", b"7", b"[" * 9999])
def test_choices_that_cannot_be_read_are_set_aside(content, caplog):
    (data_folder() / "choices.json").write_bytes(content)
    assert Choices.recalled() == Choices()
    (kept,) = data_folder().glob("*.damaged")
    assert kept.read_bytes() == content
    assert kept.name in caplog.text


def test_what_is_sound_in_damaged_choices_is_kept(released):
    whole, path = Choices.recalled(), released / "choices.json"
    text = path.read_text()
    path.write_text(text + text[-40:])
    assert Choices.recalled() == whole
    path.write_text(text.replace('"tournament"', '"ruthless"'))
    assert Choices.recalled() == Choices.recalled() == whole.model_copy(update={"leeway": "friendly"})
    assert len([*released.glob("*.damaged")]) == 2


@pytest.mark.parametrize("words", [("play",), ("replay", OLD_GAME)])
def test_damaged_files_stop_nothing(words, tmp_path):
    for name in ("choices.json", "dice.json", "table.json"):
        (data_folder() / name).write_text('{"cam')
    words = [shutil.copy(word, tmp_path) if isinstance(word, Path) else word for word in words]
    with serving(*words) as client:
        assert client.get("api/setup").json()["dice"] is None
    assert len([*data_folder().glob("*.damaged")]) == 2


def test_two_referees_at_once_lose_nothing():
    script = """if True:
        import sys
        from pathlib import Path
        from referee.armies.line import read_line
        from referee.armies.saved import Army, SavedArmies
        from referee.session.remembered.memory import data_folder, remember_game
        print(flush=True)
        input()
        for number in range(30):
            remember_game(Path(f"{sys.argv[1]}-{number}.game"))
            army = Army(name="Ours", units=[read_line(f"{number + 1} {sys.argv[1]}, 32mm")])
            SavedArmies(data_folder() / "armies").save(army, replacing=False)
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    referees = [subprocess.Popen([sys.executable, "-c", script, name], **pipes) for name in ("Boyz", "Marines")]
    for referee in referees:
        referee.stdout.readline()
    for referee in referees:
        print(file=referee.stdin, flush=True)
    for referee in referees:
        referee.communicate()
    assert [referee.returncode for referee in referees] == [0, 0]
    assert len(Choices.recalled().games) == len(SavedArmies(data_folder() / "armies").all()[0]) == 60


def test_a_data_folder_that_cannot_be_made(refusal, tmp_path):
    (tmp_path / "data").write_text("in the way")
    assert "Cannot make the data folder" in refusal("play", "--port", 0)


def test_an_army_under_another_file_name_is_replaced_and_deleted(released):
    saved, (path,) = SavedArmies(released / "armies"), (released / "armies").glob("*.json")
    path.rename(path.with_name("from a friend.json"))
    smaller = Army(name="First Company", units=[read_line("5 Scouts, 25mm")])
    saved.save(smaller, replacing=True)
    assert saved.all() == ([smaller], [])
    saved.delete("First Company")
    assert saved.all() == ([], [])


def test_two_armies_of_one_name_are_told_apart(released):
    saved, (path,) = SavedArmies(released / "armies"), (released / "armies").glob("*.json")
    path.with_name("copy.json").write_text(path.read_text().replace("Rhino", "Razorback"))
    assert [army.name for army in saved.all()[0]] == ["First Company", "First Company 2"]
    saved.delete("First Company 2")
    assert [army.units[1].name for army in saved.all()[0]] == ["Rhino"]


def test_an_army_that_was_renamed_inside_its_file_is_not_written_over(released):
    saved, (path,) = SavedArmies(released / "armies"), (released / "armies").glob("*.json")
    path.write_text(path.read_text().replace("First", "Second"))
    saved.save(Army(name="First Company", units=[read_line("5 Scouts, 25mm")]), replacing=True)
    assert [len(army.units) for army in saved.all()[0]] == [1, 2]


def test_the_one_camera_of_an_earlier_release_is_known_in_its_interrupted_game_and_its_previous_table(released):
    note = {"game": str(released / "a.game"), "camera": {"source": "2", "device": None, "size_px": [1600, 1000]}}
    (released / "in-play-1.json").write_text(json.dumps(note))
    assert note_of(released / "a.game").cameras == (ChosenCamera("2", None, (1600, 1000)),)
    (previous := released / "previous").mkdir()
    shutil.copy(released / "table.json", previous)
    (previous / "camera.json").write_text('{"calibrated": "0", "calibrated_device": null, "focus": 20}')
    (camera,) = (table := Preparation()).cameras
    table.go_back()
    assert (camera.focus, bool(camera.calibration), camera.empty) == (20, True, None)
    table.go_back()
    assert (camera.focus, camera.empty.shape) == (None, (1000, 1600, 3))
