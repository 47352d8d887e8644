"""The checks that `referee doctor` makes. None of them changes what is remembered."""

from __future__ import annotations

import os
import platform
import re
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib import metadata

from calibration.files import as_jpeg
from hardware.awake import staying_awake
from hardware.cameras import Feed
from hardware.cameras.devices import FIRST_CAMERA, plugged_in
from hardware.cameras.errors import CameraError
from hardware.cameras.images import Jpeg
from hardware.cameras.live import LiveCamera
from hardware.cameras.usb import UsbCamera
from hardware.dice.link import DiceLink
from hardware.dice.ports import Port, listed
from referee.demo.scripts import SHOWS
from referee.demo.stage import Stage
from referee.rules.systems.catalogue import USUAL
from referee.session.remembered.memory import Choices, chosen_port, data_folder
from referee.session.setup.camera_advice import camera_advice
from referee.session.setup.preparation import Preparation
from referee.session.setup.table_camera import TableCamera
from tabletop.errors import BadInputError
from vision.advice import advise

_LEAST_FREE_MB = 1000  # a long game takes about 50 a camera, and pictures are dropped as the disk fills
_SLOW_SAVE_S = 0.1  # each ruling waits for one
_SLOW_SCAN_S = 1.5  # of the demo's table; a 60" table at 4K takes a few times as long
_WATCH_S = 1.5  # to time a camera's frames
_LONGEST_WATCH_S = 6
_TIMINGS = 3
_SAVED_BYTES = 50_000  # about what a move adds to a game


@dataclass(frozen=True)
class Finding:
    """`text` goes into the report, so it is made of fixed words and figures. `private` is for the screen alone."""

    topic: str
    ok: bool | None  # None if it is neither good nor bad
    text: str
    private: str = ""


def versions() -> dict[str, str]:
    """The kernel's release is cut to its numbers, since the rest can name whoever built it."""
    release = re.sub(r"[^\d.].*", "", platform.mac_ver()[0] or platform.release())
    found = {platform.system(): f"{release} {platform.machine()}", "Python": platform.python_version()}
    needed = (re.split(r"[^\w-]", each)[0] for each in metadata.requires("table-referee") or () if ";" not in each)
    return found | {name: metadata.version(name) for name in ("table-referee", *needed)}


def _seconds(work: Callable[[], object]) -> float:
    spans = []
    for _ in range(_TIMINGS):
        began = time.perf_counter()
        work()
        spans.append(time.perf_counter() - began)
    return statistics.median(spans)


def _save_something() -> None:
    with tempfile.TemporaryFile(dir=data_folder()) as file:
        file.write(os.urandom(_SAVED_BYTES))
        file.flush()
        os.fsync(file.fileno())


def disk_findings() -> Iterator[Finding]:
    try:
        saving_s = _seconds(_save_something)
        free_mb = shutil.disk_usage(data_folder()).free // 10**6
    except (BadInputError, OSError) as error:
        text = "The data folder cannot be written. Check its permissions, and that the disk has room."
        yield Finding("Disk", False, text, f"{text} {error}")
        return
    text = f"{free_mb:,} MB are free, and saving a move takes {saving_s * 1000:.0f} ms."
    if free_mb < _LEAST_FREE_MB:
        yield Finding("Disk", False, f"{text} Free some room: a long game takes about 50 MB a camera.")
    elif saving_s > _SLOW_SAVE_S:
        yield Finding("Disk", False, f"{text} That delays rulings. Keep games on a faster disk with --game.")
    else:
        yield Finding("Disk", True, text)
    if damaged := len([*data_folder().glob("*.damaged")]):
        text = f"Damaged files that were set aside: {damaged}."
        yield Finding("Data folder", None, text, f"{text} They are in {data_folder()}")


def _watch(feed: Feed) -> None:
    began, frame = time.monotonic(), None
    feed.start()
    while time.monotonic() - began < (_WATCH_S if feed.rate else _LONGEST_WATCH_S):
        frame = feed.after(frame, _WATCH_S)


