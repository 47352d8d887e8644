import json
from contextlib import closing

import pytest

from hardware.virtual.shaker import VirtualDice
from referee.cli import doctor as doctor_command
from referee.cli import machine_checks
from referee.session.remembered.memory import data_folder
from tests.support.usb import C920_MODES, PATTERN, Camera, Computer
from tests.support.webcam import webcam


@pytest.fixture
def doctor(referee, tmp_path, monkeypatch):
    """Gives what was printed and what was written. Building the demo's table to time is left to one test."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status, timed=False):
        if not timed:
            monkeypatch.setattr(doctor_command, "speed_findings", tuple)
        return referee("doctor", *words, status=status), (tmp_path / "referee-report.txt").read_text()

    return run


def test_everything_is_tried_and_nothing_is_changed(doctor, monkeypatch):
    Computer(monkeypatch, "Windows", camera := Camera("Alice's webcam", modes=C920_MODES))
    monkeypatch.setattr(machine_checks, "_SLOW_SCAN_S", 0)
    with closing(VirtualDice(1)) as dice:
        printed, report = doctor("--dice", dice.port, status=1, timed=True)
    for line in (
        "Disk: ",
        "ok    Camera: USB camera 046d:082d gives a picture.",
        "Frame rate: 1920x1080 MJPG",
        "ok    Locked settings: Locked: focus, exposure, white balance.",
        "ok    Dice: Dice ready",
        "FIX   Speed: ",
        "Sleep: ",
        "opencv-python-headless 5.",
    ):
        assert line in report
    assert ("Alice" in printed, "Alice" in report, dice.port in report) == (True, False, False)
    assert (camera.manual, camera.busy, [*data_folder().glob("*.json")]) == (set(), False, [])


def test_faults_are_given_their_mends_and_the_report_keeps_nothing_private(doctor, monkeypatch):
    Computer(monkeypatch, "Darwin", Camera("Alice's iPhone"), permission="denied")
    monkeypatch.setattr(machine_checks, "_LEAST_FREE_MB", 10**12)
    (data_folder() / "choices.damaged").touch()
    printed, report = doctor("--dice", "/dev/cu.alice", status=1)
    for mend in ("Privacy & Security", "no such port", "Free some room", "set aside: 1"):
        assert mend in printed and mend in report
    assert "alice" not in report.lower() and "/" not in report


def test_a_phone_is_timed_and_its_address_is_not_reported(doctor, monkeypatch):
    Computer(monkeypatch, "Linux")
    with webcam(lambda: PATTERN, 0.3) as phone:
        printed, report = doctor("--camera", phone.url.replace("//", "//me:secret@"), "--json", status=1)
        findings = {each["topic"]: each for each in json.loads(printed)["findings"]}
        assert (findings["Camera"]["ok"], findings["Frame rate"]["ok"]) == (True, False)
        phone.scene = None
        _, dead = doctor("--camera", phone.url, status=1)
    assert "Check the address" in dead
    assert not any(private in text for private in ("secret", "127.0.0.1") for text in (printed, report, dead))


def test_a_computer_with_no_webcam_has_nothing_to_fix(doctor, monkeypatch):
    Computer(monkeypatch, "Linux")
    assert "note  Camera: There is no webcam" in doctor(status=0)[0]


def test_a_data_folder_that_cannot_be_made_is_a_finding(doctor, tmp_path, monkeypatch):
    Computer(monkeypatch, "Linux")
    (tmp_path / "data").write_text("in the way")
    assert "FIX   Disk: The data folder cannot be written" in doctor(status=1)[1]


def test_another_file_is_not_written_over(refusal, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert "would be lost" in refusal("doctor", "--report", notes)
    assert notes.read_text() == "mine"
