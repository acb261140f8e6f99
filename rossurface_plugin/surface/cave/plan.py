"""The cave from above: in each cell the lowest floor, and the ceiling over it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from ...kernel import Floats, Heights, Integers, kernel
from ..tiles import TILE, TileKey
from .triangle_mesh import ChunkKey, TriangleMesh
from .voxels import CHUNK, MARGIN

# Vertices can lie right over a cell's centre. Just beside it, only one triangle does.
_CENTRE_X, _CENTRE_Y = 0.5 + 1.3e-6, 0.5 + 0.7e-6


class PlanTile(NamedTuple):
    """One tile of the plan, southern row first. A cell is NaN where nothing was seen."""

    floor: Heights
    ceiling: Heights
    floors: Heights  # how many lie over one another
    roughness_deg: Heights  # of the floor


class CavePlan:
    def __init__(self, cell_m: float) -> None:
        self._cell_m = cell_m
        self._shells: dict[TileKey, dict[ChunkKey, TriangleMesh]] = defaultdict(dict)

    def update(self, changed: Mapping[ChunkKey, TriangleMesh]) -> set[TileKey]:
        """Returns the tiles that may now differ."""
        stale = set()
        for key, shell in changed.items():
            for tile in _tiles_under(key):
                self._shells[tile][key] = shell
                stale.add(tile)
        return stale

    def tile(self, key: TileKey) -> PlanTile:
        corner = np.array([key[0] * TILE + _CENTRE_X, key[1] * TILE + _CENTRE_Y])
        found = np.concatenate(
            [
                _crossings(
                    each.vertices, each.roughness_deg, each.triangles, self._cell_m, corner, TILE
                )
                for each in self._shells[key].values()
            ]
        )
        return PlanTile(*_lowest_spans(found[np.argsort(found[:, 1])], TILE))


def _tiles_under(key: ChunkKey) -> Iterable[TileKey]:
    columns, rows = (
        {(at * CHUNK - MARGIN) // TILE, (at * CHUNK + CHUNK + MARGIN) // TILE} for at in key[:2]
    )
    return product(columns, rows)


@kernel
def _crossings(
    vertices: Floats, values: Floats, triangles: Integers, cell_m: float, corner: Floats, side: int
) -> Floats:
    """Returns where plumb lines meet triangles: cell, height, 1 for a floor, and value."""
    found = [0.0][:0]
    for triangle in range(len(triangles)):
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        ax, ay = vertices[a, 0] / cell_m - corner[0], vertices[a, 1] / cell_m - corner[1]
        bx, by = vertices[b, 0] / cell_m - corner[0], vertices[b, 1] / cell_m - corner[1]
        cx, cy = vertices[c, 0] / cell_m - corner[0], vertices[c, 1] / cell_m - corner[1]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        west, east = math.ceil(min(ax, bx, cx)), math.floor(max(ax, bx, cx))
        south, north = math.ceil(min(ay, by, cy)), math.floor(max(ay, by, cy))
        for y in range(max(south, 0), min(north + 1, side)):
            for x in range(max(west, 0), min(east + 1, side)):
                u = ((bx - x) * (cy - y) - (by - y) * (cx - x)) / area
                v = ((cx - x) * (ay - y) - (cy - y) * (ax - x)) / area
                w = 1 - u - v
                if u >= 0 and v >= 0 and w >= 0:
                    found.append(float(y * side + x))
                    found.append(u * vertices[a, 2] + v * vertices[b, 2] + w * vertices[c, 2])
                    found.append(1.0 if area > 0 else 0.0)
                    found.append(u * values[a] + v * values[b] + w * values[c])
    return np.array(found).reshape(-1, 4)


@kernel
def _lowest_spans(crossings: Floats, side: int) -> Heights:
    """Returns the bands of a `PlanTile`, from crossings that are sorted upward."""
    bands = np.full((4, side, side), np.nan, np.float32)
    floor, ceiling, floors, value = bands[0], bands[1], bands[2], bands[3]
    for at in range(len(crossings)):
        y, x = divmod(int(crossings[at, 0]), side)
        if math.isnan(floors[y, x]):
            floors[y, x] = 0
        if crossings[at, 2]:
            floors[y, x] += 1
            if floors[y, x] == 1:  # a ceiling under it is of a passage whose floor was not seen
                floor[y, x], ceiling[y, x], value[y, x] = crossings[at, 1], np.nan, crossings[at, 3]
        elif floors[y, x] <= 1 and math.isnan(ceiling[y, x]):
            ceiling[y, x] = crossings[at, 1]
    return bands
