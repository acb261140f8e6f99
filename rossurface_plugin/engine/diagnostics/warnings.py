"""Warnings about a surface that keeps growing but may be wrong."""

from collections.abc import Iterator

from ... import events
from ...events import KeyedWarning, Link
from ...kernel import Integers
from ...navigation import MapProjection, PointTimer, Vehicle
from ...navigation.local_track import LocalTrack
from ...navigation.projection import distance_m
from ...sensors import PointStatus, Scan
from ...settings import SPECS, Scope, Settings
from ...settings.profiles import INVERTED, LOOKING_DOWN, UPRIGHT
from ...text.times import time_of_day
from ..backscatter import why_uncorrected
from .fix_quality import FixQuality
from .link_delay import DELAY_WARNINGS, LinkDelay
from .wording import Wording

_UNPLACED_SHARE, _UNPLACED_S = 0.05, 1.0
_SLOW_ATTITUDE_S, _SLOW_POSITION_S, _SLOW_FIX_S = 0.3, 0.6, 1.5
_SCALE_ERROR = 0.01
_DELAY_GROWTH_S = 0.3
_SHORTEST_REPORTED_S = 3.0
_LISTED_STEPS = 4


class SurveyWarnings:
    def __init__(self, vehicle: Vehicle, timer: PointTimer, grid: MapProjection) -> None:
        self.fixes = FixQuality()
        self.remarks: dict[str, None] = {}  # an ordered set
        self._vehicle, self._timer, self._grid = vehicle, timer, grid
        self._notices: dict[str, str] = {}
        self.telemetry_delay, self._scan_delay = LinkDelay(), LinkDelay()
        self._first_scan_s = self._last_scan_s = 0.0
        self._scan: Scan | None = None
        self._in_sensor_frame = True
        self._changed: dict[str, None] = {}
        # The numbers of jumps and clock steps before the first sounding, which moved no point.
        self._harmless_steps: tuple[int, int] | None = None

    def observe(self, event: events.Event) -> None:
        match event:
            case events.Depth():
                self._observe_sounding()
            case events.GpsStatus():
                self.fixes.add(event)
            case events.LinkChange(link=Link() as link):
                if link is Link.MAVLINK:
                    self.telemetry_delay = LinkDelay()
                elif link is Link.ROSBRIDGE:
                    self._scan_delay = LinkDelay()
            case events.LinkChange():  # a link that has no state of its own in the status
                self._notices[event.link] = event.problem
            case events.Remark():
                self.remarks[event.text] = None
            case events.Notice():
                self._notices[event.kind or event.text] = event.text

    def observe_scan(self, scan: Scan, arrival_s: float, in_sensor_frame: bool) -> None:
        if self._scan is None:
            self._first_scan_s = arrival_s
            self._observe_sounding()
        self._scan, self._in_sensor_frame, self._last_scan_s = scan, in_sensor_frame, arrival_s
        if scan.stamp_s:
            self._scan_delay.add(scan.stamp_s + scan.span_s[1], arrival_s)
        if scan.angles_guessed:
            self._notices["no angles"] = (
                "The scan gives no angles, so its beams are spread evenly over 360°."
            )

    def observe_change(self, names: set[str]) -> None:
        """Notes the settings that changed while there was a surface."""
        for name, spec in SPECS.items():
            if name in names and Scope.SOUNDINGS in spec.scope:
                self._changed[spec.label] = None

    def all(self, points: Integers, settings: Settings, words: Wording) -> dict[str, str]:
        """Returns the warnings by their kind. `points` is the count of each PointStatus."""
        track = self._vehicle.track
        found = (
            *self._notices.items(),
            *self._about_steps(),
            *self._about_timing(points, words),
            *(self._about_track(track, settings) if track else self._about_position(words)),
            *self._about_points(points, settings),
        )
        return {kind: text for kind, text in found if text}

    def _observe_sounding(self) -> None:
        if self._harmless_steps is None:
            incidents = self._vehicle.incidents
            self._harmless_steps = len(incidents.jumps), len(incidents.clock_steps)

    def _about_steps(self) -> Iterator[KeyedWarning]:
        """The telemetry cannot show which side of a step is right."""
        if self._harmless_steps is None:
            return
        incidents, (first_jump, first_step) = self._vehicle.incidents, self._harmless_steps
        if jumps := _listed(incidents.jumps[first_jump:], "{:,.0f} m"):
            yield (
                "jump",
                f"The position jumped by {jumps}, so the points before or after that are "
                "misplaced. Reject the wrong part, and survey it again.",
            )
        steps = _listed(incidents.clock_steps[first_step:], "{:+,.1f} s")
        if steps and self._scan is not None:
            yield (
                "clock step",
                f"The telemetry's clock or its delay stepped by {steps}. Unless the sensor's did "
                "too, the points before or after that are misplaced. Reject the wrong part, or "
                "correct its Latency (--lag).",
            )

    def _about_timing(self, points: Integers, words: Wording) -> Iterator[KeyedWarning]:
        if (off_s := self._timer.unsynced_by_s) is not None:
            yield (
                "unsynced",
                f"Header stamps were {abs(off_s):,.1f} s off the ground station's clock, so those "
                "points were timed by arrival. Synchronise the clocks.",
            )
        trajectory, heartbeat = self._vehicle.link.trajectory, self._vehicle.state.heartbeat
        # A level boat with one beam moves smoothly between fixes that are a second apart.
        is_smooth = heartbeat and heartbeat.is_receiver and self._scan is None
        for message, interval_s, slow_s in (
            (words.attitude, trajectory.attitudes.interval_s, _SLOW_ATTITUDE_S),
            (words.position, trajectory.positions.interval_s, _SLOW_POSITION_S),
        ):
            if interval_s > (_SLOW_FIX_S if is_smooth else slow_s) and points[PointStatus.KEPT]:
                yield (
                    "slow telemetry",
                    f"The surface is blurred, because {message} arrives at only "
                    f"{1 / interval_s:.1f} Hz. Raise its rate on the vehicle to 10 Hz.",
                )
                break
        for link, delay, name, remedy in (
            (Link.ROSBRIDGE, self._scan_delay, "rosbridge link", "thin the data on the vehicle"),
            (
                Link.MAVLINK,
                self.telemetry_delay,
                words.pose_link,
                "lower the rates of other streams",
            ),
        ):
            if (growth_s := delay.growth_s) > _DELAY_GROWTH_S:
                yield (
                    DELAY_WARNINGS[link],
                    f"The delay of the {name} has grown by {growth_s:.1f} s, so the link may be "
                    f"overloaded. Move nearer, or {remedy}.",
                )

    def _about_track(self, track: LocalTrack, settings: Settings) -> Iterator[KeyedWarning]:
        if self._vehicle.ekf_has_position is False and self._vehicle.state.fix:
            yield (
                "unaided",
                "The autopilot has no aid to its position, such as a DVL, so the track may be far "
                "off. Trust only the depths.",
            )
        if track.is_reckoning:
            yield (
                "reckoning",
                "There is no local position, so the track is dead reckoned and drifts.",
            )
        elif track.reckoned_s >= _SHORTEST_REPORTED_S:
            yield "reckoned", f"The track was dead reckoned for {track.reckoned_s:,.0f} s in all."
        if settings.crs:
            yield "unused crs", "The CRS is not used without GPS. The grid is the vehicle's own."

    def _about_position(self, words: Wording) -> Iterator[KeyedWarning]:
        boot, fixes, scale = self._vehicle.boot, self.fixes, self._grid.scale
        if fixes.problem:
            yield (
                "poor fix",
                f"The fix {fixes.problem}. Check the antenna's view of the sky and any "
                "corrections, and survey this part again.",
            )
        elif fixes.degraded_s >= _SHORTEST_REPORTED_S:
            yield "fix was poor", f"The fix was degraded for {fixes.degraded_s:,.0f} s in all."
        if self._vehicle.incidents.reboots:
            yield "reboot", "The autopilot rebooted, so its altitude may have a step."
        if boot.home_as_origin:
            cause = (
                f"The EKF origin was unknown, so world-frame points were placed from {words.home}."
            )
            if boot.origin is None:
                yield "no origin", f"{cause} They are off by the distance between the two."
            else:
                apart_m = distance_m(boot.home_as_origin, boot.origin)
                yield "late origin", f"{cause} Those points are {apart_m:.1f} m off."
        if abs(scale - 1) > _SCALE_ERROR:
            yield (
                "scale",
                f"A metre on the ground is {scale:.2f} m in this CRS, so areas are not true.",
            )

    def _about_points(self, points: Integers, settings: Settings) -> Iterator[KeyedWarning]:
        unplaced = points[PointStatus.NO_POSE] + points[PointStatus.NO_HOME]
        usable = unplaced + points[PointStatus.KEPT]
        # The first scans often come before the first pose, and are a large share of very few.
        lost_s = (self._last_scan_s - self._first_scan_s) * unplaced / max(usable, 1)
        if _UNPLACED_SHARE * usable < unplaced < usable and lost_s > _UNPLACED_S:
            lost = f"{unplaced / usable:.0%} of the good points were lost"
            yield "unplaced", f"{lost}, because they had no pose or no home."
        yield "uncorrected", why_uncorrected(settings, self._scan, not self._in_sensor_frame)
        if self._scan is not None:
            yield from _about_sonar(self._scan, settings)
        if self._changed:
            yield (
                "changed",
                f"Changed during this survey: {', '.join(self._changed)}. Earlier cells keep the "
                "old values. If those were wrong, rebuild the surface.",
            )
        if points[PointStatus.SURFACE_FULL]:
            yield "full", "New ground was dropped, because the surface was full."


def _about_sonar(scan: Scan, settings: Settings) -> Iterator[KeyedWarning]:
    if scan.sound_speed_guessed and settings.sound_speed is None:
        yield (
            "no sound speed",
            f"The sonar gives no sound speed, so {scan.sound_speed_m_s:.0f} m/s is assumed. Depths "
            "may be up to 7 % off. Give the Sound speed (--sound-speed).",
        )
    # Only another message type's downward mount is a likely mistake. Any other may be intended.
    if scan.is_swath and settings.mount_deg in (LOOKING_DOWN, INVERTED):
        mount = "0,0,0"
    elif scan.fan_rad and settings.profile == "multibeam" and settings.mount_deg == UPRIGHT:
        mount = "0,-90,0"
    else:
        return
    yield (
        "mount",
        f"With this mount the sonar does not look down. A {scan.type_name} needs {mount}. Type "
        "that in Mount angles (--mount), or leave them empty.",
    )


def _listed(steps: list[tuple[float, float]], size: str) -> str:
    text = ", ".join(
        f"{size.format(by)} at {time_of_day(at_s)}" for at_s, by in steps[:_LISTED_STEPS]
    )
    return f"{text} and later" if len(steps) > _LISTED_STEPS else text
