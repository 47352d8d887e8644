from contextlib import closing

import pytest

from hardware.cameras import macos, open_source
from hardware.cameras.devices import plugged_in
from hardware.cameras.focus import Sharpness
from hardware.cameras.modes import modes_of
from hardware.cameras.usb import preview
from tabletop.errors import BadInputError
from tests.support.usb import C920_MODES, PATTERN, Camera, Computer

WITH_CONTROLS = pytest.mark.parametrize("system", ["Windows", "Linux"])
ALL = ("focus", "exposure", "white balance")


def is_sharp(picture):
    return Sharpness.of(picture).share_of(Sharpness.of(PATTERN)) > 0.95


def settled_c920(**more):
    camera = Camera(modes=C920_MODES, **more)
    camera.values = camera.right.copy()
    return camera


@pytest.mark.parametrize(("system", "format"), [("Windows", "MJPG"), ("Linux", "MJPG"), ("Darwin", "")])
def test_a_c920_gets_its_largest_mode_that_is_fast_enough(system, format, monkeypatch):
    Computer(monkeypatch, system, settled_c920())
    with closing(open_source("0")) as camera:
        assert (camera.read().shape, camera.format) == ((1080, 1920, 3), format)


def test_every_mode_is_listed_with_its_measured_rate_and_any_can_be_had(monkeypatch):
    Computer(monkeypatch, "Windows", settled_c920())
    assert [str(mode) for mode in modes_of(plugged_in()[0])] == [
        "2304x1536 YUY2, 2 frames a second",
        "1920x1080 MJPG, 30 frames a second",
        "1280x720 MJPG, 30 frames a second",
    ]
    with closing(open_source("0", (2304, 1536))) as camera:
        assert camera.read().shape == (1536, 2304, 3)


def test_dim_light_that_slows_every_mode_does_not_cost_the_size(monkeypatch):
    Computer(monkeypatch, "Windows", settled_c920(slowest=5))
    with closing(open_source("0")) as camera:
        assert camera.read().shape == (1080, 1920, 3)


@pytest.mark.parametrize("system", ["Windows", "Darwin"])
def test_a_camera_that_is_slow_to_start_or_pauses_is_waited_for_and_a_dead_one_is_not(system, monkeypatch):
    computer = Computer(monkeypatch, system, device := Camera(wakes_in_s=3))
    assert preview(plugged_in()[0]).shape == PATTERN.shape
    device.wakes_in_s = 12
    with closing(open_source("0")) as camera:
        assert camera.read().shape == PATTERN.shape
        device.silent_until = computer.now + 3
        assert camera.read().shape == PATTERN.shape
        device.silent_until = computer.now + 12
        with pytest.raises(BadInputError, match="No picture"):
            camera.read()


@WITH_CONTROLS
def test_looking_at_a_camera_changes_nothing(system, monkeypatch):
    Computer(monkeypatch, system, device := Camera())
    assert preview(plugged_in()[0]).shape == PATTERN.shape
    with closing(open_source("0")) as camera:
        camera.read()
        assert device.manual == set()
    assert (device.manual, device.busy) == (set(), False)


@WITH_CONTROLS
def test_settings_are_locked_once_they_have_settled_and_are_put_back(system, monkeypatch):
    Computer(monkeypatch, system, device := Camera())
    with closing(open_source("0", (640, 360))) as camera:
        assert not is_sharp(camera.read())
        locks = camera.lock()
        assert (locks.held[:3], locks.focus, device.manual) == (ALL, 20, {"focus", "exposure", "white"})
        assert device.values == pytest.approx(device.right, rel=0.05)
        device.right["focus"] = 90  # a hand comes near
        assert [camera.read() for _ in range(20)] and device.values["focus"] == 20
    assert device.manual == set()


@WITH_CONTROLS
@pytest.mark.parametrize(("misreported", "name"), [("focus", 0), ("exposure", 1), ("white", 2)])
def test_a_lock_that_spoils_the_picture_is_undone(system, misreported, name, monkeypatch):
    device = Camera(misreports=(misreported,), right={"focus": 20, "exposure": 300, "white": 3000})
    Computer(monkeypatch, system, device)
    with closing(open_source("0")) as camera:
        assert {*ALL} - {*camera.lock().held} == {ALL[name]}
        assert misreported not in device.manual


