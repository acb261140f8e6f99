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
_DAY_S = 86_400.0
_NEAR_ZERO_M, _HIGHEST_TIDE_M, _TIDAL_RANGE_M = 3.0, 17.0, 0.25


class Tide:
    """The level is linear between readings, and unknown outside them and in a long gap."""

    def __init__(
        self,
        name: str,
        times_s: Floats,
        levels_m: Floats,
        datum: str,
        remarks: list[str],
        reach_s: float = 0.0,
        has_unit: bool = True,
    ) -> None:
        """A day's level also holds for `reach_s` to each side, where there is no line."""
        self.name, self.times_s, self.levels_m = name, times_s, levels_m
        self.datum, self.remarks, self.has_unit = datum, remarks, has_unit
        self._reach_s = reach_s
        self.step_s = float(np.median(np.diff(times_s))) if len(times_s) > 1 else _DAY_S
        self._longest_s = max(_SHORT_GAP_S, _GAP_STEPS * self.step_s)
        self.is_on_chart_datum = _is_chart_datum(datum, levels_m)
        self._times: list[float] = times_s.tolist()

    def at(self, time_s: float) -> float:
        """Returns the level, or NaN where it is unknown."""
        times, levels = self._times, self.levels_m
        after = bisect_left(times, time_s)
        before, after = max(after - 1, 0), min(after, len(times) - 1)
        start_s, end_s = times[before], times[after]
        if not 0 < end_s - start_s <= self._longest_s:
            nearest = before if time_s - start_s < end_s - time_s else after
            is_near = abs(time_s - times[nearest]) <= self._reach_s
            return levels.item(nearest) if is_near else math.nan
        start_m, end_m = levels.item(before), levels.item(after)
        return float(start_m + (end_m - start_m) * (time_s - start_s) / (end_s - start_s))

    def at_each(self, times_s: Floats) -> Floats:
        """Does what `at` does for many times at once."""
        times, levels = self.times_s, self.levels_m
        after = np.searchsorted(times, times_s)
        before, after = np.maximum(after - 1, 0), np.minimum(after, len(times) - 1)
        nearest = np.where(times_s - times[before] < times[after] - times_s, before, after)
        beside_m = np.where(abs(times_s - times[nearest]) <= self._reach_s, levels[nearest], np.nan)
        is_between = (after > before) & (times[after] - times[before] <= self._longest_s)
        return np.where(is_between, np.interp(times_s, times, levels), beside_m)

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
