"""Finds an echo sounder's pings among the copies that an autopilot makes of them.

ArduPilot sends and logs its last reading at a rate of its own, each time with the current time.
A new value is a new ping. Equal values are new pings only as often as the sounder pings, and
the lengths of the recent runs of equal values show how often that is.
"""

import math
import statistics
from collections import deque
from collections.abc import Sequence

import numpy as np

from ..events import Depth

_COPIED = ("DISTANCE_SENSOR/", "WATER_DEPTH/", "RFND/")  # DPTH is written once a ping
_SLOWEST_PING_MS = 3000  # after this, ArduPilot takes a sounder for silent
_LONGEST_RUN_MS = 20_000  # a longer one says nothing of the rate
_FASTEST_UNPROVEN_MS = 100  # a value that has never changed counts at most this often
_KEPT_RUNS, _RUNS_TO_KNOW, _RUNS_TO_REFIT = 64, 4, 32
_KEPT_INTERVALS, _OTHER_RATE = 15, 2.2  # a lost packet doubles an interval
_JITTERS = np.array([0.0, 0.1, 0.35])  # of a sounder's period
_ODD_RUN = 1e-3  # the chance of a run that fits no rate
_ODDS_OF_NO_COPIES = 10.0


class Repeats:
    """Uses only the readings' own times, so that a replay gives the same pings."""

    def __init__(self) -> None:
        self._last: Depth | None = None
        self._intervals_ms: deque[int] = deque(maxlen=_KEPT_INTERVALS)
        self._interval_ms = 0.0  # from one copy to the next
        self._runs_ms: deque[int] = deque(maxlen=_KEPT_RUNS)  # how long recent values lasted
        self._new_runs, self._period_ms = 0, 0.0  # since the period was fitted
        self._run_ms = 0  # from the first copy of this value to its newest
        self._is_whole_run = False  # whether this value was seen to begin
        self._counted_ms = 0.0  # when the last ping of this run was due
        self._copies: list[tuple[int, Depth]] = []  # after that ping, with their times in the run

    def pings(self, depth: Depth) -> list[Depth]:
        """Returns the readings that are now known to be pings, oldest first."""
        if depth.boot_ms is None or not depth.sounder.startswith(_COPIED):
            return [depth]
        last = self._last
        if last is None or last.boot_ms is None or last.sounder != depth.sounder:
            self._runs_ms.clear()
            return self._begin_run(depth, is_whole=False)
        step_ms = (depth.boot_ms - last.boot_ms + 2**31) % 2**32 - 2**31
        if abs(step_ms) > _SLOWEST_PING_MS:
            return self._begin_run(depth, is_whole=False)
        if step_ms <= 0:  # a packet that came twice, or out of order
            return [] if _is_same(depth, last) else [depth]
        self._see_interval(step_ms)
        self._run_ms += step_ms
        if _is_same(depth, last):
            self._last = depth
            self._copies.append((self._run_ms, depth))
            if len(self._runs_ms) >= _RUNS_TO_KNOW or self._run_ms >= _SLOWEST_PING_MS:
                return self._due(self._run_ms + self._interval_ms, self._known_period_ms())
            return []
        return [*self._end_run(), *self._begin_run(depth, is_whole=True)]

    def _begin_run(self, depth: Depth, is_whole: bool) -> list[Depth]:
        self._last, self._is_whole_run = depth, is_whole
        self._run_ms, self._counted_ms, self._copies = 0, 0.0, []
        return [depth]

    def _end_run(self) -> list[Depth]:
        if self._is_whole_run and self._run_ms <= _LONGEST_RUN_MS:
            self._runs_ms.append(self._run_ms)
            self._new_runs += 1
        if not self._copies or self._run_ms > _SLOWEST_PING_MS:
            return []
        if self._runs_ms:
            return self._due(self._run_ms, self._known_period_ms())
        return self._due(self._run_ms, self._fitted_period_ms([self._run_ms]))

    def _due(self, lasts_ms: float, period_ms: float) -> list[Depth]:
        """A further ping counts once the value has lasted too long for the last one alone."""
        pings, margin_ms = [], max(0.55 * period_ms, 0.85 * self._interval_ms)
        while self._copies and self._counted_ms + period_ms + margin_ms <= lasts_ms:
            self._counted_ms += period_ms
            misses = [abs(at_ms - self._counted_ms) for at_ms, _ in self._copies]
            nearest = misses.index(min(misses))
            pings.append(self._copies[nearest][1])
            # No ping is made up for copies that the link has lost.
            self._counted_ms = max(self._counted_ms, self._copies[nearest][0] - period_ms / 2)
            del self._copies[: nearest + 1]
        return pings

    def _see_interval(self, step_ms: int) -> None:
        """Forgets the runs that were timed at another stream rate."""
        self._intervals_ms.append(step_ms)
        before_ms, self._interval_ms = self._interval_ms, statistics.median_low(self._intervals_ms)
        if before_ms > _OTHER_RATE * self._interval_ms:
            self._runs_ms.clear()

    def _known_period_ms(self) -> float:
        if not self._runs_ms:
            return max(self._interval_ms, _FASTEST_UNPROVEN_MS)
        if self._new_runs >= (_RUNS_TO_REFIT if len(self._runs_ms) == _KEPT_RUNS else 1):
            self._new_runs, self._period_ms = 0, self._fitted_period_ms(self._runs_ms)
        return max(self._period_ms, self._interval_ms)

    def _fitted_period_ms(self, runs_ms: Sequence[int]) -> float:
        runs = [max(round(each / self._interval_ms), 1) for each in runs_ms]
        return copies_per_ping(runs, _SLOWEST_PING_MS / self._interval_ms) * self._interval_ms


def copies_per_ping(runs: Sequence[int], most: float) -> float:
    """Returns the likeliest ratio up to `most`, from how many copies each value had.

    A value lasts for one ping or more, as the bed is level or not, so the runs lie near multiples
    of the ratio. A larger ratio that fits is likelier, because it leaves fewer lengths possible.
    """
    if runs.count(1) >= 0.88 * len(runs):
        return 1.0
    lengths, counts = np.unique(runs, return_counts=True)
    most = min(most, np.median(runs) + 1)
    between = np.geomspace(1, most, 1 + round(40 * math.log(most)))
    ratios = np.union1d(between, np.arange(1, most))[:, None, None]
    widths = 1 + ratios * _JITTERS[:, None]
    # The pings in a run are taken to be geometrically distributed.
    ends = np.minimum(ratios / np.mean(runs), 1 - _ODD_RUN)
    fewer = np.maximum(np.floor(lengths / ratios), 1)
    chances = _ODD_RUN / ratios + sum(
        ends * (1 - ends) ** (pings - 1) * np.maximum(widths - abs(lengths - pings * ratios), 0)
        for pings in (fewer, fewer + 1)
    ) / np.square(widths)
    scores = (np.log(chances) @ counts).max(axis=1)
    scores[0] += math.log(_ODDS_OF_NO_COPIES)
    return float(ratios.ravel()[np.argmax(scores)])


def _is_same(one: Depth, other: Depth) -> bool:
    pairs = (one.range_m, other.range_m), (one.confidence, other.confidence)
    return all(a == b or (math.isnan(a) and math.isnan(b)) for a, b in pairs)
