"""Georeferences and deskews points in the sensor's frame, each by the pose at its own time."""

import math

import numpy as np

from ..events import Triple
from ..kernel import Bytes, Floats, Integers, fused_kernel, inlined_kernel, kernel
from ..navigation import TimedScan
from ..navigation.rotations import matrices
from ..sensors import PointStatus

# Poses are blended between knots this close. At 180° a second that is 3 mm off at 100 m.
_KNOT_STEP_S = 0.005
_RUN_STEP = 32  # points whose times are tested together

Blend = tuple[float, ...]  # a row of one knot's transform, then its change up to the next knot


@kernel
def knot_times(scans: Floats) -> tuple[Floats, Floats, Integers]:
    """Each scan's row begins with its first and last offset, and the uptime of its stamp.

    Returns the offsets and the uptimes of all their knots, and how many each scan has.
    """
    counts = np.empty(len(scans), np.int64)
    for scan in range(len(scans)):
        counts[scan] = math.ceil((scans[scan, 1] - scans[scan, 0]) / _KNOT_STEP_S) + 1
    offsets_s, uptimes_s, at = np.empty(counts.sum()), np.empty(counts.sum()), 0
    for scan in range(len(scans)):
        step_s = (scans[scan, 1] - scans[scan, 0]) / max(counts[scan] - 1, 1)
        for knot in range(counts[scan]):
            offsets_s[at + knot] = scans[scan, 0] + knot * step_s
            uptimes_s[at + knot] = scans[scan, 2] + offsets_s[at + knot]
        at += counts[scan]
    return offsets_s, uptimes_s, counts


def sensor_to_grid(positions: Floats, attitudes: Floats, axes: Floats, mount: Floats) -> Floats:
    """Returns one 3 × 4 transform for each pose of the body."""
    return _chain(positions, matrices(attitudes), axes, mount)


def place(timed: TimedScan, knots: Floats, ends: Floats) -> None:
    """Fills in each beam's end in the grid. `knots` are transforms, evenly spread over the scan."""
    scan, spacing = timed.scan, knot_spacing(knots, timed.span_s)
    _place(scan.xyz, scan.offsets_s, scan.statuses, knots, *spacing, ends)


def origins(timed: TimedScan, knots: Floats) -> Floats:
    """Returns where the sensor was for each beam."""
    return _origins(timed.scan.offsets_s, knots, *knot_spacing(knots, timed.span_s))


def knot_spacing(knots: Floats, span_s: tuple[float, float]) -> tuple[float, float]:
    """Returns the first knot's time, and the number of knots in a second."""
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
    placed: Floats,
) -> None:
    start, last = 0, len(knots) - 1.0
    while start < len(xyz):
        along = (offsets_s[start] - first_s) * knots_per_s
        knot = min(np.floor(along), last) if along > 0 else 0.0
        end = start + 1 + _count_between(offsets_s[start + 1 :], first_s, knots_per_s, knot)
        run = xyz[start:end], offsets_s[start:end], statuses[start:end], placed[start:end]
        _place_run(*run, _stretch(knots, int(knot)), first_s, knots_per_s, knot)
        start = end


@inlined_kernel
def _count_between(offsets_s: Floats, first_s: float, knots_per_s: float, knot: float) -> int:
    """Returns how many of the first points lie between this knot and the next, or have no time."""
    count = 0
    for size in (_RUN_STEP, 1):
        while count + size <= len(offsets_s):
            some_s, outside = offsets_s[count : count + size], 0
            for at in range(len(some_s)):
                along = (some_s[at] - first_s) * knots_per_s
                outside += (along < knot) | (along >= knot + 1)
            if outside:
                break
            count += size
    return count


@fused_kernel
def _place_run(
    xyz: Floats,
    offsets_s: Floats,
    statuses: Bytes,
    placed: Floats,
    blends: tuple[Blend, Blend, Blend],
    first_s: float,
    knots_per_s: float,
    knot: float,
) -> None:
    """It has no branch, so that it runs as SIMD."""
    sensed, found = xyz.reshape(-1), placed.reshape(-1)
    for point in range(len(xyz)):
        share, status = (offsets_s[point] - first_s) * knots_per_s - knot, statuses[point]
        beam = sensed[3 * point], sensed[3 * point + 1], sensed[3 * point + 2]
        x, y = _blended(blends[0], share, beam), _blended(blends[1], share, beam)
        height = _blended(blends[2], share, beam)
        is_lost = math.isnan(x + height) | (status == PointStatus.INVALID.value)
        is_lost |= status == PointStatus.NOT_SAMPLED.value
        blank = np.nan if is_lost else 0.0
        found[3 * point], found[3 * point + 1] = x + blank, y + blank
        found[3 * point + 2] = height + blank
        statuses[point] = PointStatus.NO_POSE.value if is_lost & (status == 0) else status


@kernel
def _origins(offsets_s: Floats, knots: Floats, first_s: float, knots_per_s: float) -> Floats:
    places, last = np.empty((len(offsets_s), 3)), len(knots) - 1
    for point in range(len(offsets_s)):
        along = (offsets_s[point] - first_s) * knots_per_s
        knot = min(int(along), last) if along > 0 else 0
        for axis in range(3):
            before, after = knots[knot, axis, 3], knots[min(knot + 1, last), axis, 3]
            places[point, axis] = before + (after - before) * (along - knot)
    return places


@kernel
def _stretch(knots: Floats, knot: int) -> tuple[Blend, Blend, Blend]:
    """Returns the blend from one knot to the next, as plain numbers that stay in registers."""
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
    start = blend[3] + blend[0] * x + blend[1] * y + blend[2] * z
    return start + (blend[7] + blend[4] * x + blend[5] * y + blend[6] * z) * share


@kernel
def lower(points: Floats, sensors: Floats, edge_rad: float) -> None:
    """Swings each point towards the vertical under the sensor."""
    for at in range(len(points)):
        x, y = points[at, 0] - sensors[at, 0], points[at, 1] - sensors[at, 1]
        out, down = math.hypot(x, y), sensors[at, 2] - points[at, 2]
        if out > 0 and down > 0:
            distance, tilt = math.hypot(out, down), max(math.atan2(out, down) - edge_rad, 0.0)
            inward = 1 - distance * math.sin(tilt) / out
            points[at, 0] -= x * inward
            points[at, 1] -= y * inward
            points[at, 2] += down - distance * math.cos(tilt)


@kernel
def stabilise(transforms: Floats, attitudes: Floats, axes: Floats, mount: Floats) -> None:
    """Turns a sensor on a gimbal by the heading alone. Roll and pitch only move its lever arm."""
    for knot in range(len(transforms)):
        w, x, y, z = attitudes[knot, 0], attitudes[knot, 1], attitudes[knot, 2], attitudes[knot, 3]
        yaw = math.atan2(2 * (x * y + w * z), w * w + x * x - y * y - z * z)
        for column in range(3):
            north = math.cos(yaw) * mount[0, column] - math.sin(yaw) * mount[1, column]
            east = math.sin(yaw) * mount[0, column] + math.cos(yaw) * mount[1, column]
            transforms[knot, 0, column] = axes[0, 0] * east + axes[0, 1] * north
            transforms[knot, 1, column] = axes[1, 0] * east + axes[1, 1] * north
            transforms[knot, 2, column] = -mount[2, column]
