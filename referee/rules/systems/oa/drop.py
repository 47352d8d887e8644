"""Planetfall: Deep Strike, Disrupted Drop, and walking on."""

from __future__ import annotations

from collections.abc import Sequence

from referee.rules.core.board import BUILDINGS, IMPASSABLE, Board
from referee.rules.core.checks import forms_one_chain, gap_to_nearest
from referee.rules.core.limits import JUST_CLEAR, Away, Inside, Limit, Near, ground_for, off
from referee.rules.core.ruling import Ruling, at_most, gravest_first, holds, tape
from referee.rules.core.scene import Scene, UnansweredError
from referee.rules.core.units import SIDES, Thing
from referee.rules.movement.arrivals import Arrival, Landing, chance_of, scattered, the_lead
from referee.rules.movement.kinds import ARRIVED, DROPPED, MOVED
from tabletop.shapes import Footprint, inches

ATTACKER, DEFENDER = SIDES
ROLES = ("Attacker", "Defender")
_HELD_BACK = "held_back"  # a deed
DISRUPTORS = ("Master of Signals", "Forge Lord", "Techmarine", "Magos", "Archmagos")
TERMINATORS = ("Terminator", "Cataphractii", "Tartaros")


def keeps_coherency(footprints: Sequence[Footprint], board: Board) -> list[Ruling]:
    return [forms_one_chain(footprints, inches(2), "OA-C-3", inches(6)).eased(board.leeway)]


def reserve_roll(scene: Scene) -> None:
    (face,) = scene.d6("Reserves: 3+")
    scene.say("OA-C-5", f"Rolled {face}: it {'may arrive' if face >= 3 else 'waits'}")
    if face < 3:
        scene.remember(scene.squad, _HELD_BACK)


def is_due(board: Board) -> list[Ruling]:
    return holds(not board.squad.is_(_HELD_BACK), "OA-C-5", "It failed its Reserve roll, and waits until its next turn")


def _enemies_that_are(board: Board, *titles: str) -> list[Thing]:
    return [
        thing
        for squad in board.others(friendly=False)
        for thing in squad.things_of(figure for figure in squad.in_play if figure.unit.is_a(*titles))
    ]


def may_charge_on_landing(board: Board) -> bool:
    return board.unit.side == ATTACKER and board.squad.all_have("Deep Strike")


def _may_drop(board: Board) -> list[Ruling]:
    attacking = board.unit.side == ATTACKER
    able = all(
        unit.is_a("Drop Pod")
        or unit.has("Deep Strike")
        or (attacking and (unit.is_a(*TERMINATORS) or board.house.oa.every_attacker_may_drop))  # OA-DA-1
        for unit in board.squad.profiles
    )
    breaches = holds(able, "OA-C-6", "It does not have Deep Strike") + is_due(board)
    if not (attacking and board.house.oa.attacker_drops_freely):
        breaches += holds(board.round >= 2, "OA-C-6", "No Deep Strike in Battle Turn 1")
        first = not any(squad.is_(DROPPED) for squad in board.others(friendly=True))
        breaches += holds(first, "OA-C-6", "Only one unit may Deep Strike in a turn")
    return breaches


def _open_ground(board: Board, strict: bool) -> list[Limit]:
    gap = JUST_CLEAR if board.house.oa.round_up and not strict else inches(1)  # any gap rounds up to an inch
    return [
        Away([*board.enemies, *board.pieces(IMPASSABLE)], gap, "OA-C-7", strict),
        Inside(board.size, "OA-C-7", gap, strict),
        off([*board.friends, *board.pieces(BUILDINGS)], "GEN-2"),
    ]


def _around_the_lead(lead: Footprint | None, board: Board) -> list[Limit]:
    if not lead:
        return _open_ground(board, strict=False)
    return [Near(the_lead(lead), inches(board.house.oa.survivors_within), "OA-C-7"), *_open_ground(board, strict=True)]


