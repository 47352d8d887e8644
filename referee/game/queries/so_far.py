"""What a procedure has found before the question that it waits on, such as why a scatter is a mishap."""

from __future__ import annotations

from contextlib import suppress

from referee.follow.arriving import placing
from referee.game import procedures
from referee.game.commands import actions
from referee.game.state import State
from referee.rules.core.scene import CalledOffError, Scene, UnansweredError
from tabletop.errors import BadInputError


def found_so_far(state: State) -> str:
    """It is run again on the board that it began on, as it is for each answer."""
    procedure, began = state.procedure, state.began or state
    if not (procedure and procedure.has_rolled):
        return ""
    scene = Scene(began.board(procedure.unit), procedure.answers)
    with suppress(UnansweredError, CalledOffError, BadInputError):
        if procedure.action != procedures.SCATTER:
            if action := actions.offered(began, scene.board).get(procedure.action):
                action.run(scene)
        elif (act := state.arriving) and (aims := placing.progress(act).aims):
            scene.board = placing.board_before(began, began.acts.get(act.id, act))
            placing.way_of(state, act).land(aims[-1], scene)
    return ". ".join(ruling.text for ruling in scene.rulings)
