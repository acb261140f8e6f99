"""Divides a vehicle's track into straight survey lines, and finds those that cross."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from ..kernel import Floats, Integers

_STRAIGHT_M = 3.0  # a line may wander this far
_PAUSE_S = 15.0
_LEAST_ANGLE_RAD = math.radians(30)
_BEYOND_M = 5.0  # each line must run this far past the other, so a turn is no crossing


@dataclass(frozen=True)
class Lines:
    ends: Floats  # the start and end of each line as x, y and time, sorted by time
    crossings: Integers  # pairs of indices: a main line, and its cross-line

    @classmethod
    def of(cls, track: Floats) -> "Lines":
        """`track` has rows of x, y and time, sorted by time."""
        ends: list[tuple[Floats, Floats]] = []
        for part in np.split(track, np.flatnonzero(np.diff(track[:, 2]) > _PAUSE_S) + 1):
            if len(part) > 1:
                # The time is the third coordinate, which simplifying ignores.
                simple = shapely.LineString(part).simplify(_STRAIGHT_M, preserve_topology=False)
                ends += pairwise(shapely.get_coordinates(simple, include_z=True))
        straight = np.reshape(ends, (-1, 2, 3))
        return cls(straight, _crossings(straight[:, :, :2]))

    @property
    def lengths_m(self) -> Floats:
        return np.asarray(np.hypot(*(self.ends[:, 1, :2] - self.ends[:, 0, :2]).T))

    @property
    def cross_lines(self) -> Integers:
        return np.unique(self.crossings[:, 1])

    def at(self, times_s: Floats) -> Integers:
        return np.maximum(np.searchsorted(self.ends[:, 0, 2], times_s, "right") - 1, 0)


def _crossings(ends: Floats) -> Integers:
    steps = ends[:, 1] - ends[:, 0]
    lengths_m, angles = np.hypot(*steps.T), np.arctan2(*steps.T)
    long = np.flatnonzero(lengths_m > 2 * _BEYOND_M)
    if len(long) < 2:
        return np.empty((0, 2), np.int64)
    trim = (steps[long] * (_BEYOND_M / lengths_m[long, None]))[:, None] * [[1], [-1]]
    middles = shapely.linestrings(ends[long] + trim)
    first, second = long[shapely.STRtree(middles).query(middles, "crosses")]
    main_rad = np.angle(np.sum(lengths_m * np.exp(2j * angles))) / 2
    off_main = np.abs(np.sin(angles - main_rad)) + 1e-12 * np.arange(len(angles))
    is_steep = np.abs(np.sin(angles[first] - angles[second])) >= math.sin(_LEAST_ANGLE_RAD)
    return np.column_stack([first, second])[is_steep & (off_main[first] < off_main[second])]