def _is_disrupted(aim: Footprint, scene: Scene) -> bool:
    board = scene.board
    officers = _enemies_that_are(board, *DISRUPTORS)
    webs = [marker.thing for marker in board.marked("augury_web") if marker.side != board.unit.side]
    beacon = gap_to_nearest(aim, [marker.thing for marker in board.marked("drop_beacon")])
    if board.unit.side == ATTACKER and beacon.length <= inches(3):
        webs = [] if board.house.oa.beacon_cancels_web else webs
        scene.say("OA-AS-1", "It drops on the Beacon, which does not prevent a Disrupted Drop", beacon.line)
    triggers = [
        at_most(inches(reach), gap_to_nearest(aim, things), rule, "{} from ")
        for things, reach, rule in ((officers, 12, "OA-DD-1"), (webs, 9, "OA-AS-3"))
        if things
    ]
    nearest = gravest_first(triggers)[-1] if triggers else None
    if not nearest or not scene.settle(nearest, f"is the lead model within {tape(nearest.allowed or 0)}?"):
        return False
    cause = gap_to_nearest(aim, officers if nearest.rule == "OA-DD-1" else webs)
    scene.say(nearest.rule, f"The drop is disrupted by {cause.to}, {tape(cause.length)} away", nearest.line)
    if beacon.length <= inches(3) or sum(trigger.verdict == "legal" for trigger in triggers) > 1:
        scene.say("OA-DD-4", "Nothing prevents the scatter, and it scatters only once")
    return True


def _would_be_disrupted(aim: Footprint, board: Board) -> bool | None:
    """Whether a drop there would be disrupted, or None if that is too close to call."""
    try:
        return _is_disrupted(aim, Scene(board))
    except UnansweredError:
        return None


def _odds(aim: Footprint, board: Board) -> tuple[float, float]:
    disrupted = _would_be_disrupted(aim, board)
    chance = chance_of(ground_for(aim, _open_ground(board, strict=False), board.size), aim, 2, board.house.oa.hit_stays)
    return (1 if disrupted is False else chance, chance if disrupted else 1)


def _land(aim: Footprint, scene: Scene) -> Landing:
    board, landing = scene.board, _scatter_if_disrupted(aim, scene)
    guns = gap_to_nearest(landing.lead, _enemies_that_are(board, "Orbital Defence"))
    if board.unit.is_a("Drop Pod") and guns.length <= inches(board.house.oa.orbital_defence):
        scene.say("OA-C-13", "Orbital Defence: it takes a hit at Strength 8 and Damage 4 before it unloads")
    return landing


def _scatter_if_disrupted(aim: Footprint, scene: Scene) -> Landing:
    board = scene.board
    if not _is_disrupted(aim, scene):
        return Landing(aim)
    lead = scattered(aim, scene, 2, "OA-DD-2", board.house.oa.hit_stays)
    worst = gravest_first(limit.check(lead) for limit in _open_ground(board, strict=False))[0]
    if lead == aim or scene.settle(worst, "may the lead model stand on the landing spot?"):
        return Landing(lead)
    scene.say("OA-DD-3", f"The lead model is lost. {worst.text}")
    others = board.squad.bases_waiting
    others.remove(lead.base)
    room = any(
        not ground_for(Footprint(b, 0, 0), _around_the_lead(lead, board), board.size).is_empty for b in {*others}
    )
    return Landing(lead, "arrived" if room and not board.house.oa.lost_lead_loses_all else "destroyed", lead_lost=True)


def _after_the_drop(board: Board) -> tuple[str, str]:
    if may_charge_on_landing(board):
        return "OA-DA-2", "It may shoot and charge this turn"
    by_armour = board.unit.is_a(*TERMINATORS) and board.unit.side == ATTACKER
    return "OA-DA-1" if by_armour else "OA-C-8", "It may shoot, but not move or charge"


DEEP_STRIKE = Arrival(
    "deep_strike",
    "Deep Strike",
    _around_the_lead,
    keeps_coherency,
    _after_the_drop,
    may=_may_drop,
    leaves=lambda _board: (ARRIVED, DROPPED, MOVED),
    lead=lambda board: _open_ground(board, strict=False),
    land=_land,
    scatters=lambda aim, board: _would_be_disrupted(aim, board) is not False,
    odds=_odds,
    lost_rule="OA-DD-3",
)
