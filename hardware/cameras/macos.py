"""What must be asked of macOS itself. Its AVFoundation exists nowhere else, so it is imported only when it is used."""

from __future__ import annotations

import re
import threading

from hardware.cameras.errors import CameraError

_NOT_ASKED, _ALLOWED = 0, 3  # of AVAuthorizationStatus
_ANSWER_S = 20  # the page gives up on a request after 30
_USB_MODEL = re.compile(r"VendorID_(\d+) ProductID_(\d+)")


def _model(text: str) -> str:
    usb = _USB_MODEL.search(text)
    return f"{int(usb[1]):04x}:{int(usb[2]):04x}" if usb else ""


def cameras() -> list[tuple[str, str, str]]:
    """The name, USB model and id of each, listed and sorted just as OpenCV does, so that the numbers agree."""
    import AVFoundation

    # News of a camera that was plugged in waits for the run loop.
    AVFoundation.NSRunLoop.currentRunLoop().runUntilDate_(AVFoundation.NSDate.date())
    kinds = (AVFoundation.AVMediaTypeVideo, AVFoundation.AVMediaTypeMuxed)
    devices = [device for kind in kinds for device in AVFoundation.AVCaptureDevice.devicesWithMediaType_(kind)]
    devices.sort(key=lambda device: str(device.uniqueID()))
    return [(str(each.localizedName()), _model(str(each.modelID())), str(each.uniqueID())) for each in devices]


def get_permission(camera: str) -> None:
    """OpenCV asks too, but fails at once without waiting for the answer."""
    import AVFoundation

    device, video = AVFoundation.AVCaptureDevice, AVFoundation.AVMediaTypeVideo
    if device.authorizationStatusForMediaType_(video) == _NOT_ASKED:
        answered = threading.Event()
        device.requestAccessForMediaType_completionHandler_(video, lambda _allowed: answered.set())
        if not answered.wait(_ANSWER_S):
            raise CameraError(camera, "macOS is asking whether the camera may be used. Allow it, and try again.")
    if device.authorizationStatusForMediaType_(video) != _ALLOWED:
        raise CameraError(
            camera,
            "macOS does not allow it. In System Settings > Privacy & Security > Camera, "
            "allow the terminal that runs the referee, and start it again.",
        )
