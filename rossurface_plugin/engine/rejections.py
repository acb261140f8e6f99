"""Which soundings the surveyor has rejected."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from pyproj import CRS

from ..kernel import Floats
from ..recording.edits import Rejection
from ..survey.areas import DEGREES, reprojected
from ..survey.shapes import Shape


class Rejections:
    def __init__(self, rejections: Sequence[Rejection] = ()) -> None:
        self._rejections = tuple(rejections)
        self._crs: CRS | None = None
        self._outlines: dict[Rejection, Shape] = {}

    def of(
        self, points: Floats, arrival_s: float | Floats, crs: CRS | None
    ) -> NDArray[np.bool_] | None:
        """None if no rejection holds at this time. A table has a time for each point."""
        rejected = None
        for each in self._rejections:
            is_due = (each.start_s <= arrival_s) & (arrival_s <= each.end_s)
            if not (crs and np.any(is_due)):
                continue
            if rejected is None:
                rejected = np.zeros(len(points), bool)
            if not each.outline:
                rejected |= is_due
            elif not crs.is_engineering:
                rejected |= is_due & shapely.contains_xy(self._outline(each, crs), *points[:, :2].T)
        return rejected

    def _outline(self, rejection: Rejection, crs: CRS) -> Shape:
        if crs is not self._crs:
            self._crs, self._outlines = crs, {}
        if rejection not in self._outlines:
            outline = reprojected(shapely.from_wkt(rejection.outline), DEGREES, crs.to_wkt())
            shapely.prepare(outline)
            self._outlines[rejection] = outline
        return self._outlines[rejection]
