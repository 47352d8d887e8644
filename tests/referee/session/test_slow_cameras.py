"""A network camera that is switched off, slow to start, or lost while the table is being set up."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import numpy as np

from hardware.cameras import connecting
from referee.dashboard.progress import progress
from referee.session.game_night import GameNight
from referee.session.setup.preparation import Preparation
from tests.support.preparing import only, scanning
from tests.support.waiting import until
from tests.support.webcam import webcam

PICTURES = np.random.default_rng(0)


def noise():
    return PICTURES.integers(90, 110, (120, 160, 3), np.uint8)


@contextmanager
def asleep():
    """It takes the call, and sends nothing until it is woken."""
    woken = threading.Event()
    with webcam(lambda: woken.wait() and noise()) as camera:
        camera.wake = woken.set
        try:
            yield camera
        finally:
            woken.set()


def shown(night):
    night.previewer.keep_looking()
    return {camera["name"]: camera for camera in progress(night)["cameras"]}


def test_a_camera_that_is_slow_to_start_holds_up_no_phone():
    with asleep() as camera, closing(GameNight(Preparation(camera.url))) as night, scanning(night.phones) as scan:
        phone = scan().sees("room", "bare").phone.name
        until(lambda: shown(night).get(phone, {}).get("size"))
        assert [shown(night)["Camera 1"][each] for each in ("size", "problem")] == [None, None]
        camera.wake()
        until(lambda: shown(night)["Camera 1"]["size"])


def test_a_camera_that_drops_out_while_it_is_shown_the_sheet_is_reported():
    with webcam(noise) as camera, closing(GameNight(Preparation(camera.url))) as night:
        night.preparation.calibrating.show_sheet(only(night.preparation), (900, 560), None)
        camera.scene = None
        assert "No picture" in until(lambda: shown(night)["Camera 1"]["problem"], 10)
        camera.scene = noise
        until(lambda: not shown(night)["Camera 1"]["problem"])


def test_closing_the_referee_breaks_off_the_wait_for_a_camera(caplog, monkeypatch):
    monkeypatch.setattr(connecting, "_USUAL_S", 0)
    with asleep() as camera, ThreadPoolExecutor(1) as page:
        with closing(GameNight(Preparation())) as night:

            def choose():
                with night.between_games() as table:
                    table.cameras.choose(camera.url)

            chosen = page.submit(choose)
            until(lambda: "Waiting for a picture" in caplog.text)
        assert "stopped waiting" in str(chosen.exception())
