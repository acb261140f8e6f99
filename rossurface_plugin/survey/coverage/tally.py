"""The number of soundings in each cell of a surface, at one byte a cell."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...kernel import Bytes, Heights
from ...surface import TILE, TileKey

BLOCK = 4 * TILE  # cells a side
BlockKey = tuple[int, int]  # column, row
EMPTY, FILLED, MEASURED = 0, 1, 2  # each further sounding adds one, up to 255


@dataclass
class Tally:
    """Rows count northward from `origin`, and columns eastward."""

    crs: str
    cell_m: float
    fill_cells: int = 0
    origin: tuple[float, float] = (0.0, 0.0)
    blocks: dict[BlockKey, Bytes] = field(default_factory=dict)

    def paste(self, counts: Mapping[TileKey, Heights]) -> set[TileKey]:
        """Stores tiles of counts (NaN if empty, 0 if filled). Returns the keys that changed."""
        changed = set()
        for (column, row), tile in counts.items():
            (across, left), (up, bottom) = divmod(column * TILE, BLOCK), divmod(row * TILE, BLOCK)
            if (across, up) not in self.blocks:
                self.blocks[across, up] = np.zeros((BLOCK, BLOCK), np.uint8)
            held = self.blocks[across, up][bottom : bottom + TILE, left : left + TILE]
            if not np.array_equal(held, grades := grades_of(tile)):
                held[:] = grades
                changed.add((column, row))
        return changed

    def window(self, key: BlockKey, margin: int) -> Bytes:
        """Returns a block with a margin from its neighbours, at most one block wide."""
        window = np.zeros((BLOCK + 2 * margin,) * 2, np.uint8)
        own, whole = slice(margin, margin + BLOCK), slice(None)
        parts = {
            -1: (slice(0, margin), slice(BLOCK - margin, BLOCK)),
            0: (own, whole),
            1: (slice(margin + BLOCK, None), slice(0, margin)),
        }
        for across, (to_columns, columns) in parts.items():
            for up, (to_rows, rows) in parts.items():
                if (block := self.blocks.get((key[0] + across, key[1] + up))) is not None:
                    window[to_rows, to_columns] = block[rows, columns]
        return window

    def bounds(self, key: BlockKey, level: int = 0) -> tuple[float, float, float, float]:
        """Returns west, south, east and north of a square of 2 ** level blocks a side."""
        cells = BLOCK << level
        west, east = (self.origin[0] + (key[0] + n) * cells * self.cell_m for n in (0, 1))
        south, north = (self.origin[1] + (key[1] + n) * cells * self.cell_m for n in (0, 1))
        return west, south, east, north

    def block_at(self, x: float, y: float) -> BlockKey:
        side_m = BLOCK * self.cell_m
        return int((x - self.origin[0]) // side_m), int((y - self.origin[1]) // side_m)


def grades_of(counts: Heights) -> Bytes:
    return np.nan_to_num(np.ceil(counts) + FILLED, nan=EMPTY).clip(0, 255).astype(np.uint8)
