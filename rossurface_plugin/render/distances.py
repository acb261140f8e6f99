"""Each cell's distance from the vehicle. Only cells in the legend's range are updated."""

import math
from collections.abc import Mapping

import numpy as np

from ..events import Triple
from ..kernel import Heights
from ..surface.tiles import TILE, TileKey
from .legend import Limits, distance_limits
from .relief import Drawn

_BEYOND_M = 1e6  # any distance beyond the legend, so far tiles need no update


def is_short_move(start: Triple | None, end: Triple | None, limits: Limits) -> bool:
    """Whether the move is too short to change a colour."""
    return bool(start and end and math.dist(start, end) < (limits[1] - limits[0]) / 20)


class Distances:
    def __init__(self, tiles: Mapping[TileKey, Drawn], cell_m: float) -> None:
        self.limits: Limits | None = None
        self._tiles, self._cell_m = tiles, cell_m
        self._vehicle: Triple | None = None
        self._nearest: TileKey | None = None

    def move(self, vehicle: Triple | None) -> set[TileKey]:
        """Returns the tiles whose values are out of date."""
        if vehicle is None or not self._tiles:
            return set()
        bound_m = self._nearest_m(self._nearest or next(iter(self._tiles)), vehicle)
        candidates = self._tiles_within(vehicle, bound_m)
        nearest_m, self._nearest = min((self._nearest_m(key, vehicle), key) for key in candidates)
        limits = distance_limits(nearest_m, self.limits)
        if self._vehicle and self.limits:
            if limits == self.limits and is_short_move(self._vehicle, vehicle, limits):
                return set()
            stale = self._tiles_within(self._vehicle, self.limits[1])
        else:
            stale = set(self._tiles)
        self._vehicle, self.limits = vehicle, limits
        return stale | self._tiles_within(vehicle, limits[1])

    def values(self, key: TileKey) -> Heights:
        if self._vehicle is None or self.limits is None:
            return np.full((TILE, TILE), np.nan, np.float32)
        distances = self._distances_m(key, self._vehicle)
        return np.where(distances > self.limits[1], np.float32(_BEYOND_M), distances)

    def _distances_m(self, key: TileKey, vehicle: Triple) -> Heights:
        centres = np.arange(TILE) + 0.5
        east, north = (
            (key[axis] * TILE + centres) * self._cell_m - vehicle[axis] for axis in (0, 1)
        )
        up = self._tiles[key].heights - vehicle[2]
        return np.sqrt(east**2 + north[:, None] ** 2 + up**2).astype(np.float32)

    def _nearest_m(self, key: TileKey, vehicle: Triple) -> float:
        return float(np.fmin.reduce(self._distances_m(key, vehicle), axis=None, initial=_BEYOND_M))

    def _tiles_within(self, vehicle: Triple, reach_m: float) -> set[TileKey]:
        side_m = TILE * self._cell_m
        columns, rows = (
            range(math.floor((at - reach_m) / side_m), math.floor((at + reach_m) / side_m) + 1)
            for at in vehicle[:2]
        )
        if len(columns) * len(rows) > len(self._tiles):
            return {key for key in self._tiles if key[0] in columns and key[1] in rows}
        return {(column, row) for column in columns for row in rows} & self._tiles.keys()
