"""Which tile and cell a point falls in. Rows count northward, and columns eastward."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..kernel import Floats, Heights, Integers, kernel

TILE = 32
TileKey = tuple[int, int]  # column, row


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
    reach = _tiles_over(margin)
    side = 2 * reach + 1
    block = np.full((side * TILE, side * TILE), np.nan, np.float32)
    for index, near in enumerate(around(key, margin)):
        if (values := values_of(near)) is not None:
            bottom, left = (TILE * each for each in divmod(index, side))
            block[bottom : bottom + TILE, left : left + TILE] = values
    inner = slice(reach * TILE - margin, (reach + 1) * TILE + margin)
    return block[inner, inner].copy()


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
def locate(points: Floats, cell_m: float) -> tuple[Integers, Integers, Integers]:
    """Returns the distinct tiles, each point's index among them, and its cell in that tile."""
    keys = np.empty((len(points), 2), np.int64)
    tiles, cells = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    size = 16
    while size < 2 * len(points):
        size *= 2
    seen = np.zeros(size, np.int32)  # an open-addressed table of places in `keys`, plus one
    count = 0
    for point in range(len(points)):
        column, across = divmod(math.floor(points[point, 0] / cell_m), TILE)
        row, up = divmod(math.floor(points[point, 1] / cell_m), TILE)
        slot = (column * 7919 + row) & (size - 1)
        while seen[slot] and (keys[seen[slot] - 1, 0] != column or keys[seen[slot] - 1, 1] != row):
            slot = (slot + 1) & (size - 1)
        if not seen[slot]:
            keys[count, 0], keys[count, 1] = column, row
            count += 1
            seen[slot] = count
        tiles[point], cells[point] = seen[slot] - 1, up * TILE + across
    return keys[:count], tiles, cells
