"""Nothing that works in the background can stop unseen."""

import errno
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest
import serial

from hardware.dice.conversation import Conversation
from hardware.dice.link import DiceLink
from hardware.dice.ports import Port
from hardware.virtual.shaker import VirtualDice
from referee.cli import serving
from referee.dashboard.access import HOST, Access
from referee.dashboard.snapshots import News
from referee.game.commands import Sight
from referee.record.game_file import GameFile, NotSavedError
from referee.session.play.camera_watcher import CameraWatcher
from referee.session.play.game import LiveGame
from referee.session.play.vision_lock import VisionLock
from tests.support.dashboards import unwatched
from tests.support.games import SIZE
from tests.support.waiting import until

termios = pytest.importorskip("termios")


def hung_up(*_, **__):
    raise termios.error(errno.EIO, "Input/output error")


BROKEN_PORT = SimpleNamespace(is_open=True, read=hung_up, close=hung_up)


@pytest.mark.parametrize(
    ("broken", "said"),
    [
        ((serial, "serial_for_url", hung_up), "cannot be opened"),
        ((serial, "serial_for_url", lambda *_, **__: BROKEN_PORT), "unplugged"),
        ((Conversation, "exchange", lambda *_: 1 / 0), "failed"),
    ],
)
def test_the_dice_say_what_is_wrong_and_come_back(monkeypatch, broken, said):
    with closing(VirtualDice()) as dice, closing(DiceLink(Port(dice.port), print)) as link:
        with monkeypatch.context() as patch:
            patch.setattr(*broken)
            link.start()
            until(lambda: said in link.status, patience_s=10)
        until(lambda: "ready" in link.status)


def test_the_dice_command_names_a_port_that_hangs_up(monkeypatch, refusal):
    monkeypatch.setattr(serial, "serial_for_url", hung_up)
    assert "No dice on COM3" in refusal("dice", "COM3", "--roll", "1d6")


@pytest.fixture
def game(tmp_path):
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        yield game


def test_a_listener_that_fails_is_shown_and_does_not_deafen_the_rest(game, caplog):
    heard = []
    game.listeners += [lambda _: 1 / 0, heard.append]
    game.submit(Sight())
    assert (heard, "failed" in game.problem, "ZeroDivisionError" in caplog.text) == ([game.state], True, True)


def test_any_other_thread_that_dies_is_named_on_the_page_and_logged(game, monkeypatch, caplog):
    news, told = News(SimpleNamespace(match=unwatched(game))), []

    def serve(*_):
        (thread := threading.Thread(target=lambda: 1 / 0, name="terrain")).start()
        thread.join()
        told.append(news.told_to(HOST)["problem"])

    monkeypatch.setattr(serving, "serve", serve)
    monkeypatch.setattr(serving.signal, "signal", lambda *_: None)
    serving.show(None, None, Access(8640), no_browser=True)
    assert ("stopped (terrain)" in told[0], "ZeroDivisionError" in caplog.text) == (True, True)


def test_a_game_that_cannot_be_saved_is_not_blamed_on_the_camera(game):
    watcher = CameraWatcher(0, SimpleNamespace(problem=None, after=lambda *_: None), VisionLock(), refusing, game)
    watcher._watch()
    assert watcher.problem is None


def refusing():
    raise NotSavedError("The disk is full.")
