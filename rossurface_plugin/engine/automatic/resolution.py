"""The cell size and the filling that suit the soundings."""

import math
from array import array

import numpy as np

from ...events import Triple
from ...kernel import Floats
from ...sensors import PointStatus, Scan
from ...settings.groups.grid import MOST_FILL_CELLS, USUAL_CELL_M, USUAL_FILL_CELLS
from ...surface.spacing import FINEST_M, Spacing, spacing_of

_CELLS_M = (USUAL_CELL_M, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0)
_FILL_CELLS = (USUAL_FILL_CELLS, 6, 8, 12, 16, 24, 32, 48, MOST_FILL_CELLS)
_LIVE_SINGLE_BEAM_CELL_M = 1.0  # its lines are not known yet, and may be up to 40 m apart
_FILL_SPACINGS = 1.5  # it spans the usual gap at any angle, and not a line that was missed
_WIDEST_FILL_M = 100.0
_FOOTPRINT = 0.02  # of the range: a beam that is a degree wide
_SAMPLED_SCANS = 16
_GROWTH = 1.25  # the spacing is measured again when the soundings have grown by this factor


def cell_for_lines(spacing: Spacing | None) -> float:
    """Returns cells as fine as the pings, but so large that the filling can span the lines."""
    if spacing is None:
        return _LIVE_SINGLE_BEAM_CELL_M
    fill_m = min(_FILL_SPACINGS * spacing.across_m, _WIDEST_FILL_M)
    spanning_m = next(each for each in _CELLS_M if each * MOST_FILL_CELLS >= fill_m)
    return max(_cell_near(spacing.along_m), spanning_m)


def cell_for_swath(scan: Scan) -> float:
    """Returns cells as wide as a beam's footprint, or as the step from beam to beam."""
    range_m = float(np.median(np.linalg.norm(scan.xyz[scan.statuses == PointStatus.KEPT], axis=1)))
    step_rad = abs(scan.fan_rad[1]) if scan.fan_rad and len(scan.xyz) > 1 else 0.0
    return _cell_near(range_m * max(_FOOTPRINT, step_rad))


def _cell_near(metres: float) -> float:
    return max((each for each in _CELLS_M if each <= 1.2 * metres), default=USUAL_CELL_M)


class GapGauge:
    """Measures the usual gap between a survey's soundings while they are placed."""

    def __init__(self) -> None:
        self._track = array("d")  # x and y of single soundings
        self._swath_gaps_m = array("d")
        self._scans = 0
        self._last_viewpoint = (math.nan, math.nan)
        self._measured = 0, 0.0  # how many values there were, and the gap

    def add_soundings(self, points: Floats) -> None:
        """Takes the rows of a table, or the one point of a single beam."""
        is_new = len(points) != 1 or not self._track
        if is_new or math.dist(points[0, :2], self._track[-2:]) >= FINEST_M:
            self._track.frombytes(points[:, :2].tobytes())

    def add_swath(self, scan: Scan, points: Floats, viewpoint: Triple) -> None:
        before, self._last_viewpoint = self._last_viewpoint, viewpoint[:2]
        self._scans += 1
        if self._scans % _SAMPLED_SCANS == 2:
            gap_m = math.dist(before, viewpoint[:2])
            if scan.is_fan and len(points) > 1:
                steps_m = np.hypot(*np.diff(points[:, :2], axis=0).T)
                gap_m = max(gap_m, float(np.percentile(steps_m, 90)))
            self._swath_gaps_m.append(gap_m)

    def measure(self, growth: float = 1.0) -> None:
        """Measures the gap again, if the soundings have grown by more than this factor."""
        count = len(self._swath_gaps_m) + len(self._track)
        if count > self._measured[0] * growth:
            self._measured = count, self._usual_gap_m()

    def fill_m(self, cell_m: float) -> float:
        """Returns the widest gap to fill. It lags behind the soundings until `measure`."""
        self.measure(_GROWTH)
        cells = min(_FILL_SPACINGS * self._measured[1], _WIDEST_FILL_M) / cell_m
        return round(cell_m * next((n for n in _FILL_CELLS if n >= cells), MOST_FILL_CELLS), 6)

    def _usual_gap_m(self) -> float:
        if self._swath_gaps_m:  # a fill for single lines would hide the gaps between swaths
            return float(np.median(self._swath_gaps_m))
        return spacing_of(np.array(self._track).reshape(-1, 2)).across_m
