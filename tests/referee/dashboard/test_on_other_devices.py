"""The page with a Windows webcam, on a Mac, and under an iPhone's rules."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.support.pages import press, says

PLAY = """
import pytest
from referee.cli.main import run
from referee.dashboard import access
from tests.support.usb import C920_MODES, Camera, Computer

access.lan_address = lambda: "127.0.0.1"  # so that it needs no network
Computer(pytest.MonkeyPatch(), {}).pause_s = 0.01
run(["play", "--port", "0", "--no-browser"])
"""
# Safari starts sound and speech only while it is handling one of these events.
SAFARI = """
const isGesture = () => ["touchend", "click", "keydown"].includes(window.event?.type);
window.AudioContext = class {
  state = "suspended";
  resume() { if (isGesture()) this.state = "running"; }
};
navigator.audioSession = { type: "auto" };
speechSynthesis.speak = () => (window.maySpeak ||= isGesture());
"""


@contextmanager
def playing_on(computer):
    command, root = [sys.executable, "-c", PLAY.format(computer)], Path(__file__).parents[3]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(word for line in process.stdout for word in line.split() if word.startswith("http"))
        finally:
            process.terminate()


def test_cameras_are_offered_by_name_and_another_size_can_be_picked(browse):
    cameras = '"Windows", Camera("<b>Built in</b>", (1, 2), busy=True), Camera(modes=C920_MODES)'
    with playing_on(cameras) as address:
        page = browse(address)
        press(page, "Use a webcam")
        says(page, ".previews", "No picture from <b>Built in</b>. Plug it in, and close other programs")
        press(page, "HD Pro Webcam C920")
        says(page, ".advice", "1920x1080, ")
        press(page, "Other sizes")
        says(page, "main", "2304x1536, 2 frames a second")
        press(page, "1280x720")
        says(page, ".advice", "1280x720, ")
        press(page, "Other sizes")
        expect(page.get_by_role("button", pressed=True)).to_contain_text("1280x720")


def test_a_mac_that_refuses_the_camera_says_where_to_allow_it_and_an_iphone_gets_sound_and_any_file(browse):
    with playing_on('"Darwin", Camera(), permission="denied"') as address:
        page = browse(f"{address}setup.html", (390, 800), SAFARI)
        press(page, "Use a webcam")
        says(page, ".previews", "System Settings > Privacy & Security > Camera")
        page.evaluate("async () => { window.audio = await import('./game/audio.js'); }")
        page.evaluate("audio.unlockSoundOnTouch(() => true)")
        assert page.evaluate("audio.unlockedAudio()") is None
        page.get_by_role("heading", level=1).tap()
        assert page.evaluate("[audio.unlockedAudio().state, window.maySpeak]") == ["running", True]
        assert page.evaluate("navigator.audioSession.type") == "playback", "which the ring switch does not mute"
        page.evaluate("audio.unlockedAudio().state = 'interrupted'")
        page.get_by_role("heading", level=1).tap()
        assert page.evaluate("audio.unlockedAudio().state") == "running"
        press(page, "Past games")
        assert page.get_by_label("Open a game file").get_attribute("accept") is None
