"""Says what an arrival costs as it stands: its breaches, and its models that have yet to be seen."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.acts.move_costs import as_a_jump, for_inches, overstep
from referee.follow.arriving import placing
from referee.follow.ledger import Finding
from referee.follow.look import Look
from referee.follow.records import Act, Model
from referee.rules.actions import RECALLED
from referee.rules.core.ruling import Ruling, breaches
from tabletop.shapes import inches

_A_WHOLE_UNIT = 3  # bases: so many, with none missing, are no chance gathering of phantoms


def _incompleteness(down: int, missing: int) -> float:
    if not missing:
        return 0
    return priors.ONLY_ITS_FIRST if down == 1 else priors.LITTLE_OF_IT if down < missing else priors.MOST_OF_IT


def _is_a_lone_base(account: Account, act: Act) -> bool:
    """Whether one base is all that shows of a larger unit, or of one that went off and may have died."""
    coming = [account.models[number] for number in placing.progress(act).models if number in account.models]
    is_doubtful = len(coming) > 1 or RECALLED in account.sheet(act.unit).status
    return is_doubtful and len(placing.models_of(account, act, "on_table")) == 1 and not account.system.scatters


def _is_impossible(ruling: Ruling) -> bool:
    """No model is put down inside another, or inside a wall."""
    return (ruling.measured or 0) < -priors.KNOCK


def _has_a_double(account: Account, act: Act, down: Sequence[Model]) -> bool:
    """Whether these bases could be another unit's, which the camera's misses may have put out of the running."""
    bases = Counter(model.base for model in down)
    others = (account.party(unit) for unit in account.hosts if unit != act.unit)
    away = (party.models for party in others if not party.seen)
    return account.camera.hidden > 0 and any(bases <= Counter(model.base for model in models) for models in away)


def _may_be_strays(account: Account, act: Act, broken: Sequence[Ruling], missing: int) -> bool:
    """Whether the breaches are of a sort that phantoms, misses or another unit's bases would make."""
    down = placing.models_of(account, act, "on_table")
    if all(ruling.margin is None for ruling in broken):  # it may not arrive at all
        moving = (model for unit in account.hosts if unit != act.unit for model in account.party(unit).shifted)
        return bool(missing) or not {model.base for model in moving}.isdisjoint(model.base for model in down)
    if missing and any(ruling.rule == placing.LANDS_ON_THE_SPOT for ruling in broken):  # the lead may be hidden
        return True
    apart = account.system.coherency([model.footprint for model in down], account.board(act.unit))
    return {ruling.rule for ruling in broken} <= {ruling.rule for ruling in apart}


def with_the_arrival(account: Account, act: Act, look: Look, rarity: float, is_unsure: bool = False) -> Account:
    """The account with the act recorded, and paid for as it now stands. `is_unsure` if its bases may be strays."""
    down, missing = placing.models_of(account, act, "on_table"), len(placing.still_to_place(account, act))
    carried = tuple((each.leaves, each.id < act.id) for each in account.acts_of(placing.progress(act).origin.carrier))
    key = (account.way_of(act), act.unit, act.turn.index, act.arrival, carried, *(m.footprint.centre for m in down))
    broken = look.once(key, lambda: breaches(placing.kindest(account, [act]).rulings))
    cost, jump = 0.0, as_a_jump(account, broken, len(down))
    if broken:
        barred = sum(ruling.margin is None for ruling in broken)
        lengths = [ruling for ruling in broken if ruling.margin is not None]
        cost = priors.FAULT + priors.FORGOTTEN_BAR * min(barred, 2) if barred else 0
        if lengths:  # a fault of its own
            cost += priors.FAULT + priors.MISPLACED + for_inches(math.inf if act.told else overstep(lengths))
    is_wild = overstep([ruling for ruling in broken if ruling.margin is not None]) > inches(priors.WILDLY_OUT)
    is_whole = not missing and len(down) >= _A_WHOLE_UNIT
    is_unsure = is_unsure or 1 < len(down) <= missing or _is_a_lone_base(account, act)
    is_unsure = is_unsure or any(map(_is_impossible, broken))
    is_unsure = is_unsure or (bool(broken) and _may_be_strays(account, act, broken, missing))
    is_unsure = is_unsure or (bool(broken) and overstep(broken) > priors.BESIDE and _has_a_double(account, act, down))
    is_fallible = account.camera.phantoms or account.camera.hidden
    if (is_unsure or (is_wild and not is_whole)) and is_fallible and not act.told:
        jump = min(jump, cost - priors.FADING)  # they may be phantoms, or another unit's bases
    incomplete = _incompleteness(len(down), missing)
    debt = max(missing * min(priors.miss(account.camera), priors.VANISHING) - incomplete, 0)
    finding = Finding(rarity + min(cost, jump) + incomplete, 0 < cost <= jump, debt=debt, may_be_a_jump=jump < cost)
    unrecorded = Finding(rarity + incomplete, False)  # no file holds findings, so a resumed game has none
    paid = account.findings.get(act.id, unrecorded).cost if act.id in account.acts else 0
    return account.with_act(act, finding).costing(finding.cost - paid)


def by_its_best_way(account: Account, act: Act, look: Look, is_lone: bool = False) -> Account:
    act = placing.best_way(account, act).act
    return with_the_arrival(account, act, look, 0 if act.told else account.way_of(act).when.rarity or 0, is_lone)
