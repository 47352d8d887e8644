"""Two players who are sloppy, and sometimes cheat. Unless they are answering, they tap only to enter a scatter roll."""

import cmath
import random
from contextlib import nullcontext
from functools import partial

import shapely

from referee.game.commands import FieldArmies, Fielded
from referee.rules.core.units import Unit
from tabletop.shapes import Base, Footprint, inches
from tests.simulation.answers import Answers
from tests.simulation.armies import BOOKS, army
from tests.simulation.camera import Camera
from tests.simulation.cheats import Cheats
from tests.simulation.fumbles import Fumbles
from tests.simulation.hands import Hands
from tests.simulation.live_camera import LiveCamera
from tests.simulation.marking import Marker
from tests.simulation.tabletop import DEPTH, nearest
from tests.simulation.throws import Thrower
from tests.simulation.tricks import Tricks, deal
from tests.support.games import Table, block, dice

_WOODS = [(8, 20, 13, 25), (24, 15, 29, 19), (33, 29, 38, 33), (48, 22, 53, 27)]
_ROCKS = [(28, 23, 31, 25.5)]
_MAY_BE_HASTY = {
    "moves",
    "makes a longer move",
    "falls back",
    "embarks",
    "disembarks",
    "charges",
    "piles in",
    "loses models",
}


