"""An even sample of a growing surface, to take a legend's range from."""

import numpy as np

from ..kernel import Heights
from ..surface.tiles import TileKey

_MOST_TILES = 128


class LegendSample:
    def __init__(self) -> None:
        self._seen: set[TileKey] = set()
        self._tiles: dict[TileKey, Heights] = {}
        self._every = 1

    def observe(self, key: TileKey, values: Heights) -> None:
        if key in self._tiles:
            self._tiles[key] = values
        elif key not in self._seen and np.isfinite(values).any():
            if not len(self._seen) % self._every:
                self._tiles[key] = values
            self._seen.add(key)
            if len(self._tiles) > _MOST_TILES:
                self._tiles, self._every = dict(list(self._tiles.items())[::2]), 2 * self._every

    def values(self) -> Heights:
        some = np.array(list(self._tiles.values()), np.float32)
        return some[np.isfinite(some)]
