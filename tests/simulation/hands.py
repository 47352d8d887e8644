"""Finds legal places for a simulated unit. Each gives a place for every model, or None."""

import cmath
import math

import shapely

from tests.simulation.tabletop import DEPTH, WIDTH, gap, is_coherent, nearest, passes_within, sweep

_TRIES = 40
_CORNER = 8  # where the dead are stood


class Hands:
    def __init__(self, chance, rules, book, troops, woods, rocks):
        self.chance, self._rules, self._book, self._troops = chance, rules, book, troops
        self._woods, self._rocks = shapely.union_all(woods), shapely.union_all(rocks)

    def enemies(self, troop):
        return [mini for other in self._troops if other.side != troop.side for mini in other.minis if self._is_up(mini)]

    def _is_up(self, mini):
        return mini.at is not None and not mini.dead

    def foes(self, troop):
        hosts = (other for other in self._troops if other.side != troop.side and not other.leads)
        return [
            other for other in hosts if any(nearest(m, other.standing) <= self._book.engaged for m in troop.standing)
        ]

    def coherent(self, places):
        return is_coherent(places, 2 if self._rules == "w10" and len(places) >= 7 else 1, self._book.span)

    def fits(self, troop, places, away=None, whole=True):
        """`away` is from enemies."""
        others = [m for each in self._troops for m in each.minis if m.at is not None and m not in places]
        away, enemies = self._book.zone + 0.1 if away is None else away, self.enemies(troop)
        for mini, at in places.items():
            edges = min(at.real, WIDTH - at.real), min(at.imag, DEPTH - at.imag)
            crowded = any(abs(at - b) < mini.radius + o.radius - 0.001 for o, b in places.items() if o is not mini)
            if min(edges) < mini.radius + 1.1 or max(edges) < _CORNER or crowded:
                return False
            if nearest(mini, others, at) < 0.01 or nearest(mini, enemies, at) < away:
                return False
            if self._rocks.distance(shapely.Point(at.real, at.imag)) < mini.radius + 1.1:
                return False
        return not whole or self.coherent({mini: mini.at for mini in troop.standing} | places)

    def _is_open(self, troop, places, zone):
        big = [m for t in self._troops if t is not troop and t.type in ("vehicle", "walker") for m in t.standing]
        blockers = [(mini, zone) for mini in self.enemies(troop)]
        blockers += [(mini, 0) for mini in big if troop.type in ("vehicle", "walker")]
        slowed = troop.type != "infantry" or self._rules in ("oa", "w7", "w3")
        for mini, to in places.items():
            way = sweep(mini, to, 0.1)
            is_hindered = way.intersects(self._rocks) or (slowed and way.intersects(self._woods))
            if is_hindered and "phases" not in troop.tricks:
                return False
            if any(passes_within(mini, to, other, min(away, gap(mini, other)) - 0.001) for other, away in blockers):
                return False
        return True

    def _shaken(self, troop, step, most):
        """Nobody keeps a formation exactly."""
        places = {}
        for mini in troop.standing:
            own = step + complex(self.chance.gauss(0, 0.12), self.chance.gauss(0, 0.12))
            places[mini] = mini.at + own * min(1, most / abs(own))
        return places

    def move(self, troop, least, most, towards=None, zone=None, spread=0.7):
        enemies = self.enemies(troop)
        goal = towards or min((e.at for e in enemies), key=lambda at: abs(at - troop.middle), default=30 + 24j)
        for attempt in range(_TRIES):
            turn = self.chance.gauss(0, spread * (0.3 + attempt / 20))
            length = most if attempt < 3 else self.chance.uniform(least, most)
            places = self._shaken(troop, cmath.rect(length, cmath.phase(goal - troop.middle) + turn), most)
            if self.fits(troop, places) and self._is_open(troop, places, self._book.zone if zone is None else zone):
                return places
        return None

    def charge(self, troop, most):
        targets = [t for t in self._troops if t.side != troop.side and t.standing and not t.leads]
        for target in sorted(targets, key=lambda each: abs(each.middle - troop.middle))[:2]:
            first, victim = min(((m, v) for m in troop.standing for v in target.standing), key=lambda pair: gap(*pair))
            length = gap(first, victim) - 0.03
            step = cmath.rect(length, cmath.phase(victim.at - first.at))
            places = {mini: mini.at + step for mini in troop.standing}
            nearer = all(nearest(m, target.standing, at) < nearest(m, target.standing) for m, at in places.items())
            others = [mini for mini in self.enemies(troop) if mini not in target.standing]
            alone = all(nearest(mini, others, at) > self._book.zone + 0.1 for mini, at in places.items())
            if (
                1 < length <= most
                and nearer
                and alone
                and self.fits(troop, places, 0)
                and self._is_open(troop, places, 0)
            ):
                return places
        return None

    def pile_in(self, troop, backwards=False):
        enemies, places = self.enemies(troop), {}
        if self._rules == "w11":  # it closes on a unit that it is fighting, and not on any that is nearer
            enemies = [mini for foe in self.foes(troop) for mini in foe.standing]
        for mini in sorted(troop.standing, key=lambda each: nearest(each, enemies)):
            enemy = min(enemies, key=lambda each: gap(mini, each))
            if gap(mini, enemy) > 0.6:
                length = -1.6 if backwards else min(gap(mini, enemy) - 0.03, self.chance.uniform(1.5, 2.8))
                tried = places | {mini: mini.at + cmath.rect(length, cmath.phase(enemy.at - mini.at))}
                farther = nearest(mini, enemies, tried[mini]) > nearest(mini, enemies) + 1
                homewards = (tried[mini] - mini.at).imag * (1 if troop.side else -1) > 0.7
                if backwards and homewards and not self._book.may_leave_combat:
                    continue  # that is how a fall back begins
                if self.fits(troop, tried, 0, whole=False) and self._is_open(troop, tried, 0) and farther == backwards:
                    places = tried
        return places if places and self.fits(troop, places, 0) else None

    def clump(self, minis, middle, spacing):
        """The first in the middle, and the rest in rings."""
        across, turn = 2 * max(mini.radius for mini in minis) + spacing, self.chance.uniform(0, math.tau)
        rings = [(0, 1), (across, 6), (2 * across, 12)]
        spots = [middle + cmath.rect(out, turn + math.tau * n / count) for out, count in rings for n in range(count)]
        return dict(zip(minis, spots, strict=False))

    def deploy(self, troop):
        for _ in range(_TRIES * 20):
            y = self.chance.uniform(3, 14)
            places = self.clump(troop.living, complex(self.chance.uniform(5, 55), DEPTH - y if troop.side else y), 0.4)
            others = [mini for each in self._troops for mini in each.standing if mini not in places]
            if self.fits(troop, places) and all(nearest(m, others, at) > 0.8 for m, at in places.items()):
                return places
        raise AssertionError("The deployment zone is full")

    def beside(self, troop, minis, hulls, reach):
        """Wholly within that of the hulls."""
        for _ in range(_TRIES):
            hull, turn = self.chance.choice(hulls), self.chance.uniform(0, math.tau)
            out = hull.radius + minis[0].radius + 0.1
            step = 2 * math.asin((minis[0].radius + 0.05) / out)
            places = {mini: hull.at + cmath.rect(out, turn + n * step) for n, mini in enumerate(minis)}
            if 2 * minis[0].radius + 0.1 < reach and self.fits(troop, places):
                return places
        return None

    def spot_to_drop(self, troop, near=False):
        """With `near`, too near the enemy."""
        enemies, limit = self.enemies(troop), 6 if "plunges" in troop.tricks else self._book.from_enemies
        for _ in range(_TRIES * 5):
            middle = complex(self.chance.uniform(6, 54), self.chance.uniform(8, 40))
            places = self.clump(troop.living, middle, 0.02)
            least = min(nearest(mini, enemies, at) for mini, at in places.items())
            is_wanted = 2.5 < least < limit - 1 if near else max(limit, 2) + 0.2 < least < limit + 9
            if is_wanted and self.fits(troop, places):
                return places
        return None
