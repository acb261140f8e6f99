"""Measures the recent rates of messages and points, per second."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from ...kernel import Integers
from ...sensors import PointStatus

_WINDOW_S = 3.0


@dataclass(frozen=True)
class Rates:
    messages: float = 0.0
    points: float = 0.0
    sampled: float = 0.0  # those that the filters and the sampling left
    averaged: float = 0.0
    spikes: float = 0.0


class RateMeter:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, Integers]] = deque()

    def add(self, arrivals_s: list[float], status_counts: Integers) -> None:
        """Takes a row of counts for each message."""
        recent = self._recent
        recent.extend(zip(arrivals_s, status_counts, strict=True))
        while len(recent) > 2 and arrivals_s[-1] - recent[1][0] >= _WINDOW_S:
            recent.popleft()

    def rates(self) -> Rates:
        recent = self._recent
        span_s = recent[-1][0] - recent[0][0] if recent else 0.0
        if span_s <= 0:
            return Rates()
        points = (np.sum([counts for _, counts in recent], axis=0) - recent[0][1]) / span_s
        filtered = points[PointStatus.INVALID : PointStatus.NOT_SAMPLED + 1].sum()
        filtered += points[PointStatus.LOW_CONFIDENCE] + points[PointStatus.FLAGGED]
        each = (
            points.sum(),
            points.sum() - filtered,
            points[PointStatus.KEPT],
            points[PointStatus.SPIKE],
        )
        return Rates((len(recent) - 1) / span_s, *map(float, each))
