"""Adds to a cell's propagated uncertainty what the ground and the overlaps show."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernel import Floats, Heights, Records, inlined_kernel, kernel
from .cell_bands import ROWS, bands_of
from .running_mean import VERTICAL_95
from .tiles import TILE

_REACHES = (2, 6, 16)  # in cells; a slope is fitted within the first that holds enough
_ENOUGH = 5
_MOMENTS = 9  # the sums of 1, x, y, z, xx, xy, yy, xz and yz
_ON_A_LINE = 0.02  # the ratio of the cells' narrowest spread to their widest, as variances


def complete_uncertainty(bands: Heights, cells: Records, cell_m: float, seen_m: float) -> None:
    """Changes the TVU among a tile's bands. `seen_m` is the error that overlaps show in a pass."""
    rises_m2 = _squared_slopes(bands[ROWS["elevation"]].reshape(TILE, TILE)).ravel()
    _add(bands[ROWS["uncertainty"]], rises_m2, cells, cell_m, seen_m)


def explained_step_m(tiles: Iterable[Records]) -> float:
    """Returns how far two sound passes typically differ in a cell of these tiles.

    Each hits another part of the cell, so the ground's rise across it counts, and the noise does.
    """
    squares_m2 = [np.zeros(0)]
    for cells in tiles:
        is_measured = cells["count"] > 0
        heights = bands_of(cells)[ROWS["mean"]]
        rises_m2 = _squared_slopes(heights.reshape(TILE, TILE)).ravel()
        noise_m2 = np.nan_to_num(cells["random"]) / np.maximum(cells["count"], 1)
        squares_m2.append((rises_m2 + noise_m2)[is_measured])
    found = np.concatenate(squares_m2)
    return math.sqrt(np.median(found)) if len(found) else 0.0


def shared_part(uncertainty_m: NDArray[Any], spread_m: NDArray[Any]) -> NDArray[Any]:
    """Returns the part of a cell's TVU that is not the scatter of its own soundings."""
    scatter_m = VERTICAL_95 * spread_m
    own_m = np.where(scatter_m < uncertainty_m, scatter_m, 0)
    return np.asarray(np.sqrt(uncertainty_m**2 - own_m**2))


def error_growth(distances_m: NDArray[Any], gap_m: float) -> NDArray[Any]:
    """Returns how an interpolation's error grows away from the soundings. It is 1 near `gap_m`."""
    return np.asarray(np.sqrt(distances_m / gap_m + 0.1))


@kernel
def _add(
    vertical_m: Heights, rises_m2: Heights, cells: Records, cell_m: float, seen_m: float
) -> None:
    for at in range(len(cells)):
        cell = cells[at]
        horizontal = np.fmax(cell["horizontal"], 0.0)  # a table may state its TVU and no THU
        on_slope = (VERTICAL_95 / cell_m) ** 2 * rises_m2[at] * horizontal
        # Two passes average half of their difference away, and their scatter is already counted.
        least_m = seen_m / 2 if cell["low_pass"] <= cell["high_pass"] else seen_m
        vertical_m[at] = np.maximum(math.sqrt(vertical_m[at] ** 2 + on_slope), least_m)


@kernel
def _squared_slopes(heights: Heights) -> Heights:
    """Returns the square of the rise in one cell, from a plane through the cells around."""
    size, tables = len(heights), _summed_areas(heights)
    found, sums = np.zeros((size, size), np.float32), np.empty(_MOMENTS)
    for row in range(size):
        for column in range(size):
            if math.isnan(heights[row, column]):
                continue
            for reach in _REACHES:
                south, north = np.uint64(max(row - reach, 0)), np.uint64(min(row + reach + 1, size))
                west = np.uint64(max(column - reach, 0))
                east = np.uint64(min(column + reach + 1, size))
                for at in range(_MOMENTS):
                    below_north = tables[north, east, at] - tables[north, west, at]
                    sums[at] = below_north - (tables[south, east, at] - tables[south, west, at])
                if sums[0] >= _ENOUGH:
                    break
            found[row, column] = _squared_slope(sums)
    return found


@kernel
def _summed_areas(heights: Heights) -> Floats:
    """Returns, at each corner between cells, the moments of all cells to the south-west of it."""
    size = len(heights)
    tables, in_row = np.empty((size + 1, size + 1, _MOMENTS)), np.empty(_MOMENTS)
    tables[0] = 0
    for row in range(size):
        in_row[:] = tables[row + 1, 0] = 0
        for column in range(size):
            x, y, z = float(column), float(row), np.float64(heights[row, column])
            moments = 1.0, x, y, z, x * x, x * y, y * y, x * z, y * z
            for at in range(_MOMENTS):
                in_row[at] += 0.0 if math.isnan(z) else moments[at]
                tables[row + 1, column + 1, at] = tables[row, column + 1, at] + in_row[at]
    return tables


@inlined_kernel
def _squared_slope(sums: Floats) -> float:
    """Fits a plane by least squares."""
    count, x, y, z = sums[0], sums[1], sums[2], sums[3]
    # These are about the centre, and times the count, which leaves them free of rounding.
    xx, xy, yy = count * sums[4] - x * x, count * sums[5] - x * y, count * sums[6] - y * y
    xz, yz = count * sums[7] - x * z, count * sums[8] - y * z
    area, spread = xx * yy - xy * xy, xx + yy
    if area > _ON_A_LINE * spread * spread:
        return float(((yy * xz - xy * yz) ** 2 + (xx * yz - xy * xz) ** 2) / (area * area))
    # One line of cells shows no slope across itself, so that is taken to be as steep.
    return 2 * (xz * xz + yz * yz) / (spread * spread) if spread else 0.0
