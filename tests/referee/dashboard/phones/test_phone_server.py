"""Who may send pictures, how large and how fast, and how phones keep their places."""

import os
import ssl
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import httpx
import pytest
from cryptography import x509
from fastapi.testclient import TestClient

from hardware.cameras import phone_feed, phones
from hardware.cameras.errors import CameraError
from hardware.cameras.phone_feed import MOST_GLIMPSE_BYTES, MOST_STILL_BYTES
from hardware.cameras.phones import MOST_PHONES
from hardware.cameras.walk import FEWEST_PICTURES
from referee.dashboard import access
from referee.dashboard.access import SEATS, Access
from referee.dashboard.app import night_dashboard
from referee.dashboard.phones import guard, server
from referee.dashboard.phones.certificate import certificate_for
from referee.game.commands import GiveOrder
from referee.session.game_night import GameNight
from referee.session.remembered.folders import data_path
from referee.session.setup.preparation import Preparation
from tests.support.games import Table
from tests.support.phone_cameras import free_port, jpeg
from tests.support.waiting import until

NOW = datetime(2027, 1, 1, tzinfo=UTC)


class Browser(TestClient):
    def __init__(self, night, address="192.168.1.9", cookies=None):
        super().__init__(server.phone_app(night), "https://192.168.1.5:8641", client=(address, 50000), cookies=cookies)
        self.night = night

    def scan(self):
        self.scanned = self.get("/", params={"camera": self.night.phones.code})
        return self

    @property
    def phone(self):
        return self.night.phones.known_by(self.cookies["referee-phone"])

    def beat(self, doing="resting", receipt=None):
        return self.post("/api/heartbeat", json={"doing": doing, "receipt": receipt})

    def upload(self, picture=None, path="still"):
        return self.post(f"/api/{path}", content=picture or jpeg(), headers={"content-type": "image/jpeg"})


def started():
    night = GameNight(Preparation())
    night.phones.invite()
    return night


@pytest.fixture
def night():
    return started()


@pytest.fixture
def later(monkeypatch):
    def wait(seconds):
        clock = SimpleNamespace(monotonic=lambda: time.monotonic() + seconds, time=lambda: time.time() + seconds)
        for module in (phone_feed, phones, guard):
            monkeypatch.setattr(module, "time", clock)

    return wait


def test_a_certificate_is_kept_until_the_address_changes_or_it_nears_its_end(tmp_path):
    def serial(address="192.168.1.5", days=0):
        path = certificate_for(address, tmp_path, NOW + timedelta(days))
        assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
        return x509.load_pem_x509_certificate(path.read_bytes()).serial_number

    assert serial() == serial(days=700) != serial(days=780) != serial("10.0.0.2", 780) != serial("10.0.0.2", 0)
    certificate_for("10.0.0.2", tmp_path, NOW).write_text("half a file")
    assert serial("10.0.0.2")


def test_nothing_listens_until_the_code_is_asked_for_and_then_only_with_https(monkeypatch):
    monkeypatch.setattr(access, "lan_address", lambda: None)
    with closing(GameNight(Preparation())) as night:
        host = TestClient(night_dashboard(night, Access(free_port() - 1)), "http://127.0.0.1")
        assert "no network" in host.post("/api/cameras/code").json()["error"]
        monkeypatch.setattr(access, "lan_address", lambda: "127.0.0.1")
        assert "phones" not in [thread.name for thread in threading.enumerate()]
        assert not list(data_path().glob("*"))
        link = host.post("/api/cameras/code").json()["link"]
        assert host.post("/api/cameras/code").json()["link"] == link
        trust = ssl.create_default_context(cafile=data_path() / "camera-certificate.pem")
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        with httpx.Client(verify=trust, trust_env=False, follow_redirects=True) as phone:
            page = phone.get(link)
        assert ("camera/main.js" in page.text, page.url.query) == (True, b"")
    assert "phones" not in [thread.name for thread in threading.enumerate()]


def test_phones_are_listened_for_once_the_wifi_has_come_back(night, monkeypatch):
    monkeypatch.setattr(access, "lan_address", lambda: None)
    monkeypatch.setattr(server, "_RETRY_S", 0.02)
    with closing(night):
        night.phones.served_by(server.PhoneServer(night, Access(free_port() - 1)))
        monkeypatch.setattr(access, "lan_address", lambda: "127.0.0.1")
        assert until(lambda: "phones" in [thread.name for thread in threading.enumerate()])


