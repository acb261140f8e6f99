"""The measured cells that are judged, whether a survey holds them or a file."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import Protocol

import numpy as np

from ..kernel import Heights
from ..surface import TILE, TileKey
from ..surface.shoals import ShoalCluster
from ..surface.tiles import TileBox


class Cells(Protocol):
    """A `Surface` is one."""

    cell_m: float

    @property
    def tiles(self) -> Collection[TileKey]: ...

    @property
    def bands(self) -> tuple[str, ...]: ...

    @property
    def shoal_clusters(self) -> Sequence[ShoalCluster]: ...

    def read(self, names: Sequence[str], key: TileKey) -> Heights:
        """Each with its southern row first. NaN where nothing fell, or there is no such band."""


def _tiles_in(cells: Cells, box: TileBox) -> Iterator[tuple[TileKey, int, int]]:
    """Those that exist, each with how many tiles up and across it lies."""
    for up, across in product(range(box.height), range(box.width)):
        if (key := (box.column + across, box.row + up)) in cells.tiles:
            yield key, up, across


def pooled(values: Heights, side: int, how: str) -> Heights:
    """One value for each square of cells: its "lowest", "highest", "count", or else its mean."""
    if side == 1:
        return values
    squares = values.reshape(len(values) // side, side, -1, side)
    if how in ("lowest", "highest"):
        return np.asarray((np.fmin if how == "lowest" else np.fmax).reduce(squares, axis=(1, 3)))
    known = np.isfinite(squares).sum(axis=(1, 3))
    sums = np.where(known, np.nansum(squares, axis=(1, 3)), np.nan)
    return np.asarray(sums if how == "count" else sums / np.maximum(known, 1), np.float32)


def window(cells: Cells, names: Sequence[str], box: TileBox, pool: int) -> Heights:
    """Some bands over a rectangle of tiles, with `pool` cells a side taken as one."""
    side = TILE // pool
    bands = np.full((len(names), box.height * side, box.width * side), np.nan, np.float32)
    for key, up, across in _tiles_in(cells, box):
        place = np.s_[up * side : (up + 1) * side, across * side : (across + 1) * side]
        for band, name, values in zip(bands, names, cells.read(names, key), strict=True):
            band[place] = pooled(values, pool, name)
    return bands
