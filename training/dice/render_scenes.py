"""python -m training.dice.render_scenes FOLDER FIRST COUNT: renders the scenes with those seeds.

With --snapshots, more than half are photos of shop dice in trays, for the photo reader."""

import pickle
from pathlib import Path

import typer
from rich.progress import track

from training.dice.backdrops import table_backdrop
from training.dice.scenes import make_scene

_BACKDROPS = 600  # they are slow to draw, so each is used many times, turned and recoloured


def render_scenes(folder: Path, first: int, count: int, snapshots: bool = False) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    backdrops = []
    for seed in track(range(_BACKDROPS), "Tables"):
        if not (file := folder / f"{seed}.backdrop").exists():
            file.write_bytes(pickle.dumps(table_backdrop(seed)))
        backdrops.append(pickle.loads(file.read_bytes()))
    for seed in track(range(first, first + count), "Throws"):
        (folder / f"{seed}.scene").write_bytes(pickle.dumps(make_scene(seed, backdrops, snapshots)))


if __name__ == "__main__":
    typer.run(render_scenes)
