"""From a mission's items to the legs that a vehicle runs."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ...events import GeodeticPosition, Triple
from ...survey.missions.mission import AltitudeFrame, Command, Mission, MissionItem
from ..scenes import Scene
from .kinds import VehicleKind
from .track import Leg

_LOITER_FOR_EVER, _LOITER_FOR_A_TIME, _LAND, _SPLINE = 17, 19, 21, 82
_WAITS = (Command.WAYPOINT, _LOITER_FOR_A_TIME, _SPLINE)  # for as long as their first parameter
_RETURN_M = 15.0  # the least height over home at which a copter comes back
_SPEEDS_M_S = (0.05, 30.0)


@dataclass(frozen=True)
class SimulatedRouter:
    scene: Scene
    kind: VehicleKind
    home: Triple
    cruise_m_s: float

    def legs(self, mission: Mission, here: Triple, number: int = 1) -> Iterator[Leg]:
        """Skips the commands that do not move the vehicle. With a jump, it may never end."""
        speed_m_s, jumps = self.cruise_m_s, Counter[int]()
        # A boat enters Auto loitering, and drops a change of speed until it has had a waypoint.
        accepts_speed = not self.kind.floats
        jumped_in_place: set[int] = set()
        while 1 <= number <= len(mission.items):
            item, following = mission.items[number - 1], number + 1
            first, second = (value if math.isfinite(value) else 0.0 for value in item.params[:2])
            sets_speed = item.command == Command.CHANGE_SPEED and first in (0, 1) and second > 0
            if sets_speed and accepts_speed:
                speed_m_s = min(max(second, _SPEEDS_M_S[0]), _SPEEDS_M_S[1])
            repeats = item.command == Command.JUMP and (second < 0 or jumps[number] < second)
            if repeats and number not in jumped_in_place:
                jumped_in_place.add(number)
                jumps[number], following = jumps[number] + 1, int(first)
            for target in self._targets(item, here):
                jumped_in_place.clear()
                accepts_speed = True
                yield Leg(number, here := target, speed_m_s)
            if item.command in _WAITS and first > 0:
                yield Leg(number, here, speed_m_s, first)
            if item.command in (_LOITER_FOR_EVER, Command.RETURN_TO_LAUNCH):
                return
            number = following

    def position_of(self, item: MissionItem) -> tuple[float, float]:
        return self.scene.site.local(GeodeticPosition(item.latitude, item.longitude, 0))[:2]

    def _targets(self, item: MissionItem, here: Triple) -> list[Triple]:
        flies = self.kind.name == "copter"
        if item.command == Command.RETURN_TO_LAUNCH:
            up = max(here[2], self.home[2] + _RETURN_M)
            return [(*here[:2], up), (*self.home[:2], up), self.home] if flies else [self.home]
        east, north, _ = here
        if item.command == Command.TAKEOFF:  # ArduPilot climbs where it stands
            return [(east, north, self._up(item, east, north, here[2]))] if flies else []
        if not (item.is_waypoint or item.command == _LAND):
            return []
        if item.is_waypoint:
            east, north = self.position_of(item)
        if item.command == _LAND:
            down = self.scene.top(east, north) + self.kind.rest_m
            return [(east, north, here[2]), (east, north, down if flies else self.home[2])]
        return [(east, north, self._up(item, east, north, here[2]))]

    def _up(self, item: MissionItem, east: float, north: float, present: float) -> float:
        if self.kind.floats or not item.altitude_m:  # an altitude of 0 means the present one
            return present
        match item.global_frame:
            case AltitudeFrame.SEA_LEVEL:
                up = item.altitude_m - self.scene.site.zero.altitude_m
            case AltitudeFrame.TERRAIN if not self.scene.route:
                up = item.altitude_m + self.scene.height(east, north)
            case _:
                up = item.altitude_m + self.home[2]
        if not math.isfinite(up):  # beyond a raster's edge
            return present
        return min(up, 0.0) if self.kind.name == "rov" else up
