"""python -m tests.benchmarks.spectators: what twenty spectators cost the referee, beside two. For Linux.

Each spectator asks what the page would, without a browser. The baseline is a page that polls for the state and picture.
"""

import os
import tempfile
import threading
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import httpx

from tests.benchmarks.live import cores_used
from tests.support.serving import serving, state_when
from tests.support.webcam import webcam
from tests.support.yard import Yard

CROWDS = (2, 20)
POLL_S, POLLS_A_PICTURE = 0.12, 5
MOVE_S = 3
PLACES = [(x, y) for x in range(80, 850, 70) for y in (60, 500)]


def listen(client, leave):
    with client.stream("GET", "api/news") as stream:
        for line in stream.iter_lines():
            if leave.is_set():
                return
            if line == "event: picture":
                client.get("api/picture").raise_for_status()


def poll(client, leave):
    version = ""
    for number in count():
        version = client.get("api/state", params={"have": version}).json()["version"]
        if number % POLLS_A_PICTURE == 0:
            client.get("api/picture").raise_for_status()
        if leave.wait(POLL_S):
            return


@contextmanager
def meanwhile(jobs):
    leave = threading.Event()
    threads = [threading.Thread(target=job, args=(leave,)) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        leave.set()
        for thread in threads:
            thread.join()


def main():
    yard = Yard()
    figures = [yard.add(*place) for place in PLACES]

    def keep_moving(leave):
        while not leave.wait(MOVE_S):
            x, y = yard.table.figures[figures[0]].footprint.centre
            yard.table.put(figures[0], (x, 200 - y))

    with tempfile.TemporaryDirectory() as folder, webcam(yard.table.photo) as camera:
        os.environ["XDG_DATA_HOME"] = folder
        with serving("play", "--lan", "--camera", camera.url, *yard.saved_in(Path(folder))) as host:
            state_when(host, lambda state: state["models"])
            link = next(seat["link"] for seat in host.get("api/join").json() if seat["seat"] == "spectator")

            def spectator(way):
                def watch(leave):
                    with httpx.Client(base_url=host.base_url, timeout=30, trust_env=False) as client:
                        client.get("", params=httpx.URL(link).params)
                        way(client, leave)

                return watch

            for table, players in (("A still table", []), (f"A move every {MOVE_S} s", [keep_moving])):
                for name, way in (("pushed", listen), ("polled", poll)):
                    cores = []
                    for crowd in CROWDS:
                        with meanwhile([*players, *[spectator(way)] * crowd]):
                            cores.append(cores_used(host.process))
                    few, many = cores
                    print(
                        f"{table}, {name}: {few:.3f} of a core for two, {many:.3f} for twenty: {many / few:.2f} times"
                    )


if __name__ == "__main__":
    main()
