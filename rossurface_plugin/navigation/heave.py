"""A boat's rise and fall in the waves, from its vertical velocity."""

import math

# Slower motion than this is treated as drift. The error for a wave of 4 s is 10 %.
_CORNER_RAD_S, _DAMPING = 0.12, 0.7
_SETTLING = 1.5  # the corner starts at this over the time so far, to find the mean level soon
_LONGEST_GAP_S = 2.5
_SEA_S = 15.0  # the wave height is averaged over this time
_MISSED = 0.1  # the share of the heave that the settled filter misses
_HALF_SETTLED_S = 2.0


class Heave:
    """Integrates the velocity through a second-order high-pass filter, which removes any bias."""

    def __init__(self) -> None:
        self._last = -math.inf, 0.0  # an uptime and its velocity
        self._start_s = self._heave_m = self._bias_m_s = 0.0
        self._mean_square = self._observed_s = 0.0

    @property
    def rms_m(self) -> float:
        return math.sqrt(self._mean_square)

    @property
    def missed_m(self) -> float:
        """The remaining error. It is large at first, because the filter starts from zero heave."""
        unsettled = 1 / (1 + ((self._last[0] - self._start_s) / _HALF_SETTLED_S) ** 2)
        return self.rms_m * max(unsettled, _MISSED)

    def update(self, uptime_s: float, up_m_s: float) -> tuple[float, float] | None:
        """Returns the heave and its rate, or None for a sample that is out of order."""
        step_s, mean_m_s = uptime_s - self._last[0], (up_m_s + self._last[1]) / 2
        if step_s <= 0:
            return None
        self._last = uptime_s, up_m_s
        if step_s > _LONGEST_GAP_S:
            self._start_s, self._heave_m = uptime_s, 0.0
            return 0.0, up_m_s - self._bias_m_s
        leak = max(2 * _DAMPING * _CORNER_RAD_S, _SETTLING / (uptime_s - self._start_s + 1))
        self._heave_m = (self._heave_m + (mean_m_s - self._bias_m_s) * step_s) / (1 + leak * step_s)
        self._bias_m_s += _CORNER_RAD_S**2 * self._heave_m * step_s
        self._observed_s += step_s  # the sea is the same after a gap
        share = step_s / min(self._observed_s, _SEA_S)
        self._mean_square += (self._heave_m**2 - self._mean_square) * share
        return self._heave_m, up_m_s - self._bias_m_s - leak * self._heave_m
