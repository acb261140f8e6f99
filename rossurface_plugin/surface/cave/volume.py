"""A sparse volume of distances to the rock, in chunks that exist only where returns fell."""

import math
from collections.abc import Mapping
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ...kernel import Floats
from ...settings import Settings
from ..tiles import TILE
from . import nets, voxels
from .triangle_mesh import ChunkKey, TriangleMesh
from .voxels import CHUNK, MARGIN

TILES_A_CHUNK = CHUNK**3 // TILE**2
_USUAL_MOST = Settings.max_tiles // TILES_A_CHUNK
_AROUND = list(product((-1, 0, 1), repeat=3))


class Volume:
    """Voxel faces lie on multiples of `cell_m`. Meshing waits until someone asks for the mesh."""

    def __init__(self, cell_m: float, max_chunks: int = _USUAL_MOST) -> None:
        self.cell_m, self.max_chunks = cell_m, max_chunks
        self._least_samples = Settings.min_samples
        self._slots: dict[ChunkKey, int] = {}
        self._table = np.zeros(voxels.TABLE_SIZE, np.int32)
        self._keys = np.zeros((voxels.TABLE_SIZE // 2, 3), np.int64)
        self._changes = np.zeros(len(self._keys), np.int64)
        self._voxels = np.zeros(0, voxels.VOXEL)
        self._shells: dict[ChunkKey, TriangleMesh] = {}
        self._triangles = 0
        self._remeshed: set[ChunkKey] = set()

    @property
    def chunks(self) -> int:
        return len(self._slots)

    @property
    def triangles(self) -> int:
        self._remesh()
        return self._triangles

    def require(self, samples: float) -> None:
        """Meshes only the voxels that have this many samples."""
        if samples != self._least_samples:
            self._least_samples = samples
            self._changes[: self.chunks] |= 1 << _AROUND.index((0, 0, 0))

    def add(self, points: Floats, origins: Floats, memory: int = 0) -> NDArray[np.bool_]:
        """Adds one message's returns, each seen from its origin. Returns which found room.

        A memory of 0 is unlimited.
        """
        hits, starts = points / self.cell_m - 0.5, origins / self.cell_m - 0.5
        most = min(self.max_chunks, len(self._keys))
        count, room = voxels.reserve(self._table, self._keys, self.chunks, most, hits)
        self._grow(count)
        found_room = room.view(bool)
        if not found_room.all():
            hits, starts = hits[found_room], starts[found_room]
        stores = self._voxels, self._table, self._keys, self._changes
        voxels.fuse(*stores, starts, hits, float(memory or math.inf))
        return found_room

    def shells(self) -> Mapping[ChunkKey, TriangleMesh]:
        """Returns the mesh of each chunk. Later soundings do not change these."""
        self._remesh()
        return {key: shell for key, shell in self._shells.items() if len(shell.triangles)}

    def take_changes(self) -> dict[ChunkKey, TriangleMesh]:
        """Returns the chunks whose mesh changed since the last call. Some may be empty."""
        self._remesh()
        remeshed, self._remeshed = self._remeshed, set()
        return {key: self._shells[key] for key in remeshed}

    def touch_all(self) -> None:
        self._remeshed |= self._shells.keys()

    def _grow(self, count: int) -> None:
        for slot in range(self.chunks, count):
            x, y, z = self._keys[slot].tolist()
            self._slots[x, y, z] = slot
        if count * CHUNK**3 > len(self._voxels):
            grown = np.zeros(max(3 * count // 2, 64) * CHUNK**3, voxels.VOXEL)
            grown.view(np.uint8)[: self._voxels.nbytes] = self._voxels.view(np.uint8)
            self._voxels = grown

    def _remesh(self) -> None:
        stale = set()
        for slot in np.flatnonzero(self._changes[: self.chunks]):
            (x, y, z), bits = self._keys[slot].tolist(), int(self._changes[slot])
            stale |= {(x + i, y + j, z + k) for n, (i, j, k) in enumerate(_AROUND) if bits >> n & 1}
            self._changes[slot] = 0
        for key in stale & self._slots.keys():
            old, new = self._shells.get(key), self._mesh(key)
            if _differ(old, new) if old else len(new.triangles):
                self._shells[key] = new
                self._triangles += len(new.triangles) - (len(old.triangles) if old else 0)
                self._remeshed.add(key)

    def _mesh(self, key: ChunkKey) -> TriangleMesh:
        x, y, z = key
        slots = np.array([self._slots.get((x + i, y + j, z + k), -1) for i, j, k in _AROUND])
        least = float(self._least_samples)
        block = nets.gather(self._voxels, slots.reshape(3, 3, 3), CHUNK, MARGIN, least)
        cubes, places, roughness_deg, triangles = nets.net(block, MARGIN)
        cubes = cubes + np.multiply(key, CHUNK)
        vertices = (cubes + places + 0.5) * self.cell_m
        return TriangleMesh(cubes, vertices, roughness_deg.copy(), triangles.copy())


def _differ(old: TriangleMesh, new: TriangleMesh) -> bool:
    return not all(np.array_equal(a, getattr(new, name)) for name, a in vars(old).items())
