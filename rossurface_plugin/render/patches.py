"""Divides the mesh into patches, and coarsens them to fit the triangle budget."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..kernel import Integers
from ..surface.tiles import TileKey
from .facets import COARSENINGS

_FINEST, _TOP = 2, 20  # a patch is at least 4 tiles wide; four at the top hold any survey
_MOST_PATCHES = 28  # each is a layer, and QGIS slows with their number
_SEAM_ALLOWANCE = 1.1  # triangles along the edges between tiles are not known beforehand


class Patch(NamedTuple):
    """A square of 2 ** level tiles a side."""

    level: int
    column: int
    row: int

    @classmethod
    def holding(cls, key: TileKey, level: int) -> "Patch":
        return cls(level, key[0] >> level, key[1] >> level)

    def quarters(self) -> list["Patch"]:
        column, row = 2 * self.column, 2 * self.row
        return [Patch(self.level - 1, column + x, row + y) for y in (0, 1) for x in (0, 1)]

    def distance(self, column: float, row: float, reach: float = 0.0) -> float:
        """Returns the distance in tiles from a point, or from a square of half-width `reach`."""
        half = 2**self.level / 2
        east = abs(column - (2 * self.column + 1) * half) - half - reach
        north = abs(row - (2 * self.row + 1) * half) - half - reach
        return math.hypot(max(east, 0), max(north, 0))

    def touches(self, other: "Patch") -> bool:
        half = 2**other.level / 2
        return not self.distance((2 * other.column + 1) * half, (2 * other.row + 1) * half, half)


class PatchTree:
    def __init__(self) -> None:
        self._triangles: dict[Patch, Integers] = {}  # at each coarsening
        self._roots: set[Patch] = set()

    def set_triangle_counts(self, key: TileKey, triangles: Integers) -> None:
        change = triangles - self._triangles.get(Patch(0, *key), 0)
        for level in range(_TOP + 1):
            patch = Patch.holding(key, level)
            self._triangles[patch] = self._triangles.get(patch, 0) + change
        self._roots.add(patch)

    def tiles(self, patch: Patch) -> Iterator[TileKey]:
        if not patch.level:
            yield patch.column, patch.row
            return
        for part in self._parts(patch):
            yield from self.tiles(part)

    def plan(self, focus: TileKey, budget: int) -> dict[Patch, int]:
        """Returns each patch with its coarsening. The patches are smaller near the focus."""
        distances = {patch: 1 + patch.distance(*focus) for patch in self._divide(focus)}
        coarsenings = dict.fromkeys(distances, 0)
        total = sum(int(self._triangles[patch][0]) for patch in coarsenings)
        # The patch whose triangles appear smallest from the focus is halved next.
        queue = sorted((1 / distance, patch) for patch, distance in distances.items())
        while queue and total * _SEAM_ALLOWANCE > budget:
            apparent_size, patch = heapq.heappop(queue)
            coarsenings[patch] += 1
            total += int(np.diff(self._triangles[patch])[coarsenings[patch] - 1])
            if coarsenings[patch] < COARSENINGS - 1:
                heapq.heappush(queue, (2 * apparent_size, patch))
        return coarsenings

    def _divide(self, focus: TileKey) -> list[Patch]:
        done: list[Patch] = []
        queue = [(0.0, root) for root in sorted(self._roots)]
        while queue:
            _, patch = heapq.heappop(queue)
            parts = self._parts(patch)
            if patch.level == _FINEST or len(done) + len(queue) + len(parts) > _MOST_PATCHES:
                done.append(patch)
                continue
            for part in parts:
                heapq.heappush(queue, ((1 + part.distance(*focus)) / 2**part.level, part))
        return done

    def _parts(self, patch: Patch) -> list[Patch]:
        return [part for part in patch.quarters() if part in self._triangles]
