"""Explains a unit that has left the table alive: into a transport, a building or Reserve."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from referee.follow import finishing, priors
from referee.follow.account import Account
from referee.follow.acts.timing import Timing, has_begun
from referee.follow.departures import vanished
from referee.follow.ledger import Remark
from referee.follow.look import Look
from referee.follow.records import Model, Turn
from referee.follow.whereabouts import marked, put_back, remembering, withdrawn
from referee.geometry.gaps import least_gap
from referee.rules.abilities.effects import TO_RESERVES
from referee.rules.actions import RECALLED
from referee.rules.core.board import BUILDINGS, Board
from referee.rules.core.checks import gap_to_nearest
from referee.rules.core.ruling import breaches
from referee.rules.core.units import Posting
from referee.rules.movement.garrisons import GARRISONED
from referee.rules.movement.kinds import MOVED, When
from referee.rules.movement.transports import is_transport, may_be_a_passenger
from tabletop.shapes import Footprint, inches

EMBARKED = "embarked"  # a deed: the referee guessed that it got in


def _shelters(account: Account, board: Board) -> Iterator[tuple[float, Posting, Remark]]:
    """Each transport that the unit could legally have got into, and the nearest such building, with their distances."""
    shelter, place, heeding = account.system.shelter, board.squad.lifted[0].footprint, account.house.heeding
    for carrier in (each for each in board.others(friendly=True) if is_transport(each) and each.standing):
        if (
            shelter.may_board
            and may_be_a_passenger(board.squad, carrier)
            and not breaches(heeding(shelter.may_board(board, carrier)))
        ):
            said = Remark(f"It has embarked on {carrier.unit.name}", board.squad.id, shelter.embark_rule)
            yield gap_to_nearest(place, carrier.things).length, Posting(carrier=carrier.id), said
    buildings = [each for each in board.terrain if each.kind in BUILDINGS]
    for piece in sorted(buildings, key=lambda each: least_gap(place, each.polygon)):
        if shelter.may_garrison and not breaches(heeding(shelter.may_garrison(board, piece))):
            said = Remark(f"It has gone into the {piece.kind}", board.squad.id, shelter.garrison_rule)
            yield gap_to_nearest(place, [piece.thing]).length, Posting(building=piece.id), said
            return


def _off_the_table(account: Account, unit: int, models: Sequence[Model], posting: Posting) -> Account:
    """Until anything else moves they may only be in a player's hand, so where they stood is kept."""
    account = withdrawn(account, unit, models, posting)
    kept = (replace(account.models[m.id], rest=m.rest, anchor=m.anchor, since=account.counts.changes) for m in models)
    return account.with_models(kept)


def _before_they_drove_off(account: Account, turn: Turn) -> dict[int, Footprint]:
    """Where models stood before this look, and a transport before it moved just now. Passengers are lifted late."""
    drive = account.last_touched
    has_just_left = drive and drive.turn.index == turn.index and is_transport(account.squad(drive.unit))
    return {**account.stood, **(drive.starts if drive and has_just_left else {})}


def _sheltering(account: Account, unit: int, going: Sequence[Model], look: Look) -> Iterator[Account]:
    for turn, cost in Timing(account, unit, look).of(When()):
        board = account.board(unit, turn)
        board = board.with_own(replace(board.squad, lifted=tuple(account.figure(m) for m in going if m.rest)))
        if not board.squad.lifted:
            return
        shelters = [*_shelters(account, board)]
        if stood := _before_they_drove_off(account, turn):
            shelters += _shelters(account, put_back(account, stood).board(unit, turn).with_own(board.squad))
        if nearest := min(shelters, key=lambda each: each[0], default=None):
            _, posting, said = nearest
            inside = _off_the_table(account, unit, going, posting)
            inside = finishing.played_on(finishing.finished(inside, but=[unit]), turn, but=[unit])
            inside = remembering(inside, unit, EMBARKED, MOVED, *([GARRISONED] if posting.building else []))
            is_one_act = account.acted == {posting.carrier}  # it got in, and was driven off
            yield inside.saying(said).costing(priors.SHELTERING + cost - priors.WHILE_OTHERS_MOVE * is_one_act)


