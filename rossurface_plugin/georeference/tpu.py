"""Total propagated uncertainty (TPU), from the fix, attitude, range, beam angle and timing."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..events import FixType, GpsStatus, TableRows, Triple, VerticalReference
from ..kernel import Floats, Heights, Integers, Records, kernel
from ..navigation import Frame, TimedScan, Vehicle
from ..navigation.motion import RecentMotion
from ..settings import Settings
from ..settings import accuracies as usual
from ..surface.running_mean import HORIZONTAL_95, TPU, VERTICAL_95
from .datum import Datum

_f4: Any = np.float32
NO_TPU = np.zeros(0, TPU)

# The variances of the set-up, and the squares of the speed, the climb, and the tilt and turn rates.
TpuInputs = tuple[Floats, tuple[float, float, float, float]]


class TpuConditions(NamedTuple):
    """The inputs to a scan's TPU that no setting states."""

    is_by_water: bool = False  # the vehicle's height is taken from the water, and not from a fix
    unfollowed_m: float = 0.0  # what that height is seen to miss: waves, or a barometer's drift
    is_sonar: bool = False  # whatever the profile says
    cone_rad: float = 0.0
    is_speed_guessed: bool = False


def _conditions_of(
    timed: TimedScan, settings: Settings, datum: Datum, vehicle: Vehicle
) -> TpuConditions:
    scan, heartbeat = timed.scan, vehicle.state.heartbeat
    # Points in a world frame were placed by the autopilot's altitude.
    is_afloat = datum.follows_water and timed.frame is Frame.SENSOR
    is_sub = heartbeat is not None and heartbeat.is_sub
    if settings.pose or settings.vertical == "rtk":
        unfollowed_m = 0.0
    elif is_afloat:
        unfollowed_m = (
            vehicle.link.trajectory.heave.missed_m
            if settings.heave == "on"
            else vehicle.link.trajectory.heave.rms_m
        )
    else:
        unfollowed_m = vehicle.state.drift.now_m
    return TpuConditions(
        is_afloat or (is_sub and settings.tide is not None),
        int(unfollowed_m * 100) / 100,  # rounded, so that the variances are seldom recomputed
        scan.is_swath or scan.cone_rad is not None,
        scan.cone_rad or 0.0,
        scan.sound_speed_guessed and settings.sound_speed is None,
    )


def _sd_of(status: GpsStatus) -> tuple[float, float]:
    if status.accuracy_m is None or not status.has_fix:
        return usual.FIX_SD_M[status.fix]
    fix = FixType.RTK_FIXED if status.antenna else status.fix  # a ROS fix names no type
    least_m = np.multiply(usual.FIX_SD_M[fix], usual.LEAST_STATED_SHARE)
    horizontal_m, vertical_m = np.maximum(status.accuracy_m, least_m).tolist()
    return horizontal_m, vertical_m


def _with_stated(tpu: Records, table: TableRows) -> Records:
    """A table's own TVU is whole, so averaging does not lower it. Its THU may be unknown."""
    if table.tvu_m is not None:
        is_stated = np.isfinite(table.tvu_m)
        tpu["random"][is_stated], tpu["horizontal"][is_stated] = 0, np.nan
        tpu["systematic"][is_stated] = np.square(table.tvu_m[is_stated] / VERTICAL_95)
    if table.thu_m is not None:
        is_stated = np.isfinite(table.thu_m)
        tpu["horizontal"][is_stated] = np.square(table.thu_m[is_stated] / HORIZONTAL_95)
    return tpu


def tpu_of_pings(
    points: Floats, counts: Integers, sensors: Floats, inputs: Sequence[TpuInputs]
) -> Records:
    """Takes each ping's number of points, the place that it was measured from, and its inputs."""
    variances, motions = (np.array(each, float) for each in zip(*inputs, strict=True))
    found = np.empty(4 * len(points), np.float32)
    _propagate_pings(points, counts, sensors, variances, motions, found)
    return found.view(TPU)


