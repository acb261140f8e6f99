"""The water's level through time, in a gauge's datum."""

import math
import re
from bisect import bisect_left

import numpy as np

from ..kernel import Floats
from ..text.times import period

_SHORT_GAP_S, _GAP_STEPS = (
    3600.0,
    2.5,
)  # a gap is bridged if it is short, or if one reading is missing
_CHART_DATUMS = re.compile(
    r"chart|sounding|\b(CD|LAT|MLL?W|MLWS|LLWLT|LWD|LWRP|SKN|ZH)\b", re.IGNORECASE
)
_NEAR_ZERO_M, _HIGHEST_TIDE_M, _TIDAL_RANGE_M = 3.0, 17.0, 0.25


class Tide:
    """The level is linear between readings, and unknown outside them and in a long gap."""

    def __init__(
        self, name: str, times_s: Floats, levels_m: Floats, datum: str, remarks: list[str]
    ) -> None:
        self.name, self.times_s, self.levels_m = name, times_s, levels_m
        self.datum, self.remarks = datum, remarks
        self.step_s = float(np.median(np.diff(times_s)))
        self._longest_s = max(_SHORT_GAP_S, _GAP_STEPS * self.step_s)
        self.is_on_chart_datum = _is_chart_datum(datum, levels_m)
        self._times: list[float] = times_s.tolist()

    def at(self, time_s: float) -> float:
        """Returns the level, or NaN where it is unknown."""
        times, levels = self._times, self.levels_m
        if not times[0] <= time_s <= times[-1]:
            return math.nan
        after = max(bisect_left(times, time_s), 1)
        start_s, end_s = times[after - 1], times[after]
        if end_s - start_s > self._longest_s and start_s < time_s < end_s:
            return math.nan
        start_m, end_m = levels.item(after - 1), levels.item(after)
        return float(start_m + (end_m - start_m) * (time_s - start_s) / (end_s - start_s))

    @property
    def gaps(self) -> list[tuple[float, float]]:
        ends = np.flatnonzero(np.diff(self.times_s) > self._longest_s)
        return [(self._times[at], self._times[at + 1]) for at in ends]

    def why_not(self, first_s: float, last_s: float) -> str:
        """Explains why there is no level for this period."""
        for start_s, end_s in self.gaps:
            if start_s < first_s < end_s or start_s < last_s < end_s:
                return f"{self.name} has a gap from {period(start_s, end_s)}"
        return f"{self.name} runs from {period(self._times[0], self._times[-1])}"


def _is_chart_datum(name: str, levels_m: Floats) -> bool:
    """A chart's datum lies at low water. The zero of a lake's gauge may be far below its bed."""
    if _CHART_DATUMS.search(name):
        return True
    lowest_m = float(np.abs(levels_m).min())
    is_tidal = np.ptp(levels_m) >= _TIDAL_RANGE_M and not name
    return lowest_m <= (_HIGHEST_TIDE_M if is_tidal else _NEAR_ZERO_M)
