"""A network camera on loopback, showing whatever `scene` gives."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import cv2


@contextmanager
def webcam(scene):
    """With no scene, it is unplugged."""
    camera = SimpleNamespace(scene=scene)

    class Stream(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if camera.scene else 503)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                while showing := camera.scene:
                    jpeg = cv2.imencode(".jpg", showing(), (cv2.IMWRITE_JPEG_QUALITY, 92))[1].tobytes()
                    self.wfile.write(
                        b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg)
                    )
                    time.sleep(0.12)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Stream) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        camera.url = f"http://127.0.0.1:{server.server_port}/video"
        try:
            yield camera
        finally:
            camera.scene = None
            server.shutdown()
