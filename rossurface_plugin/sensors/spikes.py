"""The spike filter: along an ordered scan, real ground is continuous but for a few edges."""

import numpy as np

from ..kernel import Bytes, Floats, Integers, kernel
from .scan import Scan, Verdict

_WINDOW = 9
_HALF = _WINDOW // 2
LEAST_TOLERANCE_M = 0.5
TOLERANCE_SHARE = 0.08
# The median step of shuffled ranges is about 0.7 of their interquartile range.
_ORDERED_STEP_SHARE = 0.35
_PROBES = 256


def mark_spikes(scan: Scan, ranges: Floats) -> bool:
    """Mark the spikes. Returns False where the scan has no order to judge them by."""
    beams = np.flatnonzero(scan.verdicts == Verdict.KEPT)
    ends = np.array([len(beams)])
    if scan.rings is not None:
        beams = beams[np.argsort(scan.rings[beams], kind="stable")]
        rings = scan.rings[beams]
        ends = np.append(np.flatnonzero(rings[1:] != rings[:-1]) + 1, ends)
    is_ordered = len(beams) >= _WINDOW and _is_ordered(ranges, beams, scan.is_fan)
    if is_ordered:
        _mark_rows(ranges, beams, ends, scan.verdicts)
    return is_ordered


@kernel
def _tolerance(distance: float) -> float:
    return max(LEAST_TOLERANCE_M, TOLERANCE_SHARE * distance)


@kernel
def _sort(values: Floats) -> None:
    """In place. For so few values this is as quick as numpy's, and compiles in far less time."""
    for end in range(1, len(values)):
        value, slot = values[end], end
        while slot > 0 and values[slot - 1] > value:
            values[slot] = values[slot - 1]
            slot -= 1
        values[slot] = value


@kernel
def _median(values: Floats) -> float:
    _sort(values)
    return (values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2


@kernel
def _is_ordered(ranges: Floats, beams: Integers, is_fan: bool) -> bool:
    count = min(_PROBES, len(beams) - 1)
    steps, probes = np.empty(count), np.empty(count)
    for probe in range(count):
        at = probe * (len(beams) - 1) // count
        probes[probe] = ranges[beams[at]]
        steps[probe] = abs(ranges[beams[at + 1]] - probes[probe])
    step, typical = _median(steps), _median(probes)
    spread = probes[count * 3 // 4] - probes[count // 4]
    # A narrow fan over level ground has no spread to compare with, yet it is in order.
    return step < _ORDERED_STEP_SHARE * spread or (is_fan and step < _tolerance(typical) / 4)


@kernel
def _is_in_long_run(ranges: Floats, row: Integers, at: int) -> bool:
    """Five beams, each near the next, are ground, even where a slope puts the median far off."""
    length = 1
    for side in (-1, 1):
        here = at
        while length <= _HALF and 0 <= here + side < len(row):
            distance = ranges[row[here]]
            if abs(ranges[row[here + side]] - distance) > _tolerance(distance):
                break
            here, length = here + side, length + 1
    return length > _HALF


@kernel
def _mark_rows(ranges: Floats, beams: Integers, ends: Integers, verdicts: Bytes) -> None:
    start = 0
    for end in ends:
        if end - start >= _WINDOW:
            row = beams[start:end]
            _mark_middle(ranges, row, verdicts)
            _mark_end(ranges, row[:_WINDOW], 0, verdicts)
            _mark_end(ranges, row[-_WINDOW:], _HALF + 1, verdicts)
        start = end


@kernel
def _mark_middle(ranges: Floats, row: Integers, verdicts: Bytes) -> None:
    """The median of nine is beyond a limit just when five of the nine are: no sorting needed."""
    for centre in range(_HALF, len(row) - _HALF):
        distance = ranges[row[centre]]
        tolerance = _tolerance(distance)
        above = below = 0
        for neighbour in range(centre - _HALF, centre + _HALF + 1):
            above += int(ranges[row[neighbour]] > distance + tolerance)
            below += int(ranges[row[neighbour]] < distance - tolerance)
        if max(above, below) > _HALF and not _is_in_long_run(ranges, row, centre):
            verdicts[row[centre]] = Verdict.SPIKE.value


@kernel
def _mark_end(ranges: Floats, window: Integers, first_outer: int, verdicts: Bytes) -> None:
    """The outer beams have no centred window, and there range grows fastest.

    They are judged against a repeated-median line through 1 / range, which over a plane is a
    cosine, and so nearly straight.
    """
    values, slopes = np.empty(_WINDOW), np.empty(_WINDOW - 1)
    for one in range(_WINDOW):
        for other in range(_WINDOW - 1):
            a, b = window[one], window[other + (other >= one)]
            slopes[other] = (1 / ranges[b] - 1 / ranges[a]) / (b - a)
        values[one] = _median(slopes)
    slope = _median(values)
    for one in range(_WINDOW):
        values[one] = 1 / ranges[window[one]] - slope * (window[one] - window[0])
    intercept = _median(values)
    for one in range(first_outer, first_outer + _HALF):
        beam = window[one]
        miss = abs(ranges[beam] - 1 / (intercept + slope * (beam - window[0])))
        if miss > _tolerance(ranges[beam]) and not _is_in_long_run(ranges, window, one):
            verdicts[beam] = Verdict.SPIKE.value
