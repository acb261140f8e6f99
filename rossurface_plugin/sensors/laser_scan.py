"""sensor_msgs/LaserScan: a fan of beams about the sensor's z axis, starting from x."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..kernel import Floats, kernel
from .scan import MAX_POINTS, MAX_SPAN_S, Scan, as_intensities


def read(message: Mapping[str, Any], frame_id: str, stamp_s: float) -> Scan:
    if len(message["ranges"]) > MAX_POINTS:
        raise ValueError(f"it has over {MAX_POINTS:,} beams")
    with np.errstate(invalid="ignore"):
        ranges = np.array(message["ranges"], np.float64)  # JSON's null becomes NaN
    if ranges.ndim != 1:
        raise ValueError("its ranges are not a list of numbers")
    given = _angles(message, len(ranges))
    first, step = given or (0.0, math.tau / len(ranges))
    period_s = float(message["time_increment"] or 0)
    period_s = period_s if math.isfinite(period_s) else 0.0
    if abs(period_s) * (len(ranges) - 1) > MAX_SPAN_S:
        raise ValueError(f"its time_increment makes it last over {MAX_SPAN_S:g} s")
    limits_m = range_limits(message["range_min"], message["range_max"])
    xyz = _fan(ranges, first, step, *limits_m)
    offsets_s = np.arange(len(ranges), dtype=np.float64) * period_s
    levels = message.get("intensities")
    has_levels = levels is not None and len(levels) == len(ranges)  # many nodes leave it empty
    return Scan.of(
        frame_id,
        stamp_s,
        xyz,
        offsets_s,
        fan_rad=(first, step),
        angles_guessed=not given,
        limits_m=limits_m,
        intensities_db=as_intensities(levels) if has_levels else None,
    )


def _angles(message: Mapping[str, Any], beams: int) -> tuple[float, float] | None:
    """Returns the first angle and the step, or None if the node filled in no angle."""
    first, last, step = (
        float(message.get(name) or 0) for name in ("angle_min", "angle_max", "angle_increment")
    )
    if beams > 1 and not step:
        if not (first or last):
            return None
        step = (last - first) / (beams - 1)
    if not math.isfinite(first + step * beams):
        raise ValueError("its angles are not numbers")
    return first, step


def range_limits(nearest: float | None, farthest: float | None) -> tuple[float, float]:
    """Returns a message's own limits. JSON spells infinity as null, and some nodes send 0."""
    near, far = float(nearest or 0), float(farthest or 0)
    return near if near > 0 else 0.0, far if far > 0 else math.inf


@kernel
def _fan(ranges: Floats, first: float, step: float, nearest: float, farthest: float) -> Floats:
    xyz = np.zeros((len(ranges), 3))
    for beam in range(len(ranges)):
        distance = ranges[beam] if nearest <= ranges[beam] <= farthest else np.nan
        xyz[beam, 0] = distance * math.cos(first + beam * step)
        xyz[beam, 1] = distance * math.sin(first + beam * step)
    return xyz
