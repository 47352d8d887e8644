"""What the players agree: the rules, the leeway, a waiver and the score."""

from __future__ import annotations

from dataclasses import replace

from referee.game import arrivals, moves
from referee.game.commands import AddScore, SetLeeway, SetRules, SwitchRule, Waive
from referee.game.draft import Draft, require
from referee.game.events import Called, LeewaySet, PhaseBegan, RulesSet
from referee.game.phases import stages
from referee.rules.house import Core
from referee.rules.system import SCORES


def judge_again(draft: Draft) -> None:
    for unit in draft.state.units:
        if draft.state.last_call("move", unit):
            moves.judge(draft, unit)
    arrivals.advance(draft)


def set_rules(draft: Draft, command: SetRules) -> None:
    state = draft.state
    rules = command.rules or state.rules
    if rules != state.rules:
        require(state.round == 1 and not state.strike and not state.procedure, "The game is chosen in round 1.")
    draft.emit(RulesSet(rules=rules, house=command.house or state.house))
    for unit in state.units:
        draft.state.system.gait(draft.state.board(unit))  # refuses if a unit lacks a Move that it now needs
    if rules != state.rules:
        guided = state.setting_up or (len(draft.state.system.setup) > 1 and not state.called)
        draft.emit(PhaseBegan(round=1, side=0, phase=stages(draft.state)[0] if guided else "movement"))
        for unit in state.units:
            moves.judge(draft, unit)
    judge_again(draft)


def set_leeway(draft: Draft, command: SetLeeway) -> None:
    draft.emit(LeewaySet(leeway=command.leeway))
    judge_again(draft)


def waive(draft: Draft, command: Waive) -> None:
    call = draft.state.standing.get(command.matter)
    require(call and call.is_fault, "That fault is no longer open.")
    assert call
    draft.emit(Called(call=replace(call, waived=True)))
    arrivals.advance(draft)


def switch_rule(draft: Draft, command: SwitchRule) -> None:
    house = draft.state.house
    off = sorted({*house.core.off} - {command.rule} | ({command.rule} if not command.on else set()))
    house = house.model_copy(update={"core": Core.model_validate(house.core.model_dump() | {"off": off[:200]})})
    draft.note(f"{command.rule} is switched {'on' if command.on else 'off'}")
    set_rules(draft, SetRules(house=house))


def add_score(draft: Draft, command: AddScore) -> None:
    fact = SCORES[command.side]
    draft.mark_table(facts={**draft.state.facts, fact: max(draft.state.facts.get(fact, 0) + command.points, 0)})
