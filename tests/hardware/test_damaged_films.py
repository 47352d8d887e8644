import re
from contextlib import closing

import av
import cv2
import numpy as np
import pytest

from hardware.cameras import Film

RATE, FRAMES, KEYFRAME_EVERY = 10, 80, 10
KINDS = {"a.mp4": "libx264", "a.mkv": "libx264", "a.ts": "libx264", "a.mov": "mpeg4"}


def filmed(path):
    noise = np.random.default_rng(0)
    with av.open(str(path), "w") as container:
        options = {"g": str(KEYFRAME_EVERY), "preset": "veryfast"}
        stream = container.add_stream(KINDS[path.name], RATE, options, width=160, height=120, bit_rate=600_000)
        scene = cv2.resize(noise.integers(0, 200, (30, 80, 3), np.uint8), (320, 120))
        for number in range(FRAMES):
            picture = scene[:, number : number + 160] + noise.integers(0, 30, (120, 160, 1), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        container.mux(stream.encode())
    return path


def read(path):
    """Each picture by its number, and the numbers that were said to be skipped."""
    said = []
    with closing(Film(path, said.append)) as film:
        pictures = {round(t * RATE): picture() for t, picture in film.frames()}
    spans = (re.findall(r"([\d.]+) s\b", text) for text in said)
    return pictures, {n for start, end in spans for n in range(round(float(start) * RATE), round(float(end) * RATE))}


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("share", [0.03, 0.3])
def test_only_whole_frames_are_given_and_the_rest_are_owned_up_to(tmp_path, name, share):
    whole, skipped = read(path := filmed(tmp_path / name))
    assert (len(whole), skipped) == (FRAMES, set())
    content = path.read_bytes()
    start, length = int(len(content) * share), len(content) // 20
    path.write_bytes(content[:start] + bytes(length) + content[start + length :])
    pictures, skipped = read(path)
    assert 0 < len(skipped) <= 3 * KEYFRAME_EVERY
    assert skipped == whole.keys() - pictures.keys()
    assert all(np.array_equal(picture, whole[number]) for number, picture in pictures.items())


def test_a_film_that_is_cut_short_says_so(tmp_path):
    path = filmed(tmp_path / "a.mkv")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    pictures, skipped = read(path)
    assert skipped == set(range(max(pictures) + 1, FRAMES)) != set()
