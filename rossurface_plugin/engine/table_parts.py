"""Splits a table's rows by place, because a part's tiles must all be in memory together."""

import numpy as np

from ..kernel import Floats, Integers
from ..surface.tiles import locate

_TILES_AT_ONCE = 128


def parts_of(xyz: Floats, rows: Integers, cell_m: float) -> list[Integers]:
    """Returns these rows a few tiles at a time. Within a part they keep their order."""
    keys, tiles, _ = locate(xyz if len(rows) == len(xyz) else xyz.take(rows, axis=0), cell_m)
    if len(keys) <= _TILES_AT_ONCE:
        return [rows]
    ranks = np.argsort(np.lexsort(keys.T))  # from the south-west, row by row
    parts = (ranks // _TILES_AT_ONCE).astype(np.min_scalar_type(len(keys)))[tiles]
    return np.split(rows[np.argsort(parts, kind="stable")], np.cumsum(np.bincount(parts))[:-1])
