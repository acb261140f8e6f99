"""A sparse grid of cells, in tiles that exist only where soundings fell. Far ones page to disk."""

import copy
import math
from collections.abc import KeysView

import numpy as np
from numpy.typing import NDArray

from ..kernel import Floats, Heights
from ..settings import Settings
from . import running_mean
from .pages import Pages
from .tiles import TILE, Measured, TileKey, locate

BANDS = tuple(running_mean.BANDS)
_TILE_CELLS = TILE * TILE
_ROOM_SHARE = 16  # of the tiles in memory go to the disk at once


class Surface:
    """Cell edges lie on multiples of `cell_m`, so that two surveys in one CRS line up."""

    def __init__(self, cell_m: float, max_tiles: int = Settings.max_tiles) -> None:
        self.cell_m = cell_m
        self.measured_cells = 0
        self.max_tiles = max_tiles
        self._cells = np.zeros(0, running_mean.CELL)
        self._keys: dict[TileKey, None] = {}
        self._starts: dict[TileKey, int] = {}  # where each tile that is in memory begins
        self._free: list[int] = []
        self._pages = Pages()
        self._changed: set[TileKey] = set()

    @property
    def tiles(self) -> KeysView[TileKey]:
        return self._keys.keys()

    def add(self, points: Floats, memory: int = 0) -> NDArray[np.bool_]:
        """Add one message's points (x, y, height), and say which found room.

        A memory of 0 is unlimited.
        """
        keys, tiles, cells = locate(points, self.cell_m)
        touched = [(column, row) for column, row in keys.tolist()]
        has_room = self._make_room(touched)
        starts = np.array([self._touch(key, has_room) for key in touched], np.int64)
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
        self._changed |= self._keys.keys()

    def copy(self) -> "Surface":
        """It shares the tiles that are on the disk, as they now are."""
        twin = copy.copy(self)
        twin._cells = self._cells[: (len(self._starts) + len(self._free)) * _TILE_CELLS].copy()
        twin._keys, twin._starts, twin._free = dict(self._keys), dict(self._starts), [*self._free]
        twin._pages, twin._changed = Pages(self._pages), set()
        return twin

    def _tile(self, key: TileKey) -> running_mean.Cells:
        start = self._starts.get(key)
        cells = self._pages.read(key) if start is None else self._cells[start : start + _TILE_CELLS]
        return cells.reshape(TILE, TILE)

    def _make_room(self, keys: list[TileKey]) -> bool:
        """For one message's tiles, which may themselves be more than the limit."""
        lacking = sum(key not in self._starts for key in keys)
        if not lacking or (excess := len(self._starts) + lacking - self.max_tiles) <= 0:
            return True
        others = list(self._starts.keys() - set(keys))
        distances = np.hypot(*(np.reshape(others, (-1, 2)) - np.mean(keys, axis=0)).T)
        try:
            self._pages.open()
            for index in np.argsort(-distances)[: excess + self.max_tiles // _ROOM_SHARE]:
                self._pages.write(others[index], self._tile(others[index]))
                self._free.append(self._starts.pop(others[index]))
        except OSError:
            return False
        return True

    def _touch(self, key: TileKey, has_room: bool) -> int:
        """Where the tile starts. With no room for it, so far below zero that its cells are too."""
        if key not in self._starts:
            if not has_room and len(self._starts) >= self.max_tiles:
                return -_TILE_CELLS
            start = self._free.pop() if self._free else len(self._starts) * _TILE_CELLS
            if start == len(self._cells):
                tiles = max(min(2 * len(self._starts), self.max_tiles), len(self._starts) + 64)
                grown = np.zeros(tiles * _TILE_CELLS, running_mean.CELL)
                grown[:start] = self._cells
                self._cells = grown
            own = self._pages.read(key) if key in self._keys else 0
            self._cells[start : start + _TILE_CELLS] = own
            self._keys[key], self._starts[key] = None, start
        self._changed.add(key)
        return self._starts[key]
