"""The bands on a north-up grid in another CRS.

Each new cell is a copy of the one under its centre, so no count or height is blended. The new
cells are just small enough that every old cell lies under a centre, so none is lost.
"""

import math
from functools import lru_cache
from itertools import product

import numpy as np

from ..kernel import Floats, Heights
from ..surface import TILE, TileKey
from .bands import Bands
from .projection import Projection

_CACHED_TILES = 512
_CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


class Warped(Bands):
    def __init__(self, bands: Bands, cell_m: float, projection: Projection) -> None:
        self.names, self._cell_m, self._projection = bands.names, cell_m, projection
        self._old_keys, self._old = set(bands.keys), lru_cache(_CACHED_TILES)(bands.of)
        old = (np.array(bands.keys)[:, None] + _CORNERS) * TILE * cell_m
        corners = projection.forward(old.reshape(-1, 2)).reshape(old.shape)
        self.cell = _new_cell(corners, is_square=not projection.crs.is_geographic)
        cells = corners / self.cell
        firsts, lasts = np.ceil(cells.min(axis=1) - 0.5), np.floor(cells.max(axis=1) - 0.5)
        spans = (np.hstack([firsts, lasts]).astype(int) // TILE).tolist()
        self.keys = sorted(
            {key for w, s, e, n in spans for key in product(range(w, e + 1), range(s, n + 1))}
        )

    def of(self, key: TileKey) -> Heights:
        up, across = np.indices((TILE, TILE)).reshape(2, -1) + 0.5
        x, y = (key[0] * TILE + across) * self.cell[0], (key[1] * TILE + up) * self.cell[1]
        cells = np.floor(np.array(self._projection.back(x, y)) / self._cell_m).astype(np.int64)
        (columns, rows), (across, up) = np.divmod(cells, TILE)
        values = np.full((len(self.names), TILE * TILE), np.nan, np.float32)
        for old in set(zip(columns.tolist(), rows.tolist(), strict=True)) & self._old_keys:
            under = (columns == old[0]) & (rows == old[1])
            values[:, under] = self._old(old)[:, up[under], across[under]]
        return values.reshape(-1, TILE, TILE)


def _new_cell(corners: Floats, is_square: bool) -> tuple[float, float]:
    """The width and height of a rectangle that fits into an old cell, in all of these tiles."""
    sides = (corners[:, 1:3] - corners[:, :1]).transpose(0, 2, 1) / TILE
    old_cells_a_unit = np.abs(np.linalg.inv(sides))
    shape = np.ones(2) if is_square else 1 / np.linalg.norm(old_cells_a_unit[0], axis=0)
    width, height = (shape / (old_cells_a_unit @ shape).max()).tolist()
    return _rounded_down(width), _rounded_down(height)


def _rounded_down(size: float) -> float:
    """Keeps three digits. The margin keeps the size unchanged between two datums of one zone."""
    size *= 1 + 1e-5
    decimals = 2 - math.floor(math.log10(size))
    return round(math.floor(size * 10**decimals) / 10**decimals, decimals)
