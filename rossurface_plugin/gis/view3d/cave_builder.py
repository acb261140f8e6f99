"""A cave's 3D layers, made off the GUI thread."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...events import Triple
from ...kernel import Bytes
from ...render.cave_painter import brightness
from ...render.cave_patches import CaveMesher
from ...surface.cave import ChunkKey, TriangleMesh
from ..painting.colours import UNKNOWN, ramp_of
from . import vector_patch
from .mesh_layers import MeshStyle, MeshSwap, Unstyled

_HUES, _SHADES = 48, 40  # each pair of them that is used becomes a feature


class CaveBuilder:
    def __init__(self, crs: Any, cell_m: float) -> None:
        self._crs, self._cell_m = crs, cell_m
        self._mesher = CaveMesher(cell_m)
        self._drawn: dict[Hashable, tuple[TriangleMesh, MeshStyle]] = {}

    def build(
        self,
        changed: Mapping[ChunkKey, TriangleMesh],
        style: MeshStyle,
        focus: Triple,
        shown: set[Hashable],
        cancelled: Callable[[], bool],
    ) -> MeshSwap:
        meshes = self._mesher.update(changed, focus, style.triangles)
        self._drawn = {block: each for block, each in self._drawn.items() if block in shown}
        made: dict[Hashable, list[Unstyled]] = {}
        for block, mesh in meshes.items():
            own, before = _relevant_style(mesh, style), self._drawn.get(block)
            if not (cancelled() or (before and before[0] is mesh and before[1] == own)):
                made[block], self._drawn[block] = self._layers(mesh, style), (mesh, own)
        triangles: dict[Hashable, int] = {key: len(each.triangles) for key, each in meshes.items()}
        return MeshSwap(made, triangles, self._mesher.is_reduced)

    def _layers(self, mesh: TriangleMesh, style: MeshStyle) -> list[Unstyled]:
        corners, crs = mesh.vertices[mesh.triangles], self._crs
        if every_m := style.lines_every_m:
            lines = mesh.grid_lines(round(every_m / self._cell_m))
            return vector_patch.gray(lines, corners, style.opacity, crs)
        return vector_patch.rock(corners, _colours(mesh, style), crs)


def _relevant_style(mesh: TriangleMesh, style: MeshStyle) -> MeshStyle:
    colouring, legend = style.colouring, style.legend
    if style.lines_every_m:
        colouring = legend = None
    elif colouring and colouring.vehicle and legend:
        bounds = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
        nearest = np.clip(colouring.vehicle, *bounds)
        if np.linalg.norm(nearest - colouring.vehicle) > legend.limits[1]:
            colouring, legend = replace(colouring, vehicle=None), replace(legend, limits=(0, 0))
    return replace(style, colouring=colouring, legend=legend, budget=0, exaggeration=1)


def _colours(mesh: TriangleMesh, style: MeshStyle) -> Bytes:
    """Returns each triangle's shaded colour. QGIS's light would leave a ceiling flat and dark."""
    colours = np.array([UNKNOWN.getRgb()[:3]], float)
    if style.legend and style.colouring:
        values = style.colouring.values(mesh.vertices, mesh.roughness_deg)[mesh.triangles]
        low, high = style.legend.limits
        shares = np.round(np.clip((values.mean(axis=1) - low) / (high - low), 0, 1) * _HUES) / _HUES
        ramp = np.array([colour.getRgb()[:3] for colour in ramp_of(style.legend)])
        stops = np.linspace(0, 1, len(ramp))
        colours = np.column_stack([np.interp(shares, stops, part) for part in ramp.T])
    shades = np.round(brightness(mesh) * _SHADES) / _SHADES
    return np.asarray(colours * shades[:, None], np.uint8)
