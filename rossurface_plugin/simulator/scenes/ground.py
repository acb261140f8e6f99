"""Ground as a lattice of heights, joined by bilinear patches.

The patches are the truth, and a ray's intersection with one is the root of a quadratic. The lattice
is computed only where rays go, so a scene can be of any size.
"""

import math
from collections.abc import Callable

import numpy as np

from ...kernel import Floats, Integers, kernel

Relief = Callable[[Floats, Floats], Floats]  # heights from east and north; NaN where there is none

_PATCHES = 64  # along a tile's side
_SLOTS = 32  # along the cache's side: more tiles than the longest ray crosses
_NUDGE_M = 1e-7
_BATCH = 2**16


class Ground:
    def __init__(self, relief: Relief, step_m: float = 0.5) -> None:
        self._relief, self._step_m = relief, step_m
        self._keys = np.full((_SLOTS, _SLOTS, 2), np.iinfo(np.int64).max)
        self._tops = np.empty((_SLOTS, _SLOTS))
        self._tiles = np.empty((_SLOTS, _SLOTS, _PATCHES + 1, _PATCHES + 1))

    def heights(self, east: Floats, north: Floats) -> Floats:
        batches = (slice(first, first + _BATCH) for first in range(0, len(east), _BATCH))
        return np.concatenate([[], *(self._heights(east[some], north[some]) for some in batches)])

    def height(self, east: float, north: float) -> float:
        return float(self.heights(np.array([east]), np.array([north]))[0])

    def shorten(self, origins: Floats, directions: Floats, ranges: Floats) -> None:
        cache, missing = (self._keys, self._tops, self._tiles), np.zeros(2, np.int64)
        done = 0
        while (
            done := _cast(origins, directions, ranges, done, self._step_m, *cache, missing)
        ) < len(ranges):
            self._build(*missing.tolist())

    def _heights(self, east: Floats, north: Floats) -> Floats:
        column, u = np.divmod(east / self._step_m, 1)
        row, v = np.divmod(north / self._step_m, 1)
        corners = (column + 1j * row) + np.array([[0], [1], [1j], [1 + 1j]])
        weights = np.array([(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v])
        needed = weights != 0
        nodes, which = np.unique(corners[needed], return_inverse=True)  # neighbours share them
        weights[needed] *= self._nodes(nodes.real, nodes.imag)[which]
        return weights.sum(axis=0)

    def _nodes(self, columns: Floats, rows: Floats) -> Floats:
        return self._relief(columns * self._step_m, rows * self._step_m)

    def _build(self, column: int, row: int) -> None:
        steps = np.arange(_PATCHES + 1.0)
        columns, rows = np.meshgrid(
            column * _PATCHES + steps, row * _PATCHES + steps, indexing="ij"
        )
        heights = self._nodes(columns.ravel(), rows.ravel())
        slot = column % _SLOTS, row % _SLOTS
        self._tiles[slot], self._keys[slot] = heights.reshape(columns.shape), (column, row)
        self._tops[slot] = np.fmax.reduce(heights, initial=-np.inf)


@kernel
def _cast(
    origins: Floats,
    directions: Floats,
    ranges: Floats,
    first: int,
    step_m: float,
    keys: Integers,
    tops: Floats,
    tiles: Floats,
    missing: Integers,
) -> int:
    """Returns the first ray that needs a tile which is `missing`, or else the number of rays."""
    for ray in range(first, len(ranges)):
        x, y, z = origins[ray, 0] / step_m, origins[ray, 1] / step_m, origins[ray, 2]
        dx, dy, dz = directions[ray, 0] / step_m, directions[ray, 1] / step_m, directions[ray, 2]
        along = 0.0
        while along < ranges[ray]:
            column = math.floor((x + dx * (along + _NUDGE_M)) / _PATCHES)
            row = math.floor((y + dy * (along + _NUDGE_M)) / _PATCHES)
            a, b = column % _SLOTS, row % _SLOTS
            if keys[a, b, 0] != column or keys[a, b, 1] != row:
                missing[0], missing[1] = column, row
                return ray
            u, v = x - column * _PATCHES, y - row * _PATCHES
            leave = min(_leaves(u, dx, _PATCHES), _leaves(v, dy, _PATCHES), ranges[ray])
            if min(z + dz * along, z + dz * leave) <= tops[a, b]:
                enter = max(along, (tops[a, b] - z) / dz) if dz < 0 else along
                ranges[ray] = min(
                    ranges[ray], _walk(tiles[a, b], u, v, z, dx, dy, dz, enter, leave)
                )
            along = max(leave, along + _NUDGE_M)
    return len(ranges)


@kernel
def _leaves(start: float, speed: float, size: float) -> float:
    """How far along a ray it leaves the span from 0 to `size`."""
    return np.inf if speed == 0 else ((size if speed > 0 else 0.0) - start) / speed


@kernel
def _walk(
    tile: Floats,
    x: float,
    y: float,
    z: float,
    dx: float,
    dy: float,
    dz: float,
    along: float,
    leave: float,
) -> float:
    while along <= leave:
        i = min(max(int(x + dx * (along + _NUDGE_M)), 0), _PATCHES - 1)
        j = min(max(int(y + dy * (along + _NUDGE_M)), 0), _PATCHES - 1)
        end = min(_leaves(x - i, dx, 1.0), _leaves(y - j, dy, 1.0), leave)
        u, v = x - i + dx * along, y - j + dy * along
        east, north = tile[i + 1, j] - tile[i, j], tile[i, j + 1] - tile[i, j]
        twist = tile[i + 1, j + 1] - tile[i, j + 1] - east
        # The ray's height over the patch, s farther on, is above + rise · s + bend · s².
        above = z + dz * along - (tile[i, j] + east * u + north * v + twist * u * v)
        rise = dz - (east * dx + north * dy + twist * (u * dy + v * dx))
        bend = -twist * dx * dy
        if above <= 0:
            return along
        square = rise * rise - 4 * bend * above
        if square >= 0 and math.sqrt(square) > rise:
            hit = along + 2 * above / (math.sqrt(square) - rise)
            if hit <= end:
                return hit
        along = max(end, along + _NUDGE_M)
    return np.inf
