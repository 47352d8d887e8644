"""The abilities that simulated armies have, as players would type them, and the acts that they give."""

import cmath
import math

from tests.simulation.tabletop import nearest

WORDS = {
    "reacts": 'Skulk: move D6 when an enemy ends a move within 9", once per turn',
    "fades": 'Fade: move 6" after shooting, but cannot charge',
    "surges": "Fury: surge D6 when shot",
    "is swift": '+2" Move',
    "boosts": "Advance 6 instead of rolling",
    "sprints": "+1 to Advance rolls",
    "leaps": "Advance and Charge",
    "feints": "Charge after falling back",
    "phases": "Move through terrain",
    "burrows": 'Go back into reserves at the end of the enemy turn, if more than 3" from enemies',
    "returns": "Return D3 models in its Command phase",
    "scouts": 'Move 6" before the battle',
    "redeploys": "Redeploy",
    "plunges": 'Arrive more than 6" from enemies, but cannot charge',
    "ramp": "Assault Ramp",
    "snares": "Enemies must roll to fall back",
}
_ANY_GAME = ("is swift", "phases", "returns", "scouts", "redeploys")
_IN_TURNS = (*_ANY_GAME, "reacts", "fades", "surges")
_OF_ONE_UNIT = {"burrows": "Drop", "plunges": "Drop", "ramp": "Carrier"}
_GIFTED = 0.15  # the chance that a unit has any one ability


def deal(chance, rules, troops, listed):
    """Unless they are `listed`, the referee is told none of them."""
    known = WORDS if rules in ("w10", "w11") else _ANY_GAME if rules == "li" else _IN_TURNS
    for troop in (each for each in troops if not each.leads):
        for trick in known:
            own = _OF_ONE_UNIT.get(trick)
            fits = own in troop.name if own else "Carrier" not in troop.name
            if fits and chance.random() < (0.6 if own else _GIFTED):
                troop.tricks.add(trick)
        for each in filter(None, (troop, troop.leader)) if listed else ():
            each.rules += tuple(WORDS[trick] for trick in sorted(troop.tricks))


class Tricks:
    """Each method is a moment in the game at which some ability may be used."""

    def __init__(self, players):
        self._players, self._hands, self._chance = players, players.hands, players.chance

    def _able(self, trick, side, share=0.6):
        own = (
            troop for troop in self._players.hosts if troop.side == side and trick in troop.tricks and troop.standing
        )
        return [troop for troop in own if self._chance.random() < share and not self._hands.foes(troop)]

    def before_the_battle(self):
        for troop in [*self._able("redeploys", 0), *self._able("redeploys", 1)]:
            self._players.carry(troop, self._hands.deploy(troop), "redeploys", in_round=False)
        for troop in [*self._able("scouts", 0), *self._able("scouts", 1)]:
            if places := self._hands.move(troop, 3, 6):
                self._players.carry(troop, places, "scouts", in_round=False)

    def in_the_command_phase(self, side):
        for troop in (each for each in self._players.hosts if each.side == side and "returns" in each.tricks):
            dead = [mini for mini in troop.minis if mini.dead][: self._chance.randint(1, 3)]
            back = [mini for mini in dead if troop.standing and self._stand_with(troop, mini)]
            if back:
                self._players.step("has models returned", troop)

    def _stand_with(self, troop, mini):
        for _ in range(10):
            mate = self._chance.choice(troop.standing)
            at = mate.at + cmath.rect(mate.radius + mini.radius + 0.3, self._chance.uniform(0, math.tau))
            if self._hands.fits(troop, {mini: at}):
                mini.dead, mini.at = False, at
                return True
        return False

    def after_a_move(self, mover):
        for troop in self._able("reacts", 1 - mover.side):
            is_near = min((nearest(mini, mover.standing) for mini in troop.standing), default=math.inf) < 8.8
            away = 2 * troop.middle - mover.middle if is_near else None
            if (
                is_near
                and "reacted" not in troop.did
                and (places := self._hands.move(troop, 2, self._chance.randint(2, 6), away))
            ):
                troop.did.add("reacted")
                self._players.carry(troop, places, "reacts", in_round=False)

    def after_losses(self, troop):
        if troop in self._able("surges", troop.side):
            most = self._chance.randint(2, 6)
            if places := self._hands.charge(troop, most) or self._hands.move(troop, 2, most):
                self._players.carry(troop, places, "surges", in_round=False)

    def after_shooting(self, side):
        for troop in self._able("fades", side):
            if not troop.did & {"longer", "fell back"} and (places := self._hands.move(troop, 3, 6)):
                self._players.carry(troop, places, "moves after shooting", in_round=False)
                troop.did |= {"no charge", "faded"}

    def as_the_enemy_turn_ends(self, side):
        for troop in self._able("burrows", side):
            if all(nearest(mini, self._hands.enemies(troop)) > 3.2 for mini in troop.standing):
                self._players.put(dict.fromkeys(troop.standing))
                troop.is_recalled = True
                self._players.step("goes back into reserves", troop)