def _recalled(account: Account, unit: int, going: Sequence[Model], text: str, cost: float) -> Account:
    away = marked(_off_the_table(account, unit, going, Posting()), unit, RECALLED)
    return away.saying(Remark(f"{text}. If it was destroyed, enter its Casualties", unit)).costing(cost)


def _noting_a_double(account: Account, unit: int, last: Sequence[Model]) -> Account:
    """Says so if bases just like the unit's came as it went, and were too far off to be taken for it."""
    come = Counter(model.base for model in account.seen_of(None) if model.changed_at == account.camera.looks)
    may_be_a_phantom = len(last) == 1 and account.camera.phantoms > 0
    if may_be_a_phantom or not Counter(model.base for model in last) <= come:
        return account
    text = "It has gone, and bases like its own have turned up elsewhere. If they are its own, tap one and hand it over"
    return account.saying(Remark(text, unit, amber=True))


def explanations(account: Account, unit: int, look: Look) -> Iterator[Account]:
    """The account, and one for each way in which the unit may have left the table, if it has wholly vanished."""
    if not (last := vanished(account, unit)) or account.seen_of(unit) or account.models_of(unit, "reserve"):
        yield account
        return
    yield _noting_a_double(account, unit, last)
    yield from alive(account, unit, look)


def alive(account: Account, unit: int, look: Look) -> Iterator[Account]:
    """It has got into a transport or a building, or has gone into Reserve."""
    last = vanished(account, unit)
    lifted = (m for m in account.models_of(unit, "unseen") if m.since == account.counts.changes or m in last)
    hidden, board = account.hidden_of(unit), account.board(unit)
    going = [*last, *hidden]  # a unit goes into Reserve after the shooting, so those lifted before are dead
    busy = priors.WHILE_OTHERS_MOVE if account.acted else 0
    explained = account.costing(busy - priors.VANISHING * len(last))
    places, melee = [model.footprint for model in last], account.system.melee
    if board.squad.aloft:
        yield _recalled(explained, unit, going, "It has flown back into Reserve", priors.FLYING_OFF)
    elif not melee.foes_at(places, [*board.others(friendly=False)], board.leeway):
        yield from _sheltering(explained, unit, [*lifted, *hidden], look)
        ability = next(filter(None, (each.can(TO_RESERVES) for each in board.squad.profiles)), None)
        in_time = account.system.alternating or account.turn.side != board.unit.side
        if ability and (in_time or ability.when != "end_of_enemy_turn"):
            nearest = min(gap_to_nearest(place, board.enemies).length for place in places)
            if nearest + priors.KNOCK > inches(ability.beyond or 0):
                yield _recalled(explained, unit, going, f"{ability.name}: it goes into Reserve", priors.INTO_RESERVE)


def may_be_in_hand(account: Account, model: Model) -> bool:
    """Whether it was only taken to have left the table, and nothing has moved since."""
    return model.status == "reserve" and model.rest is not None and model.since == account.counts.changes


def put_down_again(account: Account, model: Model, found: Collection[int]) -> Account:
    """Its unit never left. Those of it that are not `found` have vanished afresh."""
    unit = account.host_of(model.unit or 0)
    if not (back := [each for each in account.models_of(unit, "reserve") if each.rest]):
        return account
    guessed = {(deed, account.turn.index) for deed in (EMBARKED, MOVED, GARRISONED)}
    deeds = tuple(each for each in account.sheet(unit).deeds if (each[0], each[1].index) not in guessed)
    if deeds != account.sheet(unit).deeds and not has_begun(account):  # that guess was all that said who went first
        account = account.but(turn=Turn(phase=account.turn.phase))
    account = account.with_models(replace(each, status="unseen", hull=None) for each in back)
    account = marked(account.with_sheet(unit, posting=Posting(), deeds=deeds), unit, RECALLED, on=False)
    return account.costing(priors.VANISHING * sum(m.id not in found for m in back))
