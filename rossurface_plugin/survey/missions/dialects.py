"""Converts missions for ArduPilot and PX4. Our own numbering is ArduPilot's."""

from collections.abc import Sequence
from dataclasses import replace

from ...events import GeodeticPosition
from .mission import FREE_HEADING, AltitudeFrame, Command, Mission, MissionItem
from .transfer import RemoteAutopilot

_PLACELESS = Command.CHANGE_SPEED, Command.JUMP, Command.RETURN_TO_LAUNCH
_HEADED = Command.WAYPOINT, Command.TAKEOFF


def as_sent(
    mission: Mission, autopilot: RemoteAutopilot, position: GeodeticPosition | None
) -> list[MissionItem]:
    """Returns the items as this autopilot must receive them to run the mission correctly."""
    if not autopilot.flies:
        mission = _with_a_speed_that_holds(mission)
    if autopilot.keeps_home:
        return mission.numbered()
    start = position or mission.home or mission.waypoints[0]
    # Mission Planner writes 0 for every heading, and PX4 would then face north all the way.
    has_headings = any(item.params[3] for item in mission.items if item.command in _HEADED)
    items = []
    for item in mission.with_jumps_moved(-1).items:
        sent = replace(item, frame=AltitudeFrame.NONE) if item.command in _PLACELESS else item
        if item.command in _HEADED and not has_headings:
            sent = replace(sent, params=(*item.params[:3], FREE_HEADING[3]))
        if item.command == Command.TAKEOFF and not item.is_waypoint:  # PX4 would fly to 0°, 0°
            sent = replace(sent, latitude=start.latitude, longitude=start.longitude)
        items.append(sent)
    return items


def from_held(items: Sequence[MissionItem], autopilot: RemoteAutopilot) -> Mission:
    if autopilot.keeps_home:
        return Mission.from_numbered(list(items))
    return Mission(None, tuple(items)).with_jumps_moved(1)


def _with_a_speed_that_holds(mission: Mission) -> Mission:
    """ArduRover drops a speed that comes before the first waypoint, so it is given again."""
    first = next(n for n, item in enumerate(mission.items) if item.is_waypoint)
    early = [item for item in mission.items[:first] if item.command == Command.CHANGE_SPEED]
    following = [item.command for item in mission.items[first + 1 : first + 2]]
    if not early or following == [Command.CHANGE_SPEED]:
        return mission
    return mission.with_inserted(first + 1, early[-1:])
