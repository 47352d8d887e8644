"""What the referee says of a move, once it knows which move it was."""

from __future__ import annotations

from dataclasses import replace

from referee.follow.account import Account
from referee.follow.acts.trips import kind_of, trip_of
from referee.follow.ledger import Remark
from referee.follow.records import Act
from referee.game import thrown_rolls
from referee.game.draft import Draft
from referee.game.state import State
from referee.rules.core.ruling import Ruling, breaches, tape
from referee.rules.core.scene import Scene, UnansweredError
from referee.rules.movement.kinds import DIFFICULT_TERRAIN, Kind
from referee.rules.movement.manoeuvres import FREE_MOVE
from referee.rules.movement.rulings import (
    Judged,
    described,
    judge_move,
    least_over,
    losses,
    meeting_terrain,
    with_mends,
)
from tabletop.errors import BadInputError
from tabletop.shapes import inches

MOVE_LOSSES = "move_losses"  # an action, for the dice that a move calls for
MISPLACED_BASE = "the camera has misplaced a base"
ASKING_FOR_AN_ABILITY = ". Does an ability allow it?"
_RARE = 3  # a kind that is so seldom made may be some other move gone wrong, so it gets no green tick
_WORTH_A_TAPE = inches(0.15)  # past the leeway


def _slip(state: State, act: Act, judged: Judged) -> str:
    """A little over a plain move is more often a slip than the longer move that it passes as."""
    plain, trip, longest = state.system.kinds.get(judged.kind.slip_of), judged.trip, judged.longest
    if act.told or trip.roll or not isinstance(plain, Kind):
        return ""
    if judged.kind.uses or not plain.offered(trip.board) or breaches(plain.needs(trip.board)):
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
        return f"{lost} stopped where nothing can stand, and must be taken off", (MOVE_LOSSES,)
    if gait.risk == "slowed" and any(clear.verdict != "legal" for clear in meeting_terrain(judged)):
        return "It met difficult terrain, which calls for a roll", (DIFFICULT_TERRAIN,)
    return "", ()


def _close_call(judged: Judged) -> str:
    """A place that passes only by the camera's error is worth a tape."""
    leeway = judged.trip.board.leeway
    close = (r for r in judged.rulings if r.verdict == "too_close" and not r.travelled and r.margin is not None)
    return next((r.text for r in close if -(r.margin or 0) > leeway + _WORTH_A_TAPE), "")


def _so_far(kind: Kind, rulings: list[Ruling]) -> list[Ruling]:
    """Passes over the breaches that the rest of the unit may yet put right. How far it has gone is still said."""
    counted = []
    for ruling in rulings:
        if not (ruling.awaits and ruling.verdict == "illegal"):
            counted.append(ruling)
        elif ruling.travelled:
            text = f"{kind.verb} {tape(ruling.measured or 0)}, so it must end in base contact"
            counted.append(replace(ruling, verdict="legal", text=text, margin=None, mend=None))
    return counted


def _unlisted(act: Act, length: str) -> str:
    if act.turn.first is None:
        return f"Moved {length} before the first turn"
    return f"Was set up again {length} away" if act.kind == FREE_MOVE else f"Moved {length} out of turn"


def say(draft: Draft, act: Act, judged: Judged, doubt: str = "", may_be_a_jump: bool = False) -> None:
    """Makes the call on a move. `doubt` is what would make it legal, where the accounts disagree on that."""
    heeded = draft.state.house.heeding(judged.rulings)  # a rule may have been switched off since it was judged
    counted = heeded if act.finished else _so_far(judged.kind, heeded)
    checked = thrown_rolls.checked(draft, act, replace(judged, rulings=counted))
    judged = checked.judged
    if not judged.is_legal:
        if doubt or may_be_a_jump:
            draft.query("move", act.unit, judged.rulings, doubt or MISPLACED_BASE, act=act.id, asks=bool(doubt))
        else:
            draft.call("move", act.unit, with_mends(judged).rulings, act=act.id)
        return
    # Whatever else was close passes quietly.
    shown = [ruling for ruling in judged.rulings if ruling.travelled or ruling.on_leeway or ruling.decisive]
    slip, (due, offers), close = _slip(draft.state, act, judged), _dice_due(judged), _close_call(judged)
    text, is_queried = slip or described(judged) + checked.remark, act.unlisted and not act.told
    if act.unlisted:
        text = _unlisted(act, tape(judged.longest.measured or 0))
    elif doubt:
        text = f"{text}, if {doubt}"
    elif act.uses:
        text = f"{text}, with {' and '.join(ability.name for ability in act.uses)}"
    asks = is_queried or bool(doubt)
    is_rare = not act.told and not act.uses and (judged.kind.when.rarity or 0) >= _RARE
    amber = bool(slip or close) or is_rare or checked.is_short or asks or MOVE_LOSSES in offers
    rarity = "Such a move is rare, so check that it was one" if is_rare and not asks else ""
    text = ". ".join(filter(None, (text, rarity, close, due))) + (ASKING_FOR_AN_ABILITY if is_queried else "")
    draft.call("move", act.unit, shown, text, act=act.id, offers=offers, amber=amber, asks=asks)


def before_its_casualties(account: Account, act: Act) -> Account | None:
    """The account in which the models that have fallen since the move, on either side, still stand. If any have."""
    lost = (model for model in account.models.values() if model.status in ("unseen", "casualty"))
    since = [model for model in lost if model.unit and model.track and model.since >= act.touched]
    return account.with_models(replace(model, status="on_table") for model in since) if since else None


def _judged_on(account: Account, act: Act) -> Judged | None:
    trip = trip_of(account, act)
    return judge_move(kind_of(account, act), trip) if trip.places else None


def judge(account: Account, act: Act) -> Judged | None:
    """The rulings on the move, or None if none of the models that are left has moved.

    No fault comes of casualties that were taken off afterwards, such as those that a charge had reached.
    """
    judged = _judged_on(account, act)
    if judged and not judged.is_legal and (whole := before_its_casualties(account, act)):
        as_made = _judged_on(whole, act)
        return as_made if as_made and len(breaches(as_made.rulings)) < len(breaches(judged.rulings)) else judged
    return judged


def outruns_its_throw(state: State, act: Act) -> Judged | None:
    """The move, if some roll allows it but the throw that stood alone before it does not."""
    call = state.call_on(act)
    judged = judge(state, act) if act.throw_is_sure and call and (call.amber or call.is_fault) else None
    rolled = judged and thrown_rolls.as_thrown(state, act, judged)
    return judged if rolled and not rolled.is_legal else None


def rule_again(draft: Draft, act: Act) -> None:
    """Rules on the move again as its unit finishes, since its roll might have been made late."""
    if draft.state.latest_act(act.unit) == act and (too_long := outruns_its_throw(draft.state, act)):
        say(draft, act, too_long)


def say_taken_back(draft: Draft, act: Act, remark: Remark) -> None:
    draft.close(draft.call("move", act.unit, [Ruling("GEN-2", "legal", remark.text)], act=act.id, amber=remark.amber))