def test_it_stops_listening_once_the_code_has_gone_from_the_screen_unless_a_phone_has_joined(monkeypatch):
    monkeypatch.setattr(access, "lan_address", lambda: "127.0.0.1")
    monkeypatch.setattr(server, "_RETRY_S", 0.01)

    def is_listening():
        return "phones" in [thread.name for thread in threading.enumerate()]

    with closing(GameNight(Preparation())) as night:
        host = TestClient(night_dashboard(night, Access(free_port() - 1)), "http://127.0.0.1")
        link = host.post("/api/cameras/code").json()["link"]
        assert is_listening()
        monkeypatch.setattr(server, "_TO_SCAN_S", 0)
        until(lambda: not is_listening())
        phone = Browser(night).scan().phone
        assert host.post("/api/cameras/code").json()["link"] == link
        time.sleep(0.3)
        assert is_listening()
        night.phones.dismiss(phone.id)
        until(lambda: not is_listening())


def test_the_camera_code_and_the_players_codes_open_only_their_own_doors(night):
    granted = Access(8640, lan=True)
    guest = TestClient(night_dashboard(night, granted), "http://192.168.1.5:8640", client=("192.168.1.9", 50000))
    assert guest.get("/api/state", params={"token": night.phones.code}).status_code == 401
    assert guest.post("/api/cameras/code", params={"token": granted.tokens[SEATS["blue"]]}).status_code == 403
    browser = Browser(night)
    for wrong in ("", "gu\u00e9ss", granted.tokens[SEATS["blue"]]):
        assert "Scan the camera code again" in browser.get("/", params={"camera": wrong}).text
    assert (browser.upload().status_code, browser.beat().status_code, night.phones.joined) == (401, 401, [])
    browser.scan()
    assert {browser.get(f"/api/{path}").status_code for path in ("state", "picture", "setup", "join")} == {404}
    assert browser.post("/api/command", json={"do": "undo"}).status_code == 405
    assert browser.post("/api/still", content=jpeg(), headers={"origin": "https://example.org"}).status_code == 403
    night.phones.dismiss(browser.phone.id)
    assert browser.upload().status_code == 401


def test_a_phone_is_shown_the_ruling_and_nothing_that_hangs_on_a_secret_order(night):
    def told(order):
        table = Table(rules="li")
        table.unit("Squad", 0, (8, 10), (9.5, 10))
        table.unit("Mob", 1, (8, 38), (9.5, 38))
        table.do(GiveOrder(unit=2, order=order, by=1))
        table.move(t1=(38, 10), t2=(39.5, 10))
        night.match = SimpleNamespace(game=table)
        return browser.beat().json()

    browser = Browser(night).scan()
    assert told("march")["ruling"]["title"] == "Blue's Squad"
    assert told("march") == told("advance")


VAST = jpeg()[: (at := jpeg().index(b"\xff\xc0") + 5)] + b"\x7f\xff\x7f\xff" + jpeg()[at + 4 :]


@pytest.mark.parametrize(
    ("picture", "status", "words"),
    [
        (b"\xff\xd8" + bytes(MOST_STILL_BYTES), 413, "too large"),
        (VAST, 409, "32767x32767"),
        (jpeg((64, 48)), 409, "at least 240"),
        (jpeg()[:-300], 409, "damaged"),
        (b"not a picture", 409, "damaged"),
    ],
    ids=["bytes", "pixels", "tiny", "cut short", "text"],
)
def test_a_bad_picture_is_refused_and_the_last_good_one_stays(night, picture, status, words):
    browser = Browser(night).scan()
    browser.upload(jpeg(shade=50))
    refused = browser.upload(picture)
    assert (refused.status_code, words in refused.json()["error"]) == (status, True)
    assert browser.phone.feed.picture().max() == 50


def test_a_phone_that_sends_too_fast_waits_and_holds_no_other_up(night, later, monkeypatch):
    monkeypatch.setattr(guard, "SPELL_S", 600)
    one = Browser(night).scan()
    assert [one.upload().status_code for _ in range(guard.MOST_PICTURES + 1)][-2:] == [200, 429]
    assert one.beat().status_code == 200
    first, one.cookies = dict(one.cookies), {"referee-phone": night.phones.admit("", "192.168.1.8")}
    assert one.upload().status_code == 200
    later(601)
    one.cookies = first
    assert one.upload().status_code == 200


