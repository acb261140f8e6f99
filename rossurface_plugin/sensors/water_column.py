"""A sonar's filter: it tells what hangs in the water from what stands on the bed.

The median of nine alone passes a run of bubbles, and drops an object that few beams hit. Here
earlier pings say how far off the bed is, and a run of returns is judged by its size in metres.
"""

import math
import statistics
from collections import deque

import numpy as np

from ..kernel import Bytes, Floats, Integers, kernel
from .scan import Scan, Verdict
from .spikes import LEAST_TOLERANCE_M, TOLERANCE_SHARE, mark_spikes

_MEMORY_S, _MOST_PINGS = 5.0, 50
_CONTEXT = 12  # pings of a sweep's last messages that the next is judged with
_AERATED_M, _AERATED_SHARE = 5.5, 0.6  # bubbles are nearer than this, and this share of the bed
_BRIDGED = 2  # stray returns that do not break a run
_SOLID_BEAMS, _SOLID_M, _SOLID_BEND_M = 9, 1.0, 0.11
_LEAST_ASPECT = 0.25  # an object's width, over how far it stands out

Tolerance = tuple[float, float]  # kernels are handed it, as they may use no other file's constant


class WaterColumn:
    def __init__(self) -> None:
        self._typical: deque[tuple[float, float]] = deque(maxlen=_MOST_PINGS)  # arrival, range
        self._tail: Floats = np.empty((0, 3))
        self._next_rad = math.nan

    def mark(self, scan: Scan, ranges: Floats, arrival_s: float) -> bool:
        """As `mark_spikes`."""
        if scan.rings is not None or scan.cone_rad is not None:
            return mark_spikes(scan, ranges)
        usable = scan.verdicts == Verdict.KEPT
        if self._typical and not 0 <= arrival_s - self._typical[-1][0] <= _MEMORY_S:
            self._typical.clear()
            self._next_rad = math.nan
        while self._typical and arrival_s - self._typical[0][0] > _MEMORY_S:
            self._typical.popleft()
        if usable.any():
            self._typical.append((arrival_s, float(np.median(ranges[usable]))))

        row = self._with_earlier_pings(scan, usable)
        row_ranges, tolerance = (
            np.linalg.norm(row.xyz, axis=1),
            (LEAST_TOLERANCE_M, TOLERANCE_SHARE),
        )
        bed_m = statistics.median_high(range_m for _, range_m in self._typical or [(0, 0.0)])
        near_m = min(_AERATED_M, _AERATED_SHARE * bed_m)
        _mark_bubbles(row.xyz, row_ranges, _kept(row), near_m, tolerance, row.verdicts)
        beams = _kept(row)
        if not mark_spikes(row, row_ranges) and not scan.is_fan:
            return False
        _judge_runs(row.xyz, row_ranges, beams, tolerance, row.verdicts)
        scan.verdicts[usable] = row.verdicts[-len(usable) :][usable]
        return True

    def _with_earlier_pings(self, scan: Scan, usable: Bytes) -> Scan:
        """A sector sonar's sweep comes in pieces, each of which starts where the last ended."""
        xyz = np.where(usable[:, None], scan.xyz, np.nan)
        if scan.fan_rad:
            first, step = scan.fan_rad
            is_a_circle = abs(step) * (len(xyz) + 3) > math.tau
            gap = abs(math.remainder(first - self._next_rad, math.tau))
            if gap <= 2.5 * abs(step) and not is_a_circle:  # a head that turns back is 2 steps off
                xyz = np.concatenate([self._tail, xyz])
            self._tail, self._next_rad = xyz[-_CONTEXT:], first + step * len(usable)
        row = Scan.of(scan.frame_id, scan.stamp_s, xyz, fan_rad=scan.fan_rad)
        row.verdicts[np.isnan(xyz[:, 0])] = Verdict.INVALID
        return row


def _kept(scan: Scan) -> Integers:
    return np.flatnonzero(scan.verdicts == Verdict.KEPT)


@kernel
def _joins(one: float, other: float, tolerance: Tolerance) -> bool:
    return abs(one - other) <= max(tolerance[0], tolerance[1] * min(one, other))


@kernel
def _angle(xyz: Floats, ranges: Floats, one: int, other: int) -> float:
    cosine = 0.0
    for axis in range(3):
        cosine += xyz[one, axis] * xyz[other, axis]
    return math.acos(max(min(cosine / (ranges[one] * ranges[other]), 1.0), -1.0))


@kernel
def _mark_bubbles(
    xyz: Floats,
    ranges: Floats,
    beams: Integers,
    near_m: float,
    tolerance: Tolerance,
    verdicts: Bytes,
) -> None:
    """A near return stays if it is part of a solid face, or is joined to one or to the bed."""
    stays = ranges[beams] >= near_m
    first, bends = 0, 0.0
    for at in range(1, len(beams) + 1):
        if at < len(beams) and _joins(ranges[beams[at - 1]], ranges[beams[at]], tolerance):
            if at - first >= 2:
                bends += abs(ranges[beams[at]] - 2 * ranges[beams[at - 1]] + ranges[beams[at - 2]])
            continue
        # Bubbles are ragged, and let some beams through.
        count = at - first
        if count >= _SOLID_BEAMS and bends < _SOLID_BEND_M * (count - 2):
            across = _angle(xyz, ranges, beams[first], beams[at - 1])
            if across * ranges[beams[first + count // 2]] >= _SOLID_M:
                stays[first:at] = True
        first, bends = at, 0.0
    for side in (1, -1):
        for step in range(len(beams)):
            at = step if side > 0 else len(beams) - 1 - step
            for back in range(1, min(step, 1 + _BRIDGED) + 1):
                other = at - side * back
                if stays[other] and ranges[beams[other]] < 2 * near_m:
                    stays[at] |= _joins(ranges[beams[at]], ranges[beams[other]], tolerance)
    for at in range(len(beams)):
        if not stays[at]:
            verdicts[beams[at]] = Verdict.SPIKE.value


@kernel
def _judge_runs(
    xyz: Floats, ranges: Floats, beams: Integers, tolerance: Tolerance, verdicts: Bytes
) -> None:
    """Beams that agree on something in front of the bed are an object, or if it is slim a fish."""
    first = 0
    for end in range(1, len(beams) + 1):
        if end < len(beams) and _joins(ranges[beams[end - 1]], ranges[beams[end]], tolerance):
            continue
        start, last, begin, first = beams[first], beams[end - 1], first, end
        # The ping that would agree with a message's last is yet to come: assume that it will.
        is_cut_off = begin == len(beams) - 1 and ranges[start] > _AERATED_M
        if (end - begin < 2 and not is_cut_off) or end - begin == len(beams):
            continue
        before = ranges[beams[begin - 1]] - ranges[start] if begin else np.inf
        after = ranges[beams[end]] - ranges[last] if end < len(beams) else np.inf
        if min(before, after) <= 0:
            continue
        other = beams[begin - 1] if is_cut_off else start
        across = _angle(xyz, ranges, other, last) / (last - other) * max(last - start + 1, 2)
        width_m = across * (ranges[start] + ranges[last]) / 2 + abs(ranges[start] - ranges[last])
        is_solid = width_m >= _SOLID_M and not is_cut_off
        if is_solid or width_m >= _LEAST_ASPECT * min(before, after):
            verdicts[beams[begin:end]] = Verdict.KEPT.value
        elif max(before, after) < np.inf:  # at the scan's edge, there is no telling its width
            verdicts[beams[begin:end]] = Verdict.SPIKE.value