class TpuModel:
    """Keeps the variances in step with the settings, the fix and the scans."""

    def __init__(self, settings: Settings) -> None:
        self._fix_sd_m = usual.FIX_SD_M[FixType.PLAIN]  # until the vehicle says otherwise
        self._conditions = TpuConditions(settings.vertical == "water")
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self._variances = self._variances_under(self._conditions)
        self.position_sd_m = self._position_sd_m(False)[0]  # the vehicle's, along one axis

    def set_conditions(self, timed: TimedScan, datum: Datum, vehicle: Vehicle) -> None:
        conditions = _conditions_of(timed, self._settings, datum, vehicle)
        if conditions != self._conditions:
            self._conditions = conditions
            self.configure(self._settings)

    def observe_fix(self, status: GpsStatus) -> None:
        if (fix_sd_m := _sd_of(status)) != self._fix_sd_m:
            self._fix_sd_m = fix_sd_m
            self.configure(self._settings)

    def inputs(self, motion: RecentMotion) -> TpuInputs:
        north, east, down = motion.velocity_ned
        speed = north * north + east * east
        return self._variances, (speed, down * down, motion.tilting, motion.turning)

    def of_points(
        self, points: Floats, sensor: Triple, motion: RecentMotion | None = None
    ) -> Records:
        """Returns the TPU of points that were all measured from one place."""
        inputs = self.inputs(motion or RecentMotion())
        return tpu_of_pings(points, np.array([len(points)]), np.array([sensor]), [inputs])

    def of_table(self, table: TableRows) -> Records:
        """Returns the TPU straight below a sounder whose fix and motion are unknown."""
        below = np.zeros((len(table.down_m), 3))
        variances = self._variances_under(TpuConditions(is_sonar=True))
        below[:, 2] = -np.nan_to_num(table.down_m) if table.are_depths else 0.0
        horizontal_m, vertical_m = usual.FIX_SD_M[FixType.PLAIN]
        by_fix = (
            horizontal_m,
            usual.WATER_SD_M if table.zero is VerticalReference.WATER else vertical_m,
        )
        variances[:2] = np.square(self._settings.position_sd_m or by_fix)
        found = np.empty(4 * len(below), np.float32)
        _propagate(below, 0.0, 0.0, 0.0, variances, 0.0, 0.0, 0.0, 0.0, found)
        return _with_stated(found.view(TPU), table)

    def _variances_under(self, conditions: TpuConditions) -> Floats:
        settings = self._settings
        profile = usual.ACCURACIES.get(settings.profile, usual.LIDAR)
        if conditions.is_sonar and profile is usual.LIDAR:
            profile = usual.SONAR
        noise_m, noise, scale = settings.range_sd or profile.range_sd
        if conditions.is_speed_guessed and not settings.range_sd:
            scale = usual.GUESSED_SPEED_SD_PERCENT
        if (beam_deg := settings.beam_sd_deg) is None:
            beam_deg = max(profile.beam_sd_deg, math.degrees(conditions.cone_rad) / usual.CONE_SDS)
            # On a slope the echo is from uphill, and short by up to what the cone's edge allows.
            scale = math.hypot(scale, 100 * (1 - math.cos(conditions.cone_rad / 2)) / 2)
        timing_ms = settings.timing_sd_ms
        timing_ms = usual.TIMING_SD_MS[settings.time] if timing_ms is None else timing_ms
        tilt, heading = map(math.radians, settings.attitude_sd_deg or profile.attitude_sd_deg)
        horizontal_m, vertical_m = self._position_sd_m(conditions.is_by_water)
        of_vehicle = horizontal_m, math.hypot(vertical_m, conditions.unfollowed_m)
        of_sensor = noise_m, noise / 100, scale / 100, math.radians(beam_deg)
        return np.square([*of_vehicle, *of_sensor, tilt, heading, timing_ms / 1000])

    def _position_sd_m(self, is_by_water: bool) -> tuple[float, float]:
        settings = self._settings
        if settings.position_sd_m:
            return settings.position_sd_m
        if settings.pose:
            return usual.FIXED_POSE_SD_M
        horizontal_m, vertical_m = usual.RELATIVE_SD_M if settings.is_relative else self._fix_sd_m
        return horizontal_m, usual.WATER_SD_M if is_by_water else vertical_m


@kernel
def _propagate_pings(
    points: Floats,
    counts: Integers,
    sensors: Floats,
    variances: Floats,
    motions: Floats,
    found: Heights,
) -> None:
    start = 0
    for ping in range(len(counts)):
        end, (x, y, z) = start + counts[ping], sensors[ping]
        speed, climb, tilting, turning = motions[ping]
        own, into = points[start:end], found[4 * start : 4 * end]
        _propagate(own, x, y, z, variances[ping], speed, climb, tilting, turning, into)
        start = end


@kernel
def _propagate(
    points: Floats,
    x: float,
    y: float,
    z: float,
    variances: Floats,
    speed: float,
    climb: float,
    tilting: float,
    turning: float,
    found: Heights,
) -> None:
    """Propagates to the first order. Each factor but the places is a variance or a square."""
    position, height, noise, share, scale, beam, tilt, heading, timing = variances
    position, height = position + timing * speed, height + timing * climb
    tilt, heading = tilt + timing * tilting, heading + timing * turning
    # The fixed noise of a range counts in full both ways, which spares a division.
    position += noise
    # Refraction makes a wrong sound speed count no less in the outer beams than at nadir.
    random = _f4(noise), _f4(share), _f4(beam)
    systematic = _f4(height), _f4(scale), _f4(tilt + scale)
    horizontal = _f4(position), _f4(tilt + beam), _f4(heading + share + scale)
    places = points.ravel()
    for point in range(len(points)):
        east_m, north_m = _f4(places[3 * point] - x), _f4(places[3 * point + 1] - y)
        down_m = _f4(z - places[3 * point + 2])
        down, out = down_m * down_m, east_m * east_m + north_m * north_m
        found[4 * point] = random[0] + random[1] * down + random[2] * out
        found[4 * point + 1] = systematic[0] + systematic[1] * down + systematic[2] * out
        found[4 * point + 2] = horizontal[0] + horizontal[1] * down + horizontal[2] * out
        found[4 * point + 3] = down_m
