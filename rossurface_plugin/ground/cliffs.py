"""Finds the top of a cliff along the survey's edge, which the opening takes for a roof."""

import math

import numpy as np

from ..kernel import Floats, Integers, inlined_kernel, kernel
from .planes import (
    EVENLY,
    NEIGHBOURS,
    SMOOTH_M,
    WALL_M,
    WIDEST_ROOF_M,
    Mask,
    fitted_plane,
    nearest_cells,
    unbroken_surfaces,
)

_PITCHED_SLOPE = 0.3  # a row of houses along the edge is long and smooth too


def cliff_tops(
    lows: Floats, is_usable: Mask, is_ground: Mask, steps: Integers, columns: int
) -> Mask:
    """Returns the smooth surfaces that follow the edge for longer than a roof does.

    A quarry's benches count too, if they step down from the edge with no ground between.
    """
    is_smooth = _smooth_cells(lows, is_usable, is_ground, steps)
    if np.count_nonzero(is_smooth) <= WIDEST_ROOF_M:
        return np.zeros_like(is_ground)
    firsts = unbroken_surfaces(lows, is_smooth, steps)[0]
    lengths = _lengths_along_the_edge(lows, is_smooth, is_ground, firsts, columns)
    return np.asarray(is_smooth & (lengths[firsts] > WIDEST_ROOF_M))


@kernel
def _smooth_cells(lows: Floats, is_usable: Mask, is_ground: Mask, steps: Integers) -> Mask:
    """Returns the cells that are not ground, and lie in a gentle plane with their neighbours."""
    is_smooth, found = np.zeros(len(lows), np.bool_), np.empty(len(steps) + 1, np.int64)
    for cell in range(len(lows)):
        if is_usable[cell] and not is_ground[cell]:
            count = nearest_cells(cell, is_usable, steps, found, NEIGHBOURS)
            found[count] = cell
            x, y = lows[cell, 0], lows[cell, 1]
            _, east, north, rms = fitted_plane(lows, found, count + 1, x, y, EVENLY)
            if count == NEIGHBOURS and rms < SMOOTH_M and math.hypot(east, north) < _PITCHED_SLOPE:
                for at in range(count + 1):
                    is_smooth[found[at]] = not is_ground[found[at]]
    return is_smooth


@inlined_kernel
def _count_inwards(
    lows: Floats,
    is_smooth: Mask,
    is_ground: Mask,
    firsts: Integers,
    lengths: Integers,
    line: tuple[int, int, int],
) -> None:
    last, lowest_m = -1, np.inf
    for cell in range(line[0], line[1], line[2]):
        if is_ground[cell]:
            return
        if is_smooth[cell] and lows[cell, 2] < lowest_m + WALL_M:
            lengths[firsts[cell]] += firsts[cell] != last
            last, lowest_m = firsts[cell], min(lowest_m, lows[cell, 2])


@kernel
def _lengths_along_the_edge(
    lows: Floats, is_smooth: Mask, is_ground: Mask, firsts: Integers, columns: int
) -> Integers:
    """Counts the rows and the columns that meet each surface, from outside, before any ground."""
    size = len(lows)
    lengths = np.zeros(size, np.int64)
    for west in range(0, size, columns):
        for line in ((west, west + columns, 1), (west + columns - 1, west - 1, -1)):
            _count_inwards(lows, is_smooth, is_ground, firsts, lengths, line)
    for south in range(columns):
        for line in ((south, size, columns), (size - columns + south, -1, -columns)):
            _count_inwards(lows, is_smooth, is_ground, firsts, lengths, line)
    return lengths
