"""The real binary in an emulator, on a pty."""

import subprocess
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
import serial
from scipy.stats import chisquare

from hardware.dice.link import DiceLink
from hardware.dice.ports import Port
from hardware.dice.protocol import Deframer, Request, frame
from referee.record.game_file import GameFile
from referee.record.verify import verify
from referee.session.play.dice import DeviceDice
from referee.session.play.game import LiveGame
from tests.support.games import INCH, SIZE, Table, cited, strike


def until(condition, patience_s=60):
    give_up = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.005)
    return result


class Wire:
    def __init__(self, port):
        self.port, self._deframer, self._heard = serial.Serial(port, timeout=0.005), Deframer(), []

    def next(self, *starts):
        """The next payload that starts with one of these."""

        def found():
            self._heard += self._deframer.feed(self.port.read(300))
            while self._heard:
                if (payload := self._heard.pop(0)).startswith(starts):
                    return payload
            return None

        return until(found)

    def ask(self, *fields):
        self.port.write(frame(*fields))
        return self.next("ARMED", "ROLL", "ERR")


@pytest.fixture
def wire(box):
    wire = Wire(box.port)
    wire.next("ID 1 dicebox 0.1.0 0 68")
    yield wire
    wire.port.close()


def test_a_roll_is_repeated_until_acknowledged_and_never_rolled_again(box, wire):
    assert wire.ask("REQ", 0, "9F3A61C2", 60, 4) == "ARMED 0 9F3A61C2"
    box("shake")
    roll = wire.next("ROLL")
    assert (roll.split()[:5], len(roll.split()[5]), roll.count(",")) == (["ROLL", "0", "1", "9F3A61C2", "S"], 60, 3)
    wire.port.write(frame("CANCEL", 0, "9F3A61C2"))
    assert wire.next("ROLL") == roll
    wire.port.write(frame("REQ", 0, "00000001", 1, 0))
    assert wire.next("ERR") == "ERR 00000001 BUSY"
    wire.port.write(frame("ACK", 0, 1))
    assert wire.ask("REQ", 0, "9F3A61C2", 1, 0) == roll


def test_nothing_is_rolled_unasked_at_rest_or_after_a_cancel(box, wire):
    for event in ("shake", "button"):
        box(event)
    assert wire.next("ROLL", "ID").startswith("ID")
    box("rest")
    wire.ask("REQ", 0, "00000001", 1, 0)
    assert wire.next("ROLL", "ID").startswith("ID")
    wire.port.write(frame("CANCEL", 0, "00000001") + frame("HELLO"))
    wire.next("ID")
    box("shake")
    assert wire.next("ROLL", "ID").startswith("ID")


@pytest.mark.parametrize("fault", ["unwire", "stick"])
def test_without_its_sensor_it_says_so_rolls_by_button_and_recovers(box, wire, fault):
    box(fault)
    wire.next("ID 1 dicebox 0.1.0 0 00")
    wire.ask("REQ", 0, "00000001", 0, 1)
    box("button")
    assert wire.next("ROLL").startswith("ROLL 0 1 00000001 B - ")
    box("mend")
    wire.next("ID 1 dicebox 0.1.0 0 68")


def test_bad_frames_are_dropped_and_bad_requests_refused(wire):
    wire.port.write(b"\x00\xff$REQ 0 00000001 1 0*0000\n" + frame("REQ", 0, "0" * 50, 1, 0))
    wire.next("ID")
    refusals = {(0, "00000002", 61, 0): "RANGE", (0, "00000002", -1, 0): "RANGE", (7, "00000002", 1, 0): "STALE"}
    for fields, code in refusals.items():
        assert wire.ask("REQ", *fields) == f"ERR 00000002 {code}"


def test_fair_over_thousands_of_dice(box, wire):
    box("hurry")
    box("shake")
    faces, arrows = [], []
    for number in range(1, 301):
        wire.port.write(frame("ACK", 0, number - 1) + frame("REQ", 0, f"{number:08X}", 60, 4))
        wire.next(f"ARMED 0 {number:08X}")
        box("button")
        *_, d6, scatter = wire.next(f"ROLL 0 {number} ").split()
        faces += d6
        arrows += scatter.split(",")
    hits = sum(arrow[0] == "H" for arrow in arrows)
    tallies = [
        Counter(faces),
        Counter(zip(faces[::2], faces[1::2], strict=True)),
        Counter(int(a[1:]) // 30 for a in arrows),
    ]
    assert [len(tally) for tally in tallies] == [6, 36, 12]
    # The timing of the presses differs from run to run, so fair dice fail this four times in a million.
    assert min(chisquare(list(tally.values())).pvalue for tally in tallies) > 1e-6
    assert chisquare([hits, 1200 - hits], [400, 800]).pvalue > 1e-6


@pytest.mark.parametrize("upset", ["reset", "unplug"])
def test_the_driver_asks_again_after_an_upset_in_mid_request(box, upset):
    kept = []
    with closing(DiceLink(Port(box.port), kept.append)) as link:
        link.start()
        link.want(Request("0000ABCD", 2, 1))
        until(lambda: link.status.startswith(("Shake", "Press")))
        if upset == "reset":
            box("reset")
        else:
            box.unplug()
            until(lambda: link.problem)
            box.plug_in()
        box("shake")
        until(lambda: kept and not link.problem)
    assert [(throw.request, len(throw.d6), len(throw.scatter)) for throw in kept] == [("0000ABCD", 2, 1)]


def test_a_shake_of_the_box_scatters_a_deep_strike(box, tmp_path):
    table = Table()
    table.unit("Auxilia", 1, (50, 40))
    table.unit("Pod", 0, reserve=(INCH,), rules=("Drop Pod",))
    strike(table, (20, 20))
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        with closing(DeviceDice(Port(box.port), game, key=5).link) as link:
            link.start()
            for command, _ in table.steps[1:]:
                game.submit(command)
            box("shake")
            until(lambda: game.state.rolls)
        (rolled,) = game.state.rolls
        call = game.state.last_call("outcome", 2)
        assert (rolled.source, rolled.side, cited(call)) == ("device", 0, {"LI-DS-5"})
        assert call.rulings[0].measured == pytest.approx(25.4 * rolled.roll.d6[0] * (not rolled.roll.scatter[0].hit))
        assert verify(file).differences == []


def test_the_generator_is_chacha20(program, tmp_path):
    source = Path(__file__).parents[2] / "firmware" / "dicebox" / "chance.cpp"
    main = f'#include "{source}"\n#include <stdio.h>\n'
    main += 'int main() { for (int n = 32; n--;) printf("%02x", chance::nextByte()); }'
    subprocess.run([program("g++"), "-x", "c++", "-", "-o", tmp_path / "bytes"], input=main, text=True, check=True)
    # The second half of the block for a key of zeros, from RFC 8439, appendix A.1.
    block = "da41597c5157488d7724e03fb8d84a376a43b8f41518a11cc387b669b2ee6586"
    assert bytes.fromhex(subprocess.check_output([tmp_path / "bytes"], text=True))[::-1].hex() == block
