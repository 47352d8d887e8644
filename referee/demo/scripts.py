"""The short game that the demo plays in each rule set."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from hardware.virtual.dice import lying
from referee.demo.armies import (
    AUXILIA,
    BRUTES,
    DROP_TROOPS,
    MALCADORS,
    MARINES,
    PREDATORS,
    RAIDERS,
    SCOUTS,
    TACTICALS,
    TERMINATORS,
    VETERANS,
    Detachment,
)
from referee.demo.players import Players, Script
from referee.demo.stage import BLUE_DIE, SCATTER_DIE
from referee.rules.systems.catalogue import RuleSet
from tabletop.shapes import inches

_AIM = (850.0, 400.0)
_SHOTS = (  # near an end, since the phones see the middle of the table too slantwise to read dice
    lying(BLUE_DIE, (295, 85), 5, 12),
    lying(BLUE_DIE, (330, 140), 2, 50),
    lying(BLUE_DIE, (272, 132), 6, 71),
    lying(BLUE_DIE, (340, 57), 3, 33),
    lying(BLUE_DIE, (302, 163), 5, 5),
    lying(BLUE_DIE, (260, 50), 1, 60),
)
_SCATTER = (lying(SCATTER_DIE, (905, 330), "arrow", 137), lying(BLUE_DIE, (870, 300), 3, 25))
_CHARGE_ROLL = (lying(BLUE_DIE, (760, 420), 5, 20), lying(BLUE_DIE, (795, 450), 3, 65))
_RAIDERS_MOVE = (1.5, -5.3)  # inches
_IN_CONTACT_MM = (MARINES.base.length + BRUTES.base.length) / 2 + 1


def _by_detachments(players: Players) -> Script:
    yield from players.say("The camera has found both armies. Blue's Tacticals advance.", 3)
    yield from players.carry(players.shifted(TACTICALS, -0.5, 4.6))
    yield from players.say("Legal. Now Red's Auxilia, who have a Move of 5\".", 3)
    moves = players.shifted(AUXILIA, 0.5, -4.5)
    yield from players.carry(moves[:-1])
    yield from players.say("One stand is forgotten, and Blue's Predators roll forward.", 3)
    yield from players.carry(players.shifted(PREDATORS, 0.3, 5))
    yield from players.say("So the Auxilia have finished out of coherency. The fault stays until it is put right.", 5)
    yield from players.carry(moves[-1:])
    yield from players.say("Put right, with no tap.", 2)
    yield from players.say("Red's Malcadors go farther than their Move, so they must be Marching.", 3)
    yield from players.carry(players.shifted(MALCADORS, 0.4, -10))
    yield from players.say("Blue shoots, and the camera counts the dice.", 1)
    yield from players.throw(_SHOTS)
    yield from players.say("The casualties just come off the table.", 2.5)
    yield from players.pick_up_dice()
    yield from players.remove_as_a_casualty(players.stage.figures[AUXILIA][0])
    yield from players.say("Nobody has touched the screen. When a unit moves again, it is round 2.", 3)
    yield from players.carry(players.shifted(TACTICALS, -0.5, 8.4))
    yield from _scattering_deep_strike(players)


def _scattering_deep_strike(players: Players) -> Script:
    lead, *others = players.stage.figures[TERMINATORS]
    yield from players.say("Blue puts down the first of the Terminators, which starts their Deep Strike.", 2.5)
    yield from players.carry([(lead, _AIM)])
    yield from players.say("The referee asks for dice, and Blue throws a scatter die and a D6.", 2.5)
    yield from players.throw(_SCATTER)
    yield from players.until(lambda state: not state.procedure)
    act = players.state.arriving
    if not (act and act.arrival and act.arrival.landing):
        return
    x, y = act.arrival.landing.lead.centre
    yield from players.say("The camera has read the arrow. The referee shows the spot, and how to find it.", 5)
    yield from players.carry([(lead, (x + 3, y - 2))])
    yield from players.say('The others go within 2" of the lead.', 3.5)
    spots = [(x + 58 * math.cos(turn), y + 58 * math.sin(turn)) for turn in (0.2, 4.0, 5.3)]
    yield from players.carry(list(zip(others, spots, strict=True)))
    yield from players.say("The Deep Strike is complete.", 3)
    yield from players.pick_up_dice()


def _first_round(players: Players, rolls_to_charge: bool) -> Script:
    yield from players.say("The camera has found both armies. Blue's Marines move, and so Blue has the first turn.", 3)
    marines = players.shifted(MARINES, 0, 5.6)
    yield from players.carry(marines)
    yield from players.say("Legal. The Scouts follow them.", 2)
    yield from players.carry(players.shifted(SCOUTS, 0.5, 5))
    yield from players.say("Red starts to move, with no tap, and forgets one of the Raiders.", 3)
    raiders = players.shifted(RAIDERS, *_RAIDERS_MOVE)
    yield from players.carry(raiders[:-1])
    yield from players.carry(players.shifted(BRUTES, 0, -4.8))
    yield from players.say("It is Red's turn, and the Raiders are out of coherency until that is put right.", 5)
    yield from players.carry(raiders[-1:])
    yield from players.say("Put right. Now the Brutes charge, one model at a time.", 3)
    if rolls_to_charge:
        yield from players.throw(_CHARGE_ROLL)
    for brute, (_, (x, y)) in zip(players.stage.figures[BRUTES], marines[1:], strict=True):
        yield from players.carry([(brute, (x, y + _IN_CONTACT_MM))])
    yield from players.say("The charge is ruled on as a whole. The dead just come off the table.", 4)
    if rolls_to_charge:
        yield from players.pick_up_dice()
    yield from players.remove_as_a_casualty(players.stage.figures[MARINES][0])
    yield from players.say("Nobody has touched the screen. When Blue moves again, it is round 2.", 3)
    yield from players.carry(players.shifted(SCOUTS, -0.5, 8))


def _with_a_deep_strike(players: Players, least_inches: float) -> Script:
    yield from _first_round(players, rolls_to_charge=True)
    nearest, *others = players.stage.figures[VETERANS]
    _, (enemy_x, y) = players.shifted(RAIDERS, *_RAIDERS_MOVE)[-1]
    x = enemy_x + inches(least_inches - 1) + (RAIDERS.base.length + VETERANS.base.length) / 2  # an inch too close
    yield from players.say(f'The Terminators Deep Strike, and must be more than {least_inches}" from the enemy.', 3)
    yield from players.carry([*zip(others, [(x + 55, y - 30), (x + 55, y + 30)], strict=True), (nearest, (x, y))])
    yield from players.say("The nearest is too close, and the referee shows where it could stand.", 5)
    yield from players.carry([(nearest, (x + 105, y))])
    yield from players.say("That is legal.", 3)


def _handing_over(players: Players) -> Script:
    yield from players.say("This game is set up in steps, and the referee leads you through them.", 3)


@dataclass(frozen=True)
class Show:
    armies: Sequence[Detachment]
    script: Callable[[Players], Script]
    sequel: tuple[RuleSet, str] | None = None  # what to offer once it has been played


_SQUADS = (MARINES, SCOUTS, RAIDERS, BRUTES)
SHOWS: dict[RuleSet, Show] = {
    "li": Show(
        (TACTICALS, PREDATORS, AUXILIA, MALCADORS, TERMINATORS), _by_detachments, ("w11", "Now watch 11th edition")
    ),
    "w11": Show((*_SQUADS, VETERANS), partial(_with_a_deep_strike, least_inches=8)),
    "w10": Show((*_SQUADS, VETERANS), partial(_with_a_deep_strike, least_inches=9)),
    "w7": Show((*_SQUADS, VETERANS), partial(_first_round, rolls_to_charge=True)),
    "w3": Show(_SQUADS, partial(_first_round, rolls_to_charge=False)),
    "oa": Show((RAIDERS, BRUTES, VETERANS, DROP_TROOPS), _handing_over),
}
