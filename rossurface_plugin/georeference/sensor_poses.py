"""Where the sensor is and how it is turned, from the vehicle's trajectory and the mount."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ..events import Triple
from ..kernel import Floats, Integers, kernel
from ..navigation.mounts import whole_mount
from ..navigation.rotations import sensor_to_body
from ..navigation.timing import TimedScan
from ..navigation.trajectory import Trajectory, TrajectoryExcerpt
from ..settings import SettingsInForce
from . import sensor_points
from .fixed_pose import FixedPose
from .navigation_corrections import NavigationCorrections, deviate


class PosedScan(NamedTuple):
    """A scan with all that was known of the vehicle when it was due.

    So it can be placed later, together with others, and its soundings are the same.
    """

    timed: TimedScan
    stamp_s: float  # the autopilot's uptime at the message's stamp
    clock_rate: float
    track: TrajectoryExcerpt
    height: tuple[float, float]  # the gain and the offset, from the autopilot's altitude
    axes: Floats
    vehicle: Triple
    water_m: float
    utc_ahead_s: float


class SensorPoses:
    """Each pose is a 3 × 4 transform from the sensor's frame to the grid."""

    def __init__(
        self, settings: SettingsInForce, corrections: NavigationCorrections, fixed: FixedPose | None
    ) -> None:
        self._corrections, self._fixed = corrections, fixed
        self._is_stabilised = settings.stabilised == "on"
        self._mount = sensor_to_body(whole_mount(settings), settings.lever_frd)
        self._mount[:, :3] = corrections.turn @ self._mount[:, :3]
        deviation_deg = np.add(settings.deviation_deg, corrections.deviation_deg)
        self._deviation_rad = np.radians(deviation_deg) if deviation_deg.any() else None

    def knots(self, trajectory: Trajectory, scans: Sequence[PosedScan]) -> list[Floats]:
        """Returns the sensor's transforms over each scan."""
        of_scans = np.array([(*e.timed.span_s, e.stamp_s, *e.height) for e in scans], float)
        offsets_s, uptimes_s, counts = sensor_points.knot_times(of_scans)
        tracks = [each.track for each in scans]
        knots = self._transforms(trajectory, tracks, uptimes_s, counts, of_scans, scans[0].axes)
        if self._corrections.drift:
            ties = [(e.timed.ground_s, e.timed.offset_s, e.clock_rate) for e in scans]
            ground_s, tied_s, rates = np.repeat(ties, counts, axis=0).T
            knots[:, :, 3] += self._corrections.shifts_m(ground_s + (offsets_s - tied_s) / rates)
        return [knots[start:end] for start, end in pairwise(accumulate(counts.tolist(), initial=0))]

    def at(
        self,
        trajectory: Trajectory,
        uptimes_s: Floats,
        height: tuple[float, float],
        has_heave: bool,
        axes: Floats,
    ) -> Floats:
        """Returns the poses at recent times, by what is known now."""
        track = trajectory.excerpt(uptimes_s[0], uptimes_s[-1], has_heave)
        counts = np.array([len(uptimes_s)])
        return self._transforms(
            trajectory, [track], uptimes_s, counts, np.array([height], float), axes
        )

    def _transforms(
        self,
        trajectory: Trajectory,
        tracks: Sequence[TrajectoryExcerpt],
        uptimes_s: Floats,
        counts: Integers,
        heights: Floats,
        axes: Floats,
    ) -> Floats:
        """Each track's row of `heights` ends with the gain and the offset of its altitudes."""
        positions, attitudes, heaves_m = trajectory.read(tracks, uptimes_s, counts)
        if self._fixed:
            positions[:], attitudes[:] = self._fixed.pose()
        _to_heights(positions, counts, heights, heaves_m)
        transforms = sensor_points.sensor_to_grid(positions, attitudes, axes, self._mount)
        if self._is_stabilised:
            sensor_points.stabilise(transforms, attitudes, axes, self._mount)
        if self._deviation_rad is not None and not self._fixed:
            deviate(transforms, positions, self._mount[0, :3].copy(), self._deviation_rad)
        return transforms


@kernel
def _to_heights(positions: Floats, counts: Integers, heights: Floats, heaves_m: Floats) -> None:
    start = 0
    for track in range(len(counts)):
        gain, lift_m = heights[track, -2], heights[track, -1]
        for at in range(start, start + counts[track]):
            heave_m = heaves_m[at] if len(heaves_m) else 0.0
            positions[at, 2] = gain * positions[at, 2] + lift_m + heave_m
        start += counts[track]
