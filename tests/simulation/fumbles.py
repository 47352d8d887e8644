"""What players do besides playing, none of which is a move or a fault. Clumsiness has its own luck."""

import cmath
import math
import random

from referee.game.commands import Sight
from tests.simulation.tabletop import nearest

_CLEAR = 3  # inches from the living, at which the dead are set down


class Fumbles:
    def __init__(self, players, seed, share):
        """They fumble at that `share` of their chances to."""
        self._players, self._chance, self._share = players, random.Random(f"fumbles {seed}"), share

    def happens(self, times=1):
        return self._chance.random() < self._share * times

    def _step(self, least, most):
        return cmath.rect(self._chance.uniform(least, most), self._chance.uniform(0, math.tau))

    def _is_clear(self, troop, places):
        hands = self._players.hands
        return not hands.foes(troop) and hands.fits(troop, places, away=1.5)

    def fidget(self):
        """All players do this, on the game's own luck."""
        players = self._players
        players.pause()
        troop = players.chance.choice([each for each in players.hosts if each.standing])
        mini, what = (
            players.chance.choice(troop.standing),
            players.chance.choice(["admired", "knocked", "knocked hard", "phantom"]),
        )
        there = mini.at + cmath.rect(players.chance.uniform(0.05, 0.2), players.chance.uniform(0, 6.3))
        there = there if players.hands.fits(troop, {mini: there}) else mini.at
        if what == "phantom":
            spot = complex(players.chance.uniform(10, 50), players.chance.uniform(4, 44))
            ghost = players.camera.new_track(mini.base_mm, spot, (players.chance.randrange(255), 128, 128))
            players.table.do(Sight(tracks=(ghost,)))
            players.marker.mark(players.round, "has a phantom", troop, sure=False)
            players.table.do(Sight(gone=(ghost.id,)))
            players.marker.mark(players.round, "has lost its phantom", troop)
            return
        astray = mini.at + cmath.rect(players.chance.uniform(0.4, 1.3), players.chance.uniform(0, 6.3))
        if what == "knocked hard" and players.hands.fits(troop, {mini: astray}, away=0, whole=False):
            mini.at = astray
            players.step("has a model knocked hard", troop)
            what = "put back"
        elif what == "admired":
            mini.at = None
            players.step("has a model picked up", troop, sure=False)
        mini.at = there
        players.step(f"has a model {what}", troop)

    def between_acts(self):
        if self.happens(0.5):
            self._players.pause()
            self._chance.choice([self._jog_the_table, self._lift_a_unit])()

    def _jog_the_table(self):
        players, step = self._players, self._step(0.4, 1.3)
        before = {mini: mini.at for troop in players.hosts for mini in troop.standing}
        players.put({mini: at + step for mini, at in before.items()})
        places = ((troop, {mini: mini.at for mini in troop.standing}) for troop in players.hosts)
        if all(players.hands.fits(troop, own, away=0, whole=False) for troop, own in places):
            players.step("the table is jogged")
        else:
            players.put(before)

    def _lift_a_unit(self):
        """To get at something else."""
        players = self._players
        troop = self._chance.choice([each for each in players.hosts if each.standing])
        places = {mini: mini.at + self._step(0, 0.4) for mini in troop.standing}
        if self._is_clear(troop, places):
            players.put(dict.fromkeys(places))
            players.step("is lifted out of the way", troop, sure=False)
            players.put(places)
            players.step("is put back by eye", troop)

    def set_down(self, troop, fell):
        """Casualties, on their way off the table. `fell` is where each stood."""
        players, step = self._players, self._step(3, 8)
        places, kept = {mini: at + step for mini, at in fell.items()}, {mini: mini.at for mini in fell}
        is_clear = all(nearest(mini, troop.standing, at) > _CLEAR for mini, at in places.items())
        if self.happens() and troop.standing and is_clear and players.hands.fits(troop, places, _CLEAR, whole=False):
            players.put(places)
            players.step("has its casualties set down", troop, sure=False)
            players.put(kept)

    def exchange(self, troop, fell):
        """One casualty is put back, and a squadmate takes its place among the dead."""
        players, (back, place) = self._players, self._chance.choice(list(fell.items()))
        mates = [mini for mini in troop.minis if mini in troop.standing]
        if not (self.happens() and len(mates) > 1):
            return
        mate, place = self._chance.choice(mates), place + self._step(0, 0.3)
        if self._is_clear(troop, {mate: place}):
            stood = mate.at
            mate.at, mate.dead, back.at, back.dead = back.at, True, place, False
            players.step("has another model taken off instead", troop)
            fell[mate] = stood
            del fell[back]

    def try_an_arrival(self, troop):
        players = self._players
        if self.happens(2) and not players.book.scatter_dice and (places := players.hands.spot_to_drop(troop)):
            players.put(places)
            players.step("is tried in one place", troop)
            players.put(dict.fromkeys(places))
            players.step("is taken off again", troop, sure=False)
