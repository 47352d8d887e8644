import socket
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from hardware.cameras import Feed, Film, open_source
from hardware.cameras.images import Image
from hardware.cameras.sources import tidied
from tabletop.errors import BadInputError
from tests.support.webcam import MJPEG, answering, h264_camera, mjpeg_part, rtsp_camera, webcam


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
    assert [(round(t, 1), round(frame().mean(), -1)) for t, frame in film.frames()] == [(0, 40), (0.2, 80), (0.4, 120)]


def test_a_film_plays_at_its_own_pace_and_holds_when_paused_or_over(film, monkeypatch):
    class Clock:
        now = 100.0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr("hardware.cameras.film.time", clock := Clock())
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


def test_a_stream_may_be_silent_for_longer_at_its_start_than_later(monkeypatch):
    monkeypatch.setattr("hardware.cameras.streams._SILENCE_S", 0.2)

    def parts():
        time.sleep(5.3)  # which is longer than any later silence may be
        yield from (mjpeg_part(cv2.imencode(".jpg", grey(shade))[1].tobytes()) for shade in range(50, 200, 5))
        time.sleep(2)
        yield mjpeg_part(cv2.imencode(".jpg", grey(250))[1].tobytes()) * 3

    with answering(200, MJPEG, parts()) as url, closing(open_source(url)) as camera:
        assert camera.read().mean() == pytest.approx(50, abs=3)
        with pytest.raises(BadInputError, match="No picture"):
            while camera.read().mean() < 240:
                pass


def test_a_camera_that_repeats_one_frame_is_frozen_until_it_changes(monkeypatch):
    monkeypatch.setattr(Image, "may_repeat_s", 0.3)
    with webcam(lambda: grey(50)) as camera, closing(open_source(camera.url)) as source:
        with pytest.raises(BadInputError, match="frozen"):
            for _ in range(500):
                source.read()
        camera.scene = lambda: grey(200)
        assert source.read().mean() == pytest.approx(200, abs=3)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" 192.168.1.20:8080/video ", "http://192.168.1.20:8080/video"),
        ("192.168.1.20/mjpeg?size=4k", "http://192.168.1.20/mjpeg?size=4k"),
        ("me:p@ss@Phone.local/video", "http://me:p@ss@Phone.local/video"),
        ("camera:8554/live", "rtsp://camera:8554/live"),
        ("[fe80::1]:4747", "http://[fe80::1]:4747"),
        ("games.old/final.mp4", "games.old/final.mp4"),
        ("C:\\films\\game.mp4", "C:\\films\\game.mp4"),
        ("game 20:15.mp4", "game 20:15.mp4"),
        ("10.1.2.3", "10.1.2.3"),
    ],
)
def test_an_address_needs_no_scheme_and_a_file_stays_a_file(typed, meant, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "10.1.2.3").touch()
    assert tidied(typed) == meant


@pytest.mark.parametrize(
    ("status", "body", "advice"),
    [(401, b"", "name and password"), (404, b"", "not a video stream"), (200, b"<html>" * 99, "not a video stream")],
)
def test_an_address_that_answers_with_something_else(status, body, advice):
    with answering(status, "text/html", [body]) as url, pytest.raises(BadInputError, match=advice):
        open_source(url.removeprefix("http://")).read()


def test_a_damaged_frame_is_passed_over():
    noise = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)
    first, cut, last = (cv2.imencode(".jpg", each)[1].tobytes() for each in (grey(50), noise, grey(200)))
    parts = [mjpeg_part(each) for each in (first, cut[: len(cut) // 2], b"junk", b"\r\n" + last, first)]
    with answering(200, MJPEG, parts) as url, closing(open_source(url)) as camera:
        assert [camera.read().mean() for _ in range(2)] == pytest.approx([50, 200], abs=3)


def test_frames_that_nobody_looks_at_are_not_decoded(monkeypatch):
    decoded, decode = [], cv2.imdecode
    monkeypatch.setattr(cv2, "imdecode", lambda *given: decoded.append(1) or decode(*given))
    with webcam(lambda: grey(50), 0.01) as camera, closing(Feed(open_source(camera.url))) as feed:
        feed.start()
        frame = None
        for _ in range(20):
            frame = feed.after(frame, 20)
        assert (len(decoded), frame.picture.shape, len(decoded)) == (1, (48, 64, 3), 2)


@pytest.mark.parametrize("streaming", [h264_camera, rtsp_camera])
def test_an_h264_stream_that_is_joined_just_after_a_keyframe_waits_8_seconds_for_the_next(streaming):
    with streaming(keyframe_s=8) as url, closing(open_source(url)) as camera:
        image = camera.whole_image()
        assert (image.picture.shape, image.thumbnail().shape) == ((240, 320, 3), (30, 40, 3))
        assert image.picture[:100].mean(axis=(0, 1)) == pytest.approx((200, 100, 50), abs=5)
        assert image.fingerprint() != camera.whole_image().fingerprint()


def test_an_h264_stream_with_no_keyframes_is_given_up_on(monkeypatch):
    monkeypatch.setattr("hardware.cameras.streams._KEYFRAME_S", 0.3)
    with h264_camera(keyframe_s=60) as url, pytest.raises(BadInputError, match="no keyframes"):
        open_source(url).read()
