"""A sparse grid of cells, in tiles that exist only where soundings fell."""

import copy
import math
from collections.abc import KeysView

import numpy as np
from numpy.typing import NDArray

from ..kernel import Floats, Heights
from ..settings import Settings
from . import running_mean
from .tiles import TILE, Measured, TileKey, locate

BANDS = tuple(running_mean.BANDS)
_TILE_CELLS = TILE * TILE


class Surface:
    """Cell edges lie on multiples of `cell_m`, so that two surveys in one CRS line up."""

    def __init__(self, cell_m: float, max_tiles: int = Settings.max_tiles) -> None:
        self.cell_m = cell_m
        self.measured_cells = 0
        self.max_tiles = max_tiles
        self._cells = np.zeros(0, running_mean.CELL)
        self._starts: dict[TileKey, int] = {}  # where each tile begins in `_cells`
        self._changed: set[TileKey] = set()

    @property
    def tiles(self) -> KeysView[TileKey]:
        return self._starts.keys()

    def add(self, points: Floats, memory: int = 0) -> NDArray[np.bool_]:
        """Add one message's points (x, y, height), and say which found room.

        A memory of 0 is unlimited.
        """
        keys, tiles, cells = locate(points, self.cell_m)
        starts = np.array([self._touch((column, row)) for column, row in keys.tolist()], np.int64)
        indices = starts[tiles] + cells
        self.measured_cells += running_mean.accumulate(
            self._cells, indices, points, float(memory or math.inf)
        )
        return indices >= 0

    def band(self, name: str, key: TileKey) -> Heights:
        """A copy of one band of one tile, its southern row first. NaN where nothing fell."""
        cells = self._tile(key)
        values = running_mean.BANDS[name](cells)
        return np.where(cells["count"] > 0, values, np.nan).astype(np.float32)

    def measured(self, key: TileKey) -> Measured:
        """A copy of what drawing needs of one tile."""
        samples = self._tile(key)["weight"].astype(np.float32)
        return Measured(self.band("elevation", key), samples, self.band("count", key))

    def take_changes(self) -> set[TileKey]:
        """The tiles that changed since the last call."""
        changed, self._changed = self._changed, set()
        return changed

    def touch_all(self) -> None:
        self._changed |= self._starts.keys()

    def copy(self) -> "Surface":
        twin = copy.copy(self)
        twin._cells = self._cells[: len(self._starts) * _TILE_CELLS].copy()
        twin._starts, twin._changed = dict(self._starts), set()
        return twin

    def _tile(self, key: TileKey) -> running_mean.Cells:
        start = self._starts[key]
        return self._cells[start : start + _TILE_CELLS].reshape(TILE, TILE)

    def _touch(self, key: TileKey) -> int:
        """Where the tile starts. With no room for it, so far below zero that its cells are too."""
        if key not in self._starts:
            if len(self._starts) >= self.max_tiles:
                return -_TILE_CELLS
            used = len(self._starts) * _TILE_CELLS
            if used == len(self._cells):
                grown = np.zeros(max(2 * used, 64 * _TILE_CELLS), running_mean.CELL)
                grown[:used] = self._cells
                self._cells = grown
            self._starts[key] = used
        self._changed.add(key)
        return self._starts[key]
