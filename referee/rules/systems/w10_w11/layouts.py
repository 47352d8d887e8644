"""11th edition's tournament layouts, from 40kdc-data.

The data set's lengths are inches, and its y runs down the page.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, Literal

import shapely

from referee.rules.core.board import Board, Terrain
from referee.rules.core.effects import AddPiece, GiveFloors, SetFact
from referee.rules.core.ruling import tape
from referee.rules.core.scene import Scene
from referee.rules.data_set import dataset
from referee.rules.layouts.comparing import compare, pieces_on
from referee.rules.layouts.plan import GIVE_FLOORS, WITHOUT_WALLS, Layout
from referee.rules.system import Action
from tabletop.shapes import Point, inches

Entry = Mapping[str, Any]  # of the data set
TABLE = (60, 44)
FINEST_BUMP_MM = 1
_CHOSEN = "layout "  # and its id, is a fact: 1, or 2 if it is turned end for end
_FLOOR_HEIGHTS = (2, 2.5, 3, 3.5, 4, 4.5, 5, 6)  # inches. Any other can be typed on the piece itself
_PLATE_MM = 3  # the usual thickness of a footprint. The camera uses no floors until the ground floor has a height
_PLACED_WITHIN_MM = 6  # by a player with a tape


def entry(entries: Iterable[Entry], **wanted: str) -> Entry | None:
    return next((each for each in entries if all(each.get(key) == value for key, value in wanted.items())), None)


def on_the_table(points: Iterable[Entry], size: Point, is_turned: bool = False, at: Entry | None = None) -> list[Point]:
    """A layout is centred on the mat, and lies along its longer side."""
    (x, y), way = (at["x"], at["y"]) if at else (0, 0), -1 if is_turned else 1
    centred = [(point["x"] + x - TABLE[0] / 2, TABLE[1] / 2 - point["y"] - y) for point in points]
    if size[0] < size[1]:
        centred = [(-y, x) for x, y in centred]
    return [(size[0] / 2 + way * inches(x), size[1] / 2 + way * inches(y)) for x, y in centred]


@cache
def tournament_layouts() -> dict[str, Entry]:
    return {each["id"]: each for each in dataset().terrain_layouts if each.get("mission_matchup_id")}


@cache
def resolved(key: str) -> list[Entry]:
    """A layout's areas, each followed by what stands on it."""
    return list(dataset().resolve_terrain(dict(tournament_layouts()[key])))


def dispositions_of(key: str) -> list[str]:
    return str(tournament_layouts()[key]["mission_matchup_id"]).split("-vs-")


def deployment_of(key: str) -> Entry:
    pattern = entry(dataset().deployment_patterns, id=tournament_layouts()[key]["deployment_pattern_id"])
    assert pattern
    return pattern


def deployment_areas(layout: Layout, which: Literal["zones", "territories"], size: Point) -> list[shapely.Polygon]:
    """There is one for each side, in no set order."""
    areas = []
    for area in deployment_of(layout.id)[which]:
        shape = area["shape"]
        if shape["type"] == "polygon":
            points = shape["points"]
        else:
            points = [{"x": x, "y": y} for x, y in shapely.box(0, 0, shape["width"], shape["height"]).exterior.coords]
        areas.append(shapely.Polygon(on_the_table(points, size, layout.is_turned, area["position"])))
    return areas


def short_name(key: str) -> str:
    return f"Layout {tournament_layouts()[key]['variant']}: {deployment_of(key)['name']}"


def disposition_names() -> dict[str, str]:
    return {each["id"]: each["name"] for each in dataset().force_dispositions}


