"""Detects a link that falls behind. The clocks need not agree, because only changes count."""

import math
from collections import deque

from ...events import Link

DELAY_WARNINGS = {link: f"{link.value} delay" for link in Link}  # the kind of each link's warning
_RECENT_S = 2  # with jitter alone, some packet is on time within this period
_MEMORY_S = 120
_CLOCK_STEP_S = 60.0


class LinkDelay:
    def __init__(self) -> None:
        self._second, self._delay_s = -math.inf, math.inf  # the latest, and its least delay
        self._earlier: deque[tuple[float, float]] = deque()
        self._sent_s = -math.inf

    def add(self, sent_s: float, arrival_s: float) -> None:
        """`sent_s` is on the sender's clock."""
        step_s, self._sent_s = sent_s - self._sent_s, sent_s
        if step_s == 0:  # some drivers never set their stamps
            return
        second, delay_s = arrival_s // 1, arrival_s - sent_s
        if step_s < -_RECENT_S or abs(delay_s - self._delay_s) > _CLOCK_STEP_S:
            self._earlier.clear()
        elif second != self._second:
            self._earlier.append((self._second, self._delay_s))
            while self._earlier and second - self._earlier[0][0] > _MEMORY_S:
                self._earlier.popleft()
        elif delay_s >= self._delay_s:
            return
        self._second, self._delay_s = second, delay_s

    @property
    def growth_s(self) -> float:
        """The current delay minus the smallest recent delay."""
        delays_s = [*(delay_s for _, delay_s in self._earlier), self._delay_s]
        return min(delays_s[-_RECENT_S - 1 :]) - min(delays_s) if self._earlier else 0.0
