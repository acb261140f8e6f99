"""Tiles regrouped for the map: in larger blocks, and coarser as the survey grows."""

import numpy as np

from ..kernel import Heights
from .tiles import TILE, TileKey

BlockKey = tuple[int, int]
COARSEST = TILE  # one pixel a tile


class Mosaic:
    """Square blocks of `side` pixels, each pixel the mean of `step` × `step` cells."""

    def __init__(self, side: int, step: int) -> None:
        self.side, self.step = side, step
        self.tiles_a_side = side * step // TILE
        self.blocks: dict[BlockKey, Heights] = {}  # by band, each with its southern row first

    def block_of(self, key: TileKey) -> BlockKey:
        return key[0] // self.tiles_a_side, key[1] // self.tiles_a_side

    def paste(self, key: TileKey, bands: Heights) -> BlockKey:
        pixels, block = TILE // self.step, self.block_of(key)
        if block not in self.blocks:
            self.blocks[block] = np.full((len(bands), self.side, self.side), np.nan, np.float32)
        if self.step > 1:
            cells = bands.reshape(-1, pixels, self.step, pixels, self.step)
            # Not np.nanmean, whose warning cannot be silenced for one thread alone.
            with np.errstate(invalid="ignore"):
                bands = np.nansum(cells, (2, 4), np.float64) / np.isfinite(cells).sum((2, 4))
        left, bottom = (index % self.tiles_a_side * pixels for index in key)
        self.blocks[block][:, bottom : bottom + pixels, left : left + pixels] = bands
        return block
