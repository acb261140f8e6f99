"""Measures the drift of the autopilot's altitude against an RTK receiver."""

import math
from collections import deque
from collections.abc import Iterator
from statistics import median

from ..events import KeyedWarning

_WINDOW_S, _LEAST_FIXES = 2.0, 3
_WARNING_M = 0.25


class AltitudeDrift:
    """Only changes count, because the first difference holds the antenna and datum offsets."""

    def __init__(self) -> None:
        self.now_m = self.worst_m = 0.0
        self._recent: deque[tuple[float, float]] = deque(maxlen=100)  # uptimes and differences
        self._first_m: float | None = None

    def active_warnings(self) -> Iterator[KeyedWarning]:
        """These apply only if the heights come from the autopilot's altitude."""
        if self.worst_m > _WARNING_M:
            yield (
                "drift",
                f"The autopilot's altitude has drifted {self.worst_m:.2f} m from the RTK "
                "receiver's, and so have the heights. Set Height source (--vertical) to RTK "
                "receiver, and rebuild.",
            )

    def observe(self, uptime_s: float, altitude_m: float, antenna_m: float) -> None:
        if math.isnan(difference_m := altitude_m - antenna_m):
            return
        recent = self._recent
        recent.append((uptime_s, difference_m))
        while len(recent) > _LEAST_FIXES and abs(uptime_s - recent[0][0]) > _WINDOW_S:
            recent.popleft()
        if len(recent) >= _LEAST_FIXES:
            usual_m = median(each for _, each in recent)
            self._first_m = usual_m if self._first_m is None else self._first_m
            self.now_m = abs(usual_m - self._first_m)
            self.worst_m = max(self.worst_m, self.now_m)
