"""Finds the cells in which the lidar got only to the underside of a bush."""

import numpy as np

from ..kernel import Floats, Heights, Integers, kernel
from .planes import EVENLY, NEIGHBOURS, Mask, fitted_plane, nearest_cells, trimmed_plane

_PLANT_M = 0.3  # from a cell's lowest return to its highest, beyond what its slope explains
_RAISED_M, _RAISED_RMS = 0.12, 4.0
_WIDER_NEIGHBOURS = 20
_ROUNDS = 3


@kernel
def drop_undergrowth(lows: Floats, tops: Heights, is_ground: Mask, steps: Integers) -> None:
    """Drops a return that has others over it, and stands above the smooth ground around it.

    It is too low for the opening. A crest stays, because the ground around it is no plane.
    """
    found, dropped = np.empty(len(steps) + 1, np.int64), np.empty(len(lows), np.int64)
    is_due = is_ground.copy()
    for _ in range(_ROUNDS):  # the rim of a bush hides its middle
        count = 0
        for cell in range(len(lows)):
            x, y, z = lows[cell, 0], lows[cell, 1], lows[cell, 2]
            if not (is_due[cell] and is_ground[cell] and tops[cell] - z > _PLANT_M):
                continue
            is_due[cell] = False
            near = nearest_cells(cell, is_ground, steps, found, NEIGHBOURS)
            if near < NEIGHBOURS:
                continue
            if z - fitted_plane(lows, found, near, x, y, EVENLY)[0] < _RAISED_M / 2:
                continue
            near = nearest_cells(cell, is_ground, steps, found, _WIDER_NEIGHBOURS)
            height, east, north, rms = trimmed_plane(lows, found, near, x, y)
            has_plant = tops[cell] - z > _PLANT_M + abs(east) + abs(north)
            if has_plant and z - height > max(_RAISED_M, _RAISED_RMS * rms):
                dropped[count] = cell
                count += 1
        for at in range(count):
            is_ground[dropped[at]] = False
            for step in steps[:_WIDER_NEIGHBOURS]:
                is_due[dropped[at] + step] = True
