"""The rock's face as triangles: of one chunk, or of many welded together."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...kernel import Floats, Integers

ChunkKey = tuple[int, int, int]


@dataclass(frozen=True)
class TriangleMesh:
    """An immutable mesh."""

    cubes: Integers  # a vertex's name: chunks that share it agree on it
    vertices: Floats  # x, y and height
    roughness_deg: Floats  # how far the faces around each vertex turn from their mean
    triangles: Integers  # anticlockwise, seen from the water

    @classmethod
    def welded(cls, shells: Iterable["TriangleMesh"]) -> "TriangleMesh":
        """Joins one or more meshes at their shared vertices."""
        parts = list(shells)
        starts = np.cumsum([0, *(len(part.cubes) for part in parts)])
        cubes = np.concatenate([part.cubes for part in parts])
        triangles = [part.triangles + start for part, start in zip(parts, starts, strict=False)]
        firsts, numbers = distinct_rows(cubes)
        return cls(
            cubes[firsts],
            np.concatenate([part.vertices for part in parts])[firsts],
            np.concatenate([part.roughness_deg for part in parts])[firsts],
            numbers[np.concatenate(triangles)],
        )

    def normals(self) -> Floats:
        """Returns each triangle's normal. It points to the water, and is twice the area long."""
        a, b, c = self.vertices[self.triangles.T]
        return np.cross(b - a, c - a)

    def grid_lines(self, every: int) -> Floats:
        """Returns the two ends of each edge that lies on a regular grid of cube layers."""
        edges = np.sort(self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
        edges = edges[distinct_rows(edges)[0]]
        starts, ends = self.cubes[edges.T]
        is_level = starts == ends
        is_wanted = (is_level.sum(axis=1) == 2) & (is_level & (starts % every == 0)).any(axis=1)
        return self.vertices[edges[is_wanted]]


def distinct_rows(rows: Integers) -> tuple[Integers, Integers]:
    """Returns each distinct row's first index, and which of them each row equals."""
    order = np.lexsort(rows.T)  # several times faster than np.unique along an axis
    is_new = np.ones(len(rows), bool)
    is_new[1:] = np.diff(rows[order], axis=0).any(axis=1)
    numbers = np.empty(len(rows), np.int64)
    numbers[order] = np.cumsum(is_new) - 1
    return order[is_new], numbers
