"""Placing points that are in the sensor's frame, each with the pose of its own instant."""

import math

import numpy as np

from ..kernel import Bytes, Floats, kernel
from ..sensors import Scan, Verdict
from .rotations import matrices

# Poses are blended between knots this close. At 180° a second that is 3 mm off at 100 m.
_KNOT_STEP_S = 0.005


def knot_offsets(span_s: tuple[float, float]) -> Floats:
    first_s, last_s = span_s
    return np.linspace(first_s, last_s, 1 + math.ceil((last_s - first_s) / _KNOT_STEP_S))


def sensor_to_grid(positions: Floats, attitudes: Floats, axes: Floats, mount: Floats) -> Floats:
    """One 3 × 4 transform for each pose of the body."""
    (x_east, x_north), (y_east, y_north) = axes
    ned_to_grid = np.array([[x_north, x_east, 0], [y_north, y_east, 0], [0, 0, -1.0]])
    transforms = np.ascontiguousarray(ned_to_grid @ matrices(attitudes) @ mount)
    transforms[:, :, 3] += positions
    return transforms


def place(scan: Scan, knots: Floats, span_s: tuple[float, float], edge_rad: float) -> Floats:
    """The kept points in the grid. `knots` are transforms spread evenly over the span."""
    first_s, last_s = span_s
    knots_per_s = (len(knots) - 1) / (last_s - first_s) if len(knots) > 1 else 0.0
    return _place(scan.xyz, scan.offsets_s, scan.verdicts, knots, first_s, knots_per_s, edge_rad)


def origins(scan: Scan, knots: Floats, span_s: tuple[float, float]) -> Floats:
    """Where the sensor was for each kept point."""
    offsets_s, knots_s = scan.offsets_s[scan.verdicts == Verdict.KEPT], knot_offsets(span_s)
    if len(knots) == 1:
        return np.tile(knots[0, :, 3], (len(offsets_s), 1))
    return np.column_stack([np.interp(offsets_s, knots_s, axis) for axis in knots[:, :, 3].T])


@kernel
def _place(
    xyz: Floats,
    offsets_s: Floats,
    verdicts: Bytes,
    knots: Floats,
    first_s: float,
    knots_per_s: float,
    edge_rad: float,
) -> Floats:
    placed, count = np.empty((len(xyz), 3)), 0
    for point in range(len(xyz)):
        if verdicts[point] != Verdict.KEPT.value:
            continue
        along = (offsets_s[point] - first_s) * knots_per_s
        a = min(int(along), len(knots) - 1)
        b = min(a + 1, len(knots) - 1)
        x, y, z = xyz[point, 0], xyz[point, 1], xyz[point, 2]
        for axis in range(3):
            one, two = knots[a, axis], knots[b, axis]
            before = one[0] * x + one[1] * y + one[2] * z + one[3]
            after = two[0] * x + two[1] * y + two[2] * z + two[3]
            placed[count, axis] = before + (after - before) * (along - a)
        if edge_rad:
            _lower(placed[count], knots[a, :, 3], knots[b, :, 3], along - a, edge_rad)
        if math.isnan(placed[count, 0] + placed[count, 2]):
            verdicts[point] = Verdict.NO_POSE.value
        else:
            count += 1
    return placed[:count]


@kernel
def _lower(point: Floats, before: Floats, after: Floats, share: float, edge_rad: float) -> None:
    """Swing a point towards the vertical under the sensor, which is between two places."""
    x = point[0] - before[0] - (after[0] - before[0]) * share
    y = point[1] - before[1] - (after[1] - before[1]) * share
    down = before[2] + (after[2] - before[2]) * share - point[2]
    out = math.hypot(x, y)
    if out > 0 and down > 0:
        distance, tilt = math.hypot(out, down), max(math.atan2(out, down) - edge_rad, 0.0)
        inward = 1 - distance * math.sin(tilt) / out
        point[0] -= x * inward
        point[1] -= y * inward
        point[2] += down - distance * math.cos(tilt)
