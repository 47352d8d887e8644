"""Calibrates any number of cameras from one photo each, with nothing printed: the mat is the target.

Its edges and its size fix each camera by itself. The cameras are then turned to agree, and tied by the print."""

from calibration.from_mat.alone import MatShot
from calibration.from_mat.calibrating import MatReport, calibrate_from_mat, joined, turned_to_rig
from calibration.from_mat.errors import CameraError, HeightNeededError, MatNotFoundError, OtherMatError, WrongSizeError
from calibration.from_mat.ways_round import is_turned_round, standing_in

__all__ = [
    "CameraError",
    "HeightNeededError",
    "MatNotFoundError",
    "MatReport",
    "MatShot",
    "OtherMatError",
    "WrongSizeError",
    "calibrate_from_mat",
    "is_turned_round",
    "joined",
    "standing_in",
    "turned_to_rig",
]
