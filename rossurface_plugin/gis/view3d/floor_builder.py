"""A floor's 3D layers, made off the GUI thread."""

import hashlib
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any

from ...events import Triple
from ...kernel import Heights
from ...render.mesh import Mesh, Mesher, grid_lines
from ...render.painter import Painted
from ...render.patches import Patch
from ...surface import TileKey
from ...surface.tile_cache import LazyMapping, TileCache
from . import solid_patch, vector_patch
from .mesh_layers import MeshStyle, MeshSwap, Unstyled


class FloorBuilder:
    def __init__(self, crs: Any, cell_m: float) -> None:
        self._crs = crs
        self._mesher = Mesher(cell_m)
        self._values: TileCache[TileKey, Heights] = TileCache()
        self._style: MeshStyle | None = None
        self._digests: dict[Patch, object] = {}

    def build(
        self,
        changed: Mapping[TileKey, Painted],
        style: MeshStyle,
        focus: Triple,
        shown: set[Hashable],
        cancelled: Callable[[], bool],
    ) -> MeshSwap:
        mesher, drawn = self._mesher, LazyMapping(changed, lambda key: changed[key].drawn)
        self._values.update(LazyMapping(changed, lambda key: changed[key].values))
        stale = mesher.update(drawn, focus[:2], style.triangles, cancelled)
        stale |= mesher.patches_of(changed)
        meshes = {patch: mesh for patch, mesh in mesher.meshes.items() if len(mesh.triangles)}
        self._digests = {patch: each for patch, each in self._digests.items() if patch in shown}
        made: dict[Hashable, list[Unstyled]] = {}
        for patch, mesh in meshes.items():
            is_due = patch in stale or patch not in shown or style != self._style
            layers = self._layers(patch, mesh, style) if is_due and not cancelled() else None
            if layers is not None:
                made[patch] = layers
        self._style = style
        triangles: dict[Hashable, int] = {key: len(each.triangles) for key, each in meshes.items()}
        return MeshSwap(made, triangles, mesher.is_reduced)

    def _layers(self, patch: Patch, mesh: Mesh, style: MeshStyle) -> list[Unstyled] | None:
        """Returns None if the layers would look the same as those shown."""
        if every_m := style.lines_every_m:
            if not self._is_new(patch, mesh.vertices, mesh.triangles, (style.opacity, every_m)):
                return None
            lines, corners = grid_lines(mesh, every_m), mesh.vertices[mesh.triangles]
            return vector_patch.gray(lines, corners, style.opacity, self._crs)
        vertices, triangles = solid_patch.coloured(
            mesh, mesh.at_vertices(self._values), style.legend
        )
        quantity = style.legend and style.legend.quantity
        if not self._is_new(patch, vertices, triangles, (quantity, style.exaggeration)):
            return None
        layer = solid_patch.layer_of(vertices, triangles, style.legend, self._crs)
        return [(layer, partial(solid_patch.renderer, layer, style.exaggeration))]

    def _is_new(self, patch: Patch, vertices: Any, triangles: Any, style: object) -> bool:
        digest = hashlib.blake2b(vertices.tobytes() + triangles.tobytes()).digest(), style
        before, self._digests[patch] = self._digests.get(patch), digest
        return digest != before
