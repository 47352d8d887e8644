"""The records that make up an account of a game, and how they are looked up and changed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

from referee.follow import priors
from referee.follow.party import NOBODY, Party
from referee.follow.records import BEFORE_PLAY, Act, CameraRecord, Counts, Model, PieceOfTerrain, Sheet, Turn
from referee.rules.core.board import Marker
from referee.rules.core.house import HouseRules
from referee.rules.core.units import SIDE_NAMES, Side, Unit
from referee.rules.movement.rulings import Judged
from referee.rules.systems.catalogue import USUAL, RuleSet
from tabletop.shapes import Footprint, Point

Leeway = Literal["friendly", "tournament"]
_BLANK_SHEET = Sheet()
_OF_SQUADS = {"models", "sheets", "units", "pieces", "rules"}
_MADE_FROM = {  # each cached property, and the fields that it is worked out from
    "landscape": {"pieces", "facts", "rules"},
    "_by_host": {"models", "sheets", "units"},
    "hosts": {"sheets", "units"},
    "squads": _OF_SQUADS,
    "_boards": _OF_SQUADS | {"turn", "acts", "facts"},
    "units_in_view": {"models", "sheets", "units"},
    "phase": _OF_SQUADS | {"turn", "acts", "counts", "engaged"},
    "moved_this_turn": {"acts", "turn"},
    **{name: {"acts"} for name in ("_acts_by_unit", "_movers_by_turn", "last_touched", "acting", "arriving")},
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
class Ledger:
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
    stood: Mapping[int, Footprint] = field(default_factory=dict, compare=False)  # by model, until it was just carried
    # By act, and the change at which it was last touched: how much dearer the last account was that did without it.
    unless_unmade: Mapping[tuple[int, int], float] = field(default_factory=dict, compare=False)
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

    def sharing_with(self, other: Ledger) -> Self:
        """The same account, holding the other's very objects wherever they are equal, which makes both quicker."""
        parties = {
            host: theirs if (theirs := other._by_host.get(host)) and theirs.models == own.models else own
            for host, own in self._by_host.items()
        }
        shared = {model.id: model for party in parties.values() for model in party.models}
        copy = self.but(models={number: shared[number] for number in self.models})
        vars(copy)["_by_host"] = parties
        return copy

    def costing(self, more: float) -> Self:
        return self.but(cost=self.cost + more)

    def with_models(self, models: Iterable[Model], forget: Iterable[Model] = ()) -> Self:
        changed = {m.id: m for m in models if m is not (known := self.models.get(m.id)) and m != known}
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

    def with_sheet(self, unit: int, **changed: Any) -> Self:
        sheet = replace(self.sheet(unit), **changed)
        copy = self if sheet == self.sheet(unit) else self.but(sheets={**self.sheets, unit: sheet})
        if "joined" not in changed and "_by_host" in vars(self):
            vars(copy)["_by_host"] = self._by_host
        return copy

    def with_act(self, act: Act, finding: Finding | None = None) -> Self:
        counts = replace(self.counts, acts=max(self.counts.acts, act.id), changes=max(self.counts.changes, act.touched))
        findings = {**self.findings, act.id: finding} if finding else self.findings
        return self.but(acts={**self.acts, act.id: act}, counts=counts, findings=findings)

    def without_act(self, act: Act) -> Self:
        return self.but(acts={number: other for number, other in self.acts.items() if number != act.id})

    def busy_with(self, unit: int) -> Self:
        return self.but(acted=self.acted | {unit})

    def saying(self, remark: Remark) -> Self:
        return self.but(remarks=(*self.remarks, remark))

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

    def seen_enemies_of(self, unit: int) -> list[Model]:
        side = self.units[unit].side
        return [model for host in self.hosts if self.units[host].side != side for model in self.seen_of(host)]

    def hidden_of(self, unit: int | None) -> Sequence[Model]:
        return self.party(unit).hidden

    @cached_property
    def units_in_view(self) -> Counter[Side]:
        return Counter(self.units[unit].side for unit, party in self._by_host.items() if unit and party.seen)

    @property
    def strangers(self) -> list[Model]:
        """Loose bases that came during play."""
        return [model for model in self.seen_of(None) if model.since != BEFORE_PLAY]

    @property
    def head_count(self) -> frozenset[tuple[int, tuple[int, int]]]:
        """For each unit, how many of its models are in view, and how many are off the table alive."""
        return frozenset((unit, party.count) for unit, party in self._by_host.items() if unit)

    def has_just_gone(self, model: Model) -> bool:
        """Whether it went in this turn, with nothing moved since."""
        return model.since == self.counts.changes and model.gone_in == self.turn.index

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

    @cached_property
    def _movers_by_turn(self) -> dict[int, set[int]]:
        movers = defaultdict(set)
        for act in (each for each in self.acts.values() if each.leaves):
            movers[act.turn.index].add(act.unit)
        return movers

    def moved_in(self, index: int) -> frozenset[int]:
        return frozenset(self._movers_by_turn.get(index, ()))

    @cached_property
    def moved_this_turn(self) -> frozenset[int]:
        return self.moved_in(self.turn.index)

    def title(self, unit: int) -> str:
        return f"{SIDE_NAMES[self.units[unit].side]}'s {self.units[unit].name}"
