"""The area as a fence for the autopilot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ...errors import InputError
from ...events import GeodeticPosition
from ...formatting import counted, length_text
from ..areas import DEGREES, Area, Plane, reprojected
from ..missions.mission import AltitudeFrame, Command, Mission, MissionItem
from ..shapes import Shape, grown, merged, path_shape, polygons, without_holes

_MOST_CORNERS = 70  # ArduPilot has 672 bytes for a fence: 8 a corner, and 2 a polygon
_ROOM_M = 2.0  # around the route; ArduPilot stops this far short of a fence by default
_OPEN_ROOM_M = 6.0  # around a flight, and around a boat's legs outside the area
_TOLERANCES_M = 0.05 * 1.5 ** np.arange(21)


@dataclass(frozen=True)
class Fence:
    items: tuple[MissionItem, ...]
    outside_m: float  # the farthest that it lies outside the area

    @property
    def line(self) -> str:
        line = f"The area as a fence has {counted(len(self.items), 'corner')}"
        if self.outside_m >= 1:
            line += f", and reaches up to {length_text(self.outside_m)} outside it"
        return f"{line}. It replaces the vehicle's own, and acts only if the autopilot enables it."


def fence_around(
    areas: Sequence[Area],
    mission: Mission,
    position: GeodeticPosition,
    home: GeodeticPosition | None,
) -> Fence:
    """Returns one inclusion polygon, with the islands as exclusions.

    It also contains the route, the vehicle and its home. If one of them were outside, the autopilot
    would refuse the mission or start its failsafe.
    """
    plane = Plane(areas)
    ground = merged(grown(area.shape_in(plane.crs), 0.005) for area in areas)
    keep_out = merged(reprojected(each, DEGREES, plane.crs) for each in {a.keep_out for a in areas})
    route = np.array([plane.point(each.latitude, each.longitude) for each in mission.waypoints])
    track = path_shape(np.vstack([plane.point(position.latitude, position.longitude), route]))
    if home:
        armed_at = shapely.Point(plane.point(home.latitude, home.longitude))
        track = shapely.union_all([track, shapely.shortest_line(armed_at, track)])
    needed = track.buffer(_ROOM_M, quad_segs=2)
    islands = merged([without_holes(ground) - ground, keep_out])
    beyond = track if mission.flies else track - ground
    outer = without_holes(merged([ground, needed, beyond.buffer(_OPEN_ROOM_M, quad_segs=2)]))
    allowed = merged([outer - islands, needed])
    exact = next(part for part in polygons(allowed) if part.intersects(track))
    least = track.buffer(0.9 * _ROOM_M, quad_segs=2)
    for tolerance_m in _TOLERANCES_M:
        for outline in (exact, grown(exact, tolerance_m)):
            simple = outline.simplify(tolerance_m)
            rings = shapely.get_rings(simple)
            fits = shapely.get_num_coordinates(simple) - len(rings) <= _MOST_CORNERS
            if fits and len(rings) and simple.covers(least):
                return Fence(_items(rings, plane), _farthest_m(merged([simple - ground]), ground))
    raise InputError(
        f"The area is too detailed for a fence of {_MOST_CORNERS} corners. Simplify it, or upload "
        "with no fence."
    )


def _items(rings: Sequence[Shape], plane: Plane) -> tuple[MissionItem, ...]:
    items = []
    for number, ring in enumerate(rings):
        corners = np.round(plane.degrees(shapely.get_coordinates(ring)[:-1]), 7).tolist()
        command = Command.FENCE_EXCLUSION if number else Command.FENCE_INCLUSION
        params = (float(len(corners)), 0.0, 0.0, 0.0)
        items += [MissionItem(command, AltitudeFrame.SEA_LEVEL, params, y, x) for x, y in corners]
    return tuple(items)


def _farthest_m(beyond: Shape, ground: Shape) -> float:
    """Finds by bisection how far the ground must be buffered to cover `beyond`."""
    low_m, high_m = 0.0, beyond.length + shapely.distance(ground, polygons(beyond)).max(initial=0)
    coarse = ground.simplify(0.1)
    while high_m - low_m > 0.25:
        middle_m = (low_m + high_m) / 2
        is_enough = coarse.buffer(middle_m).covers(beyond)
        low_m, high_m = (low_m, middle_m) if is_enough else (middle_m, high_m)
    return float(high_m)
