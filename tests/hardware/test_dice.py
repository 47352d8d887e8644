import json
import random
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.errors import BadInputError
from hardware.dice.conversation import Conversation
from hardware.dice.protocol import Deframer, Request, Throw, frame, parse_roll
from hardware.virtual.shaker import Shaker, VirtualDice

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
    with pytest.raises(BadInputError, match=cause):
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
    for number in range(2000):
        host.wanted = Request(f"{number:08X}", 3, 1)
        while len(kept) <= number:
            now += 0.05
            if device.armed:
                device.shake()
                thrown.append(parse_roll(Deframer().feed(device._result)[0])[0])
            answer = device.exchange(link(host.exchange(link(answer), now)), now)
    assert kept == thrown


def test_the_command_rolls_a_large_pool_through_pyserial(referee):
    dice, done = VirtualDice(0), threading.Event()

    def keep_shaking():
        while not done.wait(0.05):
            dice.shake()

    threading.Thread(target=keep_shaking, daemon=True).start()
    roll = json.loads(referee("dice", dice.port, "--roll", "70D6 + Scatter", "--json"))
    done.set()
    dice.close()
    assert (len(roll["d6"]), set(roll["d6"]), [*roll["scatter"][0]]) == (70, {1, 2, 3, 4, 5, 6}, ["hit", "angle"])


def test_a_missing_port_is_named(refusal, tmp_path):
    assert "Plug the dice in" in refusal("dice", tmp_path / "ttyUSB9")
