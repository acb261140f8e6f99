"""The adaptive mesh, in patches that are rebuilt only where they change."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..kernel import Floats, Heights, Integers
from ..progress import Cancelled, never_cancelled
from ..surface.tile_cache import TileCache
from ..surface.tiles import TILE, TileKey, with_margin
from . import facets
from .facets import COARSENINGS, Flags
from .patches import Patch, PatchTree
from .planes import jump_m
from .relief import Drawn, with_neighbours

_FOCUS_STEP = 4  # tiles; following every move would rebuild patches for nothing
_SIDES: dict[TileKey, Any] = {
    (0, -1): np.s_[0, :],
    (0, 1): np.s_[-1, :],
    (-1, 0): np.s_[:, 0],
    (1, 0): np.s_[:, -1],
}


@dataclass(frozen=True)
class Mesh:
    vertices: Floats  # x, y, height
    triangles: Integers  # anticlockwise from above
    is_filled: Flags  # for each triangle
    tiles: tuple[TileKey, ...]
    cells: Integers  # a cell that each vertex touches, numbered through `tiles`

    def at_vertices(self, band: Mapping[TileKey, Heights]) -> Heights:
        """Samples the band one tile at a time, as a far patch may span most of a survey."""
        order = np.argsort(self.cells)
        ends = np.searchsorted(self.cells[order], np.arange(len(self.tiles) + 1) * TILE * TILE)
        values = np.empty(len(order), np.float32)
        for key, start, end in zip(self.tiles, ends, ends[1:], strict=False):
            own = order[start:end]
            values[own] = band[key].ravel()[self.cells[own] % (TILE * TILE)]
        return values


class Mesher:
    def __init__(self, cell_m: float) -> None:
        self.meshes: dict[Patch, Mesh] = {}
        self._cell_m = cell_m
        self._tiles: TileCache[TileKey, Drawn] = TileCache()
        self._tree = PatchTree()
        self._coarsenings: dict[Patch, int] = {}
        self._focus: TileKey | None = None
        self._edge_corners: dict[TileKey, dict[TileKey, Flags]] = {}  # by side and coarsening
        self._pieces: dict[TileKey, tuple[object, Mesh]] = {}  # each tile's inputs and mesh

    @property
    def is_reduced(self) -> bool:
        return any(self._coarsenings.values())

    def update(
        self,
        changed: Mapping[TileKey, Drawn],
        focus_xy: tuple[float, float],
        budget: int,
        cancelled: Cancelled = never_cancelled,
    ) -> set[Patch]:
        """Returns the rebuilt patches. A mesher that was cancelled cannot be used again."""
        redrawn = []
        for key, tile in changed.items():
            if cancelled():
                return set()
            if self._tiles.get(key) is not tile:
                self._tiles[key] = tile
                redrawn.append(key)
        reshaped = with_neighbours(redrawn) & self._tiles.keys()
        for key in sorted(reshaped):
            if cancelled():
                return set()
            self._measure_tile(key)
        before, self._coarsenings = (
            self._coarsenings,
            self._tree.plan(self._move_focus(focus_xy), budget),
        )
        replanned = {
            patch
            for patch, coarsening in self._coarsenings.items()
            if before.get(patch) != coarsening
        }
        stale = self.patches_of(with_neighbours(reshaped))
        stale |= {patch for patch in self._coarsenings if any(map(patch.touches, replanned))}
        self.meshes = {
            patch: mesh for patch, mesh in self.meshes.items() if patch in self._coarsenings
        }
        rebuilt = set()
        for patch in stale:
            if cancelled():
                break
            keys, coarsening = list(self._tree.tiles(patch)), self._coarsenings[patch]
            updated = [key for key in keys if self._update_piece(key, coarsening)]
            if updated or patch not in self.meshes:
                self.meshes[patch] = _joined([self._pieces[key][1] for key in keys])
                rebuilt.add(patch)
        return rebuilt

    def patches_of(self, keys: Iterable[TileKey]) -> set[Patch]:
        levels = {patch.level for patch in self._coarsenings}
        return {
            Patch.holding(key, level) for key in keys for level in levels
        } & self._coarsenings.keys()

    def _move_focus(self, xy: tuple[float, float]) -> TileKey:
        column, row = (round(metres / self._cell_m / TILE) for metres in xy)
        if self._focus is None or math.dist(self._focus, (column, row)) >= _FOCUS_STEP:
            self._focus = column, row
        return self._focus

    def _corners(self, key: TileKey) -> tuple[Floats, Flags]:
        def heights_of(near: TileKey) -> Heights | None:
            return tile.steadied if (tile := self._tiles.get(near)) else None

        return facets.corners(with_margin(heights_of, key, 1), jump_m(self._cell_m))

    def _measure_tile(self, key: TileKey) -> None:
        tile, (_, torn) = self._tiles[key], self._corners(key)
        squares = [
            facets.squares(tile.steadied, tile.levels, torn, each) for each in range(COARSENINGS)
        ]
        counts = [len(facets.triangles(found, used, tile.counts)[0]) for found, used in squares]
        self._tree.set_triangle_counts(key, np.array(counts))
        self._edge_corners[key] = {
            side: np.array([used[edge] for _, used in squares]) for side, edge in _SIDES.items()
        }
        if key in self._pieces:
            self._pieces[key] = None, self._pieces[key][1]

    def _update_piece(self, key: TileKey, coarsening: int) -> bool:
        """Returns whether the tile's triangles changed."""
        neighbours = {}
        for east, north in _SIDES:
            if (near := (key[0] + east, key[1] + north)) in self._tiles:
                (patch,) = self.patches_of([near])
                neighbours[east, north] = self._edge_corners[near][-east, -north][
                    self._coarsenings[patch]
                ]
        inputs = coarsening, [(side, flags.tobytes()) for side, flags in neighbours.items()]
        old_inputs, old = self._pieces.get(key, (None, None))
        if inputs == old_inputs:
            return False
        new = self._piece(key, coarsening, neighbours)
        self._pieces[key] = inputs, new
        return old is None or not all(
            np.array_equal(getattr(old, name), getattr(new, name))
            for name in ("vertices", "triangles", "is_filled")
        )

    def _piece(self, key: TileKey, coarsening: int, neighbours: Mapping[TileKey, Flags]) -> Mesh:
        tile, (heights, torn) = self._tiles[key], self._corners(key)
        found, used = facets.squares(tile.steadied, tile.levels, torn, coarsening)
        for side, flags in neighbours.items():
            used[_SIDES[side]] |= flags
        faces, is_filled = facets.triangles(found, used, tile.counts)
        used_corners, triangles = np.unique(faces.ravel(), return_inverse=True)
        row, column, cell = np.unravel_index(used_corners, heights.shape)
        x, y = (key[0] * TILE + column) * self._cell_m, (key[1] * TILE + row) * self._cell_m
        vertices = np.stack([x, y, heights.ravel()[used_corners]], axis=1, dtype=np.float64)
        cells = (row - 1 + cell // 2) * TILE + column - 1 + cell % 2
        return _welded(Mesh(vertices, triangles.reshape(-1, 3), is_filled, (key,), cells))


def _joined(pieces: list[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(piece.vertices) for piece in pieces)])
    whole = Mesh(
        np.concatenate([piece.vertices for piece in pieces]),
        np.concatenate([piece.triangles + starts[at] for at, piece in enumerate(pieces)]),
        np.concatenate([piece.is_filled for piece in pieces]),
        tuple(piece.tiles[0] for piece in pieces),
        np.concatenate([piece.cells + at * TILE * TILE for at, piece in enumerate(pieces)]),
    )
    return _welded(whole)


