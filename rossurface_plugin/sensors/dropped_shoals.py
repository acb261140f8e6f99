"""Finds the dropped returns of a swath that may be a hazard."""

import numpy as np

from ..kernel import Bytes, Floats, kernel
from .scan import PointStatus, Scan, Shoal
from .spikes import LEAST_TOLERANCE_M, TOLERANCE_SHARE

_SWEPT_S = 0.005  # between the beams of a sonar that turns its head, and so has few of them
_RAGGED_BEAMS = 4  # so many in a row are no chance, even if they do not agree
_CLOSE_SHARE = 0.5  # of the tolerance: fewer beams must agree this well
_PLUME_BEAMS = 4  # how far to look for more bubbles beyond a beam that reached the bed
_BED_BEAMS = 16  # how far to look for the bed


def note_dropped_shoals(
    scan: Scan, ranges: Floats, statuses: Bytes, bed_m: float, near_m: float
) -> None:
    """Adds them to `scan.shoals`. `ranges` and `statuses` may begin with earlier pings.

    `bed_m` is the usual range of the bed, and bubbles are nearer than `near_m`.
    """
    count = len(scan.statuses)
    is_swept = (
        count == 1 or abs(scan.offsets_s.item(-1) - scan.offsets_s.item(0)) > _SWEPT_S * count
    )
    earlier, tolerance = len(statuses) - count, (LEAST_TOLERANCE_M, TOLERANCE_SHARE)
    found = np.empty((len(ranges) // 2 + 1, 4))
    runs = _stretches(ranges, statuses, earlier, is_swept, bed_m, near_m, tolerance, found)
    for first, end, nearest_m, rise_m in found[:runs].tolist():
        beams = slice(max(int(first) - earlier, 0), int(end) - earlier)
        scan.shoals.append(
            Shoal(rise_m, beams=beams, is_dense=not is_swept, is_aerated=nearest_m < near_m)
        )


@kernel
def _stretches(
    ranges: Floats,
    statuses: Bytes,
    earlier: int,
    is_swept: bool,
    bed_m: float,
    near_m: float,
    tolerance: tuple[float, float],
    found: Floats,
) -> int:
    """Notes the beams, least range and rise of each run of spikes in front of the bed."""
    count = end = 0
    while end < len(ranges):
        first, end = end, end + 1
        if statuses[first] != PointStatus.SPIKE.value:
            continue
        nearest_m, farthest_m, least_step_m = ranges[first], ranges[first], np.inf
        while end < len(ranges) and statuses[end] == PointStatus.SPIKE.value:
            nearest_m, farthest_m = min(nearest_m, ranges[end]), max(farthest_m, ranges[end])
            least_step_m = min(least_step_m, abs(ranges[end] - ranges[end - 1]))
            end += 1
        tolerance_m, is_near = max(tolerance[0], tolerance[1] * nearest_m), nearest_m < near_m
        is_no_chance = end - first >= _RAGGED_BEAMS or least_step_m <= _CLOSE_SHARE * tolerance_m
        if end <= earlier or not (is_no_chance or (is_swept and not is_near)):
            continue
        if is_near and _is_in_a_plume(ranges, statuses, first, end, near_m):
            continue
        behind_m = _bed_beside(ranges, statuses, first, end)
        rise_m = (behind_m if behind_m < np.inf else bed_m) - nearest_m
        if rise_m > tolerance_m and farthest_m < nearest_m + rise_m:
            found[count, 0], found[count, 1] = first, end
            found[count, 2], found[count, 3] = nearest_m, rise_m
            count += 1
    return count


@kernel
def _is_in_a_plume(ranges: Floats, statuses: Bytes, first: int, end: int, near_m: float) -> bool:
    """Bubbles let some beams through to the bed, and a solid thing does not."""
    for start, side in ((first - 1, -1), (end, 1)):
        beam, on_the_bed = start, 0
        while 0 <= beam < len(ranges) and on_the_bed <= _PLUME_BEAMS:
            if statuses[beam] == PointStatus.KEPT.value and ranges[beam] >= near_m:
                on_the_bed += 1
            elif on_the_bed and statuses[beam] == PointStatus.SPIKE.value and ranges[beam] < near_m:
                return True
            beam += side
    return False


@kernel
def _bed_beside(ranges: Floats, statuses: Bytes, first: int, end: int) -> float:
    """Returns the range of the nearer kept return to either side, or infinity."""
    bed_m = np.inf
    for start, side in ((first - 1, -1), (end, 1)):
        for step in range(_BED_BEAMS):
            beam = start + side * step
            if 0 <= beam < len(ranges) and statuses[beam] == PointStatus.KEPT.value:
                bed_m = min(bed_m, ranges[beam])
                break
    return bed_m
