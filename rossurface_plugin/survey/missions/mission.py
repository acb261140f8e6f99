"""A mission as an autopilot holds it: home, and then numbered commands."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from ...events import GeodeticPosition

MOST_ITEMS = 65_534  # MAVLink counts them, with home, in 16 bits
# PX4 turns the nose to a waypoint's fourth parameter, and along the track where that is NaN.
FREE_HEADING = (0.0, 0.0, 0.0, math.nan)


class Command(IntEnum):
    """The MAV_CMD values that have a meaning here. A mission may hold any other."""

    WAYPOINT = 16
    RETURN_TO_LAUNCH = 20
    TAKEOFF = 22
    JUMP = 177
    CHANGE_SPEED = 178
    FENCE_INCLUSION = 5001  # a corner of a polygon
    FENCE_EXCLUSION = 5002


class AltitudeFrame(IntEnum):  # MAV_FRAME
    SEA_LEVEL = 0
    NONE = 2
    HOME = 3
    TERRAIN = 10


# Each global frame has an _INT twin, which differs only in how degrees are encoded.
_GLOBAL_FRAMES = {0: 0, 5: 0, 3: 3, 6: 3, 10: 10, 11: 10}
# Waypoint, the loiters, land, take-off, the spline waypoint, and their VTOL forms.
_NAVIGATION_COMMANDS = {16, 17, 18, 19, 21, 22, 31, 82, 84, 85}


@dataclass(frozen=True)
class MissionItem:
    command: int
    frame: int = AltitudeFrame.HOME
    params: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    latitude: float = 0.0
    longitude: float = 0.0
    altitude_m: float = 0.0

    def __post_init__(self) -> None:
        # Tuples compare equal where they hold the very same NaN, so equal items stay equal.
        params = tuple(math.nan if math.isnan(each) else each for each in self.params)
        object.__setattr__(self, "params", params)

    @property
    def global_frame(self) -> int | None:
        """What the altitude is measured from, or None where the item is not in degrees."""
        return _GLOBAL_FRAMES.get(self.frame)

    @property
    def is_waypoint(self) -> bool:
        """Whether the vehicle travels to this item's place. 0,0 means "where it is"."""
        has_position = self.global_frame is not None and bool(self.latitude or self.longitude)
        return has_position and self.command in _NAVIGATION_COMMANDS


@dataclass(frozen=True)
class Mission:
    home: GeodeticPosition | None
    items: tuple[MissionItem, ...]  # the first is number 1

    @property
    def waypoints(self) -> list[MissionItem]:
        return [item for item in self.items if item.is_waypoint]

    @property
    def flies(self) -> bool:
        return any(item.command == Command.TAKEOFF for item in self.items)

    def with_jumps_moved(self, step: int, beyond: int = -1) -> "Mission":
        """Adds `step` to each jump target that is above `beyond`."""
        items = (
            replace(item, params=(item.params[0] + step, *item.params[1:]))
            if item.command == Command.JUMP and item.params[0] > beyond
            else item
            for item in self.items
        )
        return replace(self, items=tuple(items))

    def with_inserted(self, after: int, added: Sequence[MissionItem]) -> "Mission":
        """Inserts items after item number `after`. Each jump keeps its target."""
        items = self.with_jumps_moved(len(added), after).items
        return replace(self, items=(*items[:after], *added, *items[after:]))

    def numbered(self) -> list[MissionItem]:
        """Returns the items with home as item 0, which is how ArduPilot numbers them."""
        home = self.home or GeodeticPosition(0.0, 0.0, 0.0)
        place = home.latitude, home.longitude, home.altitude_m
        first = MissionItem(Command.WAYPOINT, AltitudeFrame.SEA_LEVEL, (0.0,) * 4, *place)
        return [first, *self.items]

    @classmethod
    def from_numbered(cls, items: list[MissionItem]) -> "Mission":
        home = None
        if items and items[0].is_waypoint:
            home = GeodeticPosition(items[0].latitude, items[0].longitude, items[0].altitude_m)
        return cls(home, tuple(items[1:]))
