"""11th edition's tournament missions, from 40kdc-data: their layouts, zones and objectives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import shapely

from referee.rules.core.board import Board, Marker
from referee.rules.core.effects import Mark, SetFact
from referee.rules.core.scene import Scene
from referee.rules.core.units import SIDE_NAMES, SIDES, Side, opponent
from referee.rules.data_set import CREDIT, dataset
from referee.rules.layouts.plan import Layout, footprints, likeliest
from referee.rules.systems.w10_w11 import layouts
from referee.rules.systems.w10_w11.layouts import FINEST_BUMP_MM, TABLE, entry, on_the_table
from tabletop.shapes import Point, in_inches, inches

SET_UP_MISSION = "set_up_mission"  # an action
_MAT_TOLERANCE = 2  # inches either way. The layout is centred on the mat
_SEAM = inches(0.5)  # that is closed between two areas that make one objective
_FEWEST_PIECES = 4  # with fewer, the terrain is not set out yet
_MOST_OFFERED = 3
_ANOTHER = "another"


def primary_fact(side: Side, mission: str = "") -> str:
    return f"primary_of_side_{side} {mission}"


def _marker(kind: str, area: shapely.Polygon, side: Side | None) -> Marker:
    outline = tuple((x, y) for x, y in area.simplify(FINEST_BUMP_MM).exterior.coords[:-1])
    return Marker(kind, area.centroid.coords[0], side, outline=outline)


def _objectives(layout: Layout, zones: Sequence[shapely.Polygon], size: Point) -> list[Marker]:
    """A home objective has its side. They are numbered across the table."""
    outlines = {piece["id"]: piece["vertices"] for piece in layouts.resolved(layout.id)}
    linked = defaultdict(list)
    for piece in (each for each in layouts.tournament_layouts()[layout.id]["pieces"] if each.get("is_objective")):
        linked[piece.get("link_group") or piece["id"], piece["objective_role"]].append(
            shapely.Polygon(on_the_table(outlines[piece["id"]], size, layout.is_turned))
        )
    markers = []
    for (_, role), parts in linked.items():
        area = shapely.union_all(shapely.buffer(parts, _SEAM, join_style="mitre")).buffer(-_SEAM, join_style="mitre")
        home = min(SIDES, key=lambda side: zones[side].distance(area.centroid)) if role == "home" else None
        markers.append(_marker("objective", area if area.geom_type == "Polygon" else area.convex_hull, home))
    return sorted(markers, key=lambda marker: marker.at)


def _recognised(scene: Scene) -> tuple[Layout | None, str]:
    """Gives the layout on the table once the players agree to it, or else what to tell them."""
    board = scene.board
    if len(footprints(board.terrain)) < _FEWEST_PIECES:
        return None, ""
    alike, is_sure = likeliest(layouts.either_way_round(layouts.tournament_layouts(), board.size), board.terrain)
    if not alike:
        return None, "The terrain is like none of the layouts. "
    offered = {layout.id: layout for layout in alike[: 1 if is_sure else _MOST_OFFERED]}
    text = "The camera sees this layout" if is_sure else "The camera cannot tell the layout. Is it one of these?"
    options = {**{key: layout.name for key, layout in offered.items()}, _ANOTHER: "Another layout"}
    return offered.get(scene.choose(text, options)), ""


def _dispositions_for(scene: Scene, layout: Layout) -> list[str]:
    """A layout belongs to one pair of dispositions, so it only remains to ask which side has which."""
    pair, names = layouts.dispositions_of(layout.id), layouts.disposition_names()
    if pair[0] == pair[1]:
        return pair
    own = scene.choose(f"Which is {SIDE_NAMES[0]}'s force disposition?", {key: names[key] for key in pair})
    return pair if own == pair[0] else pair[::-1]


def _layout_and_dispositions(scene: Scene) -> tuple[Layout, list[str]]:
    layout, remark = _recognised(scene)
    if layout:
        return layout, _dispositions_for(scene, layout)
    board, names = scene.board, layouts.disposition_names()
    asked = (f"{'' if side else remark}Which is {SIDE_NAMES[side]}'s force disposition?" for side in SIDES)
    dispositions = [scene.choose(text, names) for text in asked]
    keys = (key for key in layouts.tournament_layouts() if sorted(layouts.dispositions_of(key)) == sorted(dispositions))
    key = scene.choose("Which terrain layout?", {key: layouts.short_name(key) for key in keys})
    ways = layouts.either_way_round([key], board.size)
    return (likeliest(ways, board.terrain)[0] or ways)[0], dispositions


def fits_the_table(board: Board) -> bool:
    sides = sorted(board.size, reverse=True)
    return all(abs(in_inches(side) - wanted) <= _MAT_TOLERANCE for side, wanted in zip(sides, TABLE, strict=True))


def set_up(scene: Scene) -> None:
    board, data = scene.board, dataset()
    layout, dispositions = _layout_and_dispositions(scene)
    tapped = shapely.Point(scene.point(f"Tap where {SIDE_NAMES[0]} deploys"))
    zones = sorted(layouts.deployment_areas(layout, "zones", board.size), key=tapped.distance)
    layouts.choose(scene, layout)
    scene.do(*(Mark(marker, on=False) for kind in ("deployment_zone", "objective") for marker in board.marked(kind)))
    scene.do(*(Mark(_marker("deployment_zone", zones[side], side)) for side in SIDES))
    scene.do(*map(Mark, _objectives(layout, zones, board.size)))
    for side in SIDES:
        matchup = entry(
            data.mission_matchups, disposition=dispositions[side], opponent_disposition=dispositions[opponent(side)]
        )
        assert matchup
        scene.do(*(SetFact(fact, 0) for fact in board.facts if fact.startswith(primary_fact(side))))
        scene.do(SetFact(primary_fact(side, matchup["mission_id"]), 1))
        mission = entry(data.missions, id=matchup["mission_id"])
        assert mission
        scene.say("", f"{SIDE_NAMES[side]} plays {mission['name']}")
    scene.say("", f"The zones and objectives are marked. {CREDIT}")
