"""Groups tiles into larger blocks for the map, which get coarser as the survey grows."""

import math
from collections.abc import Iterable

import numpy as np

from ..kernel import Heights, kernel
from ..surface.tiles import TILE, TileKey

BlockKey = tuple[int, int]
COARSEST = TILE  # one pixel a tile


class Mosaic:
    """Square blocks of `side` pixels, each pixel the mean of `step` × `step` cells.

    A block is an image: by band, with its northern row first, and `nodata` where it is empty.
    """

    def __init__(self, side: int, step: int, nodata: float) -> None:
        self.side, self.step, self._nodata = side, step, nodata
        self._tiles_a_side = side * step // TILE

    def block_of(self, key: TileKey) -> BlockKey:
        return key[0] // self._tiles_a_side, key[1] // self._tiles_a_side

    def by_block(self, keys: Iterable[TileKey]) -> dict[BlockKey, list[TileKey]]:
        blocks: dict[BlockKey, list[TileKey]] = {}
        for key in keys:
            blocks.setdefault(self.block_of(key), []).append(key)
        return blocks

    def paste(self, block: Heights, key: TileKey, bands: Heights) -> None:
        pixels = TILE // self.step
        left, bottom = (index % self._tiles_a_side * pixels for index in key)
        coarse = _coarser(bands, self.step, self._nodata)
        block[:, ::-1][:, bottom : bottom + pixels, left : left + pixels] = coarse

    def halved(self, block: Heights) -> Heights:
        return _coarser(block, 2, self._nodata)


@kernel
def _coarser(bands: Heights, step: int, nodata: float) -> Heights:
    side = bands.shape[1] // step
    result = np.empty((len(bands), side, side), np.float32)
    for band in range(len(bands)):
        for row in range(side):
            for column in range(side):
                total, count = 0.0, 0
                for up in range(row * step, (row + 1) * step):
                    for across in range(column * step, (column + 1) * step):
                        value = bands[band, up, across]
                        if not math.isnan(value) and value != nodata:
                            total, count = total + value, count + 1
                result[band, row, column] = total / count if count else nodata
    return result
