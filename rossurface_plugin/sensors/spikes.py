"""The spike filter. Along an ordered scan, real ground is continuous except at a few edges."""

from typing import Any

import numpy as np

from ..kernel import Bytes, Floats, Heights, Integers, kernel
from .scan import PointStatus, Scan

_WINDOW = 9
_HALF = _WINDOW // 2
LEAST_TOLERANCE_M = 0.5
TOLERANCE_SHARE = 0.08
# The median step of shuffled ranges is about 0.7 of their interquartile range.
_ORDERED_STEP_SHARE = 0.35
_PROBES = 256


def mark_spikes(scan: Scan, ranges: Floats) -> bool:
    """Flags the spikes. Returns False if the scan has no order to judge them by."""
    if scan.rings is None:
        return mark_row(ranges, scan.statuses, scan.is_fan)
    beams = kept_beams(scan.statuses)
    rings = scan.rings[beams]
    if (rings[1:] < rings[:-1]).any():
        order = np.argsort(rings, kind="stable")
        beams, rings = beams[order], rings[order]
    ends = np.append(np.flatnonzero(rings[1:] != rings[:-1]) + 1, len(beams))
    return _mark_rows(ranges, beams, ends, scan.statuses, scan.is_fan)


@kernel
def mark_row(ranges: Floats, statuses: Bytes, is_fan: bool) -> bool:
    """Does the same as `mark_spikes`, for a scan whose beams are all in one row."""
    beams = kept_beams(statuses)
    return _mark_rows(ranges, beams, np.full(1, len(beams)), statuses, is_fan)


@kernel
def kept_beams(statuses: Bytes) -> Integers:
    beams, count = np.empty(len(statuses), np.int64), np.uint64(0)
    for beam in range(len(statuses)):
        beams[count] = beam
        count += np.uint64(statuses[beam] == PointStatus.KEPT.value)
    return beams[:count]


@kernel
def median_range(ranges: Floats, beams: Integers) -> float:
    return _median(_gathered(ranges, beams, np.empty(len(beams))))


@kernel
def _gathered(ranges: Floats, beams: Integers, row: Any) -> Any:
    for at in range(len(beams)):
        row[at] = ranges[np.uint64(beams[at])]
    return row


@kernel
def _tolerance(distance: float) -> float:
    return max(LEAST_TOLERANCE_M, TOLERANCE_SHARE * distance)


@kernel
def ranked(values: Floats, rank: int) -> float:
    """Finds a rank by Hoare's selection, which leaves the lesser values before it.

    numpy's own selection takes seconds to compile.
    """
    low, high = 0, len(values) - 1
    while low < high:
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while pivot < values[right]:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = left if right < rank else low, right if rank < left else high
    return values[rank]


@kernel
def _median(values: Floats) -> float:
    upper = lower = ranked(values, len(values) // 2)
    if len(values) % 2 == 0:
        lower = values[0]
        for at in range(len(values) // 2):
            lower = max(lower, values[at])
    return (lower + upper) / 2


@kernel
def _is_ordered(row: Heights, is_fan: bool) -> bool:
    count = min(_PROBES, len(row) - 1)
    steps, probes, stride = np.empty(count), np.empty(count), (len(row) - 1) / count
    smooth = 0
    for probe in range(count):
        at = int(probe * stride)
        probes[probe], steps[probe] = row[at], abs(row[at + 1] - row[at])
        smooth += steps[probe] < LEAST_TOLERANCE_M / 4
    if is_fan and 2 * smooth > count:  # the usual case of the next test, which needs no median
        return True
    step = _median(steps)
    # A narrow fan over level ground has no spread to compare with, yet it is in order.
    if is_fan and step < _tolerance(_median(probes)) / 4:
        return True
    spread = ranked(probes, count * 3 // 4) - ranked(probes[: count * 3 // 4], count // 4)
    return step < _ORDERED_STEP_SHARE * spread


@kernel
def _is_in_long_run(row: Heights, at: int) -> bool:
    """A smooth run of five beams is ground, even where a slope puts the median far off."""
    length = 1
    for side in (-1, 1):
        here = at
        while length <= _HALF and 0 <= here + side < len(row):
            if abs(row[here + side] - row[here]) > _tolerance(row[here]):
                break
            here, length = here + side, length + 1
    return length > _HALF


@kernel
def _mark_rows(
    ranges: Floats, beams: Integers, ends: Integers, statuses: Bytes, is_fan: bool
) -> bool:
    rows, start = _gathered(ranges, beams, np.empty(len(beams), np.float32)), 0
    if len(rows) < _WINDOW or not _is_ordered(rows, is_fan):
        return False
    for end in ends:
        if end - start >= _WINDOW:
            row, own = rows[start:end], beams[start:end]
            _mark_middle(row, own, statuses)
            _mark_end(row[:_WINDOW], own[:_WINDOW], 0, statuses)
            _mark_end(row[-_WINDOW:], own[-_WINDOW:], _HALF + 1, statuses)
        start = end
    return True


@kernel
def _far_from_the_median(row: Heights) -> Bytes:
    """Needs no sorting: the median of nine is beyond a limit if five values are.

    The result is padded with zeros to a multiple of eight.
    """
    count = len(row) - 2 * _HALF
    is_far = np.zeros((count + 7) // 8 * 8, np.uint8)
    for first in range(count):
        distance = row[first + _HALF]
        tolerance = max(np.float32(LEAST_TOLERANCE_M), np.float32(TOLERANCE_SHARE) * distance)
        above = below = np.int32(0)
        for neighbour in range(_WINDOW):
            above = np.int32(above + (row[first + neighbour] > distance + tolerance))
            below = np.int32(below + (row[first + neighbour] < distance - tolerance))
        is_far[first] = max(above, below) > np.int32(_HALF)
    return is_far


@kernel
def _mark_middle(row: Heights, beams: Integers, statuses: Bytes) -> None:
    is_far = _far_from_the_median(row)
    eights = is_far.view(np.uint64)
    for eight in range(len(eights)):
        for first in range(8 * eight, 8 * eight + 8 if eights[eight] else 0):
            if is_far[first] and not _is_in_long_run(row, first + _HALF):
                statuses[beams[first + _HALF]] = PointStatus.SPIKE.value


@kernel
def _mark_end(window: Heights, beams: Integers, first_outer: int, statuses: Bytes) -> None:
    """The outer beams have no centred window, and there range grows fastest.

    They are judged against a repeated-median line through 1 / range, which over a plane is a
    cosine, and so nearly straight.
    """
    outer_and_next = window[_HALF:] if first_outer else window[: _HALF + 1]
    if _is_in_long_run(outer_and_next, 0):
        return
    values, slopes = np.empty(_WINDOW), np.empty(_WINDOW - 1)
    for a in range(_WINDOW):
        for other in range(_WINDOW - 1):
            b = other + (other >= a)
            slopes[other] = (1 / window[b] - 1 / window[a]) / (beams[b] - beams[a])
        values[a] = _median(slopes)
    slope = _median(values)
    for at in range(_WINDOW):
        values[at] = 1 / window[at] - slope * (beams[at] - beams[0])
    intercept = _median(values)
    for at in range(first_outer, first_outer + _HALF):
        miss = abs(window[at] - 1 / (intercept + slope * (beams[at] - beams[0])))
        if miss > _tolerance(window[at]) and not _is_in_long_run(window, at):
            statuses[beams[at]] = PointStatus.SPIKE.value
