import cv2
import numpy as np

from hardware.virtual.lens import Webcam
from hardware.virtual.mats import plain_cloth
from hardware.virtual.miniatures import miniature
from hardware.virtual.table import VirtualTable
from tabletop.shapes import Footprint
from tests.support.yard import RED, ROUND


def test_a_model_on_an_upper_floor_stays_in_the_picture_when_the_ground_behind_it_is_drawn_again():
    rng, size = np.random.default_rng(0), (700, 200)
    phone = Webcam((400, 400), 1500, (-800, 100, 900), (450, 100), -90)
    table = VirtualTable(size, plain_cloth(rng, size, 1, np.array([0.3, 0.6, 0.3])), phone)
    table.put(table.add_figure(miniature(rng, RED, ROUND), Footprint(ROUND, 0, 0), on_table=False), (150, 100), 230)
    before = table.photo()
    table.add_figure(miniature(rng, RED, ROUND), Footprint(ROUND, 490, 100))
    table.put(1, None)
    assert cv2.absdiff(table.photo(), before).max() < 40
