"""How a cave's mesh is divided, and how coarse each part must be to keep within a budget."""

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
        """Its first voxel, and the first beyond it."""
        return (np.array(self[1:]) + np.array([[0], [1]])) * (CHUNK << self.level)

    def distance(self, place: Floats) -> float:
        """In voxels."""
        return float(np.linalg.norm(place - np.clip(place, *self.bounds())))


class CaveMesher:
    def __init__(self, cell_m: float) -> None:
        self.is_reduced = False
        self._cell_m = cell_m
        self._shells: dict[ChunkKey, TriangleMesh] = {}
        self._made: dict[Block, dict[int, TriangleMesh]] = {}  # by how often its detail was halved

    def update(
        self, changed: Mapping[ChunkKey, TriangleMesh], focus: Triple, budget: int
    ) -> dict[Block, TriangleMesh]:
        """A block that looks as it did keeps its very `Shell`."""
        self._shells.update(changed)
        keys = [key for key, shell in self._shells.items() if len(shell.triangles)]
        # From the middle of its chunk, so that the plan holds while the vehicle stays in it.
        place = (np.floor(np.divide(focus, self._cell_m * CHUNK)) + 0.5) * CHUNK
        members = _divide(np.array(keys, np.int64).reshape(-1, 3), place)
        touched = {
            Block(level, x >> level, y >> level, z >> level)
            for level in {block.level for block in members}
            for x, y, z in changed
        }
        self._made = {block: self._made.get(block, {}) for block in members.keys() - touched}
        for block, chunks in members.items():
            if not self._made.setdefault(block, {}):
                parts = (self._shells[x, y, z] for x, y, z in chunks.tolist())
                self._made[block][0] = TriangleMesh.welded(parts)
        return self._within(budget, place)

    def _within(self, budget: int, place: Floats) -> dict[Block, TriangleMesh]:
        shown = {block: made[0] for block, made in self._made.items()}
        total = sum(len(shell.triangles) for shell in shown.values())
        self.is_reduced = total > budget
        # Whichever looks finest from the focus is the next to be halved.
        queue = sorted((1 / (CHUNK + block.distance(place)), 1, block) for block in shown)
        while queue and total > budget:
            looks, halvings, block = heapq.heappop(queue)
            made = self._made[block]
            if halvings not in made:
                made[halvings] = _coarsened(made[0], halvings, block)
            total += len(made[halvings].triangles) - len(shown[block].triangles)
            shown[block] = made[halvings]
            if halvings < _COARSEST:
                heapq.heappush(queue, (2 * looks, halvings + 1, block))
        for block in sorted(shown, key=lambda block: -block.distance(place)):
            if total > budget or not len(shown[block].triangles):
                total -= len(shown.pop(block).triangles)
        return shown


def _divide(keys: Integers, place: Floats) -> dict[Block, Integers]:
    """The blocks, small near the place, each with its chunks."""
    blocks = _grouped(keys, _TOP)
    queue = [(0.0, block) for block in sorted(blocks)]
    while queue:
        _, block = heapq.heappop(queue)
        parts = _grouped(blocks[block], block.level - 1) if block.level > _FINEST else {}
        if parts and len(blocks) - 1 + len(parts) <= _MOST_BLOCKS:
            del blocks[block]
            blocks |= parts
            for part in parts:
                heapq.heappush(queue, ((CHUNK + part.distance(place)) / 2**part.level, part))
    return blocks


def _grouped(keys: Integers, level: int) -> dict[Block, Integers]:
    firsts, numbers = distinct_rows(keys >> level)
    names = (keys[firsts] >> level).tolist()
    return {Block(level, *name): keys[numbers == number] for number, name in enumerate(names)}


def _coarsened(shell: TriangleMesh, halvings: int, block: Block) -> TriangleMesh:
    """One vertex for each larger cube. Those shared with other blocks stay, so no seam opens."""
    first, beyond = block.bounds()
    is_shared = ((shell.cubes < first) | (shell.cubes >= beyond - 1)).any(axis=1, keepdims=True)
    names = np.hstack([np.where(is_shared, shell.cubes, shell.cubes >> halvings), is_shared])
    firsts, numbers = distinct_rows(names)
    values = np.column_stack([shell.vertices, shell.roughness_deg])
    means = np.column_stack([np.bincount(numbers, each) for each in values.T])
    means /= np.bincount(numbers)[:, None]
    triangles = numbers[shell.triangles]
    is_whole = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    cubes = shell.cubes[firsts] >> halvings << halvings
    return TriangleMesh(cubes, means[:, :3], means[:, 3], triangles[is_whole])
