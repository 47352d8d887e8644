"""Whatever a tap does, it shows a secret Order only with its owner's say."""

from __future__ import annotations

from referee.game.commands import CountAsHere, GiveAnswer, GiveOrder, NextPhase, PlaceByHand, Ready, Tap
from referee.game.draft import require
from referee.game.state import READY, State
from referee.rules.core.units import SIDE_NAMES
from tabletop.errors import BadInputError


class UnconfirmedError(BadInputError):
    """The tap would be obeyed if players confirmed it. The message says what they would agree to."""


def _entered(state: State) -> dict[tuple[int, int], bool]:
    """Each Order by its unit and round, and whether it is secret. One that came late may count for the next round."""
    entered = {}
    for unit, sheet in state.sheets.items():
        for _, round in filter(None, (sheet.order, sheet.earlier_order)):
            is_carried = sheet.order and sheet.order[1] == round and state.order(unit, round + 1)
            entered[unit, round] = state.order_is_secret(unit, round + 1 if is_carried else round)
    return entered


def _has_seen_every_order(state: State, tap: Ready) -> bool:
    """Nobody is ready for an Order that was given after their page was drawn."""
    units = (number for number, unit in state.units.items() if tap.by in (None, unit.side))
    key = GiveOrder.model_fields["do"].default
    return tap.seen is None or all(tap.seen >= state.tapped.get(f"{key}:{unit}", 0) for unit in units)


def _moved_under_a_secret_order(state: State, tap: Tap) -> list[int]:
    """What is made of a model's new place depends on its Order, so even whether that is shown would tell of it."""
    model = state.models.get(tap.model or 0) if isinstance(tap, CountAsHere | PlaceByHand) else None
    host = state.host_of(model.unit) if model and model.unit else None
    return [host] if host and state.latest_order(host)[1] and state.units[host].side != tap.by else []


def keep_orders_secret(before: State, after: State, tap: Tap) -> None:
    """Refuses the tap that led from `before` to `after`, if it may not show what it would."""
    if isinstance(tap, Ready):
        require(_has_seen_every_order(before, tap), "An Order has just been given. Tap again if you are still ready.")
    if isinstance(tap, GiveAnswer) and tap.source != "typed":
        return  # dice that have been rolled stand
    was = _entered(before)
    shown = [unit for (unit, round), is_secret in _entered(after).items() if was.get((unit, round)) and not is_secret]
    shown = _moved_under_a_secret_order(before, tap) or shown
    owners = {before.units[unit].side for unit in shown} - {tap.by}
    if isinstance(tap, Ready | NextPhase) and tap.by is not None:
        owners -= {side for side in owners if before.facts.get(READY[side]) == before.round_being_ordered}
    if not owners or (isinstance(tap, Ready) and tap.by is None):  # which the main screen always confirms
        return
    whose = " and ".join(f"{SIDE_NAMES[side]}'s" for side in sorted(owners))
    what = f"the secret Order of {before.title(shown[0])}" if len(shown) == 1 else f"{whose} secret Orders"
    require(tap.by is None, f"That would show {what}, so it is for {SIDE_NAMES[min(owners)]} to tap.")
    if not tap.confirmed:
        raise UnconfirmedError(f"That would show {what}.")
