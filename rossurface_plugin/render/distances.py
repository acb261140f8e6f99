"""Each cell's distance from the vehicle, worked out anew only as far as the colours reach."""

import math
from collections.abc import Mapping

import numpy as np

from ..events import Triple
from ..kernel import Heights
from ..surface.tiles import TILE, TileKey
from .legend import Limits, distance_limits
from .relief import Drawn

_BEYOND_M = 1e6  # stands for any distance past the limits, so that it never goes out of date
_STEP_SHARE = 1 / 20  # of the limits' span: a shorter move would hardly change a colour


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
        bound_m = self._least(self._nearest or next(iter(self._tiles)), vehicle)
        candidates = self._within(vehicle, bound_m)
        nearest_m, self._nearest = min((self._least(key, vehicle), key) for key in candidates)
        limits = distance_limits(nearest_m, self.limits)
        if self._vehicle and self.limits:
            step_m = _STEP_SHARE * (limits[1] - limits[0])
            if limits == self.limits and math.dist(vehicle, self._vehicle) < step_m:
                return set()
            stale = self._within(self._vehicle, self.limits[1])
        else:
            stale = set(self._tiles)
        self._vehicle, self.limits = vehicle, limits
        return stale | self._within(vehicle, limits[1])

    def values(self, key: TileKey) -> Heights:
        if self._vehicle is None or self.limits is None:
            return np.full((TILE, TILE), np.nan, np.float32)
        distances = self._from(key, self._vehicle)
        return np.where(distances > self.limits[1], np.float32(_BEYOND_M), distances)

    def _from(self, key: TileKey, vehicle: Triple) -> Heights:
        centres = np.arange(TILE) + 0.5
        east, north = (
            (key[axis] * TILE + centres) * self._cell_m - vehicle[axis] for axis in (0, 1)
        )
        up = self._tiles[key].heights - vehicle[2]
        return np.sqrt(east**2 + north[:, None] ** 2 + up**2).astype(np.float32)

    def _least(self, key: TileKey, vehicle: Triple) -> float:
        return float(np.fmin.reduce(self._from(key, vehicle), axis=None, initial=_BEYOND_M))

    def _within(self, vehicle: Triple, reach_m: float) -> set[TileKey]:
        side_m = TILE * self._cell_m
        columns, rows = (
            range(math.floor((at - reach_m) / side_m), math.floor((at + reach_m) / side_m) + 1)
            for at in vehicle[:2]
        )
        if len(columns) * len(rows) > len(self._tiles):
            return {key for key in self._tiles if key[0] in columns and key[1] in rows}
        return {(column, row) for column in columns for row in rows} & self._tiles.keys()
