"""Placing points that are in the sensor's frame, each by the pose at its instant."""

import math

import numpy as np

from ..events import Triple
from ..kernel import Bytes, Floats, fused_kernel, kernel
from ..navigation.rotations import matrices
from ..sensors import PointStatus, Scan

# Poses are blended between knots this close. At 180° a second that is 3 mm off at 100 m.
_KNOT_STEP_S = 0.005

Blend = tuple[float, ...]  # a row of one knot's transform, then its change up to the next knot


def knot_offsets(span_s: tuple[float, float]) -> Floats:
    first_s, last_s = span_s
    if not (steps := math.ceil((last_s - first_s) / _KNOT_STEP_S)):
        return np.array((first_s,))
    return first_s + np.arange(steps + 1.0) * ((last_s - first_s) / steps)


def sensor_to_grid(positions: Floats, attitudes: Floats, axes: Floats, mount: Floats) -> Floats:
    """One 3 × 4 transform for each pose of the body."""
    return _chain(positions, matrices(attitudes), axes, mount)


def place(scan: Scan, knots: Floats, span_s: tuple[float, float], edge_rad: float) -> Floats:
    """The kept points in the grid. `knots` are transforms spread evenly over the span."""
    points = _place(scan.xyz, scan.offsets_s, scan.statuses, knots, *_spacing(knots, span_s))
    if edge_rad:
        _lower(points, origins(scan, knots, span_s), edge_rad)
    return points


def origins(scan: Scan, knots: Floats, span_s: tuple[float, float]) -> Floats:
    """Where the sensor was for each kept point."""
    return _origins(scan.offsets_s, scan.statuses, knots, *_spacing(knots, span_s))


def _spacing(knots: Floats, span_s: tuple[float, float]) -> tuple[float, float]:
    """The first knot's time, and the knots a second."""
    first_s, last_s = span_s
    return first_s, (len(knots) - 1) / (last_s - first_s) if len(knots) > 1 else 0.0


@kernel
def _chain(positions: Floats, body_to_ned: Floats, axes: Floats, mount: Floats) -> Floats:
    transforms = np.empty((len(positions), 3, 4))
    for knot in range(len(positions)):
        for column in range(4):
            north = east = down = 0.0
            for axis in range(3):
                north += body_to_ned[knot, 0, axis] * mount[axis, column]
                east += body_to_ned[knot, 1, axis] * mount[axis, column]
                down += body_to_ned[knot, 2, axis] * mount[axis, column]
            transforms[knot, 0, column] = axes[0, 0] * east + axes[0, 1] * north
            transforms[knot, 1, column] = axes[1, 0] * east + axes[1, 1] * north
            transforms[knot, 2, column] = -down
        for axis in range(3):
            transforms[knot, axis, 3] += positions[knot, axis]
    return transforms


@fused_kernel
def _place(
    xyz: Floats,
    offsets_s: Floats,
    statuses: Bytes,
    knots: Floats,
    first_s: float,
    knots_per_s: float,
) -> Floats:
    placed, count = np.empty((len(xyz), 3)), np.uint64(0)
    knot, (to_x, to_y, to_height) = 0.0, _stretch(knots, 0)
    for point in range(len(xyz)):
        if statuses[point] != PointStatus.KEPT.value:
            continue
        along = (offsets_s[point] - first_s) * knots_per_s
        if not 0 <= along - knot < 1:
            knot = float(max(min(int(along), len(knots) - 1), 0))
            to_x, to_y, to_height = _stretch(knots, int(knot))
        share, sensed = along - knot, (xyz[point, 0], xyz[point, 1], xyz[point, 2])
        x, y = _blended(to_x, share, sensed), _blended(to_y, share, sensed)
        height = _blended(to_height, share, sensed)
        if math.isnan(x + height):
            statuses[point] = PointStatus.NO_POSE.value
        else:
            placed[count, 0], placed[count, 1], placed[count, 2] = x, y, height
            count += np.uint64(1)
    return placed[:count]


@kernel
def _origins(
    offsets_s: Floats, statuses: Bytes, knots: Floats, first_s: float, knots_per_s: float
) -> Floats:
    places, count, last = np.empty((len(statuses), 3)), 0, len(knots) - 1
    for point in range(len(statuses)):
        if statuses[point] == PointStatus.KEPT.value:
            along = (offsets_s[point] - first_s) * knots_per_s
            knot = max(min(int(along), last), 0)
            for axis in range(3):
                before, after = knots[knot, axis, 3], knots[min(knot + 1, last), axis, 3]
                places[count, axis] = before + (after - before) * (along - knot)
            count += 1
    return places[:count]


@kernel
def _stretch(knots: Floats, knot: int) -> tuple[Blend, Blend, Blend]:
    """From one knot to the next, as plain numbers that stay in registers."""
    after = min(knot + 1, len(knots) - 1)
    return (
        _blend(knots, knot, after, 0),
        _blend(knots, knot, after, 1),
        _blend(knots, knot, after, 2),
    )


@kernel
def _blend(knots: Floats, knot: int, after: int, axis: int) -> Blend:
    a, b = knots[knot, axis], knots[after, axis]
    return a[0], a[1], a[2], a[3], b[0] - a[0], b[1] - a[1], b[2] - a[2], b[3] - a[3]


@fused_kernel
def _blended(blend: Blend, share: float, sensed: Triple) -> float:
    x, y, z = sensed
    start = blend[0] * x + blend[1] * y + blend[2] * z + blend[3]
    return start + (blend[4] * x + blend[5] * y + blend[6] * z + blend[7]) * share


@kernel
def _lower(points: Floats, sensors: Floats, edge_rad: float) -> None:
    """Swing each point towards the vertical under the sensor."""
    for at in range(len(points)):
        x, y = points[at, 0] - sensors[at, 0], points[at, 1] - sensors[at, 1]
        out, down = math.hypot(x, y), sensors[at, 2] - points[at, 2]
        if out > 0 and down > 0:
            distance, tilt = math.hypot(out, down), max(math.atan2(out, down) - edge_rad, 0.0)
            inward = 1 - distance * math.sin(tilt) / out
            points[at, 0] -= x * inward
            points[at, 1] -= y * inward
            points[at, 2] += down - distance * math.cos(tilt)
