"""The players' own dice, as a page is shown them."""

from __future__ import annotations

from calibration.files import as_jpeg
from referee.dashboard import messages
from referee.game.commands import throws
from referee.game.records import SeenThrow
from referee.game.state import State
from referee.record.game_file import GameFile
from referee.record.pictures import assembled

_AROUND_MM = 25  # the middle of a die: room for the largest, and some table
_NEEDS = (3, 4, 5, 6)  # what players count their dice against
_LISTED = 6  # throws: enough to give a whole attack to the other side


def _photo_box(state: State, throw: SeenThrow) -> tuple[float, float, float, float]:
    """The left, bottom, right and top of the throw's photo. The stored picture ends at the table's edge."""
    xs, ys = zip(*(die.centre for die in throw.dice), strict=True)
    width, depth = state.size
    left, right = (min(max(x, 0), width) for x in (min(xs) - _AROUND_MM, max(xs) + _AROUND_MM))
    bottom, top = (min(max(y, 0), depth) for y in (min(ys) - _AROUND_MM, max(ys) + _AROUND_MM))
    return left, bottom, right, top


def photo(file: GameFile, state: State, number: int, by_step: int | None) -> bytes:
    """The photo of a throw, which is empty if none was kept."""
    step = file.step_of_throw(number, by_step) if number in state.throws else None
    if not step or (picture := assembled(file.patches(step, file.camera_at(step)))) is None:
        return b""
    left, bottom, right, top = _photo_box(state, state.throws[number])
    scale, depth = picture.shape[1] / state.size[0], state.size[1]
    rows = slice(round((depth - top) * scale), round((depth - bottom) * scale))
    part = picture[rows, round(left * scale) : round(right * scale)]
    return as_jpeg(part) if part.size else b""


def _shown(state: State, throw: SeenThrow) -> messages.Throw:
    faces = throw.faces(state.logo)
    return {
        "id": throw.id,
        "dice": [
            {
                "at": die.centre,
                "face": state.logo if die.face == "symbol" and state.logo else die.face,
                "angle": die.angle,
                "unknown": throws.is_unknown(die, throw, state.logo),
            }
            for die in throw.dice
        ],
        "re_rolled": len(throw.replaced),
        "counts": [(need, sum(face >= need for face in faces)) for need in _NEEDS],
        "total": sum(faces) if len(faces) == len(throw.dice) else None,
        "side": throw.side,
        "side_is_a_guess": throw.side_from == "place",
        "why": f"{state.units[throw.unit].name}: {throw.why}" if throw.unit else throw.why,
        "is_asked_for": throw.answered or throws.is_waiting(state, throw),
        "hit_needs_its_arrow": bool(throw.asked and not throw.asked.hit_stays),
        "ignored": throw.ignored,
        "may_be_changed": throws.may_be_changed(state, throw),
        "may_be_used": throws.may_be_used(state, throw),
        "photo": _photo_box(state, throw),
    }


def latest(state: State) -> messages.Throw | None:
    """The last throw is shown until something moves, unless that is the unit that it was for."""
    throw = state.last_throw
    if not throw:
        return None
    if throws.is_waiting(state, throw) or throws.may_be_used(state, throw):
        return _shown(state, throw)
    is_current = throw.changes == state.counts.changes or (throw.unit is not None and throw.unit == state.acting)
    return _shown(state, throw) if is_current and not throw.ignored else None


def counted(state: State) -> list[messages.Counted]:
    """The last few throws that answered no roll, newest first."""
    spare = [throw for throw in state.throws.values() if not (throw.answered or throw.ignored)]
    return [
        {"id": throw.id, "side": throw.side, "faces": sorted(throw.faces(state.logo), reverse=True)}
        for throw in reversed(spare[-_LISTED:])
        if throw.faces(state.logo)
    ]