def test_glimpses_have_limits_of_their_own_and_come_in_order_with_the_next_still(night, monkeypatch):
    monkeypatch.setattr(guard, "SPELL_S", 600)
    browser = Browser(night).scan()
    bad = [(b"\xff\xd8" + bytes(MOST_GLIMPSE_BYTES), 0), (jpeg((800, 600)), 0), (b"text", 0), (None, "nan")]
    refusals = [browser.upload(picture, f"glimpse?age_s={age}") for picture, age in bad]
    assert all(each.is_client_error and each.json()["error"] for each in refusals)
    for shade, age in ((10, 500), (20, 1), (30, 400)):
        browser.upload(jpeg(shade=shade), f"glimpse?age_s={age}")
    browser.upload()
    (first, began), (second, then), (third, ended) = browser.phone.feed.newest.glimpses
    assert (first.max(), second.max(), third.max(), began + 400 < then < ended) == (10, 20, 30, True)
    assert [browser.upload(path="glimpse").status_code for _ in range(guard.MOST_GLIMPSES)][-1] == 429
    assert (browser.upload().status_code, browser.beat().status_code) == (200, 200)


def test_a_still_is_repeated_only_while_the_phone_vouches_for_it(night, later, monkeypatch):
    monkeypatch.setattr(phone_feed, "_SILENT_S", 600)
    browser = Browser(night).scan()
    feed = browser.phone.feed
    assert (feed.after(None, 0), browser.beat().json()["wants_still"]) == (None, True)
    with pytest.raises(CameraError, match="Phone 1"):
        feed.picture()
    receipt = browser.upload().json()["receipt"]
    first = feed.after(None, 0)
    again = feed.after(first, 5)
    assert (first.settled, again.image is first.image, again.t > first.t, feed.problem) == (True, True, True, None)
    browser.beat("moving")
    assert (feed.hands, feed.after(again, 0.15)) == (True, None)
    assert browser.beat(receipt="of a lost still").json()["wants_still"]
    assert feed.after(again, 0) is None
    assert not browser.beat(receipt=receipt).json()["wants_still"]
    later(601)
    assert ("same Wi-Fi" in feed.problem, feed.after(again, 0)) == (True, None)
    browser.beat("hidden")
    assert "screen is locked" in feed.problem


def test_phones_keep_their_places_through_rescans_a_private_tab_and_a_restart(night, later):
    one, two = Browser(night, "192.168.1.8").scan(), Browser(night).scan()
    ids = [one.scan().phone.id, two.phone.id]
    two.beat("hidden")
    assert Browser(night).scan().phone is two.phone  # a tab that has none of its cookies
    assert [phone.id for phone in night.phones.joined] == ids
    again = started()
    assert Browser(again, cookies=two.cookies).beat().json()["name"] == "Phone 2"
    assert again.phones.get(ids[1]).feed.is_open
    later(25 * 3600)
    next_week = started()
    returning = Browser(next_week, cookies=two.cookies)
    assert (returning.beat().status_code, next_week.phones.is_code(night.phones.code)) == (401, False)
    assert returning.scan().phone.id == ids[1]


def test_phones_that_scan_at_once_are_told_apart_until_there_is_no_room(night, later):
    threads = [threading.Thread(target=night.phones.admit, args=("", "192.168.1.9")) for _ in range(MOST_PHONES)]
    later(1000)  # so that none falls silent on a slow machine
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, threads))
    later(0)
    assert [phone.name for phone in night.phones.joined] == [f"Phone {n + 1}" for n in range(MOST_PHONES)]
    assert "no room" in Browser(night, "192.168.1.7").scan().scanned.text
    night.phones.joined[2].feed.hear("hidden")
    assert Browser(night, "192.168.1.7").scan().phone.name == "Phone 3"


def test_one_phone_walks_at_a_time_and_its_pictures_reach_neither_the_feed_nor_the_disk(night):
    one, two, walks = Browser(night, "192.168.1.8").scan(), Browser(night).scan(), []
    assert "No walk" in one.post("/api/walk/begin").json()["error"]
    night.phones.ask_for_walk(walks.append)
    one.post("/api/walk/begin")
    one.beat("walking")
    assert (two.post("/api/walk/begin").status_code, two.beat().json()["walk"]["whose"]) == (409, "another's")
    one.beat("hidden")
    two.post("/api/walk/begin")
    assert one.upload(path="walk/picture").status_code == 409
    assert two.upload(jpeg((2560, 1920)), "walk/picture").status_code == 409
    two.upload(jpeg((240, 320)), "walk/picture")
    assert "too few" in two.post("/api/walk/finish").json()["error"]
    for shade in range(FEWEST_PICTURES):
        two.upload(jpeg(shade=shade), "walk/picture")
    assert [two.post("/api/walk/finish").status_code for _ in range(2)] == [204, 409]
    assert [[picture.max() for picture in walk.pictures()] for walk in walks] == [list(range(FEWEST_PICTURES))]
    assert (two.beat().json()["walk"], two.phone.feed.after(None, 0)) == (None, None)
    assert [path.name for path in data_path().iterdir()] == ["phones.json"]
