"""Facts that belong to one turn. They go when the game goes back to before it, and move when turns are renumbered."""

from __future__ import annotations

import re

from referee.follow.records import Turn
from referee.game.draft import Draft
from referee.game.events import FactsSet

Place = tuple[float, int]  # the index of a turn, and that of a phase in it
_DATED = re.compile(r"(?P<fact>.+) in turn (?P<turn>\d+)")
_OLD_VALUE = re.compile(r"(?P<fact>.+), before phase (?P<phase>\d+) in turn (?P<turn>\d+)")


def name(fact: str, turn: Turn) -> str:
    return f"{fact} in turn {turn.index}"


def _set_all(draft: Draft, facts: dict[str, int]) -> None:
    if facts != draft.state.facts:
        draft.emit(FactsSet(facts=facts))


def change(draft: Draft, fact: str, value: int, place: Place) -> None:
    """Sets a lasting fact from that place in the game on, and keeps its old value for going back."""
    facts, (index, phase) = dict(draft.state.facts), place
    if value == facts.get(fact, 0):
        return
    if index >= 0:  # nothing comes before setting up
        facts.setdefault(f"{fact}, before phase {phase} in turn {index}", facts.get(fact, 0))
    _set_all(draft, {**facts, fact: value})


def go_back(draft: Draft, place: Place) -> None:
    """Takes back whatever is dated later than that place."""
    facts = dict(draft.state.facts)
    changes = [((int(old["turn"]), int(old["phase"])), old) for old in map(_OLD_VALUE.fullmatch, facts) if old]
    for when, old in sorted(changes, key=lambda each: each[0], reverse=True):
        if when > place:
            facts[old["fact"]] = facts.pop(old.string)
    later = {dated.string for dated in map(_DATED.fullmatch, facts) if dated and int(dated["turn"]) > place[0]}
    _set_all(draft, {fact: value for fact, value in facts.items() if fact not in later})


def renumber(draft: Draft, by: int) -> None:
    """Each turn is that many later. A turn that would come before the first is dropped."""
    facts = {}
    for fact, value in draft.state.facts.items():
        if not (dated := _DATED.fullmatch(fact)):
            facts[fact] = value
        elif (index := int(dated["turn"]) + by) >= 0:
            facts[f"{dated['fact']} in turn {index}"] = value
    _set_all(draft, facts)
