import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from referee.dashboard import pushing, snapshots
from referee.dashboard.access import HOST, SEATS
from referee.dashboard.view import rulings, served_view
from referee.game.commands import AddScore, GiveOrder, JumpTo, Muster
from referee.record.game_file import GameFile
from referee.session.play.game import LiveGame
from tests.support.dashboards import unwatched
from tests.support.games import SIZE, Table
from tests.support.serving import serving

PATIENCE_S = 60


@pytest.fixture
def table(tmp_path, monkeypatch):
    """With no heartbeat, only a change can bring news."""
    monkeypatch.setattr(pushing, "_HEARTBEAT_S", 10 * PATIENCE_S)
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        eyes = (match := unwatched(game)).watcher
        eyes.jpeg, eyes.picture = b"first", lambda: eyes.jpeg
        broadcast = pushing.Broadcast(snapshots.News(SimpleNamespace(match=match)))
        yield SimpleNamespace(
            game=game, eyes=eyes, broadcast=broadcast, page=lambda seat: broadcast.events(seat, threading.Event())
        )


def play(script):
    with ThreadPoolExecutor(1) as thread:  # Playwright may have the main thread's loop
        thread.submit(asyncio.run, asyncio.wait_for(script(), PATIENCE_S)).result()


async def next_news(page):
    async for event in page:
        if event.event != "picture":
            return json.loads(event.raw_data)
    return None


def test_each_change_is_pushed_and_the_game_is_left_out_when_only_a_device_changed(table):
    async def script():
        page = table.page(HOST)
        first = await next_news(page)
        table.eyes.hands = True
        brief = await next_news(page)
        assert (brief["camera"]["text"], brief["version"]) == ("Hands over the table", first["version"])
        assert "models" in first and "models" not in brief
        table.game.submit(AddScore(side=1, points=5))
        assert (await next_news(page))["score"]["points"] == [0, 5]

    play(script)


def test_pages_that_listen_together_each_get_their_own_view_which_is_worked_out_once(table, monkeypatch):
    table.game.submit(Muster(side=0, units=[{"name": "Squad", "models": 2, "base": "32", "move_inches": 6}]))
    table.game.submit(JumpTo(round=1, phase="orders"))
    view, viewed = snapshots.served_view, []

    async def script():
        pages = [table.page(seat) for seat in (SEATS["blue"], SEATS["red"], HOST, *[SEATS["spectator"]] * 5)]
        for page in pages:
            await next_news(page)
        monkeypatch.setattr(snapshots, "served_view", lambda state, side: viewed.append(side) or view(state, side))
        table.game.submit(GiveOrder(unit=1, order="march", by=0))
        assert [(await next_news(page))["units"][0]["order"] for page in pages] == ["march"] + ["hidden"] * 7

    play(script)
    assert sorted(viewed, key=str) == [0, 1, None]


def test_a_new_picture_is_announced_and_watching_ends_with_the_last_page(table):
    async def script():
        page = table.page(SEATS["spectator"])
        assert {(await anext(page)).event for _ in range(2)} == {None, "picture"}
        table.eyes.jpeg = b"second"
        assert ((await anext(page)).event, table.broadcast.picture) == ("picture", b"second")
        await page.aclose()
        while table.broadcast.picture:
            await asyncio.sleep(0.01)
        assert "models" in await next_news(table.page(HOST))

    play(script)


def test_a_view_that_fails_ends_the_stream_so_that_the_page_tries_again(table, monkeypatch, caplog):
    monkeypatch.setattr(snapshots, "served_view", lambda state, side: 1 / 0)

    async def script():
        assert await next_news(table.page(HOST)) is None

    play(script)
    assert "ZeroDivisionError" in caplog.text


def test_the_server_ends_its_streams_when_it_stops(capfd):
    with serving("play") as client, client.stream("GET", "api/news") as stream:
        lines = stream.iter_lines()
        assert any('"preparing": true' in line for line in lines)
        client.process.terminate()
        list(lines)  # a stream that was cut off would raise
        client.process.wait()
    assert "graceful shutdown exceeded" not in capfd.readouterr().err


def test_a_card_whose_buttons_fail_is_shown_without_them(monkeypatch, caplog):
    (game := Table(rules="w10")).unit("Squad", 0, (10, 10))
    game.move(t1=(10, 30))
    (card,) = served_view(game.state, None)["rulings"]
    monkeypatch.setattr(rulings, "abilities_that_would_do", lambda *_: 1 / 0)
    (bare,) = served_view(game.state, None)["rulings"]
    assert card["answers"] and (bare["text"], bare["answers"]) == (card["text"], [])
    assert "ZeroDivisionError" in caplog.text
