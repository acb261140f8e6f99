"""One entry of the object list."""

import math
from dataclasses import dataclass
from enum import Enum

import numpy as np
import shapely

from ..kernel import Floats


class UnconfirmedReason(Enum):
    """The values are written to files."""

    THIN = "thin contact"  # it is in the cells, and the bed shows beneath it
    DROPPED = "dropped shoal"  # the spike filter left it out of the surface
    ONE_LINE = "one line"  # a shoal that is in the surface, and that only one line crossed


@dataclass(frozen=True)
class BedObject:
    x: float  # of its top, in the surface's CRS
    y: float
    top_m: float  # the elevation of its highest sounding
    height_m: float  # above the bed around it
    length_m: float
    width_m: float
    bearing_deg: float  # of its length, from grid north
    soundings: int
    bounds: tuple[float, float, float, float]
    stray_m: float | None = None  # the elevation of a left-out echo, from a fish or a mast
    reason: UnconfirmedReason | None = None  # None if it is confirmed

    def least_depth_m(self, water_level_m: float | None) -> float | None:
        return None if water_level_m is None else water_level_m - self.top_m


def extent(centres: Floats, cell_m: float) -> tuple[float, float, float]:
    """Returns the length, width and bearing of the smallest rectangle around them."""
    spots = shapely.MultiPoint(centres - centres[0]).convex_hull.buffer(cell_m / 3, quad_segs=2)
    sides = np.diff(shapely.get_coordinates(spots.minimum_rotated_rectangle)[:3], axis=0)
    lengths = np.hypot(*sides.T)
    east, north = sides[np.argmax(lengths)]
    return float(lengths.max()), float(lengths.min()), math.degrees(math.atan2(east, north)) % 180
