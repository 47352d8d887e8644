import pytest

from hardware.virtual.lens import Webcam
from tests.support.tables import true_calibration
from vision.dice.reach import reach_of

SIZE = (1524, 1118)


@pytest.mark.parametrize(
    ("size_px", "focal_px", "eye", "reads", "note"),
    [
        ((3840, 2160), 2950, (762, 559, 1700), True, None),
        ((2560, 1440), 1970, (762, 559, 1700), True, "Throw 16 mm dice. A 12 mm die spans 13 pixels"),
        ((1920, 1080), 1475, (762, 559, 1700), False, "or use a camera with 2300 pixels across"),
        ((3840, 2160), 2400, (762, -200, 1200), True, "only near the camera"),
        ((3840, 2160), 2950, (762, -900, 1000), False, "Hang it over the table"),
    ],
)
def test_it_says_what_would_help(size_px, focal_px, eye, reads, note):
    reach = reach_of(true_calibration(Webcam(size_px, focal_px, eye, (762, 559)), SIZE).camera, SIZE)
    assert reach.reads == reads
    assert note in reach.note if note else reach.note is None
