"""The plain filters: invalid points, the range window and sampling."""

import math

import numpy as np

from ..kernel import Bytes, Floats, kernel
from .scan import PointStatus, Scan


def mark_invalid_and_out_of_range(scan: Scan, window_m: tuple[float, float]) -> Floats:
    """Returns each point's distance from the frame's zero."""
    return _screen(scan.xyz, scan.offsets_s, scan.statuses, *window_m)


def sample(scan: Scan, limit: int, random: np.random.Generator) -> None:
    """Keeps `limit` points at an even stride. The random start varies which beams they are."""
    kept = np.flatnonzero(scan.statuses == PointStatus.KEPT)
    if len(kept) > limit:
        chosen = (np.arange(limit) * len(kept) + random.integers(len(kept))) // limit
        scan.statuses[kept] = PointStatus.NOT_SAMPLED
        scan.statuses[kept[chosen]] = PointStatus.KEPT


@kernel
def _screen(
    xyz: Floats, offsets_s: Floats, statuses: Bytes, nearest: float, farthest: float
) -> Floats:
    ranges, flat = np.empty(len(xyz)), xyz.reshape(-1)
    for point in range(len(xyz)):  # with no branch, so that it runs four points at a time
        x, y, z = flat[3 * point], flat[3 * point + 1], flat[3 * point + 2]
        ranges[point] = distance = math.sqrt(x * x + y * y + z * z)
        is_valid = (distance > 0) & (distance < np.inf) & (offsets_s[point] == offsets_s[point])
        is_inside = (nearest <= distance) & (distance <= farthest)
        verdict = statuses[point] if is_inside else np.uint8(PointStatus.OUT_OF_RANGE.value)
        statuses[point] = verdict if is_valid else np.uint8(PointStatus.INVALID.value)
    return ranges
