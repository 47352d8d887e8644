import socket
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from calibration.errors import BadInputError
from hardware import cameras
from hardware.cameras import Feed, Film, open_source
from tests.support.webcam import webcam


def grey(shade):
    return np.full((48, 64, 3), shade, np.uint8)


@pytest.fixture
def film(tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "film.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 5, (64, 48))
    for shade in (40, 80, 120):
        writer.write(grey(shade))
    writer.release()
    with closing(Film(tmp_path / "film.avi")) as film:
        yield film


def test_a_film_gives_every_frame_with_its_time(film):
    assert [(round(t, 1), round(frame.mean(), -1)) for t, frame in film.frames()] == [(0, 40), (0.2, 80), (0.4, 120)]


def test_a_film_plays_at_its_own_pace_and_holds_when_paused_or_over(film, monkeypatch):
    class Clock:
        now = 100.0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(cameras, "time", clock := Clock())
    shades = [film.read().mean()]
    began = clock.now
    for film.paused in (False, True, False, False):
        shades.append(film.read().mean())
    assert np.round(shades, -1).tolist() == [40, 80, 80, 120, 120]
    assert (clock.now - began, film.over) == (pytest.approx(0.8), True)


def test_a_stream_is_read_to_its_newest_frame_and_opened_again_when_it_drops():
    connections = []

    class Stream(BaseHTTPRequestHandler):
        def do_GET(self):
            connections.append(self)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            jpeg = cv2.imencode(".jpg", grey(50 if len(connections) == 1 else 200))[1].tobytes()
            with suppress(OSError):
                self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n\r\n%s\r\n" % jpeg * 200)

    with ThreadingHTTPServer(("127.0.0.1", 0), Stream) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with closing(Feed(open_source(f"http://127.0.0.1:{server.server_port}/video"))) as feed:
            frame = feed.newest
            assert frame.picture.mean() == pytest.approx(50, abs=3)
            feed.start()
            while frame.picture.mean() < 190:
                frame = feed.after(frame, 20)
        server.shutdown()
    assert len(connections) > 1


def test_a_dead_stream_is_named_without_its_password():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(BadInputError, match=r"No picture from http://127\.0\.0\.1:\d+/cam\. Check"):
            open_source(f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/cam?key=secret").read()


def test_a_camera_that_repeats_one_frame_is_frozen_until_it_changes(monkeypatch):
    monkeypatch.setattr(cameras, "_FROZEN_S", 0.3)
    with webcam(lambda: grey(50)) as camera, closing(open_source(camera.url)) as source:
        with pytest.raises(BadInputError, match="frozen"):
            for _ in range(500):
                source.read()
        camera.scene = lambda: grey(200)
        assert source.read().mean() == pytest.approx(200, abs=3)


def test_previews_come_from_each_usb_camera_that_gives_a_picture(monkeypatch):
    def read(camera):
        if camera._source not in ("0", "2", "4"):
            raise BadInputError("No picture")
        return grey(int(camera._source))

    monkeypatch.setattr(cameras.LiveCamera, "read", read)
    assert {name: each.mean() for name, each in cameras.previews(but="0").items()} == {"2": 2, "4": 4}
