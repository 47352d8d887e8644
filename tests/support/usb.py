"""USB cameras as OpenCV shows them on each system, after its cap_dshow.cpp, cap_v4l.cpp and cap_avfoundation_mac.mm.

Their time passes by the frames that are read, so seconds of settling take a moment.
"""

import errno
import fcntl
import io
import math
import platform
import struct
import sys
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from hardware.cameras import capture, controls, devices, mains, modes, usb
from vision.network import Network

REAL_CAPTURE = cv2.VideoCapture
BACKENDS = {"Windows": cv2.CAP_DSHOW, "Linux": cv2.CAP_V4L2, "Darwin": cv2.CAP_AVFOUNDATION}
# Each mode is a format, a size and a rate. DirectShow tries uncompressed formats first.
C920_MODES = (
    ("YUY2", (640, 480), 30),
    ("YUY2", (1280, 720), 10),
    ("YUY2", (1920, 1080), 5),
    ("YUY2", (2304, 1296), 2),
    ("YUY2", (2304, 1536), 2),
    ("MJPG", (640, 480), 30),
    ("MJPG", (1280, 720), 30),
    ("MJPG", (1920, 1080), 30),
)
SWITCHES = {cv2.CAP_PROP_AUTOFOCUS: "focus", cv2.CAP_PROP_AUTO_EXPOSURE: "exposure", cv2.CAP_PROP_AUTO_WB: "white"}
VALUES = {cv2.CAP_PROP_FOCUS: "focus", cv2.CAP_PROP_EXPOSURE: "exposure", cv2.CAP_PROP_WB_TEMPERATURE: "white"}
DEFAULTS = {"focus": 100, "exposure": 100, "white": 4000}
CAUGHT_UP_S = {"focus": 1.2, "exposure": 0.6, "white": 0.6}
PATTERN = cv2.resize(
    np.random.default_rng(0).integers(40, 180, (45, 80, 3), np.uint8), (640, 360), interpolation=cv2.INTER_NEAREST
)


@dataclass(eq=False)
class Camera:
    """Like the real thing, it keeps its settings from one program to the next until it is unplugged."""

    name: str = "HD Pro Webcam C920"
    model: tuple = (0x046D, 0x082D)
    modes: tuple = (("MJPG", (640, 360), 15),)
    socket: str = "1"
    scene: object = lambda: PATTERN
    right: dict = field(default_factory=lambda: {"focus": 20, "exposure": 160, "white": 3000})  # for the scene
    values: dict = field(default_factory=DEFAULTS.copy)
    manual: set = field(default_factory=set)
    misreports: tuple = ()  # controls that read as their defaults while they are automatic
    lacks: tuple = ()
    lamps_hz: int = 0
    mains: int = 2  # as V4L2 numbers it: 60 Hz
    slowest: float = math.inf  # frames a second, in dim light
    wakes_in_s: float = 0  # after it is opened
    silent_until: float = 0
    busy: bool = False
    plugged: bool = True

    def forget(self):
        self.values, self.manual, self.mains = DEFAULTS.copy(), set(), 2

    def adjust(self, seconds):
        for name in DEFAULTS.keys() - self.manual:
            step = abs(DEFAULTS[name] - self.right[name]) * seconds / CAUGHT_UP_S[name] or math.inf
            self.values[name] += np.clip(self.right[name] - self.values[name], -step, step)

    def picture(self, size, now):
        picture = self.scene()
        if picture.shape[1::-1] != size:
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST)
        if (blur := abs(self.values["focus"] - self.right["focus"]) / 25) > 0.1:
            picture = cv2.GaussianBlur(picture, (0, 0), blur)
        gain, tint = self.values["exposure"] / self.right["exposure"], self.right["white"] / self.values["white"]
        picture = cv2.multiply(picture, (gain * tint, gain, gain / tint, 0))
        if self.lamps_hz not in (0, {1: 50, 2: 60}[self.mains]):
            bands = 1 + 0.08 * np.sin(np.linspace(0, 20, size[1]) + 2 * math.pi * 2 * self.lamps_hz * now)
            picture = (picture * bands[:, None, None]).astype(np.uint8)
        picture[:8, :8] = int(now * 997) % 256  # no two frames of a real sensor are the same
        return picture


