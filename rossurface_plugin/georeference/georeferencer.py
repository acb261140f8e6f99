"""Decides when a scan can be georeferenced, notes the vehicle's state for it, and places it."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..events import KeyedWarning, Triple
from ..kernel import Floats
from ..navigation.frames import Frame
from ..navigation.projection import MapProjection
from ..navigation.timing import TimedScan
from ..navigation.vehicle import Vehicle
from ..navigation.vehicle_state import Fix
from ..sensors import PointStatus
from ..settings import SettingsInForce
from . import sensor_points
from .beams import BeamPlacer, Beams
from .datum import Datum
from .fixed_pose import FixedPose
from .navigation_corrections import NO_CORRECTIONS, NavigationCorrections
from .sensor_poses import PosedScan, SensorPoses
from .soundings import Ping
from .world_clouds import NoPositionError, WorldClouds

Placed = tuple[Beams, Ping]


class Georeferencer:
    """It flags each point that it cannot georeference with the reason."""

    def __init__(
        self, settings: SettingsInForce, vehicle: Vehicle, projection: MapProjection, datum: Datum
    ) -> None:
        self.settings, self.datum = settings, datum
        self._vehicle, self._projection = vehicle, projection
        self._fixed = FixedPose(settings.pose, projection) if settings.pose else None
        self._beams = BeamPlacer(settings)
        self._world = WorldClouds(settings, vehicle, projection, self._fixed)
        self.correct(NO_CORRECTIONS)
        self._inherited: dict[str, str] = {}  # whose each warning of an earlier one is, by its text

    def correct(self, corrections: NavigationCorrections) -> None:
        """Applies an adjustment to the scans in the sensor's own frame."""
        self.corrections = corrections
        self._sensor = SensorPoses(self.settings, corrections, self._fixed)

    @property
    def fix(self) -> Fix | None:
        return self._fixed.fix if self._fixed else self._vehicle.state.fix

    @property
    def yaw_rad(self) -> float:
        return self._fixed.euler_rad[2] if self._fixed else self._vehicle.yaw_rad

    def vehicle_place(self) -> Triple | None:
        """Returns the vehicle's latest x, y and height in the grid."""
        gain, offset_m = self.datum.vehicle_height() or (1.0, 0.0)
        fix = self.fix
        return (float(fix.x), float(fix.y), gain * fix.altitude_m + offset_m) if fix else None

    def sensor_place(self, heard_since_s: float) -> Floats | None:
        """Returns where the sensor is now, unless the telemetry is older than this."""
        vehicle = self._vehicle
        is_heard = (
            vehicle.fix_heard_s >= heard_since_s
            and vehicle.link.trajectory.newest_pose_s > -math.inf
        )
        has_height = self.datum.vehicle_height() and not self.datum.is_ellipsoidal
        if not (self.fix and has_height and (self._fixed or is_heard)):
            return None
        place = self._poses(
            np.array([0.0 if self._fixed else vehicle.link.trajectory.newest_pose_s])
        )[0, :, 3]
        return place if np.isfinite(place).all() else None

    def water_m(self) -> float:
        """Returns the water's height. A boat is on the water, whatever its barometer says."""
        datum, heartbeat, place = self.datum, self._vehicle.state.heartbeat, self.vehicle_place()
        is_adrift = heartbeat and heartbeat.is_boat and not (datum.follows_water or self._fixed)
        if not is_adrift and (water_m := datum.water_now_m()) is not None:
            return water_m
        assert place
        return place[2] - self.settings.waterline_m

    def is_ready(self, timed: TimedScan) -> bool:
        """Whether all the telemetry that this scan needs has arrived."""
        vehicle = self._vehicle
        if self._fixed:
            return True
        if timed.frame is Frame.SENSOR:
            return self._has_pose(timed) and self.datum.is_ready(vehicle)
        if not self.datum.is_ready(vehicle):
            return False
        has_geoid = vehicle.geoid_m is not None or self.datum.is_ellipsoidal
        has_origin = has_geoid if timed.frame is Frame.ECEF else vehicle.has_world_origin
        is_tied = vehicle.track is not None or has_origin
        return is_tied and (not self.settings.is_volume or self._has_pose(timed))

    def georeference(self, timed: TimedScan) -> Placed:
        posed = self.pose(timed)
        return self.place([posed])[0] if isinstance(posed, PosedScan) else posed

    def pose(self, timed: TimedScan) -> PosedScan | Placed:
        """A scan in a world frame is placed at once, and so is one that can have no position."""
        scan = timed.scan
        try:
            self._follow_datum(timed)
            if timed.frame is Frame.SENSOR:
                return self._posed(timed)
            beams = Beams(self._world.place(scan, timed.frame, self.datum))
            if self.settings.is_volume:
                beams = self._with_ranges(timed, beams)
        except NoPositionError as error:
            scan.drop(error.args[0])
            return Beams(np.full_like(scan.xyz, np.nan)), Ping(timed, None, self._problem(timed))
        if not scan.kept:
            return beams, Ping(timed, None, self._problem(timed))
        self._projection.is_held = True
        if not (self.datum.vehicle_height() and (sensor := self.vehicle_place())):
            x, y, height_m = beams.xyz[scan.statuses == PointStatus.KEPT].mean(axis=0).tolist()
            sensor = x, y, height_m
        return beams, Ping(timed, sensor)

    def place(self, scans: Sequence[PosedScan]) -> list[Placed]:
        """The scans must share their `axes`."""
        knots = self._sensor.knots(self._vehicle.link.trajectory, scans)
        beams = self._beams.place(scans, knots, self.corrections.sound_speed_percent)
        return list(zip(beams, map(self._ping, scans, knots), strict=True))

    def active_warnings(self) -> dict[str, str]:
        """Returns the warnings about the heights and the water, by their kind."""
        own = dict((*self.datum.active_warnings(), *self._own_warnings()))
        inherited = (each for each in self._inherited.items() if each[0] not in own.values())
        return {f"earlier: {text}": f"{whose}: {text}" for text, whose in inherited} | own

    def successor(self, settings: SettingsInForce, datum: Datum) -> "Georeferencer":
        """Returns one for other settings or another session, which keeps the warnings so far."""
        new, old = (
            Georeferencer(settings, self._vehicle, self._projection, datum),
            self._beams.refraction,
        )
        new._inherited = dict(self._inherited)
        new.correct(self.corrections)
        if datum is not self.datum:
            if self._projection.is_held:
                earlier = (*self.datum.lasting_warnings(), *self._own_warnings())
                new._inherited |= {text: "In an earlier session" for _, text in earlier}
        elif old and old.is_like(new._beams.refraction):
            new._beams.refraction = old
        elif old and old.is_used:
            new._inherited |= {text: "For earlier soundings" for _, text in old.active_warnings()}
        return new

    def _own_warnings(self) -> Iterator[KeyedWarning]:
        if self._world.has_guessed_slam_frame:
            yield (
                "slam frame",
                "The frame camera_init is assumed to start at the EKF's origin, with x to the "
                "east. If the SLAM started in another way, use the sensor's own topic.",
            )
        if self._beams.refraction:
            yield from self._beams.refraction.active_warnings()
        if self.settings.vertical == "vehicle" and not (self._fixed or self.datum.follows_water):
            yield from self._vehicle.state.drift.active_warnings()

    def _follow_datum(self, timed: TimedScan) -> None:
        datum, vehicle = self.datum, self._vehicle
        datum.hold(self._fixed.place if self._fixed else vehicle.start)
        # Earth-centred heights need the geoid to reach sea level.
        on_ellipsoid = timed.frame is Frame.ECEF and (
            datum.is_ellipsoidal or vehicle.geoid_m is None
        )
        if on_ellipsoid and vehicle.track:
            raise NoPositionError(PointStatus.WILD)
        if not datum.admit_scan(on_ellipsoid, self._projection.is_held or self.settings.is_volume):
            raise NoPositionError(PointStatus.OTHER_DATUM)
        if datum.moves and not on_ellipsoid:
            middle_s = sum(timed.span_s) / 2
            ground_s = timed.ground_s + (middle_s - timed.offset_s) / vehicle.link.clock.rate
            uptime_s = (
                self._uptime_of_stamp(timed) + middle_s if vehicle.link.clock.is_known else None
            )
            if status := datum.follow(vehicle, ground_s, uptime_s):
                raise NoPositionError(status)

    def _has_pose(self, timed: TimedScan) -> bool:
        link = self._vehicle.link
        return (
            link.trajectory.knows_pose_until(self._uptime_of_stamp(timed) + timed.span_s[1])
            and link.clock.is_known
            and (not self.datum.needs_home or self._vehicle.start is not None)
        )

    def _posed(self, timed: TimedScan) -> PosedScan:
        link, fix, height = self._vehicle.link, self.fix, self.datum.vehicle_height()
        if fix is None or not (self._fixed or link.clock.is_known):
            raise NoPositionError(PointStatus.NO_POSE)
        if height is None:
            raise NoPositionError(PointStatus.NO_HOME)
        stamp_s, has_heave = 0.0 if self._fixed else self._uptime_of_stamp(timed), self._has_heave
        first_s, last_s = timed.span_s
        return PosedScan(
            timed,
            stamp_s,
            link.clock.rate,
            link.trajectory.excerpt(stamp_s + first_s, stamp_s + last_s, has_heave),
            height,
            fix.axes,
            (float(fix.x), float(fix.y), height[0] * fix.altitude_m + height[1]),
            self.water_m(),
            self._vehicle.state.utc_ahead_s,
        )

    @property
    def _has_heave(self) -> bool:
        return self.settings.heave == "on" and self.datum.follows_water and not self._fixed

    def _ping(self, posed: PosedScan, knots: Floats) -> Ping:
        timed, is_used = posed.timed, posed.timed.scan.has_kept
        self._projection.is_held |= is_used
        x, y, height_m = knots[len(knots) // 2, :, 3].tolist()
        sensor: Triple | None = x, y, height_m
        if not math.isfinite(x + height_m):
            sensor = posed.vehicle if is_used else None
        problem = "" if is_used else self._problem(timed)
        if self._fixed:
            return Ping(timed, sensor, problem)
        gain = _latency_gain(timed, posed.clock_rate)
        return Ping(timed, sensor, problem, False, posed.stamp_s, gain, self._poses)

    def _with_ranges(self, timed: TimedScan, beams: Beams) -> Beams:
        """A cloud in a world frame has no ranges until its origins are known."""
        (knots,) = self._sensor.knots(self._vehicle.link.trajectory, [self._posed(timed)])
        origins, statuses = sensor_points.origins(timed, knots), timed.scan.statuses
        ranges_m, kept = np.linalg.norm(beams.xyz - origins, axis=1), statuses == PointStatus.KEPT
        nearest_m, farthest_m = self.settings.range_m
        statuses[kept & ((ranges_m < nearest_m) | (ranges_m > farthest_m))] = (
            PointStatus.OUT_OF_RANGE
        )
        statuses[kept & np.isnan(ranges_m)] = PointStatus.NO_POSE
        return beams._replace(origins=origins)

    def _problem(self, timed: TimedScan) -> str:
        if self.datum.problem or self._fixed or not self._vehicle.link.clock.is_known:
            return self.datum.problem
        stamp_s = self._uptime_of_stamp(timed)
        return self._vehicle.link.trajectory.explain_miss(
            stamp_s + timed.span_s[0], stamp_s + timed.span_s[1]
        )

    def _uptime_of_stamp(self, timed: TimedScan) -> float:
        uptime_s = timed.uptime_s
        if uptime_s is None:
            uptime_s = self._vehicle.link.clock.uptime_at(timed.ground_s) - timed.offset_s
        if latency_ms := self.corrections.latency_ms:
            gain = _latency_gain(timed, self._vehicle.link.clock.rate)
            return uptime_s + gain * latency_ms / 1000
        return uptime_s

    def _poses(self, uptimes_s: Floats) -> Floats:
        """Returns the sensor's transforms at recent times, by what is known now."""
        fix, height, trajectory = (
            self.fix,
            self.datum.vehicle_height(),
            self._vehicle.link.trajectory,
        )
        assert fix and height
        return self._sensor.at(trajectory, uptimes_s, height, self._has_heave, fix.axes)


def _latency_gain(timed: TimedScan, clock_rate: float) -> float:
    return timed.lag_sign * (clock_rate if timed.uptime_s is None else 1.0)
