"""The camera page in Chromium, on the loopback address."""

import base64
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from calibration.files import as_jpeg
from calibration.rig import Rig
from hardware.virtual.dice import lying
from hardware.virtual.mats import printed_mat
from hardware.virtual.table import VirtualTable
from referee.record.game_file import GameFile
from referee.session.play.match import playing
from referee.session.setup.table import TableSetup
from tests.support.dice import IVORY
from tests.support.games import Table
from tests.support.pages import PHONE, is_whole, press, says, visit
from tests.support.phone_cameras import FILMING, STAND_IN, encoded, free_port, inviting, jpeg
from tests.support.preparing import SIZE, STANDS
from tests.support.tables import true_calibration
from tests.support.waiting import until
from tests.support.yard import ROUND

ON_ITS_SIDE = PHONE[::-1]


@pytest.fixture
def scan(launch, tmp_path):
    (film := tmp_path / "table.mjpeg").write_bytes(jpeg((400, 300), 120))
    fakes = ("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")
    errors, browser = [], launch(*fakes, f"--use-file-for-fake-video-capture={film}")
    size = {"width": ON_ITS_SIDE[0], "height": ON_ITS_SIDE[1]}
    with browser.new_context(viewport=size, has_touch=True, ignore_https_errors=True) as context:

        def scanned(link, script=""):
            return visit(context.new_page(), link, script, errors)

        yield scanned
    assert errors == []


def shows_model_at(phone, x):
    return phone.is_sending and phone.feed.picture()[157, x + 7, 0] > 200


def test_a_phone_sends_with_no_tap_and_comes_back_by_itself_after_lost_wifi_and_a_restart(scan):
    with inviting(port := free_port()) as (night, link):
        page = scan(link)
        (phone,) = night.phones.joined
        until(lambda: phone.is_sending)
        assert phone.feed.picture().shape == (300, 400, 3)
        says(page, "main", "Phone 1")
        page.context.set_offline(True)
        says(page, "h1", "Check the Wi-Fi")
        is_whole(page, "camera-cut-off", "h1")
        page.context.set_offline(False)
    with inviting(port) as (night, _):
        until(lambda: night.phones.get(phone.id).is_sending)
        night.phones.dismiss(phone.id)
        says(page, "h1", "Scan the camera code")
        assert not page.evaluate("document.querySelector('video').srcObject.active")


def test_a_standing_phone_sends_only_changes_to_the_table_through_calls_and_turns(scan):
    with inviting(free_port()) as (night, link):
        page = scan(link, STAND_IN)
        (phone,) = night.phones.joined
        until(lambda: shows_model_at(phone, 100))
        assert page.evaluate("opened.at(-1)") == "Back Camera"
        is_whole(page, "camera-aiming", "h1", "#awake", "button")
        page.tap("h1")
        page.wait_for_selector("#awake", state="detached")

        table = Table(rules="w10")
        table.unit("Squad", 0, (8, 10), (9.5, 10))
        table.move(t1=(8, 34), t2=(9.5, 34))
        phone.outline_px, phone.size_px = np.array([[60, 80], [340, 80], [395, 290], [5, 290]]), (400, 300)
        night.match = SimpleNamespace(game=table)
        says(page, "#ruling", table.state.calls[-1].text)
        night.match, last = None, phone.feed.newest.image
        page.evaluate("setInterval(() => (scene.player = (scene.player + 30) % 300), 200)")
        page.wait_for_function("() => modes.focusMode === 'manual'")  # which it does only after a long rest
        assert phone.feed.newest.image is last
        page.wait_for_function("() => modes.exposureMode === 'continuous'")  # that lock darkened the picture

        page.evaluate("scene.walking = true")
        until(lambda: "picked up" in (phone.feed.problem or ""))
        says(page, "h1", "where it was")
        page.evaluate("scene.walking = false, scene.model = 200")
        until(lambda: shows_model_at(phone, 200))
        page.evaluate("hide(true)")
        until(lambda: "screen is locked" in (phone.feed.problem or ""))
        page.evaluate("Object.assign(scene, { model: 250, busy: true }), hide(false)")
        says(page, "h1", "busy with a call")
        page.evaluate("Object.assign(scene, { busy: false, size: [300, 400] })")
        press(page, "Try again")
        says(page, "h1", "back on its side")
        until(lambda: "turned" in (phone.feed.problem or ""))
        page.evaluate("scene.size = [400, 300], track.stop()")
        until(lambda: shows_model_at(phone, 250))


def test_a_walk_ends_by_itself_when_the_phone_is_stood_again(scan):
    with inviting(free_port()) as (night, link):
        page, walks = scan(link, STAND_IN), []
        night.phones.ask_for_walk(walks.append)
        press(page, "Walk round the table")
        says(page, "h1", "Walk slowly")
        is_whole(page, "camera-walking", "h1", "button")
        page.evaluate("scene.walking = true")
        until(lambda: night.phones.walk.count >= 8)
        page.evaluate("scene.walking = false, scene.model = 200")
        (walk,) = until(lambda: walks)
        assert len({picture.tobytes() for picture in walk.pictures()}) == walk.count
        until(lambda: shows_model_at(walk.phone, 200))


