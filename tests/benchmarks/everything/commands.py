"""Each command in a process of its own. Its floor is a process that loads the same libraries and reads the input."""

import resource
import subprocess
import sys
from contextlib import closing
from functools import cache, partial
from itertools import chain

from hardware.virtual.shaker import VirtualDice
from hardware.workers import Worker
from tests.benchmarks.everything.inputs import MAT
from tests.benchmarks.everything.printing import cell, heading, row
from tests.support.serving import serving, state_when

PYTHON = "import sys, typer"
TEXT = f"{PYTHON}, numpy, pydantic.main, shapely\nfor path in sys.argv[1:]: open(path, 'rb').read()"
PHOTOS = f"{PYTHON}, cv2\nfor path in sys.argv[1:]: cv2.imread(path)"
FILM = f"{PYTHON}, av\nfor frame in av.open(sys.argv[1]).decode(video=0): frame.to_ndarray(format='bgr24')"
SERVER = f"{PYTHON}, cv2, fastapi, scipy.optimize, shapely, uvicorn"
GAME = f"""{PYTHON}, json, numpy, pydantic.main, shapely, sqlite3, zlib
for (events,) in sqlite3.connect(sys.argv[1]).execute("SELECT events FROM steps"):
    json.loads(zlib.decompress(events) if isinstance(events, bytes) else events)"""
FLOORS = {
    PYTHON: "Python, with Typer",
    TEXT: "Loading numpy, pydantic and shapely, and reading it",
    PHOTOS: "Decoding the photos",
    FILM: "Decoding the film",
    SERVER: "Loading the libraries",
    GAME: "Parsing the file's events",
}


def _children_s(work):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began = used()
    work()
    return used() - began


def _python(*words, may_exit=(0,)):
    done = subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True)
    assert done.returncode in may_exit, done.stderr


def _referee(*words, **rest):
    return partial(_python, "-m", "referee", *words, **rest)


def _until_it_shows_a_table(*words):
    def serve():
        with serving(*words) as client:
            state_when(client, lambda state: state.get("models"))

    return serve


@cache
def _floor_s(script, files):
    return _children_s(partial(_python, "-c", script, *files))


def _options(table):
    return (table / "options").read_text().splitlines()


def _with_no_input(inputs, out):
    """The name, the floor and the work of each."""

    def roll():
        with closing(VirtualDice(1)) as dice, closing(Worker("shaking", lambda: dice.shake() or 0.05)) as hand:
            hand.start()
            _referee("dice", dice.port, "--roll", "2d6")()

    def from_the_film(*words, **rest):
        return lambda: _referee(*words, "--camera", inputs.table(False) / "film.mp4", **rest)()

    yield "--help", PYTHON, _referee("--help")
    yield "targets", PHOTOS, _referee("targets", "--out", out / "targets.pdf")
    yield "dice --roll", PYTHON, roll
    yield "photo", PHOTOS, from_the_film("photo", out / "photo.jpg")
    yield "doctor", SERVER, from_the_film("doctor", "--report", out / "report.txt", may_exit=(0, 1))
    yield "demo", SERVER, _until_it_shows_a_table("demo")


def _with_an_input(inputs, out):
    """The name, the floor and the input of each, and a function of that input's folder.

    It gives the files that the floor reads, and the work."""

    def on(name, command, *more, **rest):
        return lambda folder: ([folder / name], _referee(command, folder / name, *more, **rest))

    def seeing(name, command):
        def case(table):
            photos = [table / "empty", table / "terrain"] if name.endswith(".jpg") else []
            return [table / name, *photos], _referee(command, table / name, *_options(table))

        return case

    def on_the_folder(command, *more):
        return lambda folder: (sorted(folder.glob("*.jpg")), _referee(command, folder, *more))

    def by_the_mat(folder):
        photos = sorted(folder.glob("*.jpg"))
        return photos, _referee("calibrate", *photos, *calibration)

    def survey(folder):
        stands, walk = inputs.surveyed(False), sorted(folder.glob("walk/*"))
        photos = [(f"--{kind}", stands / f"{kind}-{n}.jpg") for kind in ("empty", "terrain") for n in range(2)]
        options = [*chain(*photos), "--calibration", stands / "rig.json", "--out", out / "pieces.json"]
        return [*walk, *(path for _, path in photos)], _referee("survey", *folder.glob("walk"), *options)

    def positions(folder):
        return [tracks := folder / "tracks.jsonl"], _referee("review", tracks, "--match", folder / "match.json")

    def play(table):
        game = out / f"{table.name}.game"
        return [], _until_it_shows_a_table("play", "--camera", table / "film.mp4", "--game", game, *_options(table))

    def replay(folder):
        return [], _until_it_shows_a_table("replay", folder / "a.game")

    def rescan(table):
        _referee("review", table / "film.mp4", *_options(table), "--game", game := out / f"{table.name}-seen.game")()
        return [table / "empty", table / "terrain"], _referee("replay", game, "--rescan", may_exit=(0, 1))

    def read_dice(table):
        photos, (calibration, _, empty, *_) = [table / "photo.jpg", table / "empty"], _options(table)
        return photos, _referee("read-dice", photos[0], calibration, empty)

    calibration = ("--size", MAT, "--out", out / "table.json")
    yield "roster", TEXT, inputs.roster, on("list.txt", "roster")
    yield "judge", TEXT, inputs.situation, on("move.json", "judge")
    yield "calibrate, by the mat", PHOTOS, inputs.stands, by_the_mat
    yield "calibrate, by the sheet", PHOTOS, inputs.sheets, on_the_folder("calibrate", *calibration)
    yield "lens", PHOTOS, inputs.boards, on_the_folder("lens", "--board", "chess:9x6")
    yield "survey", PHOTOS, inputs.surveyed, survey
    yield "scan", PHOTOS, inputs.table, seeing("photo.jpg", "scan")
    yield "read-dice", PHOTOS, inputs.table, read_dice
    yield "track", FILM, inputs.table, seeing("film.mp4", "track")
    yield "review, of a film", FILM, inputs.table, seeing("film.mp4", "review")
    yield "review, of positions", TEXT, inputs.simulated, positions
    yield "play", SERVER, inputs.table, play
    yield "replay", SERVER, inputs.recorded, replay
    yield "replay --report", GAME, inputs.recorded, on("a.game", "replay", "--report", out / "report.html")
    yield "replay --events", GAME, inputs.recorded, on("a.game", "replay", "--events", out / "events.jsonl")
    yield "replay --verify", GAME, inputs.simulated, on("a.game", "replay", "--verify", may_exit=(0, 1))
    yield "replay --rescan", PHOTOS, inputs.table, rescan


def time_them(inputs, out, only):
    heading("Command", "Small: time / floor", "Large: time / floor", "The floor")
    for name, floor, work in _with_no_input(inputs, out):
        if only in name:
            inputs.table(False)  # which is not to be timed
            row(name, cell(partial(_children_s, work), _floor_s(floor, ())), "", FLOORS[floor])
    for name, floor, made, case in _with_an_input(inputs, out):
        if only in name:
            cases = (case(made(large)) for large in (False, True))
            cells = [cell(partial(_children_s, work), _floor_s(floor, tuple(files))) for files, work in cases]
            row(name, *cells, FLOORS[floor])