def _tried(camera: TableCamera) -> Iterator[Finding]:
    feed = camera.feed()
    if isinstance(source := feed.source, LiveCamera):
        kind = f"USB camera {source.device.model}".strip() if isinstance(source, UsbCamera) else "A network camera"
        yield Finding("Camera", True, f"{kind} gives a picture.", f"{source.name} gives a picture.")
        camera.lock()
        _watch(feed)
    else:
        yield Finding("Camera", True, "A video file plays.")
    if feed.problem:
        yield Finding("Camera", False, "It stopped sending. Check its cable or the Wi-Fi.", feed.problem)
        return
    calibration, picture = camera.calibration, feed.picture()
    if calibration and calibration.camera.lens.size_px != feed.newest.image.size_px:
        yield Finding("Calibration", False, "It is for another size of picture. Set the camera back, or make another.")
        calibration = None
    for advice in (*camera_advice(feed), *advise(picture, calibration)):
        yield Finding(advice.topic, advice.ok, advice.text)


def camera_findings(source: str | None) -> Iterator[Finding]:
    # A camera's name can be its owner's, as an iPhone's is, so the report gives only its USB model.
    devices = plugged_in()
    models = ", ".join(device.model or "no USB id" for device in devices)
    names = ", ".join(f"{device.index} is {device.name}" for device in devices)
    yield Finding("Cameras plugged in", None, f"{models or 'None'}.", names and f"{names}.")
    try:
        chosen = Choices.recalled().last_chosen
        if not (source or chosen or devices):
            yield Finding("Camera", None, "There is no webcam to try. Phones need none: they join from `referee play`.")
            return
        sources = [source or FIRST_CAMERA] if source or not chosen else []
        with closing(Preparation(*sources)) as table:
            for camera in table.cameras:
                yield from _tried(camera)
    except CameraError as error:
        yield Finding("Camera", False, f"No picture. {error.advice}", str(error))
    except BadInputError as error:
        yield Finding("Camera", False, "It could not be read.", str(error))


def _greeted(port: Port) -> str:
    with closing(DiceLink(port, lambda _throw: None)) as link:
        link.open()
        while not link.met:
            link.step()
        return link.status


def dice_findings(name: str | None, plain: bool) -> Iterator[Finding]:
    """No other port is tried: opening one can reset somebody's 3D printer."""
    try:
        port = Port.named(name, plain) if name else chosen_port(None, plain)
    except BadInputError as error:
        yield Finding("Dice", None, "The remembered ones could not be looked up.", str(error))
        return
    if not port:
        likely = sum(is_likely for _, _, is_likely in listed())
        yield Finding(
            "Dice", None, f"None are chosen, and none are needed. {likely} of the serial ports could be dice."
        )
        return
    try:
        yield Finding("Dice", True, f"{_greeted(port)}.")
    except BadInputError as error:
        text = str(error)
        for private in filter(None, (port.name, port.current_name())):
            text = text.replace(private, "their port")
        yield Finding("Dice", False, text, str(error))


def speed_findings() -> Iterator[Finding]:
    stage = Stage()
    stage.deploy(SHOWS[USUAL].armies)
    scanner, photo = stage.setup.scanners()[0], stage.table.photo()
    jpeg = as_jpeg(photo)
    scan_s, decoding_s = _seconds(lambda: scanner.scan(scanner.look(photo))), _seconds(lambda: Jpeg(jpeg).picture)
    text = f"{os.cpu_count()} cores scan the demo's table in {scan_s:.2f} s, "
    text += f"and decode its picture in {decoding_s * 1000:.0f} ms."
    if scan_s > _SLOW_SCAN_S:
        yield Finding("Speed", False, f"{text} Rulings will lag. Plug a laptop in, and close other programs.")
    else:
        yield Finding("Speed", True, text)
    with staying_awake() as awake:
        if awake:
            yield Finding("Sleep", True, "The computer is kept awake during a game.")
        else:
            yield Finding("Sleep", None, "It cannot be kept awake. Turn off sleep in its power settings for a game.")
