"""From a scan to points in the grid."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import SettingError
from ..events import GeodeticPosition, KeyedWarning, Triple, VerticalReference
from ..kernel import Floats
from ..navigation.frames import Frame, is_slams_own
from ..navigation.projection import MapProjection
from ..navigation.rotations import quaternion, sensor_to_body
from ..navigation.timing import TimedScan
from ..navigation.vehicle import Fix, Vehicle
from ..sensors import PointStatus, Scan
from ..settings import SettingsInForce
from ..water import casts_of
from . import sensor_points, world_points
from .datum import Datum
from .gimbal import stabilise
from .inherited_warnings import InheritedWarnings
from .observation import CalibrationObservation
from .refraction import Refraction, travels_as_sound


class GeoreferencedScan(NamedTuple):
    """A scan from the sensor's frame, in the grid."""

    timed: TimedScan
    knots: Floats
    points: Floats

    def origins(self) -> Floats:
        return sensor_points.origins(self.timed.scan, self.knots, self.timed.span_s)


class Georeferencer:
    """Marks each point that it cannot place with the reason."""

    def __init__(
        self, settings: SettingsInForce, vehicle: Vehicle, grid: MapProjection, datum: Datum
    ) -> None:
        self._settings = settings
        self._vehicle, self._grid, self._datum = vehicle, grid, datum
        self._mount = sensor_to_body(settings.mount_deg, settings.lever_frd)
        self._nearest_m, self._reach_m = settings.range_m
        self._needs_rays = settings.is_volume
        self._beam_edge_rad = math.radians(settings.beam_edge_deg)
        self._follows_heave = settings.heave == "on" and not settings.pose
        self._waterline_m = settings.waterline_m
        self._may_drift = settings.vertical == "vehicle" and not settings.pose
        self._refraction = Refraction(settings, casts) if (casts := casts_of(settings)) else None
        self._guesses_frame, self._has_slams_frame = settings.frame == "auto", False
        self._last_knots = np.zeros((1, 3, 4))
        self._is_stabilised = settings.stabilised == "on"
        self.latest: GeoreferencedScan | None = None
        self._earlier = InheritedWarnings()
        self._centre = world_points.CloudCentre()
        self._station = _FixedPose(settings.pose, grid) if settings.pose else None

    @property
    def fix(self) -> Fix | None:
        return self._station.fix if self._station else self._vehicle.fix

    @property
    def yaw_rad(self) -> float:
        return self._station.euler_rad[2] if self._station else self._vehicle.yaw_rad

    def sensor_place(self, heard_since_s: float) -> Floats | None:
        """Where the sensor is, by telemetry that is no older than this."""
        if self._datum.is_ellipsoidal:  # which the vehicle's height is not
            return None
        vehicle = self._vehicle
        is_heard = vehicle.fix_heard_s >= heard_since_s and vehicle.newest_pose_s > -math.inf
        if not (self.fix and self._datum.vehicle_height() and (self._station or is_heard)):
            return None
        place = self._poses(np.array([0.0 if self._station else vehicle.newest_pose_s]))[0, :, 3]
        return place if np.isfinite(place).all() else None

    def is_ready(self, timed: TimedScan) -> bool:
        """Whether waiting longer for telemetry would gain nothing."""
        vehicle = self._vehicle
        if self._station:
            return True
        if self._datum.moves and not self._datum.is_ready(vehicle):
            return False
        if timed.frame is not Frame.SENSOR:
            is_tied = vehicle.track is not None or (
                vehicle.geoid_m is not None or self._datum.is_ellipsoidal
                if timed.frame is Frame.ECEF
                else vehicle.has_world_origin
            )
            if not (is_tied and self._needs_rays):
                return is_tied
        return (
            vehicle.clock.is_known
            and vehicle.knows_pose_until(self._uptime_of_stamp(timed) + timed.span_s[1])
            and (vehicle.start is not None or not self._datum.needs_home)
        )

    def place(self, timed: TimedScan) -> Floats:
        """x, y and height of each point that is still kept, in order."""
        self._datum.hold(self._station.place if self._station else self._vehicle.start)
        # Earth-centred heights need the geoid to reach sea level, and one surface has one datum.
        on_ellipsoid = timed.frame is Frame.ECEF and (
            self._datum.is_ellipsoidal or self._vehicle.geoid_m is None
        )
        if on_ellipsoid and self._vehicle.track:
            return _nothing(timed.scan, PointStatus.WILD)
        has_other_heights = self._grid.is_held or self._needs_rays  # the vehicle's, in that case
        if has_other_heights and on_ellipsoid != self._datum.is_ellipsoidal:
            return _nothing(timed.scan, PointStatus.OTHER_DATUM)
        if not self._datum.counts_from(VerticalReference.VEHICLE, self._grid.is_held):
            return _nothing(timed.scan, PointStatus.OTHER_DATUM)
        self._datum.is_ellipsoidal = on_ellipsoid
        if self._datum.moves and not on_ellipsoid and (lack := self._follow_datum(timed)):
            return _nothing(timed.scan, lack)
        if timed.frame is Frame.SENSOR:
            points = self._place_from_sensor(timed)
            if len(points):
                self.latest = GeoreferencedScan(timed, self._last_knots, points)
        else:
            points = self._place_from_world(timed.scan, timed.frame)
        self._grid.is_held |= len(points) > 0
        return points

    def rays(self, timed: TimedScan) -> tuple[Floats, Floats]:
        """As `place`, and where each point was seen from."""
        points, scan = self.place(timed), timed.scan
        if not len(points) or (knots := self._knots(timed)) is None:
            return points[:0], points[:0]
        origins = sensor_points.origins(scan, knots, timed.span_s)
        if timed.frame is Frame.SENSOR:
            return points, origins
        ranges_m, kept = np.linalg.norm(points - origins, axis=1), scan.statuses == PointStatus.KEPT
        is_good = (self._nearest_m <= ranges_m) & (ranges_m <= self._reach_m)
        reasons = np.where(np.isnan(ranges_m), PointStatus.NO_POSE, PointStatus.OUT_OF_RANGE)
        scan.statuses[kept] = np.where(is_good, PointStatus.KEPT, reasons)
        return points[is_good], origins[is_good]

    def observation(self, timed: TimedScan, placed: Floats) -> CalibrationObservation:
        """Of a scan in the sensor's frame, that has just been placed."""
        beams = np.flatnonzero(timed.scan.statuses == PointStatus.KEPT.value)
        gain = timed.lag_sign * (self._vehicle.clock.rate if timed.uptime_s is None else 1.0)
        return CalibrationObservation(
            timed.scan, beams, placed, self._uptime_of_stamp(timed), gain, self._poses
        )

    def viewpoint(self, timed: TimedScan, placed: Floats) -> Triple:
        """About where the scan that has just been placed was seen from."""
        x, y, height_m = self._last_knots[len(self._last_knots) // 2, :, 3].tolist()
        if timed.frame is Frame.SENSOR and math.isfinite(x + height_m):
            return x, y, height_m
        if (fix := self.fix) and (height := self._datum.vehicle_height()):
            return float(fix.x), float(fix.y), float(height[0] * fix.altitude_m + height[1])
        x, y, height_m = placed.mean(axis=0).tolist()
        return x, y, height_m

    def pose_miss(self, timed: TimedScan) -> str:
        """Why the scan had no pose, where the telemetry's times can tell."""
        if self._datum.lack:
            return self._datum.lack
        if self._station or not self._vehicle.clock.is_known:
            return ""
        stamp_s = self._uptime_of_stamp(timed)
        return self._vehicle.explain_miss(stamp_s + timed.span_s[0], stamp_s + timed.span_s[1])

    def active_warnings(self) -> dict[str, str]:
        """Of the heights and the water, by their kind."""
        return self._earlier.beside(dict((*self._datum.active_warnings(), *self._own_warnings())))

    def successor(self, settings: SettingsInForce, datum: Datum) -> "Georeferencer":
        """For other settings on the same surface. Another datum is another outing's."""
        georeferencer, old = (
            Georeferencer(settings, self._vehicle, self._grid, datum),
            self._refraction,
        )
        georeferencer._earlier = self._earlier
        if datum is not self._datum:
            if self._grid.is_held:
                active_warnings = (*self._datum.lasting_warnings(), *self._own_warnings())
                georeferencer._earlier = self._earlier.and_those(
                    active_warnings, "Of an earlier outing"
                )
        elif old and old.is_like(georeferencer._refraction):
            georeferencer._refraction = old
        elif old and old.is_used:
            georeferencer._earlier = self._earlier.and_those(
                old.active_warnings(), "Of earlier soundings"
            )
        return georeferencer

    def _own_warnings(self) -> Iterator[KeyedWarning]:
        if self._has_slams_frame:
            yield (
                "slam frame",
                "The frame camera_init was taken to start at the EKF's origin, with x to the east. "
                "If the SLAM started otherwise, use the sensor's own topic.",
            )
        if self._refraction:
            yield from self._refraction.active_warnings()
        if self._may_drift and not self._datum.follows_water:
            yield from self._vehicle.drift.active_warnings()

    def _follow_datum(self, timed: TimedScan) -> PointStatus:
        clock, middle_s = self._vehicle.clock, sum(timed.span_s) / 2
        ground_s = timed.ground_s + (middle_s - timed.offset_s) / clock.rate
        uptime_s = self._uptime_of_stamp(timed) + middle_s if clock.is_known else None
        self._datum.lack = ""
        return self._datum.follow(self._vehicle, ground_s, uptime_s)

    def water_m(self) -> float:
        """A boat is where the water is, whatever its barometer has done since home."""
        datum, heartbeat, fix = self._datum, self._vehicle.heartbeat, self.fix
        is_adrift = heartbeat and heartbeat.is_boat and not (datum.follows_water or self._station)
        if not is_adrift and (water_m := datum.water_now_m()) is not None:
            return water_m
        height = datum.vehicle_height()
        assert fix and height
        return height[0] * fix.altitude_m + height[1] - self._waterline_m

    def _uptime_of_stamp(self, timed: TimedScan) -> float:
        if timed.uptime_s is not None:
            return timed.uptime_s
        return self._vehicle.clock.uptime_at(timed.ground_s) - timed.offset_s

    def _place_from_sensor(self, timed: TimedScan) -> Floats:
        if (knots := self._knots(timed)) is None:
            return np.empty((0, 3))
        scan = timed.scan
        points = sensor_points.place(scan, knots, timed.span_s, self._beam_edge_rad)
        if self._refraction and len(points) and travels_as_sound(scan, self._settings):
            origins = sensor_points.origins(scan, knots, timed.span_s)
            scale = math.hypot(*fix.axes[0].tolist()) if (fix := self.fix) else 1.0
            time_s = timed.ground_s + self._vehicle.utc_ahead_s
            self._refraction.correct(scan, points, origins, self.water_m(), time_s, scale)
        return points

    def _knots(self, timed: TimedScan) -> Floats | None:
        """The sensor's poses over the scan. Without them, its points are dropped."""
        fix, height = self.fix, self._datum.vehicle_height()
        if fix is None or not (self._station or self._vehicle.clock.is_known):
            timed.scan.drop(PointStatus.NO_POSE)
            return None
        if height is None:
            timed.scan.drop(PointStatus.NO_HOME)
            return None
        stamp_s = 0.0 if self._station else self._uptime_of_stamp(timed)
        self._last_knots = self._poses(stamp_s + sensor_points.knot_offsets(timed.span_s))
        return self._last_knots

    def _poses(self, uptimes_s: Floats) -> Floats:
        fix, height = self.fix, self._datum.vehicle_height()
        assert fix and height
        if self._station:
            positions, attitudes = self._station.pose()
        else:
            positions, attitudes = self._vehicle.poses(uptimes_s)
        positions[:, 2] = height[0] * positions[:, 2] + height[1]
        if self._follows_heave and self._datum.follows_water:
            positions[:, 2] += self._vehicle.heaves(uptimes_s)
        transforms = sensor_points.sensor_to_grid(positions, attitudes, fix.axes, self._mount)
        if self._is_stabilised:
            stabilise(transforms, attitudes, fix.axes, self._mount)
        return transforms

    def _place_from_world(self, scan: Scan, frame: Frame) -> Floats:
        centre = self._centre.find(scan, self._reach_m)
        if not np.any(scan.statuses == PointStatus.KEPT):
            return np.empty((0, 3))
        if self._vehicle.track:
            points = world_points.place_locally(scan, centre, frame, self._datum.shift_m() or 0.0)
            return _nothing(scan, PointStatus.WILD) if points is None else points
        tangent: world_points.Tangent | None
        if frame is Frame.ECEF:
            tangent, shift_m = world_points.earth_tangent(centre), self._shift_from_ellipsoid_m()
        elif origin := self._station.place if self._station else self._vehicle.world_origin():
            self._has_slams_frame |= self._guesses_frame and is_slams_own(scan)
            is_true = self._station or is_slams_own(scan)
            correction = None if is_true else self._vehicle.local_correction
            tangent = world_points.local_tangent(centre, frame, origin, correction)
            shift_m = self._datum.shift_m()
        else:
            return _nothing(scan, PointStatus.NO_HOME)
        if shift_m is None:
            return _nothing(scan, PointStatus.NO_HOME)
        points = world_points.place(scan, centre, tangent, self._grid, shift_m) if tangent else None
        return _nothing(scan, PointStatus.WILD) if points is None else points

    def _shift_from_ellipsoid_m(self) -> float | None:
        geoid_m = self._vehicle.geoid_m
        if geoid_m is None or self._datum.is_ellipsoidal:
            return 0.0
        return self._datum.shift_from_ellipsoid_m(geoid_m)


class _FixedPose:
    """A fixed pose, which also stands in for home and the origin."""

    def __init__(self, pose: tuple[float, ...], grid: MapProjection) -> None:
        self.place = GeodeticPosition(*pose[:3])
        self.euler_rad = [math.radians(angle) for angle in pose[3:]]
        xy = grid.locate(self.place)
        if xy is None:
            raise SettingError("Fixed pose (--pose) lies too far from the survey, or from its CRS.")
        self.fix = Fix(*xy, self.place.altitude_m, grid.axes(self.place, xy))

    def pose(self) -> tuple[Floats, Floats]:
        position = [self.fix.x, self.fix.y, self.fix.altitude_m]
        return np.array([position]), np.array([quaternion(self.euler_rad)])


def _nothing(scan: Scan, reason: PointStatus) -> Floats:
    scan.drop(reason)
    return np.empty((0, 3))
