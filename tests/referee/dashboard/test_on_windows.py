"""The server among stand-ins for what Python does on Windows."""

import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx

SERVE = """
from referee.dashboard.access import Access
from referee.dashboard.server import dashboard, listen, serve

listener = listen(0)
print(port := listener.getsockname()[1], flush=True)
serve(dashboard(Access(port)), listener)
"""
WRONG_REGISTRY = """
import mimetypes

def read_registry(self, strict=True):
    for suffix in (".js", ".css", ".svg", ".html"):
        self.add_type("text/plain", suffix)

mimetypes.knownfiles.clear()
mimetypes.MimeTypes.read_windows_registry = read_registry
mimetypes.init()
"""
# The Proactor loop closes the listener on any error in accepting, and a client that has already gone is one.
PROACTOR_BY_DEFAULT = """
import asyncio, socket, types
import uvicorn.loops.asyncio

class Proactor(asyncio.SelectorEventLoop):
    def _accept_connection(self, protocol_factory, listener, *_, **__):
        client, _ = listener.accept()
        if client.recv(1, socket.MSG_PEEK):
            self.create_task(self.connect_accepted_socket(protocol_factory, client))
        else:
            self.remove_reader(listener)
            listener.close()

asyncio.ProactorEventLoop = asyncio.events.new_event_loop = Proactor
uvicorn.loops.asyncio.sys = types.SimpleNamespace(platform="win32")
"""


@contextmanager
def served(windows):
    with subprocess.Popen([sys.executable, "-c", windows + SERVE], stdout=subprocess.PIPE, text=True) as process:
        try:
            address = f"http://127.0.0.1:{int(process.stdout.readline())}"
            with httpx.Client(base_url=address, timeout=30, trust_env=False) as client:
                yield client
        finally:
            process.terminate()


def test_the_page_has_its_own_media_types_whatever_the_registry_says():
    with served(WRONG_REGISTRY) as client:
        types = [
            client.get(name).headers["content-type"]
            for name in ("game/main.js", "common/style.css", "icon.svg", "setup.html")
        ]
    assert [each.partition(";")[0] for each in types] == ["text/javascript", "text/css", "image/svg+xml", "text/html"]


def test_a_phone_that_drops_its_connection_does_not_close_the_listener():
    with served(PROACTOR_BY_DEFAULT) as client:
        socket.create_connection(("127.0.0.1", client.base_url.port)).close()
        assert client.get("setup.html").status_code == 200
