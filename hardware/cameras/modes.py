"""Finds a USB camera's modes by trying them: OpenCV cannot list them, and the rate that it reports is only a wish."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from hardware.cameras.capture import QUICK_START_S, START_S, Capture
from hardware.cameras.devices import Device, get_permission
from hardware.cameras.images import Size
from tabletop.errors import BadInputError

LEAST_RATE = 7  # frames a second. Any slower, and a ruling waits on the camera; cameras' next step down is 5
# The first is more than any webcam has, so each answers with its largest.
_SIZES = ((7680, 4320), (3840, 2160), (2560, 1440), (1920, 1080), (1280, 720))
_WARM_UP_FRAMES = 2  # which come late, or in a burst
_TIMING_S = 0.7
_ABOUT_AS_FAST = 0.8  # of another mode's rate


@dataclass(frozen=True)
class Mode:
    size_px: Size
    format: str
    rate: float  # frames a second, as measured

    def __str__(self) -> str:
        described = "{}x{} {}".format(*self.size_px, self.format).strip()
        return f"{described}, {self.rate:.0f} frames a second"


def parse_size(text: str) -> Size:
    if not (size := re.fullmatch(r"([1-9]\d{1,3})\s*[x\u00d7]\s*([1-9]\d{1,3})", text.strip().lower())):
        raise BadInputError(f"Cannot read {text!r} as a camera's size. Write it in pixels, like 1920x1080.")
    return int(size[1]), int(size[2])


def _measured(device: Device, asked_px: Size, start_s: float) -> Mode:
    with closing(Capture(device, asked_px, start_s)) as capture:
        height, width = capture.picture().shape[:2]
        for _ in range(_WARM_UP_FRAMES):
            capture.skip()
        began, frames = time.monotonic(), 0
        while (elapsed := time.monotonic() - began) < _TIMING_S:
            capture.skip()
            frames += 1
        return Mode((width, height), capture.format, frames / elapsed)


def modes_of(device: Device) -> Iterator[Mode]:
    """The largest first. Each takes a few seconds."""
    get_permission(device)  # here, or each size would wait for an answer
    tried: list[Size] = []
    failure: BadInputError | None = None
    for asked in _SIZES:
        if tried and math.prod(asked) >= math.prod(tried[-1]):
            continue
        try:
            mode = _measured(device, asked, QUICK_START_S if failure else START_S)
        except BadInputError as error:  # a large size can be too much for a hub, where a smaller one works
            failure = error
            continue
        if mode.size_px not in tried:
            tried.append(mode.size_px)
            yield mode
    if failure and not tried:
        raise failure


def best_mode(device: Device) -> Mode:
    """The largest that is fast enough. In dim light none may be, and then size is not given up for nothing."""
    slow = []
    for mode in modes_of(device):
        if mode.rate >= LEAST_RATE:
            return mode
        slow.append(mode)
    fastest = max(mode.rate for mode in slow)
    return next(mode for mode in slow if mode.rate >= _ABOUT_AS_FAST * fastest)
