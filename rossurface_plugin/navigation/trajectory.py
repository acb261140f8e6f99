"""The vehicle's recent positions, attitudes and heave, which can be read at any uptime."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from ..events import Antenna
from ..kernel import Floats, Integers
from .heave import Heave
from .local_track import TrackPoint
from .series import NO_SAMPLES, AttitudeSeries, Excerpt, Series

TimedFix = tuple[float, Antenna]  # the uptime comes first
TrajectoryExcerpt = tuple[Excerpt, Excerpt, Excerpt | None]  # of positions, attitudes and heaves

_KEPT_FIXES = 600
_UPTIME = itemgetter(0)


class Trajectory:
    def __init__(self) -> None:
        self.attitudes, self.positions = AttitudeSeries(), Series(3)
        self.heave, self._heaves = Heave(), Series(1)
        self.rtk_fixes = RtkFixes()

    def add_position(self, point: TrackPoint) -> None:
        self.positions.add(*point)
        if heave := self.heave.update(point.uptime_s, point.velocity[2]):
            self._heaves.add(point.uptime_s, heave[:1], heave[1:])

    @property
    def newest_pose_s(self) -> float:
        return min(self.attitudes.newest_s, self.positions.newest_s)

    def knows_pose_until(self, uptime_s: float) -> bool:
        return self.positions.newest_s >= uptime_s and self.attitudes.newest_s >= uptime_s

    def poses(self, uptimes_s: Floats) -> tuple[Floats, Floats]:
        """Returns positions (x, y, altitude) and attitude quaternions, with NaN where unknown."""
        return self.positions.at(uptimes_s), self.attitudes.at(uptimes_s)

    def excerpt(self, first_s: float, last_s: float, with_heave: bool) -> TrajectoryExcerpt:
        heaves = self._heaves.excerpt(first_s, last_s) if with_heave else None
        positions, attitudes = self.positions, self.attitudes
        return positions.excerpt(first_s, last_s), attitudes.excerpt(first_s, last_s), heaves

    def read(
        self, excerpts: Sequence[TrajectoryExcerpt], uptimes_s: Floats, counts: Integers
    ) -> tuple[Floats, Floats, Floats]:
        """Returns what `poses` does, and the heights above the mean water level.

        `counts` says how many of the times belong to each excerpt. The heights are 0 for an excerpt
        that was taken without heave, and empty if all were.
        """
        positions, attitudes, heaves = zip(*excerpts, strict=True)
        is_level = [each is None for each in heaves]
        heaves_m = uptimes_s[:0]
        if not all(is_level):
            heaves_m = self._heaves.read(
                [e or NO_SAMPLES for e in heaves], uptimes_s, counts
            ).ravel()
            heaves_m[np.repeat(is_level, counts)] = 0.0
        return (
            self.positions.read(positions, uptimes_s, counts),
            self.attitudes.read(attitudes, uptimes_s, counts),
            heaves_m,
        )

    def explain_miss(self, first_s: float, last_s: float) -> str:
        """Says why points between these uptimes have no pose, as a clause after "because"."""
        for name, series in (("attitude", self.attitudes), ("position", self.positions)):
            if series.newest_s < series.oldest_s:
                return f"no {name} has arrived"
            if (late_s := last_s - series.newest_s) > 0:
                return f"they are {late_s * 1e3:,.0f} ms after the newest {name}"
            if (early_s := series.oldest_s - first_s) > 0:
                return f"they are {early_s * 1e3:,.0f} ms before the oldest {name} that is kept"
        return "they fall in a gap of the telemetry"


class RtkFixes(list[TimedFix]):
    """The recent RTK fixed solutions, oldest first."""

    def add(self, uptime_s: float, antenna: Antenna) -> TimedFix | None:
        """Returns the previous fix, or None if this one is the first or a repeat."""
        previous = self[-1] if self else None
        # When a receiver falls silent, the autopilot keeps sending its last fix.
        if previous and uptime_s <= previous[0]:
            return None
        self.append((uptime_s, antenna))
        del self[:-_KEPT_FIXES]
        return previous

    def last_by(self, uptime_s: float) -> TimedFix | None:
        end = bisect_right(self, uptime_s, key=_UPTIME)
        return self[end - 1] if end else None

    def between(self, first_s: float, last_s: float) -> list[TimedFix]:
        start = bisect_left(self, first_s, key=_UPTIME)
        return self[start : bisect_right(self, last_s, key=_UPTIME)]
