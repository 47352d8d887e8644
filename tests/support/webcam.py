"""Network cameras on loopback."""

import socketserver
import struct
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import av
import cv2
import numpy as np

MJPEG = "multipart/x-mixed-replace; boundary=frame"
_H264_RATE = 10
_PACKET_BYTES = 1400


@contextmanager
def _serving(answer):
    """`answer` gives the status, the type, and the pieces of the body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, content_type, pieces = answer()
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            if isinstance(pieces, list):
                self.send_header("Content-Length", str(sum(map(len, pieces))))
            self.end_headers()
            with suppress(OSError):
                for piece in pieces:
                    self.wfile.write(piece)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/video"
        finally:
            server.shutdown()


def answering(status, content_type, pieces):
    return _serving(lambda: (status, content_type, pieces))


def mjpeg_part(jpeg):
    return b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg)


@contextmanager
def webcam(scene, interval_s=0.12):
    """It shows whatever `scene` gives: a picture, or a JPEG to send as it is. With no scene, it is unplugged."""
    camera = SimpleNamespace(scene=scene)

    def parts():
        while showing := camera.scene:
            shown = showing()
            if not isinstance(shown, bytes):
                shown = cv2.imencode(".jpg", shown, (cv2.IMWRITE_JPEG_QUALITY, 92))[1].tobytes()
            yield mjpeg_part(shown)
            time.sleep(interval_s - time.monotonic() % interval_s)

    with _serving(lambda: (200 if camera.scene else 503, MJPEG, parts())) as camera.url:
        try:
            yield camera
        finally:
            camera.scene = None


def _h264(container, keyframe_s):
    """Encodes in real time. It pauses after each frame that a viewer would get, who joins just after a keyframe."""
    noise, every = np.random.default_rng(0), keyframe_s * _H264_RATE
    options = {"tune": "zerolatency", "x264-params": f"keyint={every}:min-keyint={every}:scenecut=0"}
    stream = container.add_stream("libx264", _H264_RATE, options, width=320, height=240)
    for number in range(2 * every):
        picture = np.full((240, 320, 3), (200, 100, 50), np.uint8)
        picture[120:] = noise.integers(90, 110, (120, 320, 1))
        container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        yield number > 0
        time.sleep(1 / _H264_RATE)


def _written(format, keyframe_s, **options):
    """Each piece that the muxer writes, which for RTP is one packet."""
    pieces = []
    with av.open(SimpleNamespace(write=pieces.append), "w", format, options, buffer_size=_PACKET_BYTES) as container:
        for joined in _h264(container, keyframe_s):
            if joined:
                yield from pieces
            pieces.clear()


def h264_camera(keyframe_s):
    """MPEG-TS over HTTP."""
    return _serving(lambda: (200, "video/mp2t", _written("mpegts", keyframe_s, flush_packets="1")))


@contextmanager
def rtsp_camera(keyframe_s):
    """H.264 in RTP, over the same connection as the requests."""
    description = "v=0\r\ns=Table\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(OSError, IndexError):
                while self.answer() != "PLAY":
                    pass
                for packet in _written("rtp", keyframe_s, rtpflags="skip_rtcp", packetsize=str(_PACKET_BYTES)):
                    self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)

        def answer(self):
            lines = [*iter(lambda: self.rfile.readline().decode().strip(), "")]
            method, asked = lines[0].split()[0], dict(line.split(": ", 1) for line in lines[1:])
            body = description if method == "DESCRIBE" else ""
            headers = f"CSeq: {asked['CSeq']}\r\nSession: 1\r\nContent-Length: {len(body)}\r\n"
            if method == "SETUP":
                headers += "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
            self.wfile.write(f"RTSP/1.0 200 OK\r\n{headers}\r\n{body}".encode())
            return method

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"rtsp://127.0.0.1:{server.server_address[1]}/table"
        finally:
            server.shutdown()
