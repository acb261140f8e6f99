"""Recent samples of a vector and its rate of change, which can be read at any instant."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from ..kernel import Floats, kernel

_KEPT_SAMPLES = 6000  # two minutes at 50 Hz
_PROJECTION_S = 0.25  # how far a lone sample is carried by its rate
# A gap is bridged if it is short, or no more than one packet lost from a slow stream.
_SHORT_GAP_S, _GAP_INTERVALS, _LONGEST_GAP_S = 0.6, 2.5, 2.5


class Series:
    def __init__(self, width: int, either_sign: bool = False) -> None:
        """`either_sign` is for quaternions, where q and −q are the same rotation."""
        self.interval_s = 0.0  # the usual time from one sample to the next
        self.newest_s = -np.inf
        self._columns, self._either_sign = 2 + 2 * width, either_sign
        self._times: list[float] = []
        self._rows = array("d")  # for each sample: time, joined, value and rate

    @property
    def oldest_s(self) -> float:
        return self._times[0] if self._times else np.inf

    def add(
        self, time_s: float, value: Sequence[float], rate: Sequence[float], joined: bool = True
    ) -> None:
        """A sample that is not `joined` is never interpolated with the one before it."""
        times, row = self._times, (time_s, joined, *value, *rate)
        if time_s > self.newest_s:
            if times:
                step_s = min(time_s - self.newest_s, _LONGEST_GAP_S)
                self.interval_s += (step_s - self.interval_s) / min(len(times), 20)
            self.newest_s = time_s
            times.append(time_s)
            self._rows.extend(row)
        elif times[at := bisect_left(times, time_s)] != time_s:
            times.insert(at, time_s)
            self._rows[at * self._columns : at * self._columns] = array("d", row)
        if len(times) > 2 * _KEPT_SAMPLES:
            del times[:_KEPT_SAMPLES], self._rows[: _KEPT_SAMPLES * self._columns]

    def at(self, times_s: Floats) -> Floats:
        """Returns a row for each of the ascending times, with NaN where no sample is near."""
        first = max(bisect_left(self._times, times_s.item(0)) - 1, 0)
        end = bisect_left(self._times, times_s.item(-1), first) + 1
        rows = np.frombuffer(self._rows[first * self._columns : end * self._columns])
        gap_s = min(max(_SHORT_GAP_S, _GAP_INTERVALS * self.interval_s), _LONGEST_GAP_S)
        return _interpolate(rows.reshape(-1, self._columns), times_s, gap_s, self._either_sign)


@kernel
def _interpolate(samples: Floats, times: Floats, longest_gap: float, either_sign: bool) -> Floats:
    """Uses a cubic Hermite curve between two samples, and a straight line from a lone one."""
    width = samples.shape[1] // 2 - 1
    values, rates = samples[:, 2 : 2 + width], samples[:, 2 + width :]
    result = np.full((len(times), width), np.nan)
    after = 0
    for at in range(len(times) if len(samples) else 0):
        while after < len(samples) and samples[after, 0] < times[at]:
            after += 1
        a, b = max(after - 1, 0), min(after, len(samples) - 1)
        gap = samples[b, 0] - samples[a, 0]
        if 0 < gap <= longest_gap and samples[b, 1]:
            agreement = 0.0
            for axis in range(width):
                agreement += values[a, axis] * values[b, axis]
            sign = -1.0 if either_sign and agreement < 0 else 1.0
            u = (times[at] - samples[a, 0]) / gap
            for axis in range(width):
                result[at, axis] = (
                    values[a, axis]
                    + (sign * values[b, axis] - values[a, axis]) * u * u * (3 - 2 * u)
                    + gap * u * (1 - u) * (rates[a, axis] * (1 - u) - sign * rates[b, axis] * u)
                )
        else:
            near = a if times[at] - samples[a, 0] < samples[b, 0] - times[at] else b
            ahead = times[at] - samples[near, 0]
            if abs(ahead) <= _PROJECTION_S:
                for axis in range(width):
                    result[at, axis] = values[near, axis] + rates[near, axis] * ahead
    return result
