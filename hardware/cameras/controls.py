"""Lets a USB camera find its focus, exposure and white balance, locks them, and puts them back afterwards."""

from __future__ import annotations

import time
from dataclasses import dataclass

import cv2
import numpy as np

from hardware.cameras.capture import Capture
from hardware.cameras.focus import BLURRED, Sharpness
from hardware.cameras.mains import Mains
from tabletop.shapes import Array

FOCUS, EXPOSURE, WHITE_BALANCE, MAINS = "focus", "exposure", "white balance", "mains frequency"

_SAMPLE_S = 0.3
_STEADY_SAMPLES = 3
_AUTOFOCUS_S = 2  # a lens can rest for a second or so before it starts to search
_LONGEST_S = 8
_STEADY = 1.04  # the most that one sample may differ from another, as a ratio
_EXPOSURE_STEP = 1.5  # DirectShow rounds a locked exposure to a power of two, which can alter it by 1.41
_TINTED = 1.15  # in blue against red


@dataclass(frozen=True)
class _Control:
    switch: int  # OpenCV's properties
    value: int
    automatic: tuple[int, ...] = (1,)  # what to set the switch to; a camera takes one of them
    manual: int = 0
    reads_when_manual: int | None = 0


# From OpenCV's cap_v4l.cpp and cap_dshow.cpp. Its AVFoundation code has no controls.
_WHITE_BALANCE = _Control(cv2.CAP_PROP_AUTO_WB, cv2.CAP_PROP_WB_TEMPERATURE)
_CONTROLS = {
    cv2.CAP_V4L2: {
        FOCUS: _Control(cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_FOCUS),
        EXPOSURE: _Control(cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_EXPOSURE, (3, 0), manual=1, reads_when_manual=1),
        WHITE_BALANCE: _WHITE_BALANCE,
    },
    cv2.CAP_DSHOW: {
        FOCUS: _Control(cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_FOCUS, reads_when_manual=2),
        EXPOSURE: _Control(cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_EXPOSURE, reads_when_manual=None),
        WHITE_BALANCE: _WHITE_BALANCE,
    },
}


@dataclass(frozen=True)
class Locks:
    held: tuple[str, ...]
    focus: float | None  # where the lens stands, if that is held


def ratio(first: float, second: float) -> float:
    """Of the larger to the smaller."""
    return max(first, second) / min(first, second)


def brightness_of(picture: Array) -> float:
    return float(np.mean(cv2.mean(picture)[:3])) + 1  # never zero, so that it can be divided by


@dataclass(frozen=True)
class _Sample:
    sharpness: Sharpness
    brightness: float
    tint: float

    @classmethod
    def of(cls, picture: Array) -> _Sample:
        blue, _, red, _ = cv2.mean(picture)
        return cls(Sharpness.of(picture), brightness_of(picture), (blue + 1) / (red + 1))

    def is_like(self, other: _Sample) -> bool:
        sharpness = self.sharpness.share_of(other.sharpness)
        changes = (ratio(self.brightness, other.brightness), ratio(self.tint, other.tint))
        return 1 / _STEADY < sharpness < _STEADY and max(changes) < _STEADY


