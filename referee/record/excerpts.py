"""One ruling that players think wrong, as a small game file: the scene, and the last few steps that led to it."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from calibration.files import as_jpeg, from_stored
from hardware.disk import why_not_written
from referee.game import events
from referee.game.commands import GiveOrder, Sight, Undo
from referee.game.events import Event, SheetSet
from referee.game.state import State
from referee.record.game_file import GameFile
from referee.record.history import after
from referee.record.pictures import Patcher
from referee.record.replay import Replay
from referee.record.rows import Step
from tabletop.errors import BadInputError

MOST_REMARK = 2000  # letters
_COMPLAINT = "complaint.txt"  # in the file's `setup`
_FEWEST_STEPS, _MOST_STEPS = 12, 40  # enough for the follower to grow its rival accounts again; and all that it keeps
_PHOTO_QUALITY = 85  # of the empty table, which the game keeps at several times the size
_Order = tuple[int, tuple[str, int] | None]  # a unit, and what its sheet has


def _scene(state: State) -> Iterator[Event]:
    """The events that lead from nothing to that state, but for what could be undone and the cards of the past."""
    yield events.TableSet(size=state.size, sighted=state.sighted)
    yield events.RulesSet(rules=state.rules, house=state.house)
    yield events.LeewaySet(leeway=state.leeway)
    yield events.PiecesChanged(pieces=tuple(state.pieces.values()))
    yield events.BlindGroundSet(outlines=state.blind)
    yield events.MarkersSet(markers=state.markers)
    yield events.FactsSet(facts=dict(state.facts))
    yield events.MissionSet(awards=state.mission)
    yield events.ScoresChanged(scores=tuple(state.scored.values()))
    yield from (events.UnitSet(id=number, unit=unit) for number, unit in state.units.items())
    yield from (SheetSet(unit=unit, sheet=sheet) for unit, sheet in state.sheets.items())
    yield events.ModelsChanged(models=tuple(state.models.values()))
    yield events.ActsChanged(acts=tuple(state.acts.values()))
    yield events.TurnSet(turn=state.turn)
    yield events.Looked(camera=state.camera, changes=state.counts.changes)
    yield from (events.Called(call=call) for call in state.standing.values())
    yield from (events.ThrowSet(throw=throw) for throw in state.throws.values())
    yield from [events.LogoSet(face=state.logo)] if state.logo else []
    yield events.ClockSet(clock=state.clock)
    yield events.PauseSet(paused=state.paused, left=dict(state.left))
    yield events.ProcedureSet(procedure=state.procedure)
    yield events.ExcerptBegun(counts=state.counts)


def _shown_orders(states: Iterable[State]) -> set[_Order]:
    return {
        (unit, order)
        for state in states
        for unit, sheet in state.sheets.items()
        for order in filter(None, (sheet.order, sheet.earlier_order))
        for round in (order[1], order[1] + 1)  # one that was entered late in a round is for the next
        if state.order(unit, round) == order[0] and not state.order_is_secret(unit, round)
    }


def _without_secrets(step: Step, shown: set[_Order]) -> Step:
    def censored(event: Event) -> Event:
        if not isinstance(event, SheetSet):
            return event
        order, earlier = (
            each if (event.unit, each) in shown else None for each in (event.sheet.order, event.sheet.earlier_order)
        )
        return SheetSet(unit=event.unit, sheet=replace(event.sheet, order=order, earlier_order=earlier))

    return replace(step, events=[*map(censored, step.events)])


def _can_be_run_again(step: Step) -> bool:
    """An Order may be secret, and Undo needs a past that the scene lacks."""
    is_a_scene = any(isinstance(event, events.ExcerptBegun) for event in step.events)
    return not (step.is_old or is_a_scene or isinstance(step.command, GiveOrder | Undo))


def _leading_to(replay: Replay, last: int, untouched: int) -> list[Step]:
    first = max(min(untouched + 1, last - _FEWEST_STEPS + 1), last - _MOST_STEPS + 1, 2)
    steps: list[Step] = []
    for step in replay.file.steps(first, last):
        steps = [*steps, step] if _can_be_run_again(step) else []
    return steps


def _table(file: GameFile) -> dict[str, bytes]:
    """What vision needs. The room is blacked out of these photos already."""
    setup = file.setup()
    photos = {name: content for name, content in setup.items() if name.endswith(".jpg")}
    smaller = {name: content and as_jpeg(from_stored(content), _PHOTO_QUALITY) for name, content in photos.items()}
    return {name: setup[name] for name in {"table.json"} & setup.keys()} | smaller


def _write(file: GameFile, replay: Replay, first: int, steps: Sequence[Step]) -> None:
    """The scene has each camera's picture whole, and the later steps have their own patches as they are."""
    file.append(steps[0], Patcher().patches(replay.pictures_after(first)))
    for number, step in enumerate(steps[1:], first + 1):
        file.append(step, replay.file.patches_of_step(number))


def excerpt(replay: Replay, call: int, remark: str = "") -> bytes:
    """A file of that call, with no Order in it that is still secret. `remark` is what the players say was wrong."""
    if len(remark) > MOST_REMARK:
        raise BadInputError(f"Say what was wrong in {MOST_REMARK} letters or fewer.")
    mark = replay.mark_of(call)
    steps = _leading_to(replay, mark.step, mark.before or mark.step)
    scene = replay.as_it_was(first := mark.step - len(steps))
    shown = _shown_orders(accumulate(steps, after, initial=scene))
    opening = Step(replay.times[first - 1], Sight(eyes=replay.file.eyes_by(first)), [*_scene(scene)])
    complaint = "\n".join(filter(None, (f"The referee said: {mark.text}", remark.strip())))
    try:
        with tempfile.TemporaryDirectory() as folder:
            with closing(GameFile(path := Path(folder) / "wrong.game", writing=True, durable=False)) as file:
                file.save_setup(_table(replay.file) | {_COMPLAINT: complaint.encode(errors="replace")})
                _write(file, replay, first, [_without_secrets(step, shown) for step in (opening, *steps)])
            return path.read_bytes()
    except OSError as error:
        raise BadInputError(f"Cannot make the file. {why_not_written(error)}") from error


def complaint_in(file: GameFile) -> str:
    """Empty unless it is an excerpt. It came from a stranger, so nothing is left that a terminal would act on."""
    text = file.setup().get(_COMPLAINT, b"")[: 8 * MOST_REMARK].decode(errors="replace")
    return "".join(letter for letter in text if letter.isprintable() or letter == "\n")
