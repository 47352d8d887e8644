"""The real command, serving its dashboard."""

import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx

# The set-up page asks for the camera code, and a test must not then listen on a real network.
_ON_LOOPBACK = """
from referee.cli.main import main
from referee.dashboard import access
access.lan_address = lambda: "127.0.0.1"
main()
"""
_TO_START_S, _TO_STOP_S = 120, 60


@contextmanager
def _ended_after(seconds, process):
    """A wait on the process then fails, where it would have hung."""
    (timer := threading.Timer(seconds, process.kill)).start()
    try:
        yield
        assert not timer.finished.is_set(), f"The referee took over {seconds} s"
    finally:
        timer.cancel()


@contextmanager
def serving(*words, port=0):
    command = [sys.executable, "-c", _ON_LOOPBACK, *map(str, words), "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with _ended_after(_TO_START_S, process):
                address = next((found[0] for line in process.stdout if (found := re.search(r"http://\S+", line))), "")
            assert address, "The referee stopped before it served"
            with httpx.Client(base_url=address.partition("?")[0], timeout=30, trust_env=False) as client:
                client.process, client.link = process, address
                client.get(address)  # with --lan, this gives it the token
                yield client
        finally:
            process.terminate()
            with _ended_after(_TO_STOP_S, process):
                process.wait()


def state_when(client, condition, patience_s=120):
    give_up = time.monotonic() + patience_s
    while not condition(state := client.get("api/state").json()):
        assert time.monotonic() < give_up, state
        time.sleep(0.1)
    return state
