"""Heights made by a formula, as tiles."""

import numpy as np

from rossurface_plugin.render.relief import Relief
from rossurface_plugin.surface.tiles import Measured

CELL = 0.5
SHIFT = 64  # the arrays start this many cells west and south of zero


def centres(size):
    """x and y of each cell of a square array."""
    north, east = (np.mgrid[:size, :size] - SHIFT + 0.5) * CELL
    return east, north


def tiles_of(heights, samples=3.0):
    samples = np.where(np.isnan(heights), 0, samples)
    counts = np.where(np.isnan(heights), np.nan, np.round(3 * samples))
    found = {}
    for row, column in np.ndindex(len(heights) // 32, heights.shape[1] // 32):
        part = np.s_[32 * row : 32 * row + 32, 32 * column : 32 * column + 32]
        if np.isfinite(heights[part]).any():
            bands = (band[part].astype("f4") for band in (heights, samples, counts))
            found[column - SHIFT // 32, row - SHIFT // 32] = Measured(*bands)
    return found


def relief_of(heights, samples=3.0, fill=0, min_samples=1.0):
    relief = Relief(CELL, fill, min_samples)
    relief.update(tiles_of(heights, samples))
    return relief


def whole(tiles, band, size):
    """The tiles as one array again."""
    result = np.full((size, size), np.nan)
    for (column, row), tile in tiles.items():
        result[32 * row + SHIFT :, 32 * column + SHIFT :][:32, :32] = band(tile)
    return result
