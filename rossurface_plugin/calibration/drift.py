"""The slow drift of the vehicle's position and height, which is no error of the mount."""

import numpy as np
from scipy.linalg import block_diag

from ..kernel import Floats

_KNOT_S, _MOST_KNOTS = 12.0, 90
# Drift in a minute, from RTK to a poor barometer or receiver. The fit chooses among them.
DRIFT_RATES_M = (0.004, 0.012, 0.04, 0.12, 0.4, 1.2)
_OFFSET_M = 10.0  # a shift of the whole survey shows in no overlap


class NavigationDrift:
    """A random walk. Its values are x at each knot, then y, then the height."""

    def __init__(self, times_s: Floats) -> None:
        blocks = np.unique(np.floor(times_s / _KNOT_S))
        knots_s = np.union1d(blocks, blocks + 1) * _KNOT_S
        kept = np.linspace(0, len(knots_s) - 1, min(len(knots_s), _MOST_KNOTS))
        self._knots_s = knots_s[kept.round().astype(int)]
        self.size = 3 * len(self._knots_s)

    def at(self, values: Floats, times_s: Floats) -> Floats:
        axes = values.reshape(3, -1)
        return np.column_stack([np.interp(times_s, self._knots_s, axis) for axis in axes])

    def effects(self, times_s: Floats, slopes: Floats) -> Floats:
        """Returns each step's derivative by each value."""
        apart = self._blends(times_s[:, 1]) - self._blends(times_s[:, 0])
        return np.hstack([-slopes[:, :1] * apart, -slopes[:, 1:] * apart, apart])

    def precision(self, level_m: float, height_m: float) -> Floats:
        """Returns the values' prior precision, for these amounts of drift in a minute."""
        unit = np.eye(len(self._knots_s))
        steps = np.diff(unit, axis=0) / np.sqrt(np.diff(self._knots_s) / 60)[:, None]
        walk, anchor = steps.T @ steps, unit / (len(unit) * _OFFSET_M**2)
        return block_diag(*(walk / each**2 + anchor for each in (level_m, level_m, height_m)))

    def _blends(self, times_s: Floats) -> Floats:
        numbers = np.arange(len(self._knots_s))
        return np.maximum(
            1 - np.abs(np.interp(times_s, self._knots_s, numbers)[:, None] - numbers), 0
        )
