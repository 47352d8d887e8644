"""A game on a stand-in computer: its camera, and its sleep."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress

import cv2
import pytest

from hardware.cameras.images import Jpeg
from referee.session.game_night import GameNight
from referee.session.play import camera_watcher
from referee.session.remembered.interrupted import remove_notes
from referee.session.setup.preparation import Preparation
from tests.support.usb import Camera, Computer
from tests.support.waiting import until
from tests.support.webcam import webcam
from tests.support.yard import WEBCAM, Yard

BUS = """<busconfig><listen>unix:dir={}</listen>
<policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


@pytest.fixture
def reasons_to_stay_awake(program, tmp_path_factory, monkeypatch):
    """Those that a desktop's screen saver holds, on a message bus of the test's own."""
    daemon = program("dbus-daemon")
    from jeepney import HeaderFields, MessageType, message_bus, new_method_return
    from jeepney.io.blocking import open_dbus_connection

    folder, held = tmp_path_factory.mktemp("bus"), []
    (folder / "bus.conf").write_text(BUS.format(folder))

    def screen_saver(connection):
        with suppress(OSError):
            while message := connection.receive():
                if message.header.message_type != MessageType.method_call:
                    continue
                if message.header.fields[HeaderFields.member] == "Inhibit":
                    held.append(7)
                    connection.send(new_method_return(message, "u", (7,)))
                else:
                    held.remove(message.body[0])
                    connection.send(new_method_return(message))

    command = [daemon, "--config-file", folder / "bus.conf", "--print-address"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bus:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
        with open_dbus_connection() as connection:
            connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.ScreenSaver"))
            threading.Thread(target=screen_saver, args=(connection,), daemon=True).start()
            yield held
            bus.terminate()


def test_a_game_locks_the_camera_and_keeps_the_computer_awake_until_it_is_over(reasons_to_stay_awake, monkeypatch):
    (yard := Yard()).add(300, 100)
    camera = Camera(modes=(("MJPG", WEBCAM.size_px, 8),), scene=yard.table.photo)
    Computer(monkeypatch, "Linux", camera)
    with closing(GameNight(Preparation("0"))) as night:
        with ThreadPoolExecutor(1) as another_thread:
            another_thread.submit(night.begin, yard.setup, None, ()).result()
        assert (reasons_to_stay_awake, camera.manual) == ([7], {"focus", "exposure", "white"})
        until(lambda: night.match.game.state.models)
        night.put_away()
        assert reasons_to_stay_awake == []
    assert (camera.manual, camera.busy) == (set(), False)


def test_a_game_that_is_being_put_away_is_not_offered_as_interrupted(monkeypatch):
    yard, offers = Yard(), []
    Computer(monkeypatch, "Linux", Camera(modes=(("MJPG", WEBCAM.size_px, 8),), scene=yard.table.photo))
    with closing(GameNight(Preparation("0"))) as night, ThreadPoolExecutor(1) as page:

        def after_the_page_has_asked(game):
            offers.append(page.submit(night.interrupted))
            wait(offers, timeout=0.5)
            remove_notes(game)

        night.begin(yard.setup, None, ())
        monkeypatch.setattr("referee.session.game_night.remove_notes", after_the_page_has_asked)
        night.put_away()
        assert offers[0].result() is None


def test_a_phone_is_followed_through_damaged_frames_and_a_rest_and_its_lost_focus_is_noticed(monkeypatch):
    monkeypatch.setattr(camera_watcher, "_FOCUS_EVERY_S", 0)
    peeks, thumbnail = [], Jpeg.thumbnail
    monkeypatch.setattr(Jpeg, "thumbnail", lambda image: peeks.append(1) or thumbnail(image))
    yard, problems = Yard(), set()

    def now_and_then_cut_short():
        jpeg = cv2.imencode(".jpg", yard.table.photo())[1].tobytes()
        return jpeg[: len(jpeg) // 2] if yard.rng.random() < 0.2 else jpeg

    with webcam(now_and_then_cut_short) as phone, closing(GameNight(Preparation(phone.url))) as night:
        night.begin(yard.setup, None, ())
        game, seeing = night.match.game, night.match.watcher
        until(lambda: len(peeks) > 2)
        yard.add(300, 100)
        until(lambda: problems.add(seeing.problems[0]) or game.state.models)
        assert not any("damaged" in problem or "focus" in problem for problem in problems - {None})
        phone.scene = lambda: cv2.GaussianBlur(yard.table.photo(), (0, 0), 2)
        until(lambda: "lost its focus" in (seeing.problems[0] or ""))
        phone.scene = yard.table.photo
        until(lambda: not seeing.problems[0])
