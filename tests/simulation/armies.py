"""What the simulated players know of each game, and what they bring. It is written apart from the product's rules."""

from dataclasses import dataclass

from tests.simulation.tabletop import Mini, Troop


@dataclass(frozen=True)
class Book:
    """In inches."""

    zone: float = 1  # kept from enemies
    engaged: float = 0.1
    longer: int = 6  # the most that a unit can add to its move, if it then forgoes a charge
    charge: float = 12
    from_enemies: float = 1  # on arriving
    scatter_dice: int = 0
    hatch: float = 2  # to get in or out
    moves_on: bool = False  # after getting out
    piles_in: bool = True
    may_leave_combat: bool = False
    span: float = 99
    longer_is_rolled: bool = False  # on one die
    charge_is_rolled: bool = False  # on the sum of two


_ROLLED = {"longer_is_rolled": True, "charge_is_rolled": True}
BOOKS = {
    "li": Book(scatter_dice=1, moves_on=True, piles_in=False),
    "w7": Book(scatter_dice=2, **_ROLLED),
    "oa": Book(longer=4, charge=8, scatter_dice=2),
    "w3": Book(longer=0, charge=6),
    "w10": Book(engaged=1, from_enemies=9, hatch=3, moves_on=True, may_leave_combat=True, **_ROLLED),
    "w11": Book(zone=2, engaged=2, from_enemies=8, hatch=3, moves_on=True, may_leave_combat=True, span=8.9, **_ROLLED),
}
_LEADER = {"li": "Commander", "w10": "Leader", "w11": "Leader", "oa": "Techmarine"}


def _troop(name, side, kind, move, count, base_mm, *rules):
    return Troop(f"{('Blue', 'Red')[side]} {name}", side, kind, move, [Mini(base_mm) for _ in range(count)], rules)


def army(rules, side, large=False):
    """A large one is about 3,000 points of Legions Imperialis, or 2,000 of Warhammer 40,000."""
    small = rules == "li"
    foot, stats = 25 if small else 32, ("Initiative (4)",) if rules == "oa" else ()
    squads = [
        _troop(f"Squad {n + 1}", side, "infantry", 6, size, foot, *stats)
        for n, size in enumerate((8, 5, 5, 5, 10, 10, 8, 6)[: 8 if large else 3])
    ]
    leader = _troop(
        "Captain", side, "infantry", 6, 1, foot if small else 40, _LEADER.get(rules, "Independent Character"), *stats
    )
    squads[0].leader, leader.leads = leader, squads[0]
    troops = [*squads, leader, _troop("Walker", side, "walker", 6, 3 if small else 1, 32 if small else 60, *stats)]
    troops.append(
        _troop("Riders", side, "cavalry" if small else "bike", 8 if small else 12, 3, 28 if small else 50, *stats)
    )
    if large:
        troops += [_troop(f"Tanks {n}", side, "vehicle", 9, 4 if small else 1, 35 if small else 90) for n in (1, 2)]
    if rules == "w3":
        return troops
    hulls, places = (3, 2) if small else (1, 10)
    carrier = _troop("Carrier", side, "vehicle", 9, hulls, 36 if small else 100, f"Transport ({places})")
    riding = _troop("Passengers", side, "infantry", 6, 5, foot, *stats)
    riding.carrier = carrier
    return [
        *troops,
        carrier,
        riding,
        _troop("Drop", side, "infantry", 5, 5, foot if small else 40, "Deep Strike", *stats),
    ]
