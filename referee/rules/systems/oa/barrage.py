"""One strike of the orbital barrage."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from referee.rules.core.blasts import show_blast, under_blast
from referee.rules.core.board import BUILDINGS, MOVEMENT, Board, Marker, Terrain
from referee.rules.core.effects import AddPiece, RemovePiece, SetFact
from referee.rules.core.ruling import holds
from referee.rules.core.scene import Scene
from referee.rules.movement.arrivals import scattered
from referee.rules.system import Findings
from referee.rules.systems.oa.drop import ATTACKER
from tabletop.errors import BadInputError
from tabletop.shapes import Point, in_inches, inches

_BLAST_RADIUS = inches(5) / 2
_FIRED, _RELAYED, _REROLLED = "strikes_made", "relay_strike_made", "relay_re_roll_in_turn"  # facts


@dataclass(frozen=True)
class Strike:
    outcome: Literal["misfire", "off_target", "direct_hit"]
    lands: Point
    hits: dict[int, int]  # models under the blast, by unit


def _off_target(blast: Marker, scene: Scene) -> Point:
    board = scene.board
    lands = scattered(blast.footprint, scene, 2, "OA-OB-2", board.house.oa.hit_stays).centre
    relayed = board.marked("targeting_relay") and board.facts.get(_REROLLED) != board.round
    if relayed and scene.yes(f"{scene.rulings[-1].text}. Roll again, by the Targeting Relay?"):
        scene.do(SetFact(_REROLLED, board.round))
        scene.say("OA-AS-2", "The Targeting Relay has it rolled again")
        return scattered(blast.footprint, scene, 2, "OA-OB-2", board.house.oa.hit_stays, "Scatter again").centre
    return lands


def _strikes(board: Board) -> int:
    return (len(board.marked("objective")) + 1) // 2


def strikes_left(board: Board) -> int:
    return _strikes(board) - board.facts.get(_FIRED, 0)


def relay_may_strike(board: Board) -> bool:
    is_its_time = (board.side, board.phase) == (ATTACKER, MOVEMENT)
    return is_its_time and bool(board.marked("targeting_relay")) and _RELAYED not in board.facts


def _use_a_strike(scene: Scene) -> str:
    """Spends one strike, and says in words which one it is."""
    board = scene.board
    if board.phase == "barrage" or not board.marked("targeting_relay"):
        left = strikes_left(board) if board.phase == "barrage" else 0
        scene.insist(holds(left > 0, "OA-OB-1", "The Attacker has no strike to make now"))
        scene.do(SetFact(_FIRED, number := board.facts.get(_FIRED, 0) + 1))
        scene.say("OA-OB-1", f"Strike {number} of {_strikes(board)}" if left > 0 else "An extra strike")
        return f"strike {number} of {_strikes(board)}" if left > 0 else "it"
    once = "The Relay gives one strike in the battle, as an Attacker turn starts"
    scene.insist(holds(relay_may_strike(board), "OA-AS-2", once))
    scene.do(SetFact(_RELAYED, 1))
    scene.say("OA-AS-2", "The Targeting Relay's extra strike")
    return "it"


def strike(aim: Point, scene: Scene) -> Strike:
    (face,) = scene.d6("1 misfires, 2 or 3 scatters, and 4+ is a Direct Hit")
    if face == 1:
        scene.say("OA-OB-2", "Rolled 1: a misfire")
        return Strike("misfire", aim, {})
    scene.say("OA-OB-2", f"Rolled {face}: {'a Direct Hit' if face >= 4 else 'off target'}")
    blast = Marker("blast", aim)
    if face < 4:
        blast = Marker("blast", _off_target(blast, scene))
    hits = {}
    for squad in scene.board.squads:
        if count := len(under_blast(replace(blast, diameter=2 * _BLAST_RADIUS), squad, "OA-OB-3", scene)):
            hits[squad.id] = count
            scene.say("OA-OB-3", f"{squad.unit.name}: {count} hit at Strength 9, AP 2, Damage 2, with no Cover Saves")
    return Strike("direct_hit" if face >= 4 else "off_target", blast.at, hits)


def written(aim: Point | None, scene: Scene) -> Findings:
    if not aim:
        raise BadInputError("A barrage takes an `aim`.")
    result, hit = strike(aim, scene), dict[str, int]()
    for squad in (each for each in scene.board.squads if each.id in result.hits):
        hit[squad.unit.name] = hit.get(squad.unit.name, 0) + result.hits[squad.id]
    return {"lands": [round(in_inches(each), 4) for each in result.lands], "outcome": result.outcome, "hit": hit}


def barrage(scene: Scene) -> None:
    board = scene.board
    result = strike(scene.point(f"Tap where {_use_a_strike(scene)} is aimed"), scene)
    blast = Marker("blast", result.lands, diameter=2 * _BLAST_RADIUS)
    if result.outcome != "misfire":
        show_blast(blast, scene)
    for squad in (each for each in board.squads if each.id in result.hits):
        need, rolled = scene.profile("Cool", squad), sum(scene.d6(f"Cool Check for {squad.unit.name}", 2))
        if rolled > need:
            scene.mark(squad, "pinned")
        outcome = "Pinned" if rolled > need else "not Pinned"
        scene.say("OA-OB-4", f"{squad.unit.name} rolled {rolled} against {need}: {outcome}")
    if result.outcome != "direct_hit" or not (struck := board.piece_at(result.lands)):
        return
    sturdy = BUILDINGS if board.house.oa.buildings_are_not_cratered else ("fortification",)
    if struck.kind in (*sturdy, "platform"):
        scene.say("OA-OB-6", f"The {struck.kind} takes a Glancing Hit")
    else:
        crater = Terrain("crater", tuple(map(tuple, blast.footprint.rim(48).tolist())))
        scene.do(RemovePiece(struck.id), AddPiece(crater))
        scene.say("OA-OB-5", 'The terrain there becomes a Crater, 5" across')
