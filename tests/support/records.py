"""What a game believes, in the form that is kept beside the files of older releases."""


def beliefs(state):
    def told(model):
        place = [round(model.footprint.x), round(model.footprint.y)] if model.status == "on_table" else []
        return [model.unit, model.status, *place]

    models = sorted(told(model) for model in state.models.values() if model.unit)
    kinds, phase = sorted(piece.kind for piece in state.landscape), state.turn.phase.replace("_", " ")
    return [state.turn.round, state.turn.side, phase, len(state.calls), len(state.faults), kinds, models]
