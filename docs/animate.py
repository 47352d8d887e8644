"""python -m docs.animate: films the demo's page in Chromium, and writes docs/demo.webp. Needs the test extras."""

import io
import shutil
import time
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.support.serving import serving, state_when

PAGE_PX, FILM_PX = (1200, 860), (960, 688)
SPEED, LONGEST_S = 2.2, 1.8  # times as fast as the demo plays; and how long a frame is held at most
NOISE = 14  # grey levels. A smaller change is left out, or every frame would have to be stored whole
BLOCK_PX = 8


def screenshots():
    with serving("demo") as demo, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": PAGE_PX[0], "height": PAGE_PX[1]})
        page.goto(demo.link)
        state_when(demo, lambda state: len(state["units"]) == 5)
        page.wait_for_timeout(1500)  # for the table's picture
        expect(page.locator("#demo-phones img")).to_have_count(2, timeout=30_000)
        while demo.get("api/state").json()["demo"]["playing"]:
            picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
            yield time.monotonic(), np.array(picture.resize(FILM_PX, Image.Resampling.LANCZOS))
            page.wait_for_timeout(120)


def changes(shots):
    shown = None
    for t, picture in shots:
        if shown is not None:
            change = cv2.blur(cv2.absdiff(picture, shown).max(axis=2), (3, 3)) > NOISE
            if not change.any():
                continue
            around = cv2.dilate(change.astype(np.uint8), np.ones((2 * BLOCK_PX + 1,) * 2))
            picture = np.where(around[..., None], picture, shown)
        shown = picture
        yield t, Image.fromarray(picture)


def write(shots, path):
    times, frames = zip(*changes(shots), strict=True)
    held_ms = [round(1000 * min(span / SPEED, LONGEST_S)) for span in np.diff(times, append=np.inf)]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=held_ms, quality=72, minimize_size=True)
    print(f"{path}: {len(frames)} frames, {sum(held_ms) / 1000:.0f} s, {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    write(screenshots(), Path(__file__).with_name("demo.webp"))