class Capture:
    def __init__(self, computer, index, backend):
        self.computer, self.system, self.asked, self.raw = computer, computer.system, {}, False
        self.camera = None
        if backend == BACKENDS[self.system] and index < len(computer.cameras) and computer.permission == "allowed":
            self.camera = None if computer.cameras[index].busy else computer.cameras[index]
        if self.camera:
            self.camera.busy, self.mode = True, self.camera.modes[0]
            self.camera.silent_until = computer.now + self.camera.wakes_in_s

    def isOpened(self):
        return self.camera is not None

    def release(self):
        if self.camera:
            self.camera.busy, self.camera = False, None

    def _choose(self, size, fourcc):
        offered = self.camera.modes
        if self.system == "Linux":  # the driver keeps the format, and gives its nearest size
            offered = [mode for mode in offered if mode[0] == fourcc] or [m for m in offered if m[0] == self.mode[0]]
        elif self.system == "Darwin":  # it takes whichever format is fastest
            offered = sorted(offered, key=lambda mode: -mode[2])
        exact = [mode for mode in offered if mode[:2] == (fourcc, size)]
        self.mode = exact[0] if exact else min(offered, key=lambda mode: math.dist(mode[1], size))

    def _has(self, name):
        return self.system != "Darwin" and self.camera.plugged and name not in (None, *self.camera.lacks)

    def set(self, what, value):
        if what in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT):
            self.asked[what] = value
            if len(self.asked) == 2:
                size = (self.asked.pop(cv2.CAP_PROP_FRAME_WIDTH), self.asked.pop(cv2.CAP_PROP_FRAME_HEIGHT))
                self._choose(size, self.mode[0] if self.system == "Linux" else None)
            return True
        if what == cv2.CAP_PROP_FOURCC and self.system != "Darwin":
            self._choose(self.mode[1], value.to_bytes(4, "little").decode())
            return True
        if what == cv2.CAP_PROP_CONVERT_RGB:
            self.raw = self.system == "Linux" and not value
            return self.system != "Darwin"
        if self._has(SWITCHES.get(what)):
            return self._switch(SWITCHES[what], value)
        if self._has(name := VALUES.get(what)) and name in self.camera.manual:
            stops = self.system == "Windows" and name == "exposure"
            self.camera.values[name] = 10_000 * 2.0**value if stops else value
            return True
        return False

    def _switch(self, name, value):
        automatic, manual = (3, 1) if (self.system, name) == ("Linux", "exposure") else (1, 0)
        if value not in (automatic, manual):
            return False
        (self.camera.manual.discard if value == automatic else self.camera.manual.add)(name)
        if self.system == "Windows" and (value == automatic or name == "white"):
            self.camera.values[name] = DEFAULTS[name]
        return True

    def get(self, what):
        if what == cv2.CAP_PROP_FOURCC and self.system != "Darwin":
            return float(cv2.VideoWriter.fourcc(*self.mode[0]))
        if what == cv2.CAP_PROP_FPS:
            return 30.0
        if self._has(name := SWITCHES.get(what)):
            readings = {("Windows", "focus"): (1, 2), ("Windows", "exposure"): (-1, -1), ("Linux", "exposure"): (3, 1)}
            return float(readings.get((self.system, name), (1, 0))[name in self.camera.manual])
        if self._has(name := VALUES.get(what)):
            stale = name in self.camera.misreports and name not in self.camera.manual
            value = (DEFAULTS if stale else self.camera.values)[name]
            return float(round(math.log2(value / 10_000) if (self.system, name) == ("Windows", "exposure") else value))
        return -1.0

    def read(self):
        if not (self.camera and self.camera.plugged):
            return False, None
        if self.computer.now < self.camera.silent_until:
            self.computer.now += 1  # as long as DirectShow and AVFoundation wait
            return False, None
        time.sleep(self.computer.pause_s)
        interval = 1 / min(self.mode[2], self.camera.slowest)
        self.computer.now += interval
        self.camera.adjust(interval)
        picture = self.camera.picture(self.mode[1], self.computer.now)
        return True, cv2.imencode(".jpg", picture)[1].reshape(1, -1) if self.raw else picture


