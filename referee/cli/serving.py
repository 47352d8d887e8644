"""Opens the dashboard."""

from __future__ import annotations

import gc
import logging
import signal
import socket
import threading
import webbrowser
from logging.handlers import RotatingFileHandler

from fastapi import FastAPI

from hardware.workers import noticing_dead_threads
from referee.dashboard.access import Access
from referee.dashboard.server import serve
from referee.session.remembered.memory import data_folder

_LOG_BYTES = 2**20


def show(app: FastAPI, listener: socket.socket, access: Access, no_browser: bool) -> None:
    file = RotatingFileHandler(data_folder() / "referee.log", "a", _LOG_BYTES, 1, "utf-8", delay=True)
    logging.basicConfig(format="%(asctime)s %(message)s", handlers=[logging.StreamHandler(), file])
    logging.raiseExceptions = False  # on a full disk, each line that the file misses would print a traceback
    print(f"The dashboard is at {access.link()} (Ctrl+C stops it)", flush=True)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(access.link(),), daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the devices and the file are closed
    gc.freeze()  # what is loaded by now stays, and searching it for garbage would hold up a ruling now and then
    with noticing_dead_threads():
        serve(app, listener)
