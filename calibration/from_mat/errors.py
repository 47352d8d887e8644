"""What can go wrong for one camera, so that the players can be asked about that one."""

from __future__ import annotations

from tabletop.errors import BadInputError


class CameraError(BadInputError):
    """Something more is needed for one camera, whose place among the photos is `camera`."""

    def __init__(self, message: str, camera: int) -> None:
        super().__init__(message)
        self.camera = camera


class MatNotFoundError(CameraError):
    pass


class WrongSizeError(CameraError):
    """Either the size was mistyped, or that camera took something else for the mat."""


class HeightNeededError(CameraError):
    pass


class OtherMatError(CameraError):
    pass
