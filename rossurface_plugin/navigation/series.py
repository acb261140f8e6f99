"""Recent samples of a vector and its rate of change, which can be read at any instant."""

import struct
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from ..kernel import Floats, Integers, kernel
from .rotations import compiled_quaternion, compiled_quaternion_rate

_KEPT_SAMPLES = 6000  # two minutes at 50 Hz
_PROJECTION_S = 0.25  # how far a lone sample is carried by its rate
# A gap is bridged if it is short, or no more than one packet lost from a slow stream.
_SHORT_GAP_S, _GAP_INTERVALS, _LONGEST_GAP_S = 0.6, 2.5, 2.5

# A copy of the samples around a period, so that later samples do not change what is read from it.
# With them comes the length of a gap in which one packet is lost.
Excerpt = tuple[bytes | bytearray, float]
NO_SAMPLES: Excerpt = b"", 0.0


class Series:
    _either_sign = False

    def __init__(self, width: int) -> None:
        self.interval_s = 0.0  # the usual time from one sample to the next
        self.newest_s = -np.inf
        self._columns = 2 + 2 * width
        self._times: list[float] = []
        self._rows = bytearray()  # for each sample: time, joined, value and rate
        self._row_format, self._row_bytes = f"{self._columns}d", 8 * self._columns

    @property
    def oldest_s(self) -> float:
        return self._times[0] if self._times else np.inf

    def add(
        self, time_s: float, value: Sequence[float], rate: Sequence[float], joined: bool = True
    ) -> None:
        """A sample that is not `joined` is never interpolated with the one before it."""
        times, row = self._times, struct.pack(self._row_format, time_s, joined, *value, *rate)
        if time_s > self.newest_s:
            if count := len(times):
                step_s = time_s - self.newest_s
                step_s = step_s if step_s < _LONGEST_GAP_S else _LONGEST_GAP_S
                self.interval_s += (step_s - self.interval_s) / (count if count < 20 else 20)
            self.newest_s = time_s
            times.append(time_s)
            self._rows += row
        elif times[at := bisect_left(times, time_s)] != time_s:
            times.insert(at, time_s)
            self._rows[at * self._row_bytes : at * self._row_bytes] = row
        if len(times) > 2 * _KEPT_SAMPLES:
            del times[:_KEPT_SAMPLES], self._rows[: _KEPT_SAMPLES * self._row_bytes]

    def at(self, times_s: Floats) -> Floats:
        """Returns a row for each of the ascending times, with NaN where no sample is near."""
        excerpt = self.excerpt(times_s.item(0), times_s.item(-1))
        return self.read([excerpt], times_s, np.array([len(times_s)]))

    def excerpt(self, first_s: float, last_s: float) -> Excerpt:
        first = (bisect_left(self._times, first_s) or 1) - 1
        end = bisect_left(self._times, last_s, first) + 1
        rows = self._rows[first * self._row_bytes : end * self._row_bytes]
        return rows, _GAP_INTERVALS * self.interval_s

    def read(self, excerpts: Sequence[Excerpt], times_s: Floats, counts: Integers) -> Floats:
        """Does what `at` does for each excerpt in turn. `counts` says how many times each has."""
        rows, gaps_s = zip(*excerpts, strict=True)
        samples = np.frombuffer(b"".join(rows)).reshape(-1, self._columns)
        sizes = np.array(list(map(len, rows))) // self._row_bytes
        samples = self._as_interpolated(samples)
        return _read(samples, sizes, np.array(gaps_s), times_s, counts, self._either_sign)

    def _as_interpolated(self, samples: Floats) -> Floats:
        return samples


class AttitudeSeries(Series):
    """It takes Euler angles with the body's rates, and gives quaternions."""

    _either_sign = True  # q and −q are the same rotation

    def __init__(self) -> None:
        super().__init__(3)

    def _as_interpolated(self, samples: Floats) -> Floats:
        return _as_quaternions(samples)


@kernel
def _as_quaternions(samples: Floats) -> Floats:
    turned = np.empty((len(samples), 10))
    for at in range(len(samples)):
        turned[at, 0], turned[at, 1], roll, pitch, yaw, rolling, pitching, yawing = samples[at]
        attitude = compiled_quaternion((roll, pitch, yaw))
        rate = compiled_quaternion_rate(attitude, (rolling, pitching, yawing))
        for axis in range(4):
            turned[at, 2 + axis], turned[at, 6 + axis] = attitude[axis], rate[axis]
    return turned


@kernel
def _read(
    samples: Floats,
    sizes: Integers,
    gaps_s: Floats,
    times_s: Floats,
    counts: Integers,
    either_sign: bool,
) -> Floats:
    result, sample, time = np.full((len(times_s), samples.shape[1] // 2 - 1), np.nan), 0, 0
    for at in range(len(sizes)):
        own, end = samples[sample : sample + sizes[at]], time + counts[at]
        gap_s = min(max(_SHORT_GAP_S, gaps_s[at]), _LONGEST_GAP_S)
        _interpolate(own, times_s[time:end], gap_s, either_sign, result[time:end])
        sample, time = sample + sizes[at], end
    return result


@kernel
def _interpolate(
    samples: Floats, times: Floats, longest_gap: float, either_sign: bool, result: Floats
) -> None:
    """Uses a cubic Hermite curve between two samples, and a straight line from a lone one."""
    width = samples.shape[1] // 2 - 1
    values, rates = samples[:, 2 : 2 + width], samples[:, 2 + width :]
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
