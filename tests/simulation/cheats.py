"""Faults that the simulated players make on purpose, and then put right."""

from tests.simulation.tabletop import nearest


class Cheats:
    def __init__(self, players):
        self._players = players

    def make(self, troop, places, what):
        """It is called, and put back."""
        players = self._players
        if not places:
            return
        players.pause()
        before = {mini: mini.at for mini in places}
        players.put(places)
        players.step(what, troop, fault=troop)
        players.put({mini: at and at + complex(players.chance.gauss(0, 0.03)) for mini, at in before.items()})
        players.step("is put back", troop)

    def leave_one_behind(self, troop):
        players = self._players
        places = (
            players.hands.move(troop, troop.move - 1, troop.move)
            if len(troop.minis) > 2 < len(troop.standing)
            else None
        )
        if places:
            last = max(places, key=lambda mini: nearest(mini, players.hands.enemies(troop)))
            del places[last]
            if min(abs(at - last.at) - last.radius - mini.radius for mini, at in places.items()) > 3:
                self.make(troop, places, "leaves a model behind")

    def go_on_too_far(self, troop, longest):
        """Straight on, so that the two hops add up."""
        players = self._players
        players.pause()
        first = players.table.state.latest_act(players.troops.index(troop) + 1)
        if not first or first.arrival or not first.starts:
            return
        began = sum(complex(each.x, each.y) for each in first.starts.values()) / len(first.starts) / 25.4
        more = longest + 2 - abs(troop.middle - began)
        places = players.hands.move(troop, more, more + 1, towards=2 * troop.middle - began, spread=0.05)
        if places and abs(sum(places.values()) / len(places) - began) > longest + 1:
            self.make(troop, places, "goes on too far")
