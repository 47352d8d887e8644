import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EVENTS = dict(zip(["button", "shake", "rest", "unwire", "stick", "mend", "hurry", "reset"], "bsqmkohr", strict=True))


@pytest.fixture(scope="session")
def emulator(program, system_file, tmp_path_factory):
    build = tmp_path_factory.mktemp("firmware")
    program("avr-g++")
    system_file("/usr/share/arduino/hardware/arduino/avr", "arduino-core-avr")
    headers = system_file("/usr/include/simavr", "libsimavr-dev")
    subprocess.run([program("make"), "-s", "-C", HERE.parents[1] / "firmware", f"BUILD={build}"], check=True)
    subprocess.run(
        [program("gcc"), "-O2", HERE / "harness.c", f"-I{headers}", "-lsimavr", "-o", build / "harness"], check=True
    )
    return [build / "harness", build / "dicebox.elf"]


class Box:
    """The real firmware in simavr. `port` is a link, so the box can be unplugged and plugged in again."""

    def __init__(self, command, link):
        self._command, self._link, self.port = command, link, str(link)
        self.plug_in()

    def plug_in(self):
        self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._link.symlink_to(next(line.split()[1] for line in self._process.stdout if line.startswith("port ")))

    def unplug(self):
        self._link.unlink()
        self._process.communicate()

    def __call__(self, event):
        print(EVENTS[event], end="", file=self._process.stdin, flush=True)


@pytest.fixture
def box(emulator, tmp_path):
    yield (plugged := Box(emulator, tmp_path / "ttyUSB0"))
    plugged.unplug()
