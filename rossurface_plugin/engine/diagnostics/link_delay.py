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
        self._least: deque[tuple[int, float]] = deque()  # each second, and its least delay
        self._sent_s = -math.inf

    def add(self, sent_s: float, arrival_s: float) -> None:
        """`sent_s` is on the sender's clock."""
        step_s, self._sent_s = sent_s - self._sent_s, sent_s
        if step_s == 0:  # some drivers never set their stamps
            return
        least, second, delay_s = self._least, math.floor(arrival_s), arrival_s - sent_s
        if step_s < -_RECENT_S or (least and abs(delay_s - least[-1][1]) > _CLOCK_STEP_S):
            least.clear()
        if least and least[-1][0] == second:
            if delay_s < least[-1][1]:
                least[-1] = second, delay_s
            return
        least.append((second, delay_s))
        while second - least[0][0] > _MEMORY_S:
            least.popleft()

    @property
    def growth_s(self) -> float:
        """The current delay minus the smallest recent delay."""
        delays_s = [delay_s for _, delay_s in self._least]
        return min(delays_s[-_RECENT_S - 1 :]) - min(delays_s) if delays_s else 0.0
