"""What the players agree: the rules, the leeway and a waiver."""

from __future__ import annotations

from dataclasses import replace

from referee.follow.records import Turn
from referee.game import corrections, following, procedures
from referee.game.commands import SetLeeway, SetRules, SwitchRule, Waive, arrivals, turns
from referee.game.draft import Draft, require
from referee.game.events import Called, LeewaySet, MissionSet, RulesSet, TurnSet
from referee.rules.core.board import MOVEMENT
from referee.rules.core.house import Core
from referee.rules.systems.catalogue import RuleSet, rule_name, unknown_ids

_MOST_OFF = 200


def forget_the_acts(draft: Draft) -> None:
    """Forgets every act, so that moves are read again from where they began."""
    for act in sorted(draft.state.acts.values(), key=lambda each: -each.id):
        if act.arrival and not act.arrival.done:
            turns.take_back_arrival(draft, act)
            continue
        models = [model for model in draft.state.models_of(act.unit) if model.id in act.starts]
        draft.change(replace(model, rest=act.starts[model.id], anchor=act.starts[model.id]) for model in models)
        draft.forget(act)
    draft.close(*draft.state.standing.values())


def _change_the_game(draft: Draft, rules: RuleSet) -> None:
    state = draft.state
    require(state.turn.round == 1, "The game is chosen in round 1.")
    procedures.drop(draft)
    forget_the_acts(draft)
    for unit in state.units:
        draft.write(unit, intent=None, order=None, deeds=(), status=())
    if state.mission:  # its moments are the old game's phases
        draft.emit(MissionSet(awards=()))
    draft.emit(RulesSet(rules=rules, house=state.house))
    guided = state.setting_up or (len(draft.state.system.setup) > 1 and not state.counts.acts)
    draft.emit(TurnSet(turn=Turn(phase=turns.stages(draft.state)[0] if guided else MOVEMENT)))


def set_rules(draft: Draft, command: SetRules) -> None:
    before = draft.state
    if command.rules not in (None, before.rules):
        assert command.rules
        _change_the_game(draft, command.rules)
    draft.emit(RulesSet(rules=draft.state.rules, house=command.house or before.house))
    newly_off = set(draft.state.house.core.off) - set(before.house.core.off)
    if unknown := unknown_ids(sorted(newly_off)):
        draft.note(f"The house rules switch off {', '.join(unknown)}, but the referee knows no such rule")
    _heed_again(draft, set(before.house.core.off) - set(draft.state.house.core.off))
    corrections.review(draft)
    following.follow(draft)


def _heed_again(draft: Draft, rules: set[str]) -> None:
    """A unit's last move in this turn may have passed only because one of those rules was off."""
    state = draft.state
    for act in filter(None, (state.latest_act(squad.id) for squad in state.squads)):
        call = state.call_on(act)
        if call and act.turn.index == state.turn.index and rules & {ruling.rule for ruling in call.rulings}:
            corrections.rule_afresh(draft, act)


def set_leeway(draft: Draft, command: SetLeeway) -> None:
    draft.emit(LeewaySet(leeway=command.leeway))
    corrections.review(draft)


def waive(draft: Draft, command: Waive) -> None:
    call = draft.state.standing.get(command.matter)
    require(call and call.is_fault, "That fault is no longer open.")
    assert call
    draft.emit(Called(call=replace(call, fate="waived")))
    if call.act and (act := draft.state.acts.get(call.act)) and act.arrival:
        arrivals.advance(draft, act)


def switch_rule(draft: Draft, command: SwitchRule) -> None:
    house = draft.state.house
    require(command.on or not unknown_ids([command.rule]), f"The referee knows no rule {command.rule}.")
    off = set(house.core.off) - {command.rule} if command.on else {*house.core.off, command.rule}
    core = Core.model_validate(house.core.model_dump() | {"off": sorted(off)[:_MOST_OFF]})
    draft.note(f"{rule_name(command.rule)} is {'checked again' if command.on else 'no longer checked'}")
    set_rules(draft, SetRules(house=house.model_copy(update={"core": core})))
