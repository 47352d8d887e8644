"""python -m training.render_tiles FOLDER FIRST COUNT: renders the tiles with those seeds.

With --ruins they are for the network that reads ruins."""

import pickle
from multiprocessing import Pool
from pathlib import Path

import cv2
import typer
from rich.progress import track

from training.ruins.tiles import make_ruin_tile
from training.tiles import make_tile


def render_tiles(folder: Path, first: int, count: int, ruins: bool = False, workers: int | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with Pool(workers, initializer=cv2.setNumThreads, initargs=(0,)) as pool:
        tiles = pool.imap(make_ruin_tile if ruins else make_tile, range(first, first + count), chunksize=8)
        for seed, tile in enumerate(track(tiles, "Rendering", total=count), first):
            (folder / f"{seed}.tile").write_bytes(pickle.dumps(tile))


if __name__ == "__main__":
    typer.run(render_tiles)
