"""Divides a cave's mesh into blocks, and coarsens them to fit the triangle budget."""

import heapq
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..events import Triple
from ..kernel import Floats, Integers
from ..surface.cave.triangle_mesh import ChunkKey, TriangleMesh, distinct_rows
from ..surface.cave.voxels import CHUNK

_FINEST, _TOP = 2, 30  # a block is at least 4 chunks wide; eight at the top hold any cave
_MOST_BLOCKS = 28  # each is a layer, and QGIS slows with their number
_COARSEST = 3  # beyond cubes of 2 ** 3 voxels, a passage loses its shape


class Block(NamedTuple):
    """A cube of 2 ** level chunks a side."""

    level: int
    x: int
    y: int
    z: int

    def bounds(self) -> Integers:
        """Returns the block's first voxel, and the first voxel beyond it."""
        return (np.array(self[1:]) + np.array([[0], [1]])) * (CHUNK << self.level)

    def distance_voxels(self, focus_voxel: Floats) -> float:
        return float(np.linalg.norm(focus_voxel - np.clip(focus_voxel, *self.bounds())))


class CaveMesher:
    def __init__(self, cell_m: float) -> None:
        self.is_reduced = False
        self._cell_m = cell_m
        self._chunks: dict[ChunkKey, TriangleMesh] = {}
        self._versions: dict[Block, dict[int, TriangleMesh]] = {}  # by the number of halvings

    def update(
        self, changed: Mapping[ChunkKey, TriangleMesh], focus: Triple, budget: int
    ) -> dict[Block, TriangleMesh]:
        """An unchanged block returns the same `TriangleMesh` object as before."""
        self._chunks.update(changed)
        keys = [key for key, mesh in self._chunks.items() if len(mesh.triangles)]
        # The focus snaps to its chunk's centre, so the blocks stay while the vehicle is in there.
        focus_voxel = (np.floor(np.divide(focus, self._cell_m * CHUNK)) + 0.5) * CHUNK
        members = _divide(np.array(keys, np.int64).reshape(-1, 3), focus_voxel)
        touched = {
            Block(level, x >> level, y >> level, z >> level)
            for level in {block.level for block in members}
            for x, y, z in changed
        }
        self._versions = {
            block: self._versions.get(block, {}) for block in members.keys() - touched
        }
        for block, chunks in members.items():
            if not self._versions.setdefault(block, {}):
                parts = (self._chunks[x, y, z] for x, y, z in chunks.tolist())
                self._versions[block][0] = TriangleMesh.welded(parts)
        return self._fit_budget(budget, focus_voxel)

    def _fit_budget(self, budget: int, focus_voxel: Floats) -> dict[Block, TriangleMesh]:
        shown = {block: versions[0] for block, versions in self._versions.items()}
        total = sum(len(mesh.triangles) for mesh in shown.values())
        self.is_reduced = total > budget
        # The block whose triangles appear smallest from the focus is halved next.
        queue = sorted(
            (1 / (CHUNK + block.distance_voxels(focus_voxel)), 1, block) for block in shown
        )
        while queue and total > budget:
            apparent_size, halvings, block = heapq.heappop(queue)
            versions = self._versions[block]
            if halvings not in versions:
                versions[halvings] = _coarsened(versions[0], halvings, block)
            total += len(versions[halvings].triangles) - len(shown[block].triangles)
            shown[block] = versions[halvings]
            if halvings < _COARSEST:
                heapq.heappush(queue, (2 * apparent_size, halvings + 1, block))
        for block in sorted(shown, key=lambda block: -block.distance_voxels(focus_voxel)):
            if total > budget or not len(shown[block].triangles):
                total -= len(shown.pop(block).triangles)
        return shown


def _divide(keys: Integers, focus_voxel: Floats) -> dict[Block, Integers]:
    """Returns each block with its chunks. The blocks are smaller near the focus."""
    blocks = _grouped(keys, _TOP)
    queue = [(0.0, block) for block in sorted(blocks)]
    while queue:
        _, block = heapq.heappop(queue)
        parts = _grouped(blocks[block], block.level - 1) if block.level > _FINEST else {}
        if parts and len(blocks) - 1 + len(parts) <= _MOST_BLOCKS:
            del blocks[block]
            blocks |= parts
            for part in parts:
                heapq.heappush(
                    queue, ((CHUNK + part.distance_voxels(focus_voxel)) / 2**part.level, part)
                )
    return blocks


def _grouped(keys: Integers, level: int) -> dict[Block, Integers]:
    firsts, numbers = distinct_rows(keys >> level)
    names = (keys[firsts] >> level).tolist()
    return {Block(level, *name): keys[numbers == number] for number, name in enumerate(names)}


def _coarsened(mesh: TriangleMesh, halvings: int, block: Block) -> TriangleMesh:
    """Merges the vertices in each larger cube. Those on the block's faces stay, to avoid seams."""
    first, beyond = block.bounds()
    is_shared = ((mesh.cubes < first) | (mesh.cubes >= beyond - 1)).any(axis=1, keepdims=True)
    names = np.hstack([np.where(is_shared, mesh.cubes, mesh.cubes >> halvings), is_shared])
    firsts, numbers = distinct_rows(names)
    values = np.column_stack([mesh.vertices, mesh.roughness_deg])
    means = np.column_stack([np.bincount(numbers, each) for each in values.T])
    means /= np.bincount(numbers)[:, None]
    triangles = numbers[mesh.triangles]
    is_whole = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    cubes = mesh.cubes[firsts] >> halvings << halvings
    return TriangleMesh(cubes, means[:, :3], means[:, 3], triangles[is_whole])
