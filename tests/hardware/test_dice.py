import errno
import json
import os
import random
import socket
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest
import serial
from hypothesis import given
from hypothesis import strategies as st

from hardware.dice import ports
from hardware.dice.conversation import Conversation, NotDiceError
from hardware.dice.plain import PlainConversation
from hardware.dice.protocol import Deframer, Request, Throw, frame, parse_roll
from hardware.virtual.shaker import Shaker, VirtualDice
from referee.session.remembered.memory import chosen_port

ID, ROLL = b"$ID 1 dicebox 0.1.0 17 68*403F\n", b"$ROLL 17 4 9F3A61C2 S 62 A137*B915\r\n"


def test_the_documented_exchange():
    kept = []
    host = Conversation(kept.append)
    host.wanted = Request("9F3A61C2", 2, 1)
    assert host.exchange(b"", 0) == b"$HELLO*49D6\n"
    assert host.exchange(ID, 0.1) == b"$REQ 17 9F3A61C2 2 1*7542\n"
    assert host.exchange(b"$ARMED 17 9F3A61C2*5B54\n", 1) == b""
    assert host.exchange(ROLL * 2, 2) == b"$ACK 17 4*4E0C\n" * 2
    assert kept == [Throw("9F3A61C2", (6, 2), ((False, 137),))]


def test_a_roll_that_could_not_be_kept_is_not_acknowledged_and_comes_again():
    attempts = []

    def keep(throw):
        attempts.append(throw)
        if len(attempts) == 1:
            raise OSError

    host = Conversation(keep)
    with pytest.raises(OSError):
        host.exchange(ID + ROLL, 0)
    assert b"$ACK" in host.exchange(ROLL, 0.5)
    assert len(attempts) == 2


@given(st.binary(max_size=400), st.integers(1, 50))
def test_a_frame_survives_any_noise_before_it_and_any_splitting(noise, size):
    data, deframer = noise + ROLL, Deframer()
    payloads = [p for start in range(0, len(data), size) for p in deframer.feed(data[start : start + size])]
    assert payloads == ["ROLL 17 4 9F3A61C2 S 62 A137"]


def test_an_overlong_frame_is_dropped():
    assert Deframer().feed(frame("ID", "x" * 130)) == []


@pytest.mark.parametrize("dice", ["7 -", "0 -", "1 A360", "1 X10", "1 A1,", "1"])
def test_impossible_faces_are_no_roll(dice):
    assert parse_roll(f"ROLL 1 1 9F3A61C2 S {dice}") is None


@pytest.mark.parametrize(("heard", "cause"), [(b"", "does not answer"), (b"ok T:21.3\n", "something else")])
def test_a_device_that_is_not_the_dice_is_named(heard, cause):
    with pytest.raises(NotDiceError, match=cause):
        Conversation(print).exchange(heard, 7)


def test_no_roll_is_lost_doubled_or_changed_on_a_bad_link():
    chance, kept, thrown, now = random.Random(1), [], [], 0.0
    host, device = Conversation(kept.append), Shaker(random.Random(2))

    def link(data):
        fate = chance.random()
        if data and fate < 0.1:
            at = chance.randrange(len(data))
            return data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]
        return b"" if fate < 0.2 else data * 2 if fate < 0.3 else data

    answer = b""
    for number in range(10_000):
        host.wanted = Request(f"{number:08X}", 3, 1)
        while len(kept) <= number:
            now += 0.05
            if device.armed:
                device.shake()
                thrown.append(parse_roll(Deframer().feed(device._result)[0])[0])
            answer = device.exchange(link(host.exchange(link(answer), now)), now)
    assert kept == thrown


@pytest.fixture
def shaken():
    dice, done = VirtualDice(0), threading.Event()

    def keep_shaking():
        while not done.wait(0.05):
            dice.shake()

    threading.Thread(target=keep_shaking, daemon=True).start()
    yield dice.port
    done.set()
    dice.close()


def test_the_command_rolls_a_large_pool_through_pyserial(referee, shaken):
    roll = json.loads(referee("dice", shaken, "--roll", "70D6 + Scatter", "--json"))
    assert (len(roll["d6"]), set(roll["d6"]), [*roll["scatter"][0]]) == (70, {1, 2, 3, 4, 5, 6}, ["hit", "angle"])


def test_fair_dice_pass_the_check(referee, shaken):
    *bars, verdict = referee("dice", shaken, "--check", 300).splitlines()
    assert (sum(int(bar.split()[-1]) for bar in bars), verdict.endswith("no sign of bias.")) == (300, True)


def test_plain_dice_that_never_show_a_six_fail_the_check(referee):
    with socket.create_server(("127.0.0.1", 0)) as server:

        def print_faces():
            with server.accept()[0] as host, suppress(OSError):
                while True:
                    host.sendall(b"1\r\n2\r\n3\r\n4\r\n5\r\n")

        threading.Thread(target=print_faces, daemon=True).start()
        report = json.loads(
            referee("dice", f"socket://127.0.0.1:{server.getsockname()[1]}", "--plain", "--check", 120, "--json")
        )
    assert (report["counts"][5], report["p"] < 0.001) == (0, True)


def test_plain_dice_count_only_bare_faces_that_were_asked_for():
    kept = []
    host = PlainConversation(kept.append)
    host.exchange(b"6\n", 0)
    host.wanted = Request("A", 3, 1)
    for piece in (b"ADXL345 at 0x53\r\n12\n7\n4", b"\r\n"):
        host.exchange(piece, 0)
    assert host.status == "Roll 2 more D6"
    host.exchange(b" 2, 5 1\n3\n", 0)
    assert kept == [Throw("A", (4, 2, 5), ())]


def test_a_missing_port_is_named(refusal, tmp_path):
    assert "Plug the dice in" in refusal("dice", tmp_path / "ttyUSB9")


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="there are no ptys here")
def test_a_busy_or_forbidden_port_is_named(refusal, monkeypatch):
    ends = os.openpty()
    with serial.Serial(name := os.ttyname(ends[1]), exclusive=True):
        assert "busy" in refusal("dice", name)
    for end in ends:
        os.close(end)

    def forbidden(*_, **__):
        raise serial.SerialException(errno.EACCES, "denied")

    monkeypatch.setattr(serial, "serial_for_url", forbidden)
    assert "dialout" in refusal("dice", name)


def test_ports_are_listed_and_the_dice_known_again_under_a_new_name(referee, monkeypatch):
    def plug(**devices):
        usb = {"vid": 0x1A86, "pid": 1, "serial_number": None, "description": ""}
        found = [SimpleNamespace(device=name, location=socket, **usb) for name, socket in devices.items()]
        monkeypatch.setattr(
            ports, "comports", lambda: [SimpleNamespace(device="COM1", vid=None, description="built in"), *found]
        )

    plug(COM3="1-1", COM4="1-2")
    assert referee("dice").splitlines() == ["COM3  CH340  (likely)", "COM4  CH340  (likely)", "COM1  built in"]
    dice = ports.Port.named("COM3")
    plug(COM3="1-2")
    assert dice.current_name() is None, "that is now somebody's printer"
    plug(COM3="1-2", COM5="1-1")
    assert dice.current_name() == "COM5"


def test_the_choice_is_remembered_until_it_is_forgotten():
    chosen = chosen_port("loop://", plain=True)
    assert chosen_port(None, plain=False) == chosen == ports.Port("loop://", plain=True)
    assert (chosen_port("None", plain=False), chosen_port(None, plain=False)) == (None, None)
