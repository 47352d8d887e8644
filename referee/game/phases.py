"""The round, the turn and the phase."""

from __future__ import annotations

from collections import Counter

from referee.game import moves, procedures
from referee.game.commands import Begin, JumpTo, NextPhase
from referee.game.draft import Draft, require
from referee.game.events import PhaseBegan, TableSet
from referee.game.gaits import gait_of, in_its_movement_phase
from referee.game.state import TO_DEPLOY, Procedure, State
from referee.rules.system import OVER

_UNTIL_ITS_NEXT_TURN = ("Moved", "Arrived", "Dropped", "Ran", "Rushed", "Regrouped", "Overwatched")
END_PHASE, CASUALTIES = "Moving on", "They are casualties"


def begin(draft: Draft, command: Begin) -> None:
    draft.emit(TableSet(size=command.size, terrain=(), sighted=False))


def stages(state: State) -> list[str]:
    return [*(step.name for step in state.system.setup), *state.system.phases]


def next_turn(state: State) -> JumpTo:
    first = state.system.phases[0]
    if state.side == 0 and not state.system.uses_orders:
        return JumpTo(round=state.round, side=1, phase=first)
    return JumpTo(round=min(state.round + 1, 99), phase=first)


def _may_move_on(draft: Draft) -> bool:
    draft.require_idle()
    require(not draft.state.faults, "A fault is open. Mend it on the table, or waive it.")
    moves.activate(draft, None)
    return not draft.state.faults  # the last unit may have finished out of coherency


def next_phase(draft: Draft, _command: NextPhase) -> None:
    require(draft.state.phase != OVER, "The game is over. Jump to a phase to play on.")
    if _may_move_on(draft):
        end_phase(draft, Procedure(END_PHASE, None))


def end_phase(draft: Draft, procedure: Procedure) -> None:
    state = draft.state
    finish = next((step.finish for step in state.system.setup if step.name == state.phase), state.system.end_phase)
    if not (done := procedures.run(draft, procedure, finish)):
        return
    later = [OVER] if OVER in done[0].facts else stages(state)[stages(state).index(state.phase) + 1 :]
    _enter(draft, JumpTo(round=state.round, side=state.side, phase=later[0]) if later else next_turn(state))


def jump_to(draft: Draft, command: JumpTo) -> None:
    state = draft.state
    require(command.phase in stages(state), "This game has no such phase.")
    # Going back to set the table up calls every move off.
    if (command.phase not in state.system.phases and not state.strike and not state.procedure) or _may_move_on(draft):
        _enter(draft, command)


def _enter(draft: Draft, command: JumpTo) -> None:
    before = draft.state
    unruled = [unit for unit in before.units if command.after_moving and not gait_of(before, unit)]
    draft.emit(PhaseBegan(round=command.round, side=command.side, phase=command.phase))
    draft.change((), forget=draft.state.models_of(None, "unseen"))
    if before.board(None).marked("blast"):
        draft.mark_table(markers=[marker for marker in before.markers if marker.kind != "blast"])
    moves.start_afresh(draft, None)
    for unit in before.units:
        if in_its_movement_phase(draft.state, unit):
            draft.mark(unit, remove=_UNTIL_ITS_NEXT_TURN)
        if before.setting_up and not draft.state.setting_up:
            draft.mark(unit, remove=[TO_DEPLOY])  # what is not on the table by now is in Reserve
        (moves.judge if unit in unruled else moves.start_afresh)(draft, unit)
    missing = Counter(
        m.unit for m in before.models.values() if m.status == "unseen" and m.unit and not before.setting_up
    )
    if missing:
        draft.note(
            f"Missing from the table: {', '.join(f'{n} of {before.title(unit)}' for unit, n in missing.items())}",
            offers=(CASUALTIES,),
        )
