"""Which tile and cell a point falls in. Rows count northward, and columns eastward."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from ..kernel import Floats, Heights, Integers, inlined_kernel, kernel

_TILE_BITS = 5
TILE = 1 << _TILE_BITS
TileKey = tuple[int, int]  # column, row
NO_TILE = 1  # which `tile_of` never gives

_WITHIN_TILE = (TILE - 1) << 32 | TILE - 1


class Measured(NamedTuple):
    """An immutable copy of one tile's cells, southern row first."""

    heights: Heights  # NaN where nothing fell
    samples: Heights
    counts: Heights
    shown_band: tuple[str, Heights] | None = None  # a display mode, and its band's values
    left_open: frozenset[int] = frozenset()  # cells that are never filled, counted row by row


def around(key: TileKey, cells: int = TILE) -> Iterator[TileKey]:
    """Yields the tile and those within so many cells of it: by default its eight neighbours."""
    reach = _tiles_over(cells)
    steps = range(-reach, reach + 1)
    return ((key[0] + east, key[1] + north) for north in steps for east in steps)


def with_margin(
    values_of: Callable[[TileKey], Heights | None], key: TileKey, margin: int
) -> Heights:
    """Returns a tile with `margin` cells of its neighbours on each side, or NaN for them."""
    window = np.full((TILE + 2 * margin, TILE + 2 * margin), np.nan, np.float32)
    for east, north, in_window, in_tile in _overlaps(margin):
        if (values := values_of((key[0] + east, key[1] + north))) is not None:
            window[in_window] = values[in_tile]
    return window


@cache
def _overlaps(margin: int) -> list[tuple[int, int, tuple[slice, ...], tuple[slice, ...]]]:
    """Returns the steps to each tile that a margin reaches, and the cells that the two share."""
    found = []
    for east, north in around((0, 0), margin):
        starts = margin + north * TILE, margin + east * TILE
        shared = tuple(
            slice(max(at, 0), min(max(at + TILE, 0), TILE + 2 * margin)) for at in starts
        )
        own = (slice(e.start - at, e.stop - at) for e, at in zip(shared, starts, strict=True))
        found.append((east, north, shared, tuple(own)))
    return found


def _tiles_over(cells: int) -> int:
    return max(math.ceil(cells / TILE), 1)


class TileBox(NamedTuple):
    """A rectangle of tiles, from its south-west corner."""

    column: int
    row: int
    width: int
    height: int

    @classmethod
    def around(cls, keys: Iterable[TileKey]) -> "TileBox":
        columns, rows = zip(*keys, strict=True)
        west, south = min(columns), min(rows)
        return cls(west, south, max(columns) - west + 1, max(rows) - south + 1)

    def corners(self) -> list[TileKey]:
        return [(self.column, self.row), (self.column + self.width - 1, self.row + self.height - 1)]

    def holds(self, key: TileKey) -> bool:
        return 0 <= key[0] - self.column < self.width and 0 <= key[1] - self.row < self.height

    def from_north_west(self, key: TileKey) -> tuple[int, int]:
        """Returns how many tiles across and down `key` lies, as an image counts."""
        return key[0] - self.column, self.row + self.height - 1 - key[1]

    def bounds(self, cell_m: float) -> tuple[float, float, float, float]:
        """Returns west, south, east and north."""
        side_m = TILE * cell_m
        east, north = self.column + self.width, self.row + self.height
        return self.column * side_m, self.row * side_m, east * side_m, north * side_m


@kernel
def find_cells(points: Floats, cell_m: float, cells: Integers) -> None:
    """Gives each point's cell as one number, with its row in the upper half."""
    flat, halves = points.reshape(-1), cells.view(np.int32)
    for point in range(len(points)):
        x, y, z = flat[3 * point], flat[3 * point + 1], flat[3 * point + 2]
        # It reads z too, because whole rows load several times as fast as parts of them.
        is_nowhere = math.isnan(x) & math.isnan(z)
        halves[2 * point] = np.int32(np.floor((0.0 if is_nowhere else x) / cell_m))
        halves[2 * point + 1] = np.int32(np.floor((0.0 if is_nowhere else y) / cell_m))


@inlined_kernel
def tile_of(cell: int) -> int:
    """Returns a number that the cells of one tile share."""
    return cell & ~_WITHIN_TILE


@inlined_kernel
def key_of(cell: int) -> TileKey:
    return cell << 32 >> 32 + _TILE_BITS, cell >> 32 + _TILE_BITS


@inlined_kernel
def cell_in_tile(cell: int) -> int:
    return (cell >> 32 & TILE - 1) * TILE | cell & TILE - 1


@kernel
def locate(points: Floats, cell_m: float) -> tuple[Integers, Integers, Integers]:
    """Returns the distinct tiles, each point's index among them, and its cell in that tile."""
    keys = np.empty((len(points), 2), np.int64)
    tiles, cells = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    size = 16
    while size < 2 * len(points):
        size *= 2
    seen = np.zeros(size, np.int32)  # an open-addressed table of places in `keys`, plus one
    count, tile, index = 0, NO_TILE, 0
    find_cells(points, cell_m, cells)
    for point in range(len(points)):
        cell = cells[point]
        if tile_of(cell) != tile:
            tile, key = tile_of(cell), key_of(cell)
            slot = (key[0] * 7919 + key[1]) & (size - 1)
            while seen[slot] and (keys[seen[slot] - 1, 0], keys[seen[slot] - 1, 1]) != key:
                slot = (slot + 1) & (size - 1)
            if not seen[slot]:
                keys[count, 0], keys[count, 1] = key
                count += 1
                seen[slot] = count
            index = seen[slot] - 1
        tiles[point], cells[point] = index, cell_in_tile(cell)
    return keys[:count], tiles, cells
