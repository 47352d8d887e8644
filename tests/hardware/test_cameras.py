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