class Controls:
    """Some cameras misreport their automatic settings, so a lock is kept only if the picture is no worse for it."""

    def __init__(self, capture: Capture) -> None:
        self.brightness: float | None = None  # of the picture when the exposure was locked
        self._capture, self._camera = capture, capture.opencv
        self._controls = _CONTROLS.get(capture.backend, {})
        self._mains = Mains(capture)
        self._manual_at_first: dict[str, float] = {}
        self._touched = False

    def _set_automatic(self, name: str) -> bool:
        control = self._controls[name]
        return any(self._camera.set(control.switch, setting) for setting in control.automatic)

    def _set_manual(self, name: str, value: float) -> bool:
        """The value is written after the switch, since some cameras jump to a default as it is thrown."""
        control = self._controls[name]
        switched = self._camera.set(control.switch, control.manual)
        self._camera.set(control.value, value)
        return switched

    def _value(self, name: str) -> float:
        return self._camera.get(self._controls[name].value)

    def _watch(self, at_least_s: float = 0) -> list[_Sample]:
        """Until the picture has stopped changing."""
        began = time.monotonic()
        samples: list[_Sample] = []
        while True:
            due = time.monotonic() + _SAMPLE_S
            while time.monotonic() < due:
                self._capture.skip()
            samples.append(_Sample.of(self._capture.picture()))
            recent, elapsed = samples[-_STEADY_SAMPLES:], time.monotonic() - began
            steady = len(recent) == _STEADY_SAMPLES and all(each.is_like(recent[-1]) for each in recent)
            if (steady and elapsed >= at_least_s) or elapsed >= _LONGEST_S:
                return samples

    def _note_how_it_was_found(self) -> None:
        if not self._touched:
            self._touched = True
            for name, control in self._controls.items():
                if self._camera.get(control.switch) == control.reads_when_manual:
                    self._manual_at_first[name] = self._value(name)

    def _focused_by_hand(self) -> Sharpness | None:
        """How sharp the picture is as the camera's owner left it, if they had turned autofocus off."""
        if FOCUS not in self._manual_at_first:
            return None
        self._set_manual(FOCUS, self._manual_at_first[FOCUS])
        return self._watch()[-1].sharpness

    def lock(self, focus: float | None) -> Locks:
        """With a `focus`, the lens goes back to where it stood when the camera was calibrated."""
        if not self._controls:
            return Locks((), None)
        self._note_how_it_was_found()
        by_hand = self._focused_by_hand() if focus is None else None
        refocused = focus is not None and self._set_manual(FOCUS, focus)
        names = [name for name in self._controls if not (name == FOCUS and refocused) and self._set_automatic(name)]
        search = self._watch(_AUTOFOCUS_S)
        mains = self._capture.backend == cv2.CAP_V4L2 and self._mains.match()
        values = {name: self._value(name) for name in names}
        if by_hand and search[-1].sharpness.share_of(by_hand) < _STEADY:
            values[FOCUS] = self._manual_at_first[FOCUS]  # its owner focused it, and did no worse
        held = self._hold(values, search)
        if refocused:
            held.insert(0, FOCUS)
        if mains:
            held.append(MAINS)
        return Locks(tuple(held), self._value(FOCUS) if FOCUS in held else None)

    def expose_again(self) -> None:
        self._set_automatic(EXPOSURE)
        search = self._watch()
        self._hold({EXPOSURE: self._value(EXPOSURE)}, search)

    def _hold(self, values: dict[str, float], search: list[_Sample]) -> list[str]:
        """The names of those that could be locked at these values. The rest are left automatic."""
        switched = [name for name, value in values.items() if self._set_manual(name, value)]
        before, after = search[-1], self._watch()[-1]
        like_in_light = (each for each in search if ratio(each.brightness, before.brightness) < _EXPOSURE_STEP)
        unharmed = {
            FOCUS: all(after.sharpness.share_of(each.sharpness) > BLURRED for each in like_in_light),
            EXPOSURE: ratio(after.brightness, before.brightness) < _EXPOSURE_STEP,
            WHITE_BALANCE: ratio(after.tint, before.tint) < _TINTED,
        }
        held = [name for name in switched if unharmed[name]]
        for name in values.keys() - held:
            self._set_automatic(name)
        self.brightness = after.brightness if EXPOSURE in held else None
        return held

    def restore(self) -> None:
        """A camera keeps its settings until it is unplugged, and tomorrow it is wanted for a call."""
        if not self._touched:
            return
        self._mains.restore()
        for name in self._controls:
            if name in self._manual_at_first:
                self._set_manual(name, self._manual_at_first[name])
            else:
                self._set_automatic(name)
