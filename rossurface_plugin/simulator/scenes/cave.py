"""A flooded cave: shafts and passages 3 m across, down to 30 m."""

from itertools import pairwise

import numpy as np

from ...errors import InputError
from ...events import GeodeticPosition, Triple
from ...kernel import Floats
from ..site import SceneFrame
from .scene import Scene
from .solids import Solids, cylinder, ellipsoid

WIDTH_M = 3.0
# The middle of the way down. It starts in the air, so that the first shaft is open.
AXIS: tuple[Triple, ...] = (
    (0, 0, 3),
    (0, 0, -10),
    (14, 3, -12),
    (22, 12, -13),
    (22, 12, -24),
    (12, 22, -27),
    (-2, 24, -28.5),
)


def cave() -> Scene:
    route = [(0.0, 0.0, -1.0), *AXIS[1:]]
    site, bounds = SceneFrame(GeodeticPosition(45.8560, 11.6700, 150.0)), (-5, -3, 25, 27)
    return Scene("cave", site, _CaveShape(), bounds, bounds, "rov", route=route)


class _CaveShape:
    def __init__(self) -> None:
        passages = [cylinder(start, end, WIDTH_M) for start, end in pairwise(AXIS)]
        self._water = Solids(passages + [ellipsoid(bend, [WIDTH_M] * 3) for bend in AXIS])

    def shorten(self, origins: Floats, directions: Floats, ranges: Floats) -> None:
        np.minimum(ranges, self._water.escape(origins, directions), out=ranges)

    def heights(self, east: Floats, north: Floats) -> Floats:
        raise InputError("The cave has no one height at each place. Choose another scene.")