def _welded(mesh: Mesh) -> Mesh:
    """Merges equal vertices for smooth shading, sorted by y and then x."""
    x, y, height = mesh.vertices.T
    order = np.lexsort((height, x, y))
    is_new = np.diff(mesh.vertices[order], axis=0, prepend=np.nan).any(axis=1)
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(is_new) - 1
    kept = order[is_new]
    return Mesh(
        mesh.vertices[kept], numbers[mesh.triangles], mesh.is_filled, mesh.tiles, mesh.cells[kept]
    )


def grid_lines(mesh: Mesh, every_m: float) -> list[Floats]:
    """Returns the mesh's edges that lie on multiples of `every_m`, joined into lines."""
    ends = np.sort(
        np.stack([mesh.triangles, np.roll(mesh.triangles, 1, axis=1)], -1).reshape(-1, 2)
    )
    start, end = np.divmod(
        np.unique(ends[:, 0] * len(mesh.vertices) + ends[:, 1]), len(mesh.vertices)
    )
    lines = []
    for along, fixed in ((0, 1), (1, 0)):
        at = mesh.vertices[:, fixed] / every_m
        chosen = np.flatnonzero((at[start] == at[end]) & (np.abs(at - at.round())[start] < 1e-4))
        starts = mesh.vertices[start[chosen]]
        chosen = chosen[np.lexsort((starts[:, along], starts[:, fixed]))]
        breaks = np.flatnonzero(start[chosen][1:] != end[chosen][:-1]) + 1
        runs = np.split(chosen, breaks) if len(chosen) else []
        lines += [mesh.vertices[np.append(start[run[0]], end[run])] for run in runs]
    return lines