# Shows each picture until it has been glimpsed, however busy the computer is. One glimpse may be on its way already.
PLAYING = """async (pictures) => {
  let sent = 0;
  const count = (list) => (sent += list.getEntries().filter(({ name }) => name.includes("glimpse")).length);
  new PerformanceObserver(count).observe({ type: "resource" });
  for (const jpeg of pictures) {
    await show(jpeg);
    for (const enough = sent + 2; sent < enough; ) await new Promise((wake) => setTimeout(wake, 20));
  }
}"""


def test_a_phone_tells_a_die_that_is_set_down_from_one_that_is_thrown(scan, tmp_path):
    colours = (np.array([0.3, 0.55, 0.4]), np.array([0.35, 0.5, 0.5]))
    table = VirtualTable(SIZE, printed_mat(np.random.default_rng(1), SIZE, 1, colours, "cobbles", 0.2), STANDS["west"])
    empty = table.photo()
    setup = TableSetup(Rig.of(true_calibration(STANDS["west"], SIZE)), (ROUND,), (empty,), (empty,))

    def picture(hand, *dice):
        table.hold_hand(hand)
        table.lay_dice([*table.dice, *dice])
        return encoded(as_jpeg(table.photo()))

    def play(*pictures):
        page.evaluate(PLAYING, pictures)
        until(lambda: phone.feed.newest.settled and cv2.absdiff(phone.feed.picture(), table.photo()).max() < 90)

    with inviting(free_port()) as (night, link), closing(GameFile(tmp_path / "a.game", writing=True)) as file:
        page = scan(link, FILMING % picture(None))
        (phone,) = night.phones.joined
        with playing(file, setup, [phone.feed], None, phones=night.phones) as match:
            until(lambda: match.watcher.cameras[0].view and phone.size_px)
            play(
                picture((150, 90)), picture((150, 200), lying(IVORY, (150, 200), 3)), picture((150, 80)), picture(None)
            )
            play(picture((220, 300)))  # the hand pauses over the place where the next die will land
            play(picture((220, 120)), picture((230, 90), lying(IVORY, (220, 270), 5)), picture(None))
            until(lambda: match.game.state.last_throw)
            assert [[die.face for die in throw.dice] for throw in match.game.state.throws.values()] == [[5]]


# Gives what each series of pictures shows to have moved last, with the table in the lower part of the picture.
WATCHING = """async (cases) => {
  const { Glance, Watch } = await import("./camera/change.js");
  const glance = (grey) => {
    const data = Uint8ClampedArray.from([...atob(grey)].flatMap((letter) => Array(4).fill(letter.charCodeAt())));
    return new Glance({ data, width: 160, height: 120 });
  };
  return cases.map(([first, ...others]) => {
    const watch = new Watch(glance(first), [[0, 0.2], [1, 0.2], [1, 1], [0, 1]]);
    return others.map((other) => watch.see(glance(other))).at(-1);
  });
}"""


def test_drifting_light_and_focus_are_no_change_but_a_die_is(scan):
    rng, colours = np.random.default_rng(1), (np.array([0.5, 0.66, 0.75]), np.array([0.2, 0.3, 0.4]))
    printed = printed_mat(rng, (800, 600), 0.8, colours, "cobbles", 0.15).picture[..., 1].astype(np.float32)
    mat, (y, x) = cv2.resize(printed, (160, 120), interpolation=cv2.INTER_AREA) * 255, np.mgrid[:120, :160]

    def with_dot(at, shade, radius=3):
        return cv2.circle(mat.copy(), at, radius, shade, -1)

    mat = with_dot((120, 90), 255, 6)  # a glint
    cases = {
        "brighter": ([mat * 1.3], "nothing"),
        "darker": ([mat * 0.7], "nothing"),
        "out of focus": ([cv2.GaussianBlur(mat, (0, 0), 0.6)], "nothing"),
        "flicker": ([mat * (1 + 0.08 * np.sin(y / 12))], "nothing"),
        "a player's shadow": ([mat * (1 - 0.35 / (1 + np.exp((x - 60) / 8)))], "nothing"),
        "a player beside the table": ([with_dot((80, 5), 10, 10)], "nothing"),
        "a candle on a model": ([with_dot((40, 60), 250), mat] * 5, "nothing"),
        "a pale die": ([with_dot((40, 60), 230)], "something"),
        "a dark base": ([with_dot((40, 60), 30)], "something"),
        "carried": ([np.roll(mat, 9, axis=1)], "the phone"),
    }

    def sent(picture):
        return base64.b64encode((picture + rng.normal(0, 3, mat.shape)).clip(0, 255).astype(np.uint8)).decode()

    with inviting(free_port()) as (_, link):
        series = [[sent(picture) for picture in (mat, *pictures)] for pictures, _ in cases.values()]
        seen = dict(zip(cases, scan(link).evaluate(WATCHING, series), strict=True))
    assert seen == {name: moved for name, (_, moved) in cases.items()}
