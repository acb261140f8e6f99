"""The measured cells to be checked, which come from a survey or from a GeoTIFF."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import Protocol

import numpy as np

from ..kernel import Floats, Heights
from ..surface import TILE, TileKey
from ..surface.shoals import ShoalCluster
from ..surface.tiles import TileBox


class CoverCells(Protocol):
    """What stands on the bare ground, such as trees and roofs."""

    @property
    def tiles(self) -> Collection[TileKey]: ...

    def heights(self, key: TileKey) -> Heights:
        """Returns one tile, southern row first. A cell in which nothing stands is NaN."""


class Cells(Protocol):
    cell_m: float

    @property
    def cover(self) -> CoverCells | None: ...

    @property
    def tiles(self) -> Collection[TileKey]: ...

    @property
    def bands(self) -> tuple[str, ...]: ...

    @property
    def shoal_clusters(self) -> Sequence[ShoalCluster]: ...

    @property
    def accepted_tops(self) -> Floats:
        """Rows of x, y and the height of soundings that the surveyor has accepted."""

    def read(self, names: Sequence[str], key: TileKey) -> Heights:
        """Returns the bands, southern row first. An empty cell or a missing band is NaN."""


def pooled(values: Heights, side: int, how: str) -> Heights:
    if side == 1:
        return values
    squares = values.reshape(len(values) // side, side, -1, side)
    if how in ("lowest", "highest"):
        return np.asarray((np.fmin if how == "lowest" else np.fmax).reduce(squares, axis=(1, 3)))
    known = np.isfinite(squares).sum(axis=(1, 3))
    sums = np.where(known, np.nansum(squares, axis=(1, 3)), np.nan)
    return np.asarray(sums if how == "count" else sums / np.maximum(known, 1), np.float32)


def window(cells: Cells, names: Sequence[str], box: TileBox, pool: int) -> Heights:
    """Returns the bands over a rectangle of tiles, with `pool` × `pool` cells merged into one."""
    side = TILE // pool
    bands = np.full((len(names), box.height * side, box.width * side), np.nan, np.float32)
    for up, across in product(range(box.height), range(box.width)):
        if (key := (box.column + across, box.row + up)) not in cells.tiles:
            continue
        place = np.s_[up * side : (up + 1) * side, across * side : (across + 1) * side]
        for band, name, values in zip(bands, names, cells.read(names, key), strict=True):
            band[place] = pooled(values, pool, name)
    return bands
