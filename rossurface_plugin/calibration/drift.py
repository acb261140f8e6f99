"""The slow drift of the vehicle's position and height, and the offset of each day."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..kernel import Floats, Integers
from .soundings import BeamSample

_KNOT_S = 8.0
DAY_BREAK_S = 3600.0  # after such a pause, the ground itself may have changed
_DAY_OFFSET_M = 3.0
_LINE_PAUSE_S = 30.0


class NavigationDrift:
    """It has a block of values for each of x, y and height: one at each knot, then one a day.

    The drift is linear between knots. With `by_line`, it is constant along each survey line.
    """

    def __init__(self, soundings: BeamSample, by_line: bool = False) -> None:
        times_s, self._by_line = soundings.times_s, by_line
        if by_line:
            is_new = (np.diff(soundings.rows["line"]) != 0) | (np.diff(times_s) > _LINE_PAUSE_S)
            ends = np.flatnonzero(is_new & (np.diff(times_s) > 0.01))
            self._knots_s, self._ends_s = times_s[np.r_[0, ends + 1]], times_s[np.r_[ends, -1]]
        else:
            blocks = np.unique(np.floor(times_s / _KNOT_S))
            self._knots_s = self._ends_s = np.union1d(blocks, blocks + 1) * _KNOT_S
            self._rows_s, self._measured_s = _held_at_pauses(self._knots_s, times_s)
        pauses_s = self._knots_s[1:] - self._ends_s[:-1]
        self._days = np.append(0, np.cumsum(pauses_s > DAY_BREAK_S))
        self.knots, self.days = len(self._knots_s), int(self._days[-1]) + 1
        self.size = 3 * (self.knots + self.days)

    def mask(self, axes: list[int], of_knots: Any = False, of_days: bool = False) -> Any:
        """Returns which values are those of these axes, at the knots or for the days."""
        mask = np.zeros((3, self.knots + self.days), bool)
        mask[axes, : self.knots], mask[axes, self.knots :] = of_knots, of_days
        return mask.ravel()

    def knots_at(self, times_s: Floats) -> Any:
        """Returns which knots move a sounding at any of these times."""
        return self._blends(times_s).sum(axis=0) > 0

    def day_of(self, times_s: Floats) -> Integers:
        return self._days[self._before(times_s)]

    def at(self, values: Floats, times_s: Floats) -> Floats:
        knots_s, *axes = self.table(values).T
        return np.column_stack([np.interp(times_s, knots_s, axis) for axis in axes])

    def table(self, values: Floats) -> Floats:
        """Returns rows of time, x, y and height, between which the drift is linear."""
        axes = values.reshape(3, -1)
        shifts = (axes[:, : self.knots] + axes[:, self.knots + self._days]).T
        if not self._by_line:
            measured = (np.interp(self._measured_s, self._knots_s, axis) for axis in shifts.T)
            return np.column_stack([self._rows_s, *measured])
        ends_s = np.column_stack([self._knots_s - 0.004, self._ends_s + 0.004]).ravel()
        return np.column_stack([ends_s, np.repeat(shifts, 2, axis=0)])

    def effects(self, times_s: Floats, slopes: Floats) -> Any:
        """Returns each step's derivative by each value.

        A step between two days may be a real change, so it moves only those days as a whole.
        """
        days = self.day_of(times_s)
        is_same_day = sparse.diags_array(1.0 * (days[:, 0] == days[:, 1]))
        knots = is_same_day @ (self._blends(times_s[:, 1]) - self._blends(times_s[:, 0]))
        each_day = sparse.eye_array(self.days, format="csr")
        apart = sparse.hstack([knots, each_day[days[:, 1]] - each_day[days[:, 0]]])
        return sparse.hstack([*(sparse.diags_array(-slope) @ apart for slope in slopes.T), apart])

    def precision(self, rate_m: float, memory_s: float) -> Any:
        """Returns one axis's prior: it drifts by `rate_m` in a minute, and returns to zero."""
        variance = rate_m**2 * memory_s / 120
        kept = np.exp(-np.diff(self._knots_s + self._ends_s) / 2 / memory_s)
        kept *= np.diff(self._days) == 0
        steps = sparse.diags_array([np.ones(self.knots), -kept], offsets=[0, -1])
        weights = sparse.diags_array(1 / variance / np.append(1, 1 - kept**2))
        days = sparse.eye_array(self.days) / _DAY_OFFSET_M**2
        return sparse.block_diag([steps.T @ weights @ steps, days])

    def centred(self, values: Floats, is_free: Any, times_s: Floats, pairs_s: Floats) -> Floats:
        """Takes the mean drift out, because no overlap shows where a survey lies.

        Days whose offsets are free, and that the passes in `pairs_s` join, have one mean together.
        """
        axes, shares = values.reshape(3, -1).copy(), self._blends(times_s).sum(axis=0)
        is_joined = np.zeros((self.days, self.days), bool)
        is_joined[*self.day_of(pairs_s).T] = True
        for axis, is_moved in zip(axes, is_free.reshape(3, -1), strict=True):
            count, groups = connected_components(is_joined & is_moved[self.knots :].all())
            totals = axis[: self.knots] + axis[self.knots + self._days]
            for group in range(count):
                (knots,) = np.nonzero((groups[self._days] == group) & (shares > 0))
                if is_moved[knots].all() or not is_moved[knots].any():  # or else RTK has fixed it
                    mean_m = np.average(totals[knots], weights=shares[knots])
                    axis[self.knots :][groups == group] -= mean_m
        return axes.ravel()

    def _before(self, times_s: Floats) -> Integers:
        return np.maximum(np.searchsorted(self._knots_s, times_s, "right") - 1, 0)

    def _blends(self, times_s: Floats) -> Any:
        before, count = self._before(times_s), len(times_s)
        share = 0.0 if self._by_line else (times_s - self._knots_s[before]) / _KNOT_S
        knots = np.column_stack([before, np.minimum(before + 1, self.knots - 1)]).ravel()
        weights = np.column_stack([np.ones(count) - share, np.zeros(count) + share]).ravel()
        return sparse.csr_array((weights, knots, 2 * np.arange(count + 1)), (count, self.knots))


def _held_at_pauses(knots_s: Floats, times_s: Floats) -> tuple[Floats, Floats]:
    """Returns the times of the table's rows, and the time whose drift each row takes.

    A knot beyond the first or the last sounding of a stretch may take any value, because it hardly
    moves a sounding. So the drift is held from that sounding on.
    """
    (pauses,) = np.nonzero(np.diff(np.floor(times_s / _KNOT_S)) > 1)
    firsts_s, lasts_s = times_s[np.r_[0, pauses + 1]], times_s[np.r_[pauses, -1]]
    rows_s = np.unique(np.concatenate([knots_s, firsts_s, lasts_s]))
    stretches = np.searchsorted(np.floor(firsts_s / _KNOT_S) * _KNOT_S, rows_s, "right") - 1
    return rows_s, np.clip(rows_s, firsts_s[stretches], lasts_s[stretches])
