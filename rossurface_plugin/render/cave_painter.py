"""The values that a cave is coloured by, its legend, and its plan view as painted tiles."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..events import Triple
from ..kernel import Floats, Heights
from ..surface.cave.plan import CavePlan, PlanTile
from ..surface.cave.triangle_mesh import ChunkKey, TriangleMesh
from ..surface.cave.voxels import CHUNK
from ..surface.tiles import TILE, TileKey, with_margin
from . import legend, planes
from .distances import is_short_move
from .legend import Legend, Limits
from .painter import Painted
from .relief import Drawn

_SAMPLED_CHUNKS = 256
_SUN = np.array([-0.45, 0.35, 0.82])
_DARKEST = 0.5


@dataclass(frozen=True)
class Colouring:
    mode: str
    water_level_m: float | None = None
    vehicle: Triple | None = None  # for the distance

    def values(self, points: Floats, roughness_deg: Floats) -> Floats:
        match self.mode:
            case "height" | "gray":
                level_m = self.water_level_m
                return points[..., 2] if level_m is None else level_m - points[..., 2]
            case "dist" if self.vehicle:
                return np.linalg.norm(points - self.vehicle, axis=-1)
            case "rough":
                return roughness_deg
        return np.full(roughness_deg.shape, np.nan)


@dataclass(frozen=True)
class PaintedFloor(Painted):
    headroom: Heights


def brightness(mesh: TriangleMesh) -> Floats:
    """Returns the brightness of each triangle. The light wraps round, to shade ceilings too."""
    normals = mesh.normals()
    facing = normals @ _SUN / np.maximum(np.linalg.norm(normals, axis=1), 1e-12)
    return _DARKEST + (1 - _DARKEST) * (1 + facing) / 2


class CavePainter:
    def __init__(self, cell_m: float) -> None:
        self.colouring = Colouring("height")
        self.legend: Legend | None = None
        self.heights: Limits | None = None
        self._cell_m, self._plan = cell_m, CavePlan(cell_m)
        self._meshes: dict[ChunkKey, TriangleMesh] = {}
        self._tiles: dict[TileKey, PlanTile] = {}

    def update(
        self, changed: Mapping[ChunkKey, TriangleMesh], wanted: Colouring
    ) -> dict[TileKey, Painted]:
        """Returns the plan view's tiles that may have changed."""
        meshes = (self._meshes | dict(changed)).items()
        self._meshes = {key: mesh for key, mesh in meshes if len(mesh.triangles)}
        stale = self._plan.update(changed)
        self._tiles |= {key: self._plan.tile(key) for key in stale}
        if self._is_outdated_by(wanted):
            self.legend = self.legend if wanted.mode == self.colouring.mode else None
            self.colouring, stale = wanted, set(self._tiles)
        if stale and self._meshes:
            sample = list(self._meshes.values())[:: 1 + len(self._meshes) // _SAMPLED_CHUNKS]
            points = np.concatenate([mesh.vertices for mesh in sample])
            roughness_deg = np.concatenate([mesh.roughness_deg for mesh in sample])
            self.heights = legend.round_limits(points[:, 2].astype(np.float32), self.heights)
            values = self.colouring.values(points, roughness_deg).astype(np.float32)
            self.legend = None if np.isnan(values[0]) else self._legend(values)
        return {key: self._painted(key) for key in stale}

    def _is_outdated_by(self, wanted: Colouring) -> bool:
        current = self.colouring
        if self.legend and is_short_move(current.vehicle, wanted.vehicle, self.legend.limits):
            wanted = replace(wanted, vehicle=current.vehicle)
        return wanted != current

    def _legend(self, values: Heights) -> Legend:
        shown, colouring = self.legend.limits if self.legend else None, self.colouring
        if colouring.vehicle:
            limits = legend.distance_limits(self._nearest_m(colouring.vehicle), shown)
            return Legend("dist", "Distance from the vehicle", "m", limits)
        if colouring.mode == "rough":
            return Legend("rough", "Roughness", "°", legend.cave_roughness_limits(values, shown))
        return legend.of_heights(values, shown, colouring.mode, colouring.water_level_m)

    def _nearest_m(self, vehicle: Triple) -> float:
        keys, side_m = list(self._meshes), CHUNK * self._cell_m
        apart_m = np.linalg.norm((np.array(keys) + 0.5) * side_m - vehicle, axis=1)
        near = (
            self._meshes[keys[at]] for at in np.flatnonzero(apart_m < apart_m.min() + 2 * side_m)
        )
        return min(float(np.linalg.norm(each.vertices - vehicle, axis=1).min()) for each in near)

    def _painted(self, key: TileKey) -> PaintedFloor:
        tiles, cell_m = self._tiles, self._cell_m
        floor, ceiling, _, roughness_deg = tiles[key]
        up, across = np.mgrid[:TILE, :TILE] + 0.5
        points = np.dstack(
            [(key[0] * TILE + across) * cell_m, (key[1] * TILE + up) * cell_m, floor]
        )
        values = self.colouring.values(points.astype(float), roughness_deg.astype(float))
        window = with_margin(lambda near: tiles[near].floor if near in tiles else None, key, 1)
        shade = planes.shade(window, cell_m)
        counts = np.where(np.isnan(floor), floor, 1)
        drawn = Drawn(floor, counts, floor, np.zeros(floor.shape, np.uint8))
        return PaintedFloor(drawn, values.astype(np.float32), shade, ceiling - floor)
