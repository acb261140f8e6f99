"""The cell size and the filling that suit the soundings."""

import math
from array import array

import numpy as np

from ...georeference import Soundings
from ...navigation import Frame
from ...sensors import PointStatus
from ...settings import PROFILES, SettingsInForce
from ...settings.groups.grid import MOST_FILL_CELLS, USUAL_CELL_M, USUAL_FILL_CELLS
from ...surface.spacing import Spacing, TrackSample, spacing_of

_CELLS_M = (USUAL_CELL_M, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0)
_FILL_CELLS = (USUAL_FILL_CELLS, 6, 8, 12, 16, 24, 32, 48, MOST_FILL_CELLS)
_LIVE_SINGLE_BEAM_CELL_M = 1.0  # its lines are not known yet, and may be up to 40 m apart
_FILL_SPACINGS = 1.5  # it spans the usual gap at any angle, and not a line that was missed
_WIDEST_FILL_M = 100.0
_FOOTPRINT = 0.02  # of the range: a beam that is a degree wide
_SAMPLED_SCANS = 16
_GROWTH = 1.25  # the spacing is measured again when the soundings have grown by this factor


class Resolution:
    """Measures the usual gap between a survey's soundings while they go into the surface."""

    def __init__(self) -> None:
        self.spacing: Spacing | None = None  # of files, whose whole track is known beforehand
        self._track = TrackSample()
        self._swath_gaps_m = array("d")
        self._swaths: dict[
            str, tuple[int, tuple[float, float]]
        ] = {}  # how many, and the last place
        self._measured = 0, 0.0  # how many values there were, and the gap

    def cell_m(self, soundings: Soundings) -> float | None:
        """Returns the size that suits a surface's first soundings, or None if none is kept."""
        kept = soundings.kept
        if not soundings.messages:
            return self._cell_for_lines() if kept.any() else None
        for ping, rows in soundings.by_ping():
            scan = ping.timed.scan
            if not kept[rows].any():
                continue
            if scan.cone_rad is not None:
                return self._cell_for_lines()
            if not (ping.is_sonar and ping.timed.frame is Frame.SENSOR):
                return USUAL_CELL_M
            range_m = float(np.median(np.linalg.norm(scan.xyz[kept[rows]], axis=1)))
            step_rad = abs(scan.fan_rad[1]) if scan.fan_rad and len(scan.xyz) > 1 else 0.0
            if scan.is_scattered and scan.angles_rad is not None:
                step_rad = float(np.ptp(scan.angles_rad[kept[rows]])) / kept[rows].sum()
            return _cell_near(range_m * max(_FOOTPRINT, step_rad))
        return None

    def observe(self, soundings: Soundings) -> None:
        if not (soundings.messages or soundings.is_restored):
            self._track.add_rows(soundings.xyz, soundings.statuses, not len(soundings.origins))
        for ping, rows in soundings.by_ping():
            scan = ping.timed.scan
            if ping.sensor is None or ping.timed.frame is not Frame.SENSOR:
                continue
            if scan.cone_rad is not None:
                if soundings.statuses[rows.start] == PointStatus.KEPT:
                    self._track.add_ping(soundings.xyz[rows.start, :2].tolist())
            elif ping.is_sonar or scan.is_fan:
                self._add_swath(soundings, rows, ping.sensor[:2], scan.is_fan)

    def measure(self, settings: SettingsInForce, growth: float = 1.0) -> None:
        """Measures the gap again, if it is needed and the soundings have grown by this factor."""
        count = len(self._swath_gaps_m) + self._track.count
        if settings.fill_m is not None or count <= self._measured[0] * growth:
            return
        if self._swath_gaps_m:  # a fill for single lines would hide the gaps between swaths
            self._measured = count, float(np.median(self._swath_gaps_m))
        else:
            self._measured = count, spacing_of(self._track.xy).across_m

    def fill_m(self, settings: SettingsInForce, cell_m: float) -> float:
        """Returns the widest gap to fill. It lags behind the soundings until `measure`."""
        if settings.fill_m is not None:
            return settings.fill_m
        self.measure(settings, _GROWTH)
        wanted = min(_FILL_SPACINGS * self._measured[1], _WIDEST_FILL_M) / cell_m
        cells = next((each for each in _FILL_CELLS if each >= wanted), MOST_FILL_CELLS)
        return max(round(cell_m * cells, 6), PROFILES[settings.profile].least_fill_m)

    def _cell_for_lines(self) -> float:
        """Returns cells as fine as the pings, but so large that the filling can span the lines."""
        if self.spacing is None:
            return _LIVE_SINGLE_BEAM_CELL_M
        fill_m = min(_FILL_SPACINGS * self.spacing.across_m, _WIDEST_FILL_M)
        spanning_m = next(each for each in _CELLS_M if each * MOST_FILL_CELLS >= fill_m)
        return max(_cell_near(self.spacing.along_m), spanning_m)

    def _add_swath(
        self, soundings: Soundings, rows: slice, sensor: tuple[float, float], is_fan: bool
    ) -> None:
        count, before = self._swaths.get(soundings.source, (0, sensor))
        self._swaths[soundings.source] = count + 1, sensor
        if count % _SAMPLED_SCANS == 1:
            gap_m, xy = math.dist(before, sensor), soundings.xyz[rows, :2][soundings.kept[rows]]
            if is_fan and len(xy) > 1:
                gaps_m = np.sort(np.hypot(*(xy[1:] - xy[:-1]).T))
                ranks = np.arange(len(gaps_m))  # np.percentile takes as long as a whole ping
                gap_m = max(gap_m, float(np.interp(0.9 * ranks[-1], ranks, gaps_m)))
            self._swath_gaps_m.append(gap_m)


def _cell_near(metres: float) -> float:
    return max((each for each in _CELLS_M if each <= 1.2 * metres), default=USUAL_CELL_M)
