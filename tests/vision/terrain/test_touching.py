"""Pieces that touch are still two pieces."""

import numpy as np
import pytest
import shapely

from hardware.virtual.lens import Webcam
from tests.support.tables import true_calibration
from tests.support.walks import overlap
from vision import network
from vision.detect.reading import Reading
from vision.overhead import cells_in
from vision.terrain.notes import PieceNote
from vision.terrain.pieces import UNNAMED, find_pieces

SIZE = (600, 500)
CAMERA = true_calibration(Webcam((800, 600), 900, (300, 250, 1400), (300, 251)), SIZE).camera
PLATE = shapely.box(60, 60, 260, 200)


def pieces_in(covered, footing, notes=()):
    answers = np.full((network.OUTPUTS, 160, 184), -10, np.float32)
    for channel, shape in ((network.COVER, covered), (network.FOOTING, footing)):
        answers[channel][cells_in(shape, answers.shape[1:])] = 8
    return sorted(find_pieces(Reading(answers), notes, CAMERA, SIZE), key=lambda piece: piece.outline.centroid.x)


@pytest.mark.parametrize("other", [(260, 200, 460, 340), (245, 185, 445, 325), (259, 199, 411, 250)])
@pytest.mark.parametrize("notes", [(), (PieceNote(kind="ruin", at=(150, 130), height=3),)])
def test_two_plates_that_touch_at_a_corner_are_both_found(other, notes):
    plates = [PLATE, shapely.box(*other)]
    pieces = pieces_in(shapely.GeometryCollection(plates), shapely.GeometryCollection(plates), notes)
    assert [piece.kind for piece in pieces] == ["ruin" if notes else UNNAMED, UNNAMED]
    assert all(overlap(piece.outline, plate) > 0.85 for piece, plate in zip(pieces, plates, strict=True))


def test_a_tree_that_leans_off_its_plate_is_no_second_piece():
    tree = shapely.Point(350, 130).buffer(55) | shapely.box(250, 125, 320, 135)
    (wood,) = pieces_in(PLATE | tree, PLATE)
    assert overlap(wood.outline, PLATE) > 0.85
