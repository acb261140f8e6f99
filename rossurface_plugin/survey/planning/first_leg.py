"""The way from where the vehicle is to the start of a mission that was planned earlier."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from ...errors import SettingError, UnsafeRouteError
from ...events import GeodeticPosition
from ...formatting import length_text
from ...kernel import Floats
from ...navigation.projection import REACH_M, distance_m
from ..areas import Area, Plane
from ..missions.mission import FREE_HEADING, Command, Mission, MissionItem
from ..settings import PlanSettings
from ..shapes import legs_of, length_of, nearest_point, path_shape
from .approach import approach
from .clearance import headlands
from .navigable_water import NavigableWater
from .plan import approach_note
from .route import Purpose, Run, points_of

NEAR_M = 10.0  # a vehicle that is this close to a route is on it


def with_first_leg(
    mission: Mission,
    position: GeodeticPosition,
    home: GeodeticPosition | None,
    areas: Sequence[Area],
    settings: PlanSettings,
) -> tuple[Mission, list[str]]:
    """Returns the mission with added waypoints that lead to its first one, and any warnings.

    With no areas, only the mission's own legs are known to be clear.
    Raises UnsafeRouteError where no safe way is known, or where the mission crosses land.
    """
    first = mission.waypoints[0]
    if (away_m := _apart_m(position, first)) > REACH_M:
        raise UnsafeRouteError(
            f"The vehicle is {length_text(away_m)} from the mission. Check the file."
        )
    if settings.flies:
        if settings.depths:
            raise SettingError(
                "An aircraft's altitudes are set when it is planned. Plan again with Depths or "
                "DEM (--depths)."
            )
        mission = _taking_off_from(mission, position, home or position, bool(areas))
    if areas:
        plane, way, notes = _through_the_area(mission, position, areas, settings)
    elif settings.flies:
        return mission, []
    else:
        plane = Plane([Area("", shapely.Point(first.longitude, first.latitude))])
        way, notes = _along_the_mission(mission, position, plane), []
    if len(way) < 2 or (len(way) == 2 and length_of(way) <= NEAR_M):
        return mission, notes
    notes.append(f"The way to the first waypoint is routed, and is {length_text(length_of(way))}.")
    return _with_lead_in(mission, plane.degrees(way[int(settings.flies) : -1])), notes


def _route(mission: Mission) -> list[MissionItem]:
    return [item for item in mission.waypoints if item.command != Command.TAKEOFF]


def _degrees(place: GeodeticPosition | MissionItem) -> tuple[float, float]:
    return place.latitude, place.longitude


def _apart_m(a: GeodeticPosition | MissionItem, b: GeodeticPosition | MissionItem) -> float:
    return distance_m(GeodeticPosition(*_degrees(a), 0), GeodeticPosition(*_degrees(b), 0))


def _taking_off_from(
    mission: Mission, position: GeodeticPosition, home: GeodeticPosition, has_area: bool
) -> Mission:
    """Altitudes that follow the ground are valid only from the planned launch point."""
    route, first = _route(mission), mission.waypoints[0]
    if not route:
        raise UnsafeRouteError("The mission has a take-off and nowhere to fly to. Plan it again.")
    planned = mission.home or first
    start = first if first.command == Command.TAKEOFF else planned
    off_m = max(_apart_m(position, start), _apart_m(home, planned))
    is_level = len({item.altitude_m for item in route}) == 1
    had_no_launch = _apart_m(planned, route[0]) < 0.1
    if off_m > NEAR_M and not (is_level and (has_area or had_no_launch)):
        raise UnsafeRouteError(
            f"The aircraft is {length_text(off_m)} from where this mission was planned to start, "
            "so its altitudes and its first leg may be unsafe. Carry it there, or plan again with "
            f"Launch point (--launch) at {home.latitude:.7f},{home.longitude:.7f}."
        )
    items = (
        replace(item, latitude=position.latitude, longitude=position.longitude)
        if item.command == Command.TAKEOFF
        else item
        for item in mission.items
    )
    return replace(mission, items=tuple(items))


def _through_the_area(
    mission: Mission, position: GeodeticPosition, areas: Sequence[Area], settings: PlanSettings
) -> tuple[Plane, Floats, list[str]]:
    route = _route(mission)
    places = [_degrees(position), *map(_degrees, route)]
    waters = NavigableWater(areas, settings, places, must_reach_all=False)
    points = np.array([waters.plane.point(*place) for place in places])
    if not settings.flies:
        _check_legs(mission, waters, points[1:])
    if np.hypot(*(points[0] - points[1])) < 1:
        return waters.plane, points[:1], []
    out = approach(waters, points[0], "The vehicle")
    back = approach(waters, points[1], "The first waypoint")
    middle = waters.router.way(out.points[-1], back.points[-1])
    if fatal := next((each for each in waters.hazards(middle) if each.is_fatal), None):
        raise UnsafeRouteError(
            f"The way to the first waypoint {fatal.fault}. Bring the vehicle nearer to it."
        )
    way = points_of([Run(Purpose.TRANSIT, n) for n in (out.afloat, middle, back.points[::-1])])
    return waters.plane, way, [note for note in [approach_note("The vehicle", out)] if note]


def _check_legs(mission: Mission, waters: NavigableWater, points: Floats) -> None:
    """A mission may reach the area from outside it, but between its lines it must stay inside."""
    numbers = [number for number, item in enumerate(mission.items, 1) if item.is_waypoint]
    legs = legs_of(points)
    is_inside = shapely.intersects_xy(waters.outline, *points.T)
    ashore = shapely.intersects(waters.land, legs)
    ashore |= is_inside[:-1] & is_inside[1:] & ~shapely.covers(waters.bounds, legs)
    inside = np.flatnonzero(is_inside)
    between = slice(inside[0], inside[-1]) if len(inside) else slice(0)
    ashore[between] |= shapely.intersects(headlands(waters.outline, 0), legs[between])
    if ashore.any():
        raise UnsafeRouteError(
            f"The mission crosses land or a shoal on the way to waypoint "
            f"{numbers[int(ashore.argmax()) + 1]}, so it was not sent. Plan it again."
        )


def _along_the_mission(mission: Mission, position: GeodeticPosition, plane: Plane) -> Floats:
    """Returns the shortest way to the first waypoint over the mission's own legs."""
    here, first = plane.point(*_degrees(position)), plane.point(*_degrees(mission.waypoints[0]))
    points = [plane.point(*_degrees(mission.home))] if mission.home else []
    points += [plane.point(*_degrees(item)) for item in mission.waypoints]
    if any(item.command == Command.JUMP for item in mission.items):
        points = points[: 1 + bool(mission.home)]  # a jump may pass over the legs that follow
    if path_shape(np.array([points[0], first])).distance(shapely.Point(here)) <= NEAR_M:
        return np.array([first])
    route = path_shape(np.array(points))
    if route.distance(shapely.Point(here)) > NEAR_M:
        raise UnsafeRouteError(
            f"The vehicle is {length_text(float(np.hypot(*(here - first))))} from the first "
            "waypoint, and the way there may cross land. Give the area (--area) to have it "
            "routed, or plan again with Position (--from) at "
            f"{position.latitude:.7f},{position.longitude:.7f}."
        )
    lines = shapely.get_parts(shapely.union_all([route], grid_size=0.001))  # cut where they cross
    legs = np.array([pair for line in lines for pair in pairwise(line.coords)])
    nearest = int(shapely.distance(shapely.linestrings(legs), shapely.Point(here)).argmin())
    join = nearest_point(shapely.LineString(legs[nearest]), here)
    legs = np.vstack([legs, [(join, end) for end in legs[nearest]]])
    nodes, ends = np.unique(legs.reshape(-1, 2), axis=0, return_inverse=True)
    lengths_m = np.hypot(*(legs[:, 0] - legs[:, 1]).T) + 1e-6  # scipy reads 0 as no edge
    graph = coo_array((lengths_m, ends.reshape(-1, 2).T), shape=(len(nodes),) * 2).tocsr()
    goal, node = (int(np.hypot(*(nodes - each).T).argmin()) for each in (first, join))
    _, onward = dijkstra(graph, directed=False, indices=goal, return_predecessors=True)
    way = [here, nodes[node]]
    while node != goal:
        way.append(nodes[node := onward[node]])
    return np.asarray(shapely.get_coordinates(shapely.LineString(way).simplify(0.01)))


def _with_lead_in(mission: Mission, degrees: Floats) -> Mission:
    first = _route(mission)[0]
    lead_in = [
        replace(first, command=Command.WAYPOINT, params=FREE_HEADING, latitude=y, longitude=x)
        for x, y in np.round(degrees, 7).tolist()
    ]
    speeds = [item for item in mission.items if item.command == Command.CHANGE_SPEED]
    if lead_in and not mission.flies:
        lead_in[1:1] = speeds[:1]
    return mission.with_inserted(mission.items.index(first), lead_in)