class Players:
    def __init__(
        self,
        rules,
        seed,
        large=False,
        cheating=0.12,
        throws=False,
        missing=0.0,
        abilities=None,
        haste=0.0,
        live=False,
        moving=0.85,
        fumbling=0.0,
        answering=False,
    ):
        """`abilities` is "listed" or "unlisted", if the armies have any.

        `haste` is the share of acts after which hands stay over the table, so that they are seen with the next.
        A `live` camera errs as the product's own vision does. `moving` is the share of units that move in a turn.
        Players who are `answering` tap the cards that query or wrong them, and the header if it stays wrong.
        """
        self._moving, self.fumbles = moving, Fumbles(self, f"{rules} {seed}", fumbling)
        self._haste, self._hurry, self._is_unseen = haste, random.Random(f"haste {rules} {seed}"), False
        self.chance = chance = random.Random(f"{rules} {seed}")
        self.rules, self.book, self.cheating, self.round = rules, BOOKS[rules], cheating, 1
        self.troops = army(rules, 0, large) + army(rules, 1, large)
        self.hosts = [troop for troop in self.troops if not troop.leads]
        woods, rocks = ([shapely.box(*each) for each in boxes] for boxes in (_WOODS, _ROCKS))
        self.hands, self.table = (
            Hands(chance, rules, self.book, self.troops, woods, rocks),
            Table(rules=rules, guided=False),
        )
        camera = LiveCamera if live else partial(Camera, by_place=seed % 4 >= 2)
        self.camera = camera(f"{rules} {seed}", self.troops, _WOODS + _ROCKS, missing)
        self.marker, self.tricks, self.cheats = Marker(self.table, self.hosts), Tricks(self), Cheats(self)
        self.answers = Answers(self) if answering else None
        self.side = self.first = None  # whose turn it is, and who had the first, where players take whole turns
        if abilities:
            deal(chance, rules, self.troops, listed=abilities == "listed")
        self.dice = Thrower(self.table, f"{rules} {seed}", throws)
        self._corner = [0, 0] if chance.random() < 0.5 else None  # how many of the dead stand in each
        self._deploy()

    def _deploy(self):
        for troop in (each for each in self.hosts if not each.carrier and "Deep Strike" not in each.rules):
            self.put(self.hands.deploy(troop))
        terrain = [block(kind, *each) for kind, boxes in (("wood", _WOODS), ("impassable", _ROCKS)) for each in boxes]
        self.table.do(self.camera.look().model_copy(update={"terrain": tuple(terrain)}))
        declared = self.chance.random() < 0.5  # or else the referee has to find out who is aboard

        def fielded(troop):
            bases = [Base(mini.base_mm, mini.base_mm) for mini in troop.minis]
            up = [(base, mini.at) for base, mini in zip(bases, troop.minis, strict=True) if mini.at is not None]
            return Fielded(
                unit=Unit(troop.name, troop.side, troop.type, inches(troop.move), troop.rules),
                standing=[Footprint(base, inches(at.real), inches(at.imag)) for base, at in up],
                waiting=[] if up else bases,
                leads=self.troops.index(troop.leads) if troop.leads else None,
                aboard=self.troops.index(troop.carrier) if troop.carrier and declared else None,
            )

        self.table.do(FieldArmies(units=[fielded(troop) for troop in self.troops]))

    def put(self, places):
        for mini, at in places.items():
            mini.at = at

    def step(self, what, troop=None, fault=None, may=None, sure=True, in_round=False):
        """The camera looks, and the referee is marked."""
        self._is_unseen = what in _MAY_BE_HASTY and self._hurry.random() < self._haste
        if not self._is_unseen:
            self.table.do(self.camera.look())
            self.marker.mark(self.round, what, troop, fault, may, sure, in_round)
        if self.answers:
            self.answers.note(what, troop)
            if not self._is_unseen:
                self.answers.after(what, fault or may, in_round)

    def pause(self):
        """Hands leave the table, as they do for dice and between phases."""
        if self._is_unseen:
            self.step("is seen")

    def _sometimes(self, share):
        return self.chance.random() < share

    def carry(self, troop, places, what, in_round=True):
        """With its dice, if it has any."""
        self.dice.stray(troop.side)
        book, length = self.book, max(abs(at - mini.at) for mini, at in places.items())
        rolling = nullcontext()
        if what == "makes a longer move" and book.longer_is_rolled:
            rolling = self.dice.for_a_move(troop.side, 1, length - troop.move)
        elif what == "charges" and book.charge_is_rolled:
            rolling = self.dice.for_a_move(troop.side, 2, length)
        with rolling:
            self._lift_and_put(troop, places, what, in_round)

    def _lift_and_put(self, troop, places, what, in_round):
        """In one go, a few models at a time in any order, or with models in hand for a moment."""
        order = self.chance.sample(list(places), len(places))
        if self._sometimes(0.2):
            for _ in range(self.chance.randint(1, 4)):
                some = {mini: places[mini] for mini in order[: self.chance.choice([1, 1, 2, 4])]}
                if len(some) < len(order) and self.hands.fits(troop, some, away=0, whole=False):
                    self.put(some)
                    self.step("moves some of its models", troop)
                    order = order[len(some) :]
        elif self._sometimes(0.2):
            self.put(dict.fromkeys(order if self._sometimes(0.4) else order[: len(order) // 2]))
            self.step("is in its player's hand", troop, sure=False)
        self.put(places)
        self.step(what, troop, in_round=in_round)

    def _usual(self, troop):
        return troop.move + 2 * ("is swift" in troop.tricks)

    def _longest(self, troop):
        if self.rules == "li":
            return self._usual(troop) * (3 if troop.type == "infantry" else 2)
        return (
            self._usual(troop)
            + ("sprints" in troop.tricks)
            + (6 if troop.type == "vehicle" and self.rules == "oa" else self.book.longer)
        )

    def _embark(self, troop):
        carriers = (each for each in self.hosts if each.side == troop.side and each.standing and "Carrier" in each.name)
        for carrier in carriers:
            free = len(carrier.standing) * 2 >= len(troop.living) or self.rules != "li"
            is_empty = not any(each.carrier is carrier and each.living for each in self.hosts)
            near = all(nearest(mini, carrier.standing) < self.book.hatch + troop.move - 0.5 for mini in troop.standing)
            if troop.type == "infantry" and free and is_empty and near and not troop.did:
                self.put(dict.fromkeys(troop.standing))
                troop.carrier, troop.did = carrier, {"moved"}
                self.step("embarks", troop)
                return True
        return False

    def _disembark(self, troop):
        carrier = troop.carrier
        if carrier.did & {"longer", "fell back"} or self.hands.foes(carrier) or troop.did or len(troop.living) > 5:
            return
        if places := self.hands.beside(troop, troop.living, carrier.standing, self.book.hatch):
            self.put(dict(list(places.items())[:1]))
            if self._sometimes(0.5):
                self.step("begins to get out", troop, sure=False)
            self.put(places)
            is_barred = self.rules == "li" or (carrier.did and "ramp" not in carrier.tricks)
            troop.carrier, troop.did = None, {"no charge"} if is_barred else {"got out"}
            self.step("disembarks", troop, in_round=True)
            if self.rules == "li" and self._sometimes(self.cheating * 3):
                self.cheats.make(troop, self.hands.charge(troop, troop.move * 2), "charges out of its transport")
            if self.book.moves_on and (self.rules == "li" or not carrier.did):
                self._walk(troop)

    def _scatter(self, troop, places):
        """The players roll until it lands safely: a mishap is tested elsewhere."""
        lead = troop.living[0]
        for _ in range(30):
            faces = [self.chance.randint(1, 6) for _ in range(self.book.scatter_dice)]
            angle, hit = self.chance.uniform(0, 360), self._sometimes(1 / 3)
            step = 0 if hit else cmath.rect(sum(faces), cmath.pi * angle / 180)
            landed = {mini: at + step for mini, at in places.items()}
            if self.hands.fits(troop, landed, away=1.3):
                break
        else:
            return None
        lead.at = places[lead]
        self.step("puts its lead model down", troop, in_round=True)
        enters, moves_first = self._sometimes(0.7), self._sometimes(0.4)
        if self.dice.scatter(troop.side, faces, angle, hit):
            enters = False
        if moves_first:
            lead.at = landed[lead]
            self.step("scatters", troop)
        if enters and self.table.state.procedure and self.table.state.procedure.question.scatter:
            self.table.answer(dice(*faces, arrow=angle, hit=hit))
            self.marker.tally.taps += 1
        if not moves_first:
            lead.at = landed[lead]
            self.step("scatters", troop)
        return landed

    def _drop(self, troop, in_round=True):
        if (
            self.book.from_enemies > 2
            and self._sometimes(self.cheating * 2)
            and (near := self.hands.spot_to_drop(troop, True))
        ):
            self.put(near)
            self.step("drops too near the enemy", troop, fault=troop)
            self.put(dict.fromkeys(near))
            self.step("is taken off again", troop, may=troop, sure=False)
        if in_round:
            self.fumbles.try_an_arrival(troop)
        if not (places := self.hands.spot_to_drop(troop)):
            return
        officers = [m for each in self.troops if each.side != troop.side and each.leads for m in each.standing]
        from_officers = nearest(troop.living[0], officers, places[troop.living[0]])
        if self.rules == "oa" and abs(from_officers - 12) < 0.3:
            return
        if self.book.scatter_dice and (self.rules != "oa" or from_officers < 12):
            places = self._scatter(troop, places)
        if places:
            self.put(places)
            forbids = (
                self.rules in ("li", "w7") or "plunges" in troop.tricks or (self.rules == "oa" and troop.side == 1)
            )
            troop.did = {"moved", "no charge"} if forbids else {"moved"}
            self.step("arrives" if in_round else "arrives in the enemy turn", troop, in_round=in_round)
            if self.rules == "li" and self._sometimes(self.cheating * 3):
                self.cheats.make(troop, self.hands.charge(troop, troop.move * 2), "charges out of its Deep Strike")

    def _walk(self, troop):
        hands, longest = self.hands, self._longest(troop)
        if self._sometimes(self.cheating):
            self.cheats.make(troop, hands.move(troop, longest + 1.5, longest + 4), "goes farther than any move allows")
        elif self._sometimes(0.08) and (tried := hands.move(troop, 2, troop.move)):
            before = {mini: mini.at for mini in tried}
            self.carry(troop, tried, "tries a move")
            self.carry(troop, before, "changes its mind", in_round=False)
        elif self._sometimes(self.cheating / 2):
            self.cheats.leave_one_behind(troop)
        usual = self._usual(troop)
        goes_on = longest > usual + 1.5 and self._sometimes(0.25)
        places = hands.move(troop, usual + 1.5, longest - 0.1) if goes_on else hands.move(troop, 2, usual)
        if places:
            self.carry(troop, places, "makes a longer move" if goes_on else "moves")
            troop.did |= {"moved", "longer"} if goes_on else {"moved"}
            troop.did |= {"no charge"} if goes_on and "leaps" not in troop.tricks else set()
            if self._sometimes(self.cheating / 2):
                self.cheats.go_on_too_far(troop, longest)
            self.tricks.after_a_move(troop)

    def _activate(self, troop):
        if not troop.standing:
            if troop.carrier and troop.carrier.standing and self._sometimes(0.6):
                self._disembark(troop)
            elif not troop.carrier and (self.round in (2, 3) or troop.is_recalled):
                self._drop(troop)
        elif self.hands.foes(troop):
            away = troop.middle + (troop.middle - self.hands.foes(troop)[0].middle) * 9
            if self.book.may_leave_combat and (places := self.hands.move(troop, 3.5, troop.move, away, zone=0)):
                self.carry(troop, places, "falls back")
                troop.did = {"moved", "fell back", *([] if "feints" in troop.tricks else ["no charge"])}
        elif self.rules == "li" and self._sometimes(0.6) and (places := self.hands.charge(troop, 2 * troop.move)):
            self.carry(troop, places, "charges")
        elif not (self._sometimes(0.5) and self._embark(troop)):
            self._walk(troop)
        if self._sometimes(0.15):
            self.fumbles.fidget()
        self.fumbles.between_acts()

    def _take_off(self, troop, mini):
        mini.dead, mini.at = True, None
        if self._corner and mini.base_mm <= 40 and self._corner[troop.side] < 16:
            row, column = divmod(self._corner[troop.side], 4)
            mini.at = complex(1.1 + 1.7 * column, DEPTH - 1.1 - 1.7 * row if troop.side else 1.1 + 1.7 * row)
            self._corner[troop.side] += 1

    def _wreck(self, carrier, hull):
        """Those who were in it get out."""
        riders = next((each for each in self.hosts if each.carrier is carrier and each.living), None)
        if riders and len(carrier.standing) > 1:
            return  # which hull holds whom is the players' secret, and is tested elsewhere
        at, hull.dead = hull.at, True
        wreck, hull.at = type(hull)(hull.base_mm, at), None
        places = riders and len(riders.living) <= 5 and self.hands.beside(riders, riders.living, [wreck], 2)
        if riders and not places:
            hull.dead, hull.at = False, at
            return
        if riders and self.fumbles.happens(4):
            self.put({hull: at, **places})
            self.step("is stood round the wreck", riders, sure=False)
            hull.at = None
        self.step("loses a transport", carrier, sure=not (riders and riders.standing))
        if riders:
            self.put(places)
            riders.carrier = None
            self.step("gets out of the wreck", riders)

    def _lose_models(self, troop):
        """Whether any stay dead."""
        self.pause()
        self.dice.attack(1 - troop.side)
        if "Carrier" in troop.name:
            self._wreck(troop, troop.standing[-1])
            return False
        fell = {}
        for _ in range(self.chance.randint(1, 3)):
            spare = [
                m
                for m in troop.minis
                if m in troop.standing and self.hands.coherent({o: o.at for o in troop.standing if o is not m})
            ]
            if spare and (len(troop.standing) > 1 or self._sometimes(0.3)):
                mini = self.chance.choice(spare)
                fell[mini] = mini.at
                self._take_off(troop, mini)
        if fell:
            self.fumbles.set_down(troop, fell)
            self.step("loses models", troop)
            self.fumbles.exchange(troop, fell)
        if fell and troop.standing and self._sometimes(0.1):
            mini = list(fell)[-1]
            there = fell[mini] + cmath.rect(0.5, self.chance.uniform(0, 6.3))
            if self.hands.fits(troop, {mini: there}):
                mini.dead, mini.at = False, there
                self.step("has a model healed", troop)
                fell.pop(mini)
        return bool(fell)

    def _shoot(self, sides):
        self.pause()
        targets = [troop for troop in self.hosts if troop.side in sides and troop.standing]
        for troop in self.chance.sample(targets, min(len(targets), self.chance.randint(0, 2 * len(sides)))):
            if troop.standing and self._lose_models(troop):
                self.tricks.after_losses(troop)

    def _charge(self, troop):
        if (
            self.hands.foes(troop)
            or troop.type == "vehicle"
            or not (places := self.hands.charge(troop, self.book.charge))
        ):
            return
        if "no charge" not in troop.did:
            self.carry(troop, places, "charges", in_round=False)
            troop.did.add("charged")
        elif self._sometimes(self.cheating * 4) and (
            troop.did & {"longer", "fell back", "faded"} or ("Drop" in troop.name and "plunges" not in troop.tricks)
        ):
            self.cheats.make(troop, places, "charges when it may not")

    def _fight(self):
        self.pause()
        fighting = [troop for troop in self.hosts if troop.standing and self.hands.foes(troop)]
        blows = False
        for troop in fighting:
            if not (troop.standing and self.hands.foes(troop)):
                continue
            # Until a blow is struck, the table cannot tell this from a charge that is being put down again.
            if self.book.piles_in and ("charged" not in troop.did or blows) and self._sometimes(self.cheating):
                self.cheats.make(troop, self.hands.pile_in(troop, backwards=True), "piles in away from the enemy")
            if self.book.piles_in and self._sometimes(0.7) and (places := self.hands.pile_in(troop)):
                self.carry(troop, places, "piles in", in_round=False)
            if self._sometimes(0.6):
                blows = self._lose_models(troop)
        for troop in (each for each in fighting if each.standing and self.hands.foes(each)):
            if not self.book.may_leave_combat and troop.type == "infantry" and self._sometimes(0.3):
                home = complex(troop.middle.real, 999 if troop.side else -999)
                places = self.hands.move(troop, 4, 6, home, zone=0, spread=0.2)
                step = places and sum(places.values()) / len(places) - troop.middle
                if step and step.imag * (1 if troop.side else -1) > 0.6 * abs(step):  # and not sideways
                    self.carry(troop, places, "flees", in_round=False)

    def _movers(self, side):
        self.pause()
        own = [troop for troop in self.hosts if troop.side == side and troop.living]
        for troop in own:
            troop.did = set()
        self.chance.shuffle(own)
        return [troop for troop in own if not troop.standing or self._sometimes(self._moving)]

    def _turn(self, side):
        self.side = side
        self.tricks.in_the_command_phase(side)
        for troop in self._movers(side):
            self._activate(troop)
        waiting = (t for t in self.hosts if t.side != side and t.living and not (t.standing or t.carrier))
        for troop in waiting if self.book.from_enemies > 2 and self.round in (2, 3) and self._sometimes(0.3) else ():
            self._drop(troop, in_round=False)
        self._shoot([1 - side])
        self.tricks.after_shooting(side)
        self.pause()
        for troop in (each for each in self.hosts if each.side == side and each.standing):
            self._charge(troop)
        self._fight()
        self.tricks.as_the_enemy_turn_ends(1 - side)

    def _alternating_round(self):
        for side in (0, 1):
            self.tricks.in_the_command_phase(side)
        queues, side = [self._movers(0), self._movers(1)], self.chance.randrange(2)
        while any(queues):
            side = 1 - side if queues[1 - side] else side
            self._activate(queues[side].pop())
        self._shoot([0, 1])
        self._fight()

    def play(self, rounds=4):
        first = self.chance.randrange(2)
        self.tricks.before_the_battle()
        for self.round in range(1, rounds + 1):
            if self.rules == "li":
                self._alternating_round()
            else:
                self.first = first
                self._turn(first)
                self._turn(1 - first)
        return self.marker.total()
