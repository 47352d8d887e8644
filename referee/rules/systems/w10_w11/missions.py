"""11th edition's tournament missions, from 40kdc-data: their zones and objectives.

The data set is loaded when a mission is first asked for. Its lengths are inches, and its y runs down the page.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import shapely

from referee.rules.core.board import Marker
from referee.rules.core.effects import Mark, SetFact
from referee.rules.core.scene import Scene
from referee.rules.core.units import SIDE_NAMES, SIDES, Side, opponent
from tabletop.errors import BadInputError
from tabletop.shapes import Point, in_inches, inches

if TYPE_CHECKING:
    from wh40kdc import Dataset

Entry = Mapping[str, Any]  # of the data set
SET_UP_MISSION = "set_up_mission"  # an action
_TABLE = (60, 44)
_MAT_TOLERANCE = 2  # inches either way. The layout is centred on the mat
_SEAM = inches(0.5)  # that is closed between two areas that make one objective
_FINEST_BUMP_MM = 1


@cache
def dataset() -> Dataset:
    from wh40kdc import Dataset

    return Dataset.embedded()


def entry(entries: Iterable[Entry], **wanted: str) -> Entry | None:
    return next((each for each in entries if all(each.get(key) == value for key, value in wanted.items())), None)


def primary_fact(side: Side, mission: str = "") -> str:
    return f"primary_of_side_{side} {mission}"


def _placed(points: Iterable[Entry], size: Point, at: Entry | None = None) -> shapely.Polygon:
    x, y = (at["x"], at["y"]) if at else (0, 0)
    centred = ((point["x"] + x - _TABLE[0] / 2, _TABLE[1] / 2 - point["y"] - y) for point in points)
    return shapely.Polygon([(size[0] / 2 + inches(x), size[1] / 2 + inches(y)) for x, y in centred])


def _zone(zone: Entry, size: Point) -> shapely.Polygon:
    shape = zone["shape"]
    if shape["type"] == "polygon":
        return _placed(shape["points"], size, zone["position"])
    corners = shapely.box(0, 0, shape["width"], shape["height"]).exterior.coords
    return _placed(({"x": x, "y": y} for x, y in corners), size, zone["position"])


def _marker(kind: str, area: shapely.Polygon, side: Side | None) -> Marker:
    outline = tuple((x, y) for x, y in area.simplify(_FINEST_BUMP_MM).exterior.coords[:-1])
    return Marker(kind, area.centroid.coords[0], side, outline=outline)


def _objectives(layout: Entry, zones: Sequence[shapely.Polygon], size: Point) -> list[Marker]:
    """A home objective has its side. They are numbered across the table."""
    outlines = {piece["id"]: piece["vertices"] for piece in dataset().resolve_terrain(dict(layout))}
    linked = defaultdict(list)
    for piece in (each for each in layout["pieces"] if each.get("is_objective")):
        linked[piece.get("link_group") or piece["id"], piece["objective_role"]].append(
            _placed(outlines[piece["id"]], size)
        )
    markers = []
    for (_, role), parts in linked.items():
        area = shapely.union_all(shapely.buffer(parts, _SEAM, join_style="mitre")).buffer(-_SEAM, join_style="mitre")
        home = min(SIDES, key=lambda side: zones[side].distance(area.centroid)) if role == "home" else None
        markers.append(_marker("objective", area if area.geom_type == "Polygon" else area.convex_hull, home))
    return sorted(markers, key=lambda marker: marker.at)


def _chosen_layout(scene: Scene, dispositions: Sequence[str]) -> tuple[Entry, Entry]:
    """With its deployment."""
    data, matchups = dataset(), {"-vs-".join(dispositions), "-vs-".join(reversed(dispositions))}
    patterns = {pattern["id"]: pattern for pattern in data.deployment_patterns}
    layouts = {each["id"]: each for each in data.terrain_layouts if each.get("mission_matchup_id") in matchups}
    names = {
        key: f"Layout {layout['variant']}: {patterns[layout['deployment_pattern_id']]['name']}"
        for key, layout in layouts.items()
    }
    layout = layouts[scene.choose("Which terrain layout?", names)]
    return layout, patterns[layout["deployment_pattern_id"]]


def set_up(scene: Scene) -> None:
    board, data = scene.board, dataset()
    if any(abs(in_inches(side) - wanted) > _MAT_TOLERANCE for side, wanted in zip(board.size, _TABLE, strict=True)):
        raise BadInputError('Tournament layouts need a 60" by 44" table. Set the zones and objectives by hand.')
    options = {each["id"]: each["name"] for each in data.force_dispositions}
    dispositions = [scene.choose(f"Which is {name}'s force disposition?", options) for name in SIDE_NAMES]
    layout, pattern = _chosen_layout(scene, dispositions)
    tapped = shapely.Point(scene.point(f"Tap where {SIDE_NAMES[0]} deploys"))
    zones = sorted((_zone(zone, board.size) for zone in pattern["zones"]), key=tapped.distance)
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
    scene.say("", "The zones and objectives are marked. Powered by 40kdc-data")