@WITH_CONTROLS
@pytest.mark.parametrize(("left_at", "locked_at"), [(22, 22), (100, 20)])
def test_a_focus_set_by_hand_is_kept_only_if_it_is_sharp(system, left_at, locked_at, monkeypatch):
    Computer(monkeypatch, system, device := Camera(manual={"focus"}))
    device.values["focus"] = left_at
    with closing(open_source("0")) as camera:
        assert camera.lock().focus == locked_at
    assert (device.manual, device.values["focus"]) == ({"focus"}, left_at)


@WITH_CONTROLS
def test_a_camera_that_is_plugged_in_again_is_found_under_its_new_number_and_locked_as_before(system, monkeypatch):
    computer = Computer(monkeypatch, system, device := Camera())
    with closing(open_source("0")) as camera:
        camera.lock()
        computer.unplug(device)
        computer.plug_in(other := Camera("Integrated Camera", (0x04F2, 0xB6D9), socket="9"))
        for _ in range(2):
            with pytest.raises(BadInputError, match=r"HD Pro Webcam C920\. Plug it in"):
                camera.read()
        device.socket, device.right["focus"] = "2", 24
        computer.plug_in(device, 1)
        assert is_sharp(camera.read())
        assert (device.values["focus"], len(device.manual), other.busy) == (20, 3, False)


def test_of_two_alike_the_one_in_its_socket_is_taken_and_none_is_guessed_at(monkeypatch):
    computer = Computer(monkeypatch, "Windows", ours := Camera(), twin := Camera(socket="2"))
    with closing(open_source("0")) as camera:
        computer.cameras.reverse()
        camera.read()
        assert (ours.busy, twin.busy) == (True, False)
        camera.close()
        ours.socket = "3"
        with pytest.raises(BadInputError, match="several like it"):
            camera.read()


@WITH_CONTROLS
def test_a_locked_exposure_follows_a_lasting_change_of_light(system, monkeypatch):
    computer = Computer(monkeypatch, system, device := Camera())
    with closing(open_source("0")) as camera:
        camera.lock()
        device.right["exposure"], dusk = 625, computer.now
        while computer.now < dusk + 12:
            camera.receive()
        assert (device.values["exposure"], "exposure" in device.manual) == (pytest.approx(625, rel=0.05), True)


@pytest.mark.parametrize(("lamps_hz", "setting"), [(50, 1), (60, 2), (0, 2)])
def test_on_linux_the_mains_setting_is_matched_to_the_lamps(lamps_hz, setting, monkeypatch):
    Computer(monkeypatch, "Linux", device := Camera(lamps_hz=lamps_hz))
    with closing(open_source("0")) as camera:
        assert (camera.lock().held, device.mains) == ((*ALL, "mains frequency"), setting)
    assert device.mains == 2


@pytest.mark.parametrize(("system", "held"), [("Linux", ALL[1:]), ("Darwin", ())])
def test_what_a_camera_lacks_is_not_claimed(system, held, monkeypatch):
    Computer(monkeypatch, system, Camera(lacks=("focus", "mains")))
    with closing(open_source("0")) as camera:
        assert (camera.lock(20).held, camera.locks.focus) == (held, None)


def test_on_a_mac_the_first_open_waits_for_permission(monkeypatch):
    built_in = Camera("FaceTime HD Camera")
    Computer(monkeypatch, "Darwin", built_in, Camera(), permission="not asked", answer="allowed")
    with closing(open_source("1")) as camera:
        assert (camera.read().shape, camera.name, built_in.busy) == (PATTERN.shape, "HD Pro Webcam C920", False)
        assert camera.device.model == "046d:082d"


@pytest.mark.parametrize(("answer", "advice"), [("denied", "Privacy & Security"), (None, "macOS is asking")])
def test_on_a_mac_a_lack_of_permission_is_named(answer, advice, monkeypatch):
    Computer(monkeypatch, "Darwin", Camera(), permission="not asked", answer=answer)
    if not answer:
        monkeypatch.setattr(macos, "_ANSWER_S", 0.01)
    with pytest.raises(BadInputError, match=advice):
        open_source("0").read()
