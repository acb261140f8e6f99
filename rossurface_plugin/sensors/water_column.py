"""A sonar's filter: it tells what hangs in the water from what stands on the bed.

The median of nine alone passes a run of bubbles, and drops an object that few beams hit. Here
earlier pings say how far off the bed is, and a run of returns is judged by its size in metres.
"""

import math
from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..kernel import Bytes, Floats, Integers, kernel
from .dropped_shoals import note_dropped_shoals
from .scan import PointStatus, Scan
from .spikes import (
    LEAST_TOLERANCE_M,
    TOLERANCE_SHARE,
    kept_beams,
    mark_row,
    mark_spikes,
    median_range,
)

_MEMORY_S, _MOST_PINGS = 5.0, 50
_CONTEXT = 12  # pings of a sweep's last messages that the next is judged with
_AERATED_M, _AERATED_SHARE = 5.5, 0.6  # bubbles are nearer than this, and this share of the bed
_BRIDGED = 2  # stray returns that do not break a run
_SOLID_BEAMS, _SOLID_M, _SOLID_BEND_M = 9, 1.0, 0.11
_LEAST_ASPECT = 0.25  # an object's width, over how far it stands out

Row = tuple[Floats, Floats, Bytes]  # each beam's point, range and verdict


class WaterColumn:
    def __init__(self) -> None:
        self._arrivals_s: deque[float] = deque(maxlen=_MOST_PINGS)
        self._typical_m: deque[float] = deque(maxlen=_MOST_PINGS)  # each of these pings' range
        self._tail: Row | None = None
        self._next_rad = math.nan

    def mark(self, scan: Scan, ranges: Floats, arrival_s: float) -> bool:
        """Flags the spikes, and returns what `mark_spikes` does."""
        if scan.rings is not None or scan.cone_rad is not None:
            if is_judged := mark_spikes(scan, ranges):
                note_dropped_shoals(scan, ranges, scan.statuses, 0.0, _AERATED_M)
            return is_judged
        bed_m = self._bed_m(_typical_range_m(ranges, scan.statuses), arrival_s)
        near_m = min(_AERATED_M, _AERATED_SHARE * bed_m)
        xyz, ranges, statuses = self._with_earlier_pings(scan, ranges)
        is_judged, has_spikes = _mark_row(xyz, ranges, statuses, near_m, scan.is_fan, scan.statuses)
        if has_spikes:
            note_dropped_shoals(scan, ranges, statuses, bed_m, near_m)
        return is_judged

    def _bed_m(self, range_m: float, arrival_s: float) -> float:
        arrivals_s, typical_m = self._arrivals_s, self._typical_m
        has_break = bool(arrivals_s) and not 0 <= arrival_s - arrivals_s[-1] <= _MEMORY_S
        if has_break:
            self._next_rad = math.nan
        while arrivals_s and (has_break or arrival_s - arrivals_s[0] > _MEMORY_S):
            del arrivals_s[0], typical_m[0]
        if range_m:
            arrivals_s.append(arrival_s)
            typical_m.append(range_m)
        return sorted(typical_m)[len(typical_m) // 2] if typical_m else 0.0

    def _with_earlier_pings(self, scan: Scan, ranges: Floats) -> Row:
        """A sector sonar's sweep comes in pieces, each of which starts where the last ended."""
        xyz, statuses = scan.xyz, scan.statuses.copy()
        if scan.fan_rad:
            first, step = scan.fan_rad
            is_a_circle = abs(step) * (len(xyz) + 3) > math.tau
            gap = abs(math.remainder(first - self._next_rad, math.tau))
            # A head that turns back is 2 steps off.
            if self._tail and gap <= 2.5 * abs(step) and not is_a_circle:
                pairs: Iterable[Any] = zip(self._tail, (xyz, ranges, statuses), strict=True)
                xyz, ranges, statuses = (np.concatenate(pair) for pair in pairs)
            self._tail = xyz[-_CONTEXT:], ranges[-_CONTEXT:], statuses[-_CONTEXT:].copy()
            self._next_rad = first + step * len(scan.xyz)
        return xyz, ranges, statuses


@kernel
def _typical_range_m(ranges: Floats, statuses: Bytes) -> float:
    """Returns 0 if no beam is kept."""
    beams = kept_beams(statuses)
    return median_range(ranges, beams) if len(beams) else 0.0


@kernel
def _mark_row(
    xyz: Floats, ranges: Floats, statuses: Bytes, near_m: float, is_fan: bool, own: Bytes
) -> tuple[bool, bool]:
    """Copies the last statuses to `own`, if they could be judged. Also tells if any is a spike."""
    beams = kept_beams(statuses)
    if _mark_bubbles(xyz, ranges, beams, near_m, statuses):
        beams = kept_beams(statuses)
    if not mark_row(ranges, statuses, is_fan) and not is_fan:
        return False, False
    _judge_runs(xyz, ranges, beams, statuses)
    last, has_spikes = statuses[len(statuses) - len(own) :], False
    for beam in range(len(own)):
        own[beam] = last[beam]
        has_spikes |= last[beam] == PointStatus.SPIKE.value
    return True, has_spikes


@kernel
def _joins(one: float, other: float) -> bool:
    return abs(one - other) <= max(LEAST_TOLERANCE_M, TOLERANCE_SHARE * min(one, other))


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
    statuses: Bytes,
) -> bool:
    """A near return stays if it is part of a solid face, or is joined to one or to the bed.

    Returns whether any return is near.
    """
    is_any_near = False
    for beam in range(len(ranges)):
        is_any_near |= (statuses[beam] == PointStatus.KEPT.value) & (ranges[beam] < near_m)
    if not is_any_near:
        return False
    stays = np.empty(len(beams), np.bool_)
    for at in range(len(beams)):
        stays[at] = ranges[beams[at]] >= near_m
    first, bends = 0, 0.0
    for at in range(1, len(beams) + 1):
        if at < len(beams) and _joins(ranges[beams[at - 1]], ranges[beams[at]]):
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
            for back in range(1, 0 if stays[at] else min(step, 1 + _BRIDGED) + 1):
                other = at - side * back
                if stays[other] and ranges[beams[other]] < 2 * near_m:
                    stays[at] |= _joins(ranges[beams[at]], ranges[beams[other]])
    for at in range(len(beams)):
        if not stays[at]:
            statuses[beams[at]] = PointStatus.SPIKE.value
    return True


@kernel
def _judge_runs(xyz: Floats, ranges: Floats, beams: Integers, statuses: Bytes) -> None:
    """Beams that agree in front of the bed are an object, or a fish if the run is slim."""
    first = 0
    for end in range(1, len(beams) + 1):
        if end < len(beams) and _joins(ranges[beams[end - 1]], ranges[beams[end]]):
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
            verdict = PointStatus.KEPT.value
        elif max(before, after) < np.inf:
            verdict = PointStatus.SPIKE.value
        else:  # at the scan's edge, there is no telling its width
            continue
        for beam in beams[begin:end]:
            statuses[beam] = verdict
