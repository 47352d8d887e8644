"""Two games differ only in Blue's secret Orders. Whatever Red taps, or the main screen unconfirmed, they look alike."""

import random

import pytest
from pydantic import TypeAdapter

from referee.dashboard.view import view
from referee.game import commands
from referee.game.commands import actions
from tabletop.errors import BadInputError
from tests.referee.game.test_any_game import an_answer
from tests.referee.game.test_real_armies import listed, match

SQUAD, TANK, DROP, REDS = 1, 2, 3, 4
ORDERS = ({SQUAD: "advance", TANK: "charge", DROP: "march"}, {SQUAD: "first_fire", TANK: "march", DROP: "advance"})
TAPS = 14
COMMAND = TypeAdapter(commands.PlayerCommand)


def game(orders, seed):
    """Some of Blue's models have been knocked, which shows nothing."""
    rng = random.Random(seed)
    table = match(
        "li",
        listed("Squad", 0, (10, 10), (11.5, 10), (13, 10)),
        listed("Tanks", 0, (30, 10), (31.5, 10), kind="vehicle"),
        listed("Drop", 0, waiting=2, rules=("Deep Strike",)),
        listed("Reds", 1, (10, 30), (11.5, 30)),
    )
    table.do(commands.JumpTo(round=2, phase="orders"))
    stale = table.state.counts.version
    for unit, order in orders.items():
        table.do(commands.GiveOrder(unit=unit, order=order, by=rng.choice([0, 0, None])))
    knocks = {"t1": (10, 10 + rng.choice([0.6, 2.5])), "t4": (30, 10 + rng.choice([0.6, 2]))}
    for track in rng.sample(sorted(knocks), rng.randint(0, 2)):
        table.move(**{track: knocks[track]})
    if rng.random() < 0.3:
        table.put((45, 20))
    return table, stale


def a_tap(state, rng, side, stale):
    """Any button on a card, or any other tap on any unit or model."""
    shown, unit, model = view(state, side), rng.choice([*state.units]), rng.choice([*state.models])
    if state.procedure and rng.random() < 0.7:
        answer = an_answer(state.procedure.question, rng.randrange(999))
        return commands.GiveAnswer(question=state.procedure.number, answer=answer)
    buttons = [each["command"] for card in shown["rulings"] for each in card["answers"] + card["other_readings"]]
    if buttons and rng.random() < 0.3:
        return COMMAND.validate_python(rng.choice(buttons))
    place = (rng.uniform(200, 900), rng.uniform(200, 400))
    return rng.choice(
        [
            commands.NextPhase(seen=rng.choice([stale, shown["seen"]])),
            commands.Ready(seen=stale if side is None else shown["seen"]),
            commands.Undo(),
            commands.FinishUnit(),
            commands.EndTurn(side=rng.randrange(2)),
            commands.JumpTo(round=rng.randint(1, 3), phase=rng.choice([*state.system.phases, "over"])),
            commands.SetPause(paused=rng.choice(["", "", "by_players"])),
            commands.GiveOrder(unit=REDS, order="advance"),
            commands.Reread(act=rng.choice([*state.acts, 0]), kind=rng.choice([*state.system.kinds])),
            commands.TakeAction(action=rng.choice([*actions.offered(state, state.board(unit))] or [""]), unit=unit),
            commands.Arrive(unit=DROP, way="deep_strike"),
            *(commands.AcceptLead(), commands.GiveUpRest(), commands.CancelArrival()),
            *(commands.MarkCasualties(models=(model,)), commands.Dismiss(models=(model,))),
            commands.Assign(models=(model,), unit=unit),
            commands.CountAsHere(model=model, at=place),
            commands.PlaceByHand(model=model, at=place),
            commands.PlaceByHand(base=state.models[model].base, at=place),
            commands.EditUnit(unit=unit, name="Renamed", rules=("Cybernetica Cortex (Advance)",)),
            commands.SetRules(rules=rng.choice(["li", "li", "w10"])),
        ]
    )


def what_comes_of(table, tap, side):
    try:
        table.do(tap)
    except BadInputError as error:
        return str(error)
    return view(table.state, side)


@pytest.mark.parametrize("side", [1, None])
@pytest.mark.parametrize("seed", range(24))
def test_no_tap_tells_one_secret_order_from_another(seed, side):
    (table, stale), (twin, _) = (game(orders, seed) for orders in ORDERS)
    rng = random.Random(seed)
    for _ in range(TAPS):
        tap = a_tap(table.state, rng, side, stale).model_copy(update={"by": side})
        assert what_comes_of(table, tap, side) == what_comes_of(twin, tap, side), tap
