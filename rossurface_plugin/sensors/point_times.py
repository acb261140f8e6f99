"""Per-point times, which every lidar driver spells in its own way.

Ouster: `t`, integer nanoseconds after the stamp. Velodyne: `time`, seconds from the stamp, often
negative. Livox: `timestamp`, nanoseconds from the epoch as a double, or `offset_time`. Hesai:
`timestamp`, seconds from the epoch. As the name does not settle the unit, the values do.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernel import Floats, kernel
from .scan import MAX_SPAN_S

TIME_FIELDS = ("t", "time", "timestamp", "offset_time", "time_stamp")
_PROBES = 255
_STRAY_SPREADS, _LEAST_STRAY_S = 1.5, 0.05


def offsets_from_stamp(column: NDArray[Any], stamp_s: float) -> Floats | None:
    """Returns seconds after the header's stamp, or None if the field is empty."""
    times = column.astype(np.float64).ravel()
    probes = _filled(times[:: 1 + len(times) // _PROBES])
    if len(probes) < _PROBES // 2:
        probes = _filled(times)
        probes = probes[:: 1 + len(probes) // _PROBES]
    if not len(probes):
        return None
    probes.sort()
    typical = float(probes[len(probes) // 2])
    spread = float(probes[len(probes) * 9 // 10] - probes[len(probes) // 10])
    in_nanoseconds = column.dtype.kind in "iu" or abs(typical) > 1e12 or spread > 1e3
    unit_s = 1e-9 if in_nanoseconds else 1.0
    # Drivers do send stray times, and the latest time of all is the one that is tied to arrival.
    limit_s = min(max(_STRAY_SPREADS * spread * unit_s, _LEAST_STRAY_S), MAX_SPAN_S)
    typical_s = typical * unit_s
    if abs(typical_s - stamp_s) <= MAX_SPAN_S and stamp_s > 2 * MAX_SPAN_S:
        return _as_seconds(times, unit_s, typical, limit_s, typical_s - stamp_s)
    if abs(typical_s) <= MAX_SPAN_S:
        return _as_seconds(times, unit_s, typical, limit_s, typical_s)
    # The sensor runs on a clock of its own: only the differences mean anything.
    _as_seconds(times, unit_s, typical, limit_s, 0.0)
    return times - np.fmin.reduce(times)


def _filled(times: Floats) -> Floats:
    return times[np.isfinite(times) & (times != 0)]  # points with no return often have time 0


@kernel
def _as_seconds(
    times: Floats, unit_s: float, typical: float, limit_s: float, typical_s: float
) -> Floats:
    """Converts the times in place."""
    for point in range(len(times)):
        offset_s = (times[point] - typical) * unit_s
        times[point] = offset_s + typical_s if abs(offset_s) <= limit_s else np.nan
    return times
