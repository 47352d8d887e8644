"""One story of the game so far: which base is which model, what each unit has done, and whose turn it is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

from referee.follow import boards, priors
from referee.follow.party import NOBODY, Party
from referee.follow.records import Act, CameraRecord, Counts, Model, PieceOfTerrain, Sheet, Turn
from referee.rules.abilities.effects import Way
from referee.rules.abilities.variants import Use, abilities_at_hand, variant, variants, within_its_limit
from referee.rules.core.board import MOVEMENT, Board, Marker, Terrain
from referee.rules.core.house import HouseRules
from referee.rules.core.ruling import Ruling
from referee.rules.core.units import SIDE_NAMES, SIDES, Figure, Squad, Unit
from referee.rules.movement.rulings import Judged
from referee.rules.system import System
from referee.rules.systems.catalogue import SYSTEMS, USUAL, RuleSet
from tabletop.shapes import Point, inches

Leeway = Literal["friendly", "tournament"]
LEEWAY: dict[Leeway, float] = {"friendly": inches(0.25), "tournament": inches(0.1)}
REVEALED = "orders_revealed_in_round"  # a fact
TOLD = "turn_begun_by_a_tap"  # a fact: the index of the latest, if players say when their turns are over
_MOSTLY = 0.6  # of the units: once so many have moved, casualties show that the moving is over
_OF_SQUADS = {"models", "sheets", "units", "pieces", "rules"}
_MADE_FROM = {  # each cached property, and the fields that it is worked out from
    "landscape": {"pieces", "facts", "rules"},
    "_by_host": {"models", "sheets", "units"},
    "hosts": {"sheets", "units"},
    "squads": _OF_SQUADS,
    "_boards": _OF_SQUADS | {"turn", "acts", "facts"},
    "phase": _OF_SQUADS | {"turn", "acts", "counts", "engaged"},
    "moved_this_turn": {"acts", "turn"},
    **{name: {"acts"} for name in ("_acts_by_unit", "last_touched", "acting", "arriving")},
}
_SPOILT_BY = {
    part: [name for name, parts in _MADE_FROM.items() if part in parts] for part in set().union(*_MADE_FROM.values())
}


@dataclass(frozen=True)
class Finding:
    """How an act was judged when it was last touched, and what that cost its account."""

    cost: float
    is_fault: bool
    judged: Judged | None = None  # of a move
    debt: float = 0  # the further cost, if the unit finishes as it stands
    may_be_a_jump: bool = False  # its only breach is small enough to be a slip of the camera


@dataclass(frozen=True)
class Remark:
    """Something to tell the players, should this account be the best."""

    text: str
    unit: int
    rule: str = ""
    takes_back: int | None = None  # an act
    amber: bool = False


@dataclass(frozen=True)
class Account:
    # What every account of a game agrees on.
    size: Point = (0, 0)
    pieces: Mapping[int, PieceOfTerrain] = field(default_factory=dict)
    blind: tuple[tuple[Point, ...], ...] = ()  # the outlines of the ground that the camera cannot see
    markers: tuple[Marker, ...] = ()
    facts: Mapping[str, int] = field(default_factory=dict)
    rules: RuleSet = USUAL
    house: HouseRules = field(default_factory=HouseRules)
    leeway: Leeway = "friendly"
    units: Mapping[int, Unit] = field(default_factory=dict)

    # Where they may differ.
    sheets: Mapping[int, Sheet] = field(default_factory=dict)
    models: Mapping[int, Model] = field(default_factory=dict)
    turn: Turn = field(default_factory=Turn)
    acts: Mapping[int, Act] = field(default_factory=dict)  # of this round and the last, and any that spent an ability
    counts: Counts = field(default_factory=Counts)
    camera: CameraRecord = field(default_factory=CameraRecord)

    # The follower's own notes, which are never stored.
    cost: float = field(default=0, compare=False)  # how unlikely it is, in nats
    findings: Mapping[int, Finding] = field(default_factory=dict, compare=False, repr=False)
    remarks: tuple[Remark, ...] = field(default=(), compare=False)  # on the latest look
    deposits: Mapping[int, float] = field(default_factory=dict, compare=False)  # for units yet to be explained
    owed: Mapping[int, float] = field(default_factory=dict, compare=False)  # if a unit's lifted models stay away
    kept_back: Mapping[int, float] = field(default_factory=dict, compare=False)  # by track: what it saves as a guess
    engaged: frozenset[int] = field(default=frozenset(), compare=False)  # the units in a fight before the latest look
    acted: frozenset[int] = field(default=frozenset(), compare=False)  # the units that moved or arrived at that look

    def but(self, **changed: Any) -> Self:
        """A changed copy, which keeps whatever has been worked out from the parts that did not change."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), **changed)
        if "_by_host" in vars(self):
            vars(copy)["_earlier_parties"] = self._by_host
        for part in changed:
            for name in _SPOILT_BY.get(part, ()):
                vars(copy).pop(name, None)
        if copy.turn.index != self.turn.index:
            vars(copy).pop("squads", None)
        return copy

    def sharing_with(self, other: Account) -> Account:
        """The same account, holding the other's very objects wherever they are equal, which makes both quicker."""
        parties = {
            host: theirs if (theirs := other._by_host.get(host)) and theirs.models == own.models else own
            for host, own in self._by_host.items()
        }
        shared = {model.id: model for party in parties.values() for model in party.models}
        copy = self.but(models={number: shared[number] for number in self.models})
        vars(copy)["_by_host"] = parties
        return copy

    def costing(self, more: float) -> Account:
        return self.but(cost=self.cost + more)

    def with_models(self, models: Iterable[Model], forget: Iterable[Model] = ()) -> Account:
        changed = {model.id: model for model in models if model != self.models.get(model.id)}
        forgotten = {model.id for model in forget}
        if not (changed or forgotten):
            return self
        kept = {**self.models, **changed}
        for number in forgotten:
            kept.pop(number, None)
        highest = max(changed, default=0)
        counts = replace(self.counts, models=highest) if highest > self.counts.models else self.counts
        copy = self.but(models=kept, counts=counts)
        if "_by_host" in vars(self):  # only the units that these models have joined or left need grouping again
            moved = (*changed.values(), *(self.models[n] for n in (*changed, *forgotten) if n in self.models))
            hosts = {model.unit and self.host_of(model.unit) for model in moved}
            own = {unit for unit in (None, *self.units) if (unit and self.host_of(unit)) in hosts}
            others = {host: party for host, party in self._by_host.items() if host not in hosts}
            vars(copy)["_by_host"] = others | copy._grouped(model for model in kept.values() if model.unit in own)
        return copy

    def with_sheet(self, unit: int, **changed: Any) -> Account:
        sheet = replace(self.sheet(unit), **changed)
        copy = self if sheet == self.sheet(unit) else self.but(sheets={**self.sheets, unit: sheet})
        if "joined" not in changed and "_by_host" in vars(self):
            vars(copy)["_by_host"] = self._by_host
        return copy

    def with_act(self, act: Act, finding: Finding | None = None) -> Account:
        counts = replace(self.counts, acts=max(self.counts.acts, act.id), changes=max(self.counts.changes, act.touched))
        findings = {**self.findings, act.id: finding} if finding else self.findings
        return self.but(acts={**self.acts, act.id: act}, counts=counts, findings=findings)

    def without_act(self, act: Act) -> Account:
        return self.but(acts={number: other for number, other in self.acts.items() if number != act.id})

    def busy_with(self, unit: int) -> Account:
        return self.but(acted=self.acted | {unit})

    def saying(self, remark: Remark) -> Account:
        return self.but(remarks=(*self.remarks, remark))

    @property
    def system(self) -> System:
        return SYSTEMS[self.rules]

    @property
    def setting_up(self) -> bool:
        """Whether the game has yet to begin, or is over. Either way, no move is ruled on."""
        return self.turn.phase not in self.system.phases

    @cached_property
    def phase(self) -> str:
        """Casualties show that play has gone on to shooting or fighting, for as long as they stay away."""
        system, turn = self.system, self.turn
        if self.setting_up or not (losses := self.fresh_losses()):
            return turn.phase
        if turn.phase == MOVEMENT and system.alternating and self.idle_share() > 1 - _MOSTLY:
            return turn.phase
        if turn.phase == MOVEMENT and not system.alternating and all(self.units[u].side == turn.side for u in losses):
            return turn.phase  # they are in the mover's hand
        later = system.phases[system.phases.index(turn.phase) :]
        return next((phase for phase in later if phase in system.deadly_phases), turn.phase)

    def fresh_losses(self) -> set[int]:
        """The units that have lost models since anything last moved."""
        now = (self.counts.changes, self.turn.index)
        parties = ((unit, party.lost) for unit, party in self._by_host.items() if unit)
        fresh = ((unit, model) for unit, lost in parties for model in lost if (model.since, model.gone_in) == now)
        return {unit for unit, model in fresh if self._is_a_telling_loss(model)}

    def has_lost_any(self) -> bool:
        """Whether any unit has clearly lost models in this turn."""
        lost = (model for unit, party in self._by_host.items() if unit for model in party.lost)
        return any(model.gone_in == self.turn.index and self._is_a_telling_loss(model) for model in lost)

    def _is_a_telling_loss(self, model: Model) -> bool:
        if model.dead_odds is not None:
            return model.dead_odds > priors.TELLING_LOSS
        # One that has gone at this very look has yet to be weighed.
        return model.status == "casualty" or priors.miss(self.camera) > priors.CASUALTIES + priors.WHILE_OTHERS_MOVE

    def has_just_gone(self, model: Model) -> bool:
        """Whether it went in this turn, with nothing moved since."""
        return model.since == self.counts.changes and model.gone_in == self.turn.index

    @cached_property
    def moved_this_turn(self) -> frozenset[int]:
        return frozenset(act.unit for act in self.acts.values() if act.turn.index == self.turn.index and act.leaves)

    def idle_units(self, but: int | None = None) -> tuple[int, int]:
        """How many of the units that are free to move in this turn have not, and how many are free to."""
        busy = self.moved_this_turn
        sides = SIDES if self.system.alternating else (self.turn.side,)
        standing = (unit for unit, party in self._by_host.items() if unit and party.on_table)
        held = self.engaged - busy if self.has_lost_any() else ()  # once blows are struck, these were never free
        free = (unit for unit in standing if unit not in held)
        able = [unit for unit in free if self.units[unit].side in sides and unit != but]
        return sum(unit not in busy for unit in able), len(able)

    def idle_share(self) -> float:
        idle, able = self.idle_units()
        return idle / able if able else 0

    @cached_property
    def _acts_by_unit(self) -> dict[int | None, list[Act]]:
        by_unit: dict[int | None, list[Act]] = {}
        for number in sorted(self.acts):
            by_unit.setdefault(self.acts[number].unit, []).append(self.acts[number])
        return by_unit

    def acts_of(self, unit: int | None) -> Sequence[Act]:
        return self._acts_by_unit.get(unit, [])

    def latest_act(self, unit: int | None) -> Act | None:
        return next(reversed(self.acts_of(unit)), None)

    @cached_property
    def last_touched(self) -> Act | None:
        """The act, of any unit, that explained the latest change."""
        return max(self.acts.values(), key=lambda act: act.touched, default=None)

    def is_long_past(self, act: Act) -> bool:
        return act.touched < self.counts.changes - priors.PLAYED_ON

    @cached_property
    def acting(self) -> int | None:
        """The unit that moved last, until it has finished."""
        unfinished = [act for act in self.acts.values() if not act.finished]
        return max(unfinished, key=lambda act: act.touched).unit if unfinished else None

    @cached_property
    def arriving(self) -> Act | None:
        """The arrival that the players are being guided through."""
        under_way = [act for act in self.acts.values() if act.arrival and not act.arrival.done]
        return max(under_way, key=lambda act: act.touched, default=None)

    def way_of(self, act: Act) -> Way:
        """The act's kind, as the abilities that it used change it."""
        return variant(self.system, act.kind, act.uses) or self.system.kinds[act.kind]

    def ways(self, unit: int) -> tuple[Way, ...]:
        """Every kind of act, in each form that the unit's abilities give it."""
        left = (act.arrival.origin for act in self.acts_of(unit) if act.arrival and act.turn.index == self.turn.index)
        carriers = (self.units[each.carrier] for each in (self.sheet(unit).posting, *left) if each.carrier)
        board = Board(self.size, squads=self.squads, own=self.host_of(unit), leeway=LEEWAY[self.leeway])
        act = self.latest_act(unit)
        is_moving = act and not act.arrival and act.turn.index == self.turn.index
        began = [*act.starts.values()] if act and is_moving else [m.rest for m in self.seen_of(unit) if m.rest]
        return variants(self.system, abilities_at_hand(board, self.system, carriers, began))

    def overuse(self, act: Act) -> list[Ruling]:
        """The breaches of its abilities' limits."""

        def use(each: Act) -> Use:
            return Use(each.unit, each.turn.round, each.turn.index, each.turn.phase)

        side, rulings = self.units[act.unit].side, []
        for ability in (each for each in act.uses if each.limit):
            earlier = (a for a in self.acts.values() if a.id < act.id and self.units[a.unit].side == side)
            same = [use(each) for each in earlier if any(other.name == ability.name for other in each.uses)]
            rulings += within_its_limit(ability, use(act), same)
        return rulings

    def sheet(self, unit: int) -> Sheet:
        return self.sheets.get(unit) or _BLANK_SHEET

    def host_of(self, unit: int) -> int:
        """The unit that a character has joined, or else itself."""
        sheet = self.sheets.get(unit)
        return sheet.joined if sheet and sheet.joined else unit

    @cached_property
    def hosts(self) -> list[int]:
        return [unit for unit in self.units if self.host_of(unit) == unit]

    @cached_property
    def _by_host(self) -> dict[int | None, Party]:
        return self._grouped(self.models.values())

    def _grouped(self, models: Iterable[Model]) -> dict[int | None, Party]:
        hosts, groups = {unit: self.host_of(unit) for unit in self.units}, defaultdict(list)
        for model in models:
            groups[model.unit and hosts[model.unit]].append(model)
        known = vars(self).get("_earlier_parties", {})
        return {
            host: party if (party := known.get(host)) and party.models == models else Party(models)
            for host, models in groups.items()
        }

    def party(self, unit: int | None) -> Party:
        return self._by_host.get(unit, NOBODY)

    def models_of(self, unit: int | None, *statuses: str) -> list[Model]:
        """A unit's models, with its characters'. With no status, those that the camera is following on the table."""
        party = self.party(unit)
        return [model for model in party.models if model.status in statuses] if statuses else [*party.on_table]

    def followed(self) -> dict[int, Model]:
        """The models that the camera is following, by their tracks' ids."""
        return {model.track.id: model for model in self.models.values() if model.track and model.is_followed}

    def seen_of(self, unit: int | None) -> Sequence[Model]:
        return self.party(unit).seen

    @property
    def head_count(self) -> frozenset[tuple[int, tuple[int, int]]]:
        """For each unit, how many of its models are in view, and how many are off the table alive."""
        return frozenset((unit, party.count) for unit, party in self._by_host.items() if unit)

    def hidden_of(self, unit: int | None) -> Sequence[Model]:
        return self.party(unit).hidden

    def order(self, unit: int, round: int) -> str | None:
        """An Order that was entered after a round's last act was meant for the round after."""
        sheet = self.sheet(unit)
        if sheet.order and sheet.order[1] == round - 1:
            touches = [act.touched for act in self.acts.values() if act.turn.round == round - 1]
            if touches and max(touches) <= sheet.ordered_at and not self.has_acted(unit, round - 1):
                return sheet.order[0]
        return next((each[0] for each in (sheet.order, sheet.earlier_order) if each and each[1] == round), None)

    def has_acted(self, unit: int, round: int) -> bool:
        """Whether the unit has moved in that round, or made an arrival that is more than a guess at one base."""
        acts = (act for act in self.acts_of(unit) if act.turn.round == round and not act.unlisted)
        return any(act.leaves and (not act.arrival or act.arrival.done or act.told) for act in acts)

    def order_is_secret(self, unit: int, round: int) -> bool:
        """An Order is secret until both players have said that they are ready, or its own unit acts."""
        sheet = self.sheet(unit)
        is_late = sheet.order_is_late and sheet.order is not None and sheet.order[1] == round
        return (is_late or self.facts.get(REVEALED, 0) < round) and not self.has_acted(unit, round)

    def figure(self, model: Model) -> Figure:
        return boards.figure_of(model, self.units)

    def squad(self, unit: int) -> Squad:
        host, index = self.host_of(unit), self.turn.index
        party = self._by_host.get(host) or Party([])
        made_from = (self.sheet(host), self.units, self.pieces, self.rules)
        key = index if any(model.gone_in == index for model in party.lost) else None
        if key not in party.squads or party.squads[key][0] != made_from:
            squad = boards.squad_of(host, party.models, self.sheet(host), self.units, self.landscape, index)
            is_aloft = self.system.aloft(squad.unit, squad.status)
            party.squads[key] = (made_from, replace(squad, aloft=True) if is_aloft else squad)
        return party.squads[key][1]

    @cached_property
    def squads(self) -> tuple[Squad, ...]:
        """Bases in no unit block nothing: they may be dice or tokens."""
        return tuple(map(self.squad, self.hosts))

    @cached_property
    def _boards(self) -> dict[object, tuple[Squad, ...]]:
        return {}

    def _squads_at(self, turn: Turn, before: int | None) -> tuple[Squad, ...]:
        if (key := (turn.index, turn.round, before)) not in self._boards:
            acts = (act for act in self.acts.values() if before is None or act.id < before)
            deeds = boards.deeds_remembered(turn, acts, self.sheets, self.units, self.host_of)
            self._boards[key] = tuple(
                squad.remembering(
                    (*squad.status, *deeds.get(squad.id, ())),
                    order if (order := self.order(squad.id, turn.round)) and self._is_shown(squad, turn) else None,
                    squad.fallen if turn.index == self.turn.index else (),
                )
                for squad in self.squads
            )
        return self._boards[key]

    def _is_shown(self, squad: Squad, turn: Turn) -> bool:
        return not self.order_is_secret(squad.id, turn.round)

    def board(self, unit: int | None, turn: Turn | None = None, before: int | None = None) -> Board:
        """The table as rules see it: now or at another `turn`, and with no memory of the acts from `before` on.

        No secret Order is on it, so that no ruling can give one away, but for that of the unit whose act is `before`.
        """
        turn = turn or replace(self.turn, phase=self.phase)
        own = None if unit is None else self.host_of(unit)
        moment = (turn.round, LEEWAY[self.leeway], self.house, turn.side, turn.phase, self.facts, turn.first or 0)
        board = Board(self.size, self.landscape, self._squads_at(turn, before), self.markers, own, *moment)
        if own and before and (order := self.order(own, turn.round)):
            return board.with_own(board.squad.remembering(board.squad.status, order, board.squad.fallen))
        return board

    @cached_property
    def landscape(self) -> tuple[Terrain, ...]:
        """The terrain as it counts, with what players have said of it and what its layout adds."""
        return boards.landscape_of(self.pieces.values(), self.system, self.facts, self.size)

    def title(self, unit: int) -> str:
        return f"{SIDE_NAMES[self.units[unit].side]}'s {self.units[unit].name}"


_BLANK_SHEET = Sheet()