def _area(area: Entry, features: Sequence[Entry], size: Point, is_turned: bool) -> Terrain:
    """The data gives no heights. Only what has an upper floor is surely too tall to drive over."""
    outline = shapely.Polygon(on_the_table(area["vertices"], size, is_turned)).simplify(FINEST_BUMP_MM)
    tall = (wall["points"] for feature in features if feature.get("has_roof") for wall in feature.get("walls", ()))
    return Terrain(
        "ruin" if any(feature.get("terrain_category") == "dense" for feature in features) else "barricade",
        tuple((x, y) for x, y in outline.exterior.coords[:-1]),
        error=_PLACED_WITHIN_MM,
        walls=tuple(wall for points in tall for wall in pairwise(on_the_table(points, size, is_turned))),
    )


@cache
def layout(key: str, size: Point, is_turned: bool) -> Layout:
    pieces, names = resolved(key), disposition_names()
    areas = (
        _area(area, [each for each in pieces if each["id"].startswith(f"{area['id']}--")], size, is_turned)
        for area in pieces
        if area["piece_type"] == "area"
    )
    matchup = " against ".join(names[each] for each in dispositions_of(key))
    return Layout(key, f"{short_name(key)} ({matchup})", tuple(areas), is_turned)


def either_way_round(keys: Iterable[str], size: Point) -> list[Layout]:
    return [layout(key, size, is_turned) for key in keys for is_turned in (False, True)]


def chosen(facts: Mapping[str, int], size: Point) -> Layout | None:
    """The layout that was picked. It is None if there is none, or if a later data set has dropped it."""
    for fact, value in facts.items():
        if value and fact.startswith(_CHOSEN) and (key := fact.removeprefix(_CHOSEN)) in tournament_layouts():
            return layout(key, size, value == 2)
    return None


def choose(scene: Scene, picked: Layout) -> None:
    scene.do(*(SetFact(fact, 0) for fact in scene.board.facts if fact.startswith(_CHOSEN)))
    scene.do(SetFact(_CHOSEN + picked.id, 1 + picked.is_turned))


def _has_one(board: Board) -> bool:
    return chosen(board.facts, board.size) is not None


def _missing(board: Board) -> tuple[Terrain, ...]:
    in_use = chosen(board.facts, board.size)
    return compare(in_use, board.terrain).missing if in_use else ()


def _fill(scene: Scene) -> None:
    """Draws in the footprints that the camera does not see. They get their walls as any other piece does."""
    scene.do(*(AddPiece(Terrain(area.kind, area.outline, error=area.error)) for area in _missing(scene.board)))
    scene.say("", "The missing terrain is drawn in from the layout")


def _switch_walls(scene: Scene) -> None:
    were_off = scene.board.facts.get(WITHOUT_WALLS, 0)
    scene.do(SetFact(WITHOUT_WALLS, 1 - were_off))
    scene.say("", f"The layout's walls {'count again' if were_off else 'no longer count'}")


def _without_their_floors(board: Board) -> list[Terrain]:
    """The pieces that have no floor, and stand where the layout has one. Those are its areas with walls."""
    in_use = chosen(board.facts, board.size)
    placed = pieces_on(in_use, board.terrain) if in_use else []
    return [piece for piece, areas in placed if not piece.floors and any(area.walls for area in areas)]


def _lacks_floors(board: Board) -> bool:
    return bool(_without_their_floors(board))


def _give_floors(scene: Scene) -> None:
    """The data set says which ruins have an upper floor, but not how high it is."""
    heights = {f"{each:g}": tape(inches(each)) for each in _FLOOR_HEIGHTS}
    height = inches(float(scene.choose("How high is the upper floor of your ruins?", heights)))
    for piece in _without_their_floors(scene.board):
        scene.do(GiveFloors(piece.id, piece.kind, _PLATE_MM if piece.height is None else piece.height, (height,)))
    scene.say("", f"The layout's ruins have a floor {tape(height)} up. Tap any one that differs")


ACTIONS = (
    Action(GIVE_FLOORS, "Give the ruins' floors", _give_floors, None, applies=_lacks_floors),
    Action("fill_layout", "Draw in the layout's missing terrain", _fill, None, applies=lambda b: bool(_missing(b))),
    Action("layout_walls", "Switch the layout's walls off or on", _switch_walls, None, applies=_has_one),
)