class Computer:
    """`cameras` are in the order that the system numbers them. On a Mac, `answer` is the user's, if they give one."""

    def __init__(self, patch, system, *cameras, permission="allowed", answer=None):
        self.system, self.cameras, self.permission, self.answer = system, [*cameras], permission, answer
        self.now, self.pause_s = 0.0, 0.002
        Network.load()  # ONNX Runtime asks what system this is as it loads, and must hear the truth
        patch.setattr(platform, "system", lambda: system)
        patch.setattr(cv2, "VideoCapture", self._open)
        patch.setattr(devices, "enumerate_cameras", self._enumerate)
        patch.setitem(sys.modules, "AVFoundation", self._avfoundation())
        patch.setattr(mains, "Path", self._node)
        patch.setattr(fcntl, "ioctl", self._ioctl)
        for module in (capture, controls, modes, usb):
            patch.setattr(module, "time", SimpleNamespace(monotonic=lambda: self.now))

    def _open(self, source, *backend):
        return Capture(self, source, *backend) if isinstance(source, int) else REAL_CAPTURE(source, *backend)

    def _enumerate(self, backend):
        assert backend == BACKENDS[self.system]
        return [
            SimpleNamespace(index=index, name=each.name, vid=each.model[0], pid=each.model[1], path=each.socket)
            for index, each in enumerate(self.cameras)
        ]

    def _node(self, path):
        node = io.BytesIO()
        node.camera = self.cameras[int(Path(path).name.removeprefix("video"))]
        return SimpleNamespace(open=lambda *_, **__: node)

    def _ioctl(self, node, request, argument, real=fcntl.ioctl):
        if not hasattr(node, "camera"):
            return real(node, request, argument)
        control, value = struct.unpack("Ii", argument)
        if control != 0x00980900 + 24 or "mains" in node.camera.lacks:
            raise OSError(errno.EINVAL, "Invalid argument")
        read_write = 3 << 30 | len(argument) << 16 | ord("V") << 8
        node.camera.mains = {read_write | 27: node.camera.mains, read_write | 28: value}[request]
        return struct.pack("Ii", control, node.camera.mains)

    def _avfoundation(self):
        def described(index, camera):
            model = "UVC Camera VendorID_{} ProductID_{}".format(*camera.model)
            return SimpleNamespace(
                localizedName=lambda: camera.name, modelID=lambda: model, uniqueID=lambda: f"{index}{camera.socket}"
            )

        def ask(_kind, then):
            def answered():
                self.permission = self.answer
                then(self.answer == "allowed")

            if self.answer:
                threading.Timer(0.05, answered).start()

        def listed(kind):
            return [described(*each) for each in enumerate(self.cameras)][::-1] if kind == "vide" else []

        device = SimpleNamespace(
            devicesWithMediaType_=listed,
            authorizationStatusForMediaType_=lambda _: {"not asked": 0, "denied": 2, "allowed": 3}[self.permission],
            requestAccessForMediaType_completionHandler_=ask,
        )
        return SimpleNamespace(
            AVCaptureDevice=device,
            AVMediaTypeVideo="vide",
            AVMediaTypeMuxed="muxx",
            NSRunLoop=SimpleNamespace(currentRunLoop=lambda: SimpleNamespace(runUntilDate_=lambda _: None)),
            NSDate=SimpleNamespace(date=time.time),
        )

    def unplug(self, camera):
        self.cameras.remove(camera)
        camera.plugged = False
        camera.forget()

    def plug_in(self, camera, index=0):
        camera.plugged = True
        self.cameras.insert(index, camera)
