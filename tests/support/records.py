"""The games that earlier releases saved, and what is kept beside each of what that release believed."""

from pathlib import Path
from zipfile import Path as InArchive

ARCHIVES = {
    number: InArchive(Path(__file__).parents[1] / f"referee/record/format-{number}.zip") for number in (2, 3, 4, 5, 6)
}


def games_of_format(number):
    return sorted(path.stem for path in ARCHIVES[number].iterdir() if path.suffix == ".game")


def as_released(name):
    return next(archive / name for archive in ARCHIVES.values() if (archive / name).exists()).read_bytes()


def beliefs(state):
    def told(model):
        place = [round(model.footprint.x), round(model.footprint.y)] if model.status == "on_table" else []
        return [model.unit, model.status, *place]

    models = sorted(told(model) for model in state.models.values() if model.unit)
    kinds, phase = sorted(piece.kind for piece in state.landscape), state.turn.phase.replace("_", " ")
    return [state.turn.round, state.turn.side, phase, len(state.calls), len(state.faults), kinds, models]
