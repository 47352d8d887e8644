"""What the referee says of a move, once it knows which move it was."""

from __future__ import annotations

from dataclasses import replace

from referee.game import thrown_rolls
from referee.game.draft import Draft
from referee.game.readings import kind_of, trip_of
from referee.game.records import Act
from referee.game.state import State
from referee.rules.core.ruling import Ruling, breaches, tape
from referee.rules.core.scene import Scene, UnansweredError
from referee.rules.movement.kinds import DIFFICULT_TERRAIN, Kind
from referee.rules.movement.rulings import Judged, described, judge_move, least_over, losses, meeting_terrain
from tabletop.errors import BadInputError

MOVE_LOSSES = "move_losses"  # an action, for the dice that a move calls for


def _slip(state: State, act: Act, judged: Judged) -> str:
    """A little over a plain move is more often a slip than the longer move that it passes as."""
    plain, trip, longest = state.system.kinds.get(judged.kind.slip_of), judged.trip, judged.longest
    if act.told or trip.roll or not isinstance(plain, Kind):
        return ""
    if not plain.offered(trip.board) or breaches(plain.needs(trip.board)):
        return ""
    if least_over(plain, trip) >= state.system.near_miss(state.house) or not longest.measured:
        return ""
    over = longest.measured - plain.gait(trip.board).reach
    if not 0 < over < state.system.near_miss(state.house):
        return ""
    return f"Moved {tape(longest.measured)}: {tape(over)} over, unless it {judged.kind.verb.removeprefix('Moved and ')}"


def _dice_due(judged: Judged) -> tuple[str, tuple[str, ...]]:
    """What the move costs or must be rolled for, and the action for that."""
    scene, gait = Scene(judged.trip.board), judged.legs[0][0]
    try:
        lost = losses(judged, scene)
    except UnansweredError as stop:
        return f"It must roll: {stop.question.text}", (MOVE_LOSSES,)
    except BadInputError as error:
        return str(error).rstrip("."), ()
    if lost:
        return f"{lost} stopped where nothing can stand, and must be taken off ({gait.risk_rule})", (MOVE_LOSSES,)
    if gait.risk == "slowed" and any(clear.verdict != "legal" for clear in meeting_terrain(judged)):
        return f"It met difficult terrain, which calls for a roll ({gait.risk_rule})", (DIFFICULT_TERRAIN,)
    return "", ()


def say(draft: Draft, act: Act, judged: Judged, asks: bool = False) -> None:
    checked = thrown_rolls.checked(draft, act, judged)
    judged = checked.judged
    if not judged.is_legal:
        draft.call("move", act.unit, judged.rulings, act=act.id)
        return
    # Whatever else was close passes quietly.
    shown = [ruling for ruling in judged.rulings if ruling.travelled or ruling.on_leeway or ruling.decisive]
    slip, (due, offers) = _slip(draft.state, act, judged), _dice_due(judged)
    text = slip or described(judged) + checked.remark
    if act.out_of_turn:
        text = f"Moved {tape(judged.longest.measured or 0)} in the opponent's turn. Was it by an ability?"
    elif asks:
        text = f"{text}, if play has moved on to {act.turn.phase.replace('_', ' ')} in round {act.turn.round}. Has it?"
    asks = asks or act.out_of_turn
    amber = bool(slip) or checked.is_short or asks or MOVE_LOSSES in offers
    text = f"{text}. {due}" if due else text
    draft.call("move", act.unit, shown, text, act=act.id, offers=offers, amber=amber, asks=asks)


def judge(state: State, act: Act) -> Judged | None:
    """None if none of the models that are left has moved."""
    trip = trip_of(state, act)
    return judge_move(kind_of(state, act), trip) if trip.places else None


def outruns_its_throw(state: State, act: Act) -> Judged | None:
    """The move, if some roll allows it but the throw that stood alone before it does not."""
    call = state.call_on(act)
    judged = judge(state, act) if act.throw_is_sure and call and (call.amber or call.is_fault) else None
    rolled = judged and thrown_rolls.as_thrown(state, act, judged)
    return judged if rolled and not rolled.is_legal else None


def rule_again(draft: Draft, act: Act) -> None:
    """As a unit finishes, for what the rest of it, or a roll made late, might have put right."""
    if draft.state.latest_act(act.unit) != act:
        return
    if too_long := outruns_its_throw(draft.state, act):
        say(draft, act, too_long)
    state, call = draft.state, draft.state.call_on(act)
    trip = trip_of(state, act)
    if (call and call.verdict == "illegal") or not trip.places:
        return
    if len(trip.ends) < len(trip.standing) and (unmet := [r for r in kind_of(state, act).ends(trip) if r.awaits]):
        said = call.rulings if call else ()
        draft.call("move", act.unit, [*said, *(replace(ruling, awaits=False) for ruling in unmet)], act=act.id)


def say_taken_back(draft: Draft, act: Act) -> None:
    text = "The move is taken back"
    draft.close(draft.state.call_on(act))
    draft.call("move", act.unit, [Ruling("GEN-2", "legal", text)], act=act.id)
