"""One story of the game so far, and what the rules make of it: the phase, the Orders and the board."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from referee.follow import boards, priors
from referee.follow.ledger import Ledger, Leeway
from referee.follow.party import Party
from referee.follow.records import Act, Model, Turn
from referee.rules.abilities.effects import Way
from referee.rules.abilities.variants import Use, abilities_at_hand, variant, variants, within_its_limit
from referee.rules.core.board import MOVEMENT, Board, Terrain
from referee.rules.core.ruling import Ruling
from referee.rules.core.units import SIDES, Figure, Squad
from referee.rules.system import System
from referee.rules.systems.catalogue import SYSTEMS
from tabletop.pairing import cheapest_pairs, distances
from tabletop.shapes import inches

LEEWAY: dict[Leeway, float] = {"friendly": inches(0.25), "tournament": inches(0.1)}
REVEALED = "orders_revealed_in_round"  # a fact
TOLD = "turn_begun_by_a_tap"  # a fact: the index of the latest, if players say when their turns are over
BEGUN = "battle_begun_by_a_tap"  # a fact: players have said that a move was no longer before the first turn
_MOSTLY = 0.6  # of the units: once so many have moved, casualties show that the moving is over


@dataclass(frozen=True)
class Account(Ledger):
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

    def idle_units(self, but: int | None = None) -> tuple[int, int]:
        """How many of the units that are free to move in this turn have not, and how many are free to."""
        busy = self.moved_this_turn
        sides = SIDES if self.system.alternating else (self.turn.side,)
        standing = (unit for unit, party in self._by_host.items() if unit and party.on_table)
        # Units in a fight mostly stay in it. Where players alternate, they may only just have been charged.
        is_too_late = self.has_lost_any() or not self.system.alternating
        held = self.engaged - busy if is_too_late else ()
        free = (unit for unit in standing if unit not in held)
        able = [unit for unit in free if self.units[unit].side in sides and unit != but]
        return sum(unit not in busy for unit in able), len(able)

    def idle_share(self) -> float:
        idle, able = self.idle_units()
        return idle / able if able else 0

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

    def order(self, unit: int, round: int) -> str | None:
        """An Order that was entered after a round's last act was meant for the round after."""
        sheet = self.sheet(unit)
        if not (sheet.order or sheet.earlier_order):
            return None
        if sheet.order and sheet.order[1] == round - 1:
            touches = [act.touched for act in self.acts.values() if act.turn.round == round - 1]
            if touches and max(touches) <= sheet.ordered_at and not self.has_acted(unit, round - 1):
                return sheet.order[0]
        return next((each[0] for each in (sheet.order, sheet.earlier_order) if each and each[1] == round), None)

    def has_acted(self, unit: int, round: int) -> bool:
        acts = (act for act in self.acts_of(unit) if act.turn.round == round and not act.unlisted)
        return any(act.leaves and self._is_plainly_meant(act) for act in acts)

    def _is_plainly_meant(self, act: Act) -> bool:
        """Whether most of the unit has taken part, or one model has gone far. Less may be a knock or a phantom.

        Look-alikes that were lifted and put back may have swapped places, which is no move.
        """
        if act.arrival.done if act.arrival else act.told:
            return True
        models = self.party(act.unit).models
        if act.arrival:
            coming = [model for model in models if model.id in act.arrival.models]
            down = sum(model.is_seen for model in coming)
            return down > 0 if act.told else 2 * down > len(coming)  # players also name one just to see its ground
        models = [model for model in models if model.id in act.starts]
        apart = distances([m.footprint.centre for m in models], [act.starts[m.id].centre for m in models])
        steps = [(models[end], apart[end, start]) for end, start in cheapest_pairs(apart).items()]
        if any(step > priors.NO_ACCIDENT and not self.may_be_mistaken(model) for model, step in steps):
            return True
        return 2 * sum(step >= priors.LONGEST_KNOCK for _, step in steps) > len(steps)

    def may_be_mistaken(self, model: Model) -> bool:
        """Only a model that the camera has lost, and that is not confirmed since, can have been given a wrong base."""
        return self.camera.hidden > 0 and not model.is_confirmed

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
            acts = [act for act in self.acts.values() if before is None or act.id < before]
            deeds = boards.deeds_remembered(turn, acts, self.sheets, self.units, self.host_of)
            self._boards[key] = tuple(
                squad.remembering(
                    (*squad.status, *deeds.get(squad.id, ())),
                    order if (order := self.order(squad.id, turn.round)) and self._is_shown(squad, turn) else None,
                    squad.fallen if turn.index == self.turn.index else (),
                )
                for squad in boards.with_flights(self.squads, acts, turn)
            )
        return self._boards[key]

    def _is_shown(self, squad: Squad, turn: Turn) -> bool:
        return not self.order_is_secret(squad.id, turn.round)

    def board(self, unit: int | None, turn: Turn | None = None, before: int | None = None) -> Board:
        """The table as rules see it: now or at another `turn`, and with no memory of the acts from `before` on.

        No secret Order is on it, so that no ruling can give one away.
        """
        turn = turn or replace(self.turn, phase=self.phase)
        own = None if unit is None else self.host_of(unit)
        moment = (turn.round, LEEWAY[self.leeway], self.house, turn.side, turn.phase, self.facts, turn.first or 0)
        return Board(self.size, self.landscape, self._squads_at(turn, before), self.markers, own, *moment)

    def board_for(self, act: Act) -> Board:
        """The board that the act is ruled on. The unit's own Order is on it if this act shows that Order."""
        board = self.board(act.unit, act.turn, before=act.id)
        order = self.order(act.unit, act.turn.round)
        return board.under(order) if order and self._is_plainly_meant(act) else board

    @cached_property
    def landscape(self) -> tuple[Terrain, ...]:
        """The terrain as it counts, with what players have said of it and what its layout adds."""
        return boards.landscape_of(self.pieces.values(), self.system, self.facts, self.size)
