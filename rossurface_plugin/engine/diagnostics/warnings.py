"""Reasons to doubt a surface that is accumulating all the same."""

from collections.abc import Iterator

from ... import events
from ...events import KeyedWarning, Link
from ...kernel import Integers
from ...navigation import MapProjection, PointTimer, Vehicle
from ...navigation.local_track import LocalTrack
from ...navigation.projection import distance_m
from ...sensors import PointStatus, Scan
from ...settings import SPECS, Scope, Settings
from .fix_quality import FixQuality
from .link_delay import LinkDelay
from .sonar_warnings import sonar_warnings
from .status import REMARK
from .step_warnings import step_warnings

_UNPLACED_SHARE, _UNPLACED_S = 0.05, 1.0
_SLOW_ATTITUDE_S, _SLOW_POSITION_S = 0.3, 0.6
_SCALE_ERROR = 0.01
_DELAY_GROWTH_S = 0.3
_WORTH_TELLING_S = 3.0
_RELIEF = {
    Link.ROSBRIDGE: "move nearer, or thin the data on the vehicle",
    Link.MAVLINK: "lower the other streams' rates, or move nearer",
}


class SurveyWarnings:
    def __init__(self, vehicle: Vehicle, timer: PointTimer, grid: MapProjection) -> None:
        self.fixes = FixQuality()
        self._vehicle, self._timer, self._grid = vehicle, timer, grid
        self._notices: dict[str, str] = {}
        self._delays = {link: LinkDelay() for link in Link}
        self._has_scans = self._has_soundings = False
        self._first_scan_s = self._last_scan_s = 0.0
        self._scan: Scan | None = None
        self._from_sensor = True
        self._changed: dict[str, None] = {}

    def observe(self, event: events.Event) -> None:
        match event:
            case events.Attitude():
                self._delays[Link.MAVLINK].add(event.boot_ms / 1000, event.arrival_s)
            case events.Depth():
                self._see_sounding()
            case events.GpsStatus():
                self.fixes.add(event)
            case events.LinkChange(link=Link() as link):
                self._delays[link] = LinkDelay()
            case events.LinkChange():  # a link that has no state of its own in the status
                self._notices[event.link] = event.problem
            case events.Remark():
                self._notices[REMARK + event.text] = event.text
            case events.Notice():
                self._notices[event.kind or event.text] = event.text

    def see_scan(self, scan: Scan, arrival_s: float, from_sensor: bool) -> None:
        self._scan, self._from_sensor, self._last_scan_s = scan, from_sensor, arrival_s
        if not self._has_scans:
            self._has_scans, self._first_scan_s = True, arrival_s
            self._see_sounding()
        if scan.stamp_s:
            self._delays[Link.ROSBRIDGE].add(scan.stamp_s + scan.span_s[1], arrival_s)
        if scan.angles_guessed:
            self._notices["no angles"] = (
                "The scan gives no angles, so its beams are spread evenly over 360°."
            )

    def see_change(self, names: set[str]) -> None:
        """Of settings, under a surface."""
        changed = (
            spec for name, spec in SPECS.items() if name in names and Scope.SOUNDINGS in spec.scope
        )
        self._changed |= {spec.label: None for spec in changed}

    def all(self, points: Integers, settings: Settings) -> dict[str, str]:
        """`points` is the count of each verdict."""
        track = self._vehicle.track
        of_place = self._of_local_place(track, settings) if track else self._of_place()
        found = (*self._of_timing(points), *of_place, *self._of_points(points, settings))
        return {kind: text for kind, text in (*self._notices.items(), *found) if text}

    def _see_sounding(self) -> None:
        if not self._has_soundings:  # a step before the first has moved none
            self._has_soundings = True
            self._vehicle.jumps, self._vehicle.clock_steps = [], []

    def _of_timing(self, points: Integers) -> Iterator[KeyedWarning]:
        vehicle, off_s = self._vehicle, self._timer.unsynced_by_s
        if self._has_soundings:
            yield from step_warnings(vehicle, self._has_scans)
        if off_s is not None:
            yield (
                "unsynced",
                f"Header stamps were {abs(off_s):,.1f} s off the ground station's clock, so those "
                "points were timed by arrival: synchronise the clocks.",
            )
        for message, interval_s, slow_s in (
            ("ATTITUDE", vehicle.attitude_interval_s, _SLOW_ATTITUDE_S),
            (vehicle.position_message, vehicle.position_interval_s, _SLOW_POSITION_S),
        ):
            if interval_s > slow_s and points[PointStatus.KEPT]:
                yield (
                    "slow telemetry",
                    f"{message} arrives at only {1 / interval_s:.1f} Hz, which blurs the surface: "
                    "raise the vehicle's stream rates to 10 Hz.",
                )
                break
        for link, watch in self._delays.items():
            if (growth_s := watch.growth_s) > _DELAY_GROWTH_S:
                yield (
                    f"{link.value} delay",
                    f"The delay of the {link.value} link has grown by {growth_s:.1f} s, as when it "
                    f"carries too much: {_RELIEF[link]}.",
                )

    def _of_local_place(self, track: LocalTrack, settings: Settings) -> Iterator[KeyedWarning]:
        if self._vehicle.ekf_has_position is False and self._vehicle.fix:
            yield (
                "unaided",
                "The autopilot has no aid to its position, such as a DVL, so the track may be far "
                "off: trust only the depths.",
            )
        if track.is_reckoning:
            yield "reckoning", "With no local position, the track is dead reckoned, and drifts."
        elif track.reckoned_s >= _WORTH_TELLING_S:
            yield "reckoned", f"The track was dead reckoned for {track.reckoned_s:,.0f} s in all."
        if settings.crs:
            yield "unused crs", "The CRS is not used without GPS: the grid is the vehicle's own."

    def _of_place(self) -> Iterator[KeyedWarning]:
        vehicle, fixes, scale = self._vehicle, self.fixes, self._grid.scale
        if fixes.trouble:
            remedy = "check the antenna's sky and any corrections, and run this stretch again"
            yield "poor fix", f"The fix {fixes.trouble}: {remedy}."
        elif fixes.degraded_s >= _WORTH_TELLING_S:
            yield "fix was poor", f"The fix was degraded for {fixes.degraded_s:,.0f} s in all."
        if vehicle.reboots:
            yield "reboot", "The autopilot rebooted: its altitude may have stepped."
        if vehicle.home_as_origin:
            placed = "World-frame points were placed from home, as the EKF origin was unknown"
            if vehicle.origin is None:
                yield "no origin", f"{placed}: they are off by as much as the two differ."
            else:
                apart_m = distance_m(vehicle.home_as_origin, vehicle.origin)
                yield "late origin", f"{placed}: those are {apart_m:.1f} m off."
        if abs(scale - 1) > _SCALE_ERROR:
            yield (
                "scale",
                f"A metre on the ground is {scale:.2f} m in this CRS, so areas are not true.",
            )

    def _of_points(self, points: Integers, settings: Settings) -> Iterator[KeyedWarning]:
        unplaced = points[PointStatus.NO_POSE] + points[PointStatus.NO_HOME]
        usable = unplaced + points[PointStatus.KEPT]
        # The first scans often come before the first pose, and are a large share of very few.
        lost_s = (self._last_scan_s - self._first_scan_s) * unplaced / max(usable, 1)
        if _UNPLACED_SHARE * usable < unplaced < usable and lost_s > _UNPLACED_S:
            lost = f"{unplaced / usable:.0%} of the good points were lost"
            yield "unplaced", f"{lost}, having no pose or no home."
        yield from sonar_warnings(self._scan, not self._from_sensor, settings)
        if self._changed:
            yield (
                "changed",
                f"Changed under this surface: {', '.join(self._changed)}. Earlier cells stay as "
                "they were, so rebuild it if they were wrong.",
            )
        if points[PointStatus.SURFACE_FULL]:
            yield "full", "New ground was dropped, as the surface was full."
