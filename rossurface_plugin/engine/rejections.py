"""Flags the soundings that the surveyor has rejected by place or by time."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from pyproj import CRS

from ..georeference import Soundings
from ..recording.edits import Rejection
from ..sensors import PointStatus
from ..survey.areas import DEGREES, reprojected
from ..survey.shapes import Shape


class Rejections:
    def __init__(self, rejections: Sequence[Rejection] = ()) -> None:
        self._rejections = tuple(rejections)
        self._crs: CRS | None = None
        self._outlines: dict[Rejection, Shape] = {}

    def flag(self, soundings: Soundings, crs: CRS | None) -> NDArray[np.bool_]:
        """Flags the kept soundings that are rejected. Returns all rows inside a rejection."""
        rejected = np.zeros(len(soundings), bool)
        if soundings.is_restored or not (self._rejections and crs):
            return rejected
        times_s = np.nan_to_num(soundings.times_s)
        for ping, rows in soundings.by_ping():
            times_s[rows] = ping.timed.arrival_s
        for each in self._rejections:
            is_due = (each.start_s <= times_s) & (times_s <= each.end_s)
            if not each.outline:
                rejected |= is_due
            elif is_due.any() and not crs.is_engineering:
                x, y, _ = soundings.xyz.T
                rejected |= is_due & shapely.contains_xy(self._outline(each, crs), x, y)
        soundings.statuses[rejected & soundings.kept] = PointStatus.REJECTED
        return rejected

    def _outline(self, rejection: Rejection, crs: CRS) -> Shape:
        if crs is not self._crs:
            self._crs, self._outlines = crs, {}
        if rejection not in self._outlines:
            outline = reprojected(shapely.from_wkt(rejection.outline), DEGREES, crs.to_wkt())
            shapely.prepare(outline)
            self._outlines[rejection] = outline
        return self._outlines[rejection]
