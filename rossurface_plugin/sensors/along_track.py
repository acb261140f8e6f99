"""A single beam's spike filter: its only neighbours are the pings before and after it."""

import statistics
from collections import deque
from typing import Generic, TypeVar

from .spikes import LEAST_TOLERANCE_M, TOLERANCE_SHARE

Ping = TypeVar("Ping")

_NEAR, _FAR = 4, 15  # pings to either side
_BLIP, _LONGEST_LOCK = 3, 10  # pings in a run
_FALSE_LOCK = 1.7  # a second echo is at twice the depth


class AlongTrack(Generic[Ping]):
    """Pings that each lie near the last make a run. A long run is the bed, and is never held up.

    A blip is a spike if it is far from its neighbours' median. A longer run is one only if the
    sounder jumped to it and back by a large factor, as when it locks on to a false echo.
    """

    def __init__(self) -> None:
        self._past: deque[float] = deque(maxlen=_FAR)
        self._held: deque[tuple[float, Ping]] = deque()
        self._run = 0  # the length of the one that the newest ping ends

    def add(self, range_m: float, ping: Ping) -> list[tuple[Ping, bool]]:
        """The pings that can now be judged, in order, each with whether it is a spike."""
        last_m = self._held[-1][0] if self._held else self._past[-1] if self._past else range_m
        self._run = self._run + 1 if _joins(last_m, range_m) else 1
        self._held.append((range_m, ping))
        judged = []
        while self._held:
            is_bed = self._run > _LONGEST_LOCK and self._run >= len(self._held)
            if not (is_bed or len(self._held) > _FAR):
                break
            judged.append(self._release(is_bed))
        return judged

    def end(self) -> list[tuple[Ping, bool]]:
        """The track breaks off: judge the rest by what there is."""
        judged = [self._release() for _ in range(len(self._held))]
        self._past.clear()
        self._run = 0
        return judged

    def _release(self, is_bed: bool = False) -> tuple[Ping, bool]:
        is_spike = not is_bed and _is_spike(
            [*self._past, *(range_m for range_m, _ in self._held)], len(self._past)
        )
        range_m, ping = self._held.popleft()
        self._past.append(range_m)
        return ping, is_spike


def _joins(one: float, other: float) -> bool:
    return abs(one - other) <= max(LEAST_TOLERANCE_M, TOLERANCE_SHARE * min(one, other))


def _is_spike(ranges: list[float], at: int) -> bool:
    first = last = at
    while first > 0 and _joins(ranges[first - 1], ranges[first]):
        first -= 1
    while last + 1 < len(ranges) and _joins(ranges[last], ranges[last + 1]):
        last += 1
    length, here = last - first + 1, ranges[at]
    if length > _LONGEST_LOCK or len(ranges) <= _NEAR:
        return False
    side = min(_NEAR, at, len(ranges) - 1 - at)  # a lopsided window would cut into a slope
    near = statistics.median(ranges[at - side : at + side + 1])
    if length <= _BLIP and not _joins(here, near):
        return True
    around = [
        statistics.median(ranges),
        *ranges[max(first - 1, 0) : first],
        *ranges[last + 1 :][:1],
    ]
    factor = _FALSE_LOCK if len(around) == 3 else _FALSE_LOCK**2  # one jump must do for two
    is_far_off = here > factor * max(around) or here * factor < min(around)
    return is_far_off and not _joins(here, around[0])
