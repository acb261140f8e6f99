"""A finished plan: its route, its figures, its warnings and its mission."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import UnsafeRouteError
from ...events import GeodeticPosition
from ...formatting import counted, length_text, time_text
from ...kernel import Floats
from ...navigation.datum_shift import OF_A_PLAIN_GPS, place_of
from ..areas import DEGREES, Area, check_outlines
from ..missions.mission import FREE_HEADING, AltitudeFrame, Command, Mission, MissionItem
from ..settings import PlanSettings
from ..shapes import length_of
from .approach import BANK_M, Approach, approach
from .heights import HeightFile, HeightSource
from .navigable_water import Hazard, NavigableWater
from .route import Purpose, Run, points_of
from .terrain import TerrainProfile, profile_of

Position = tuple[float, float]  # latitude, longitude

_USUAL_ITEMS = 650  # ArduPilot runs out of room at about 700, unless it keeps them on a card
_SAME_START_M = 5.0  # a vehicle this close to its launch point shares its warning
_GROUND_SPEED, _SAME_THROTTLE = 1.0, -1.0


@dataclass(frozen=True, eq=False)
class Plan:
    settings: PlanSettings
    runs: tuple[Run, ...]  # in order, with the transits; longitude and latitude
    unsafe_legs: tuple[Floats, ...]  # longitude and latitude
    mission: Mission
    length_m: float
    spacing_m: tuple[float, float]  # the least and the most
    bearing_deg: float | None  # None for an infill
    warnings: tuple[str, ...]

    @property
    def duration_s(self) -> float:
        return self.length_m / self.settings.speed

    def count(self, purpose: Purpose) -> int:
        return sum(run.purpose is purpose for run in self.runs)

    @property
    def headline(self) -> str:
        main = [each for each in (Purpose.LINE, Purpose.CROSS, Purpose.INFILL) if self.count(each)]
        runs = [counted(self.count(each), each.label) for each in main or [Purpose.EDGE]]
        return " · ".join([*runs, length_text(self.length_m), time_text(self.duration_s)])

    @property
    def detail(self) -> str:
        spacing = " to ".join(dict.fromkeys(f"{each:.3g}" for each in self.spacing_m))
        facts = [counted(len(self.mission.waypoints), "waypoint")]
        if self.bearing_deg is not None:
            facts.insert(0, f"{spacing} m apart, on {round(self.bearing_deg) % 180:03}°")
        return " · ".join(facts)

    @property
    def figures(self) -> dict[str, Any]:
        return {
            "lanes": self.count(Purpose.LINE),
            "shore_runs": self.count(Purpose.EDGE),
            "cross_lines": self.count(Purpose.CROSS),
            "infill_runs": self.count(Purpose.INFILL),
            "waypoints": len(self.mission.waypoints),
            "length_m": self.length_m,
            "duration_s": self.duration_s,
            "spacing_m": list(self.spacing_m),
            "direction_deg": self.bearing_deg,
            "unsafe_legs": len(self.unsafe_legs),
        }


class Site:
    """The navigable water, and where the route starts and ends in it."""

    def __init__(
        self,
        areas: Sequence[Area],
        settings: PlanSettings,
        position: Position | None,
        surface: HeightSource | None = None,
        must_reach_all: bool = True,
    ) -> None:
        self.settings, self._surface = settings, surface
        check_outlines(areas, OF_A_PLAIN_GPS, settings.crs_tolerance_m)
        if settings.depths and areas:
            place = place_of(DEGREES, *areas[0].shape.bounds[:2])
            depths = HeightFile(Path(settings.depths), settings.raster_unit)
            depths.check(place, settings.crs_tolerance_m)
        named = {"The vehicle": position, "The launch point": settings.launch}
        places = {name: place for name, place in named.items() if place}
        self.waters = NavigableWater(areas, settings, [*places.values()], surface, must_reach_all)
        self._launch = settings.launch or position
        self._origin = position or settings.launch
        self._approaches = {
            name: approach(self.waters, self.waters.plane.point(*places[name]), name)
            for name in list(places)[: 2 if settings.go_home else 1]
        }
        ways = list(self._approaches.values())
        self._way_out = ways[0] if ways else None
        self._way_home = ways[-1] if ways and settings.go_home else None
        self.start = self._way_out.points[-1] if self._way_out else None
        self.finish = self._way_home.points[-1] if self._way_home else None
        self.turn_m = 3.0 * settings.speed  # a turn costs about three seconds

    def plan(
        self,
        route: Sequence[Run],
        spacing_m: tuple[float, float],
        bearing_deg: float | None,
        notes: Sequence[str],
    ) -> Plan:
        """Raises UnsafeRouteError if the route crosses land, or the ground under it is unknown."""
        plane, inner = self.waters.plane, points_of(route)
        hazards = self.waters.hazards(inner)
        if fatal := next((each for each in hazards if each.is_fatal), None):
            longitude, latitude = plane.degrees(inner)[fatal.legs[0]]
            raise UnsafeRouteError(
                f"No safe route was found: the best one {fatal.fault} on the way to "
                f"{latitude:.5f}, {longitude:.5f}. Widen the narrows there, or plan a smaller area."
            )
        out = [Run(Purpose.TRANSIT, self._way_out.afloat)] if self._way_out else []
        home = [Run(Purpose.TRANSIT, self._way_home.afloat[::-1])] if self._way_home else []
        launch = plane.point(*self._launch) if self._launch else None
        points = points_of([*out, *route, *home])
        profile = profile_of(points, self.settings, plane, launch, self._surface)
        mission = self._mission(profile)

        # An aircraft's first point is its take-off, so each point is one item with a place.
        numbers = [number for number, item in enumerate(mission.items, 1) if item.is_waypoint]
        numbers = numbers[len(numbers) - len(profile.points) :]
        corners = profile.corners[len(points_of(out)) - 1 if out else 0 :]
        warnings = [_warning(each, [numbers[n] for n in corners]) for each in hazards]
        unchecked = [way.points for way in self._approaches.values() if way.outside_m > BANK_M]
        unsafe = [inner[end - 1 : end + 1] for hazard in hazards for end in hazard.legs]
        out = [Run(Purpose.TRANSIT, self._way_out.points)] if self._way_out else []
        runs = [*(run for run in out if len(run.points) > 1), *route]
        runs += [run for run in home if len(run.points) > 1]
        return Plan(
            self.settings,
            tuple(Run(run.purpose, plane.degrees(run.points)) for run in runs),
            tuple(plane.degrees(leg) for leg in (*unsafe, *unchecked)),
            mission,
            length_of(points_of(runs)),
            spacing_m,
            bearing_deg,
            (*warnings, *self.waters.notes, *notes, *profile.notes, *self._notes(mission)),
        )

    def _notes(self, mission: Mission) -> list[str]:
        ways = list(self._approaches.items())
        if len(ways) == 2 and math.dist(*(way.points[0] for _, way in ways)) < _SAME_START_M:
            del ways[1]
        notes = [approach_note(name, way) for name, way in ways]
        if self.start is None:
            notes.append(
                "There is no launch point, so the ways to the first line and back are not routed."
            )
        if len(mission.items) >= _USUAL_ITEMS:
            notes.append(
                f"The mission has {len(mission.items):,} items, more than many autopilots hold."
            )
        return [each for each in notes if each]

    def _mission(self, profile: TerrainProfile) -> Mission:
        settings = self.settings
        params = _GROUND_SPEED, settings.speed, _SAME_THROTTLE, 0.0
        speed = MissionItem(Command.CHANGE_SPEED, AltitudeFrame.NONE, params)
        places = np.round(self.waters.plane.degrees(profile.points), 7).tolist()
        first, *rest = (
            MissionItem(Command.WAYPOINT, AltitudeFrame.HOME, FREE_HEADING, north, east, up_m)
            for (east, north), up_m in zip(places, profile.altitudes_m.tolist(), strict=True)
        )
        # A file's home is where its first leg starts, and what an aircraft's altitudes count from.
        start = self._launch if settings.flies else self._origin
        home = GeodeticPosition(*(start or (first.latitude, first.longitude)), 0.0)
        if not settings.flies:
            # ArduRover drops a speed that comes before the first waypoint. So that waypoint is
            # where the boat starts, and the speed holds from the first metre.
            return Mission(home, (first, speed, *rest))
        up_m = max(first.altitude_m, settings.altitude_m)
        takeoff = replace(first, command=Command.TAKEOFF, altitude_m=up_m)
        items = [takeoff, speed, *([first] if self.start is None or not rest else []), *rest]
        if settings.go_home:  # for the landing; a boat's own return would go straight
            items.append(MissionItem(Command.RETURN_TO_LAUNCH, AltitudeFrame.NONE))
        return Mission(home, tuple(items))


def approach_note(name: str, way: Approach) -> str:
    distance = length_text(way.outside_m)
    if way.outside_m > BANK_M:
        return f"{name} is {distance} outside the area. Check on the map that the way is clear."
    if way.is_on_the_bank and way.outside_m >= 1:
        return f"{name} is {distance} outside the area's water, and joins it by the shortest way."
    return ""


def _warning(hazard: Hazard, item_numbers: Sequence[int]) -> str:
    numbers = [str(item_numbers[leg]) for leg in hazard.legs]
    listed = ", ".join(numbers[:6]) + (f" and {len(numbers) - 6} more" if len(numbers) > 6 else "")
    plural = "s" if len(numbers) > 1 else ""
    return f"The route {hazard.fault} on the way to waypoint{plural} {listed}. Check it on the map."
