"""A unit that vanishes beside its transport or a building, in its own Movement phase, has got in."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from referee.game import casualties
from referee.game.commands import turns
from referee.game.draft import Draft
from referee.game.records import Model
from referee.game.state import State
from referee.game.timing import Timing
from referee.rules.core.board import BUILDINGS, MOVEMENT, Board
from referee.rules.core.checks import gap_to_nearest
from referee.rules.core.ruling import Ruling, breaches
from referee.rules.core.units import Posting
from referee.rules.movement.garrisons import GARRISONED
from referee.rules.movement.kinds import MOVED
from referee.rules.movement.transports import is_transport

EMBARKED = "embarked"  # a deed: the referee guessed that it got in


def _shelters(state: State, board: Board) -> Iterator[tuple[float, Posting, Ruling]]:
    """Each that it could legally have got into, with how far off it is."""
    shelter, place = state.system.shelter, board.squad.lifted[0].footprint
    for carrier in (each for each in board.others(friendly=True) if is_transport(each) and each.standing):
        if shelter.may_board and not breaches(state.house.heeding(shelter.may_board(board, carrier))):
            said = Ruling(shelter.embark_rule, "legal", f"It has embarked on {carrier.unit.name}")
            yield gap_to_nearest(place, carrier.things).length, Posting(carrier=carrier.id), said
    for piece in (each for each in board.terrain if each.kind in BUILDINGS):
        if shelter.may_garrison and not breaches(state.house.heeding(shelter.may_garrison(board, piece))):
            said = Ruling(shelter.garrison_rule, "legal", f"It has gone into the {piece.kind}")
            yield gap_to_nearest(place, [piece.thing]).length, Posting(building=piece.id), said


def _is_its_movement_phase(state: State, unit: int) -> bool:
    """Or is about to be: a unit that has not been shot at may open its side's turn by getting aboard."""
    if state.fresh_losses() - {unit}:
        return False
    act, turn = state.latest_act(unit), Timing(state, unit).now
    if state.system.alternating:
        return turn.phase == MOVEMENT and not (act and act.turn.index == turn.index and act.finished)
    return (
        turn.side == state.units[unit].side
        and turn.phase in state.system.phases[: state.system.phases.index(MOVEMENT) + 1]
    )


def notice(draft: Draft, touched: Collection[int]) -> None:
    for squad in draft.state.squads:
        state = draft.state
        lifted = [model for model in state.models_of(squad.id, "unseen") if model.gone_in == state.turn.index]
        # Those that were lost before anything last moved are not among them.
        going = [model for model in lifted if model.since == state.counts.changes] or lifted
        if squad.standing or squad.waiting or not any(model.id in touched for model in going):
            continue
        if not _is_its_movement_phase(state, squad.id) or is_transport(squad):
            continue
        board = state.board(squad.id, Timing(state, squad.id).now)
        where_they_stood = replace(board.squad, lifted=tuple(map(state.figure, going)), standing=())
        board = board.with_own(where_they_stood)
        if state.system.melee.foes_at([model.footprint for model in going], [*board.others(False)], board.leeway):
            continue
        if nearest := min(_shelters(state, board), key=lambda each: each[0], default=None):
            _get_in(draft, squad.id, going, *nearest[1:])


def _get_in(draft: Draft, unit: int, models: Sequence[Model], posting: Posting, said: Ruling) -> None:
    turns.finish(draft, but=[unit])
    casualties.destroy(draft, [model for model in draft.state.models_of(unit, "unseen") if model not in models])
    casualties.withdraw(draft, unit, models, posting)
    # Until anything else moves they may only be in a player's hand, so where they stood is kept.
    draft.change(replace(draft.state.models[m.id], rest=m.rest, anchor=m.anchor) for m in models)
    draft.remember(unit, EMBARKED, MOVED, *([GARRISONED] if posting.building else []))
    draft.note(said.text, unit, [said])


def may_be_in_hand(state: State, model: Model) -> bool:
    """It was taken to have got in, and nothing has happened since."""
    return model.status == "reserve" and model.rest is not None and model.since == state.counts.changes


def put_down_again(draft: Draft, unit: int) -> None:
    """So it never got in."""
    state = draft.state
    draft.change(replace(m, status="unseen", hull=None) for m in state.models_of(unit, "reserve") if m.rest)
    guessed = (EMBARKED, MOVED, GARRISONED)
    deeds = tuple(
        each for each in state.sheet(unit).deeds if each[0] not in guessed or each[1].index != state.turn.index
    )
    draft.write(unit, posting=Posting(), deeds=deeds)
