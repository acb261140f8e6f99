"""Per-point times, which every lidar driver spells in its own way.

Ouster: `t`, integer nanoseconds after the stamp. Velodyne: `time`, seconds from the stamp, often
negative. Livox: `timestamp`, nanoseconds from the epoch as a double, or `offset_time`. Hesai:
`timestamp`, seconds from the epoch. As the name does not settle the unit, the values do.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernel import Floats, kernel
from .scan import MAX_SPAN_S
from .spikes import ranked

TIME_FIELDS = ("t", "time", "timestamp", "offset_time", "time_stamp")
_PROBES = 255
_STRAY_SPREADS, _LEAST_STRAY_S = 1.5, 0.05


def offsets_from_stamp(column: NDArray[Any], stamp_s: float) -> Floats | None:
    """Returns seconds after the header's stamp, or None if the field is empty."""
    times = column.astype(np.float64).ravel()
    return times if _to_offsets(times, column.dtype.kind in "iu", stamp_s, MAX_SPAN_S) else None


@kernel
def _to_offsets(times: Floats, are_whole: bool, stamp_s: float, longest_s: float) -> bool:
    """Converts the times in place. Returns False if none is filled in."""
    probes = _filled(times, 1 + len(times) // _PROBES)
    if len(probes) < _PROBES // 2:
        probes = _filled(times, 1)
        probes = _filled(probes, 1 + len(probes) // _PROBES)
    if not len(probes):
        return False
    typical = ranked(probes, len(probes) // 2)
    spread = ranked(probes, len(probes) * 9 // 10) - ranked(probes, len(probes) // 10)
    unit_s = 1e-9 if are_whole or abs(typical) > 1e12 or spread > 1e3 else 1.0
    # Drivers do send stray times, and the latest time of all is the one that is tied to arrival.
    limit_s = min(max(_STRAY_SPREADS * spread * unit_s, _LEAST_STRAY_S), longest_s)
    typical_s = typical * unit_s
    if abs(typical_s - stamp_s) <= longest_s and stamp_s > 2 * longest_s:
        typical_s -= stamp_s
    elif abs(typical_s) > longest_s:  # the sensor has a clock of its own, so only differences count
        typical_s = 0.0
        for time in times:
            if typical_s < (typical - time) * unit_s <= limit_s:
                typical_s = (typical - time) * unit_s
    for point in range(len(times)):
        offset_s = (times[point] - typical) * unit_s
        times[point] = offset_s + typical_s if abs(offset_s) <= limit_s else np.nan
    return True


@kernel
def _filled(times: Floats, step: int) -> Floats:
    """Points with no return often have the time 0."""
    filled, count = np.empty(len(times) // step + 1), 0
    for point in range(0, len(times), step):
        filled[count] = times[point]
        count += math.isfinite(times[point]) and times[point] != 0
    return filled[:count]
