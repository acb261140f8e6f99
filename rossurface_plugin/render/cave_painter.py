"""What a cave is coloured by, its legend, and its plan as painted tiles."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..events import Triple
from ..kernel import Floats, Heights
from ..surface import planes
from ..surface.cave.plan import CavePlan, PlanTile
from ..surface.cave.triangle_mesh import ChunkKey, TriangleMesh
from ..surface.cave.voxels import CHUNK
from ..surface.tiles import TILE, TileKey, with_margin
from . import legend
from .legend import Legend, Limits
from .painter import Painted
from .relief import Drawn

_PROBE_CHUNKS = 256
_STEP_SHARE = 1 / 20  # of the limits' span: a shorter move would hardly change a colour
_SUN = np.array([-0.45, 0.35, 0.82])
_DARKEST = 0.5


@dataclass(frozen=True)
class Colouring:
    look: str
    water_level_m: float | None = None
    vehicle: Triple | None = None  # for the distance

    def values(self, places: Floats, roughness_deg: Floats) -> Floats:
        """NaN where the look has nothing to say."""
        match self.look:
            case "height" | "gray":
                level_m = self.water_level_m
                return places[..., 2] if level_m is None else level_m - places[..., 2]
            case "dist" if self.vehicle:
                return np.linalg.norm(places - self.vehicle, axis=-1)
            case "rough":
                return roughness_deg
        return np.full(roughness_deg.shape, np.nan)


@dataclass(frozen=True)
class PaintedFloor(Painted):
    headroom: Heights


def brightness(shell: TriangleMesh) -> Floats:
    """Of each triangle. The light wraps round, so that a ceiling shows its shape too."""
    normals = shell.normals()
    facing = normals @ _SUN / np.maximum(np.linalg.norm(normals, axis=1), 1e-12)
    return _DARKEST + (1 - _DARKEST) * (1 + facing) / 2


class CavePainter:
    def __init__(self, cell_m: float) -> None:
        self.colouring = Colouring("height")
        self.legend: Legend | None = None
        self.heights: Limits | None = None
        self._cell_m, self._plan = cell_m, CavePlan(cell_m)
        self._shells: dict[ChunkKey, TriangleMesh] = {}
        self._tiles: dict[TileKey, PlanTile] = {}

    def update(
        self, changed: Mapping[ChunkKey, TriangleMesh], wanted: Colouring
    ) -> dict[TileKey, Painted]:
        """Returns the tiles of the plan that may look different."""
        shells = (self._shells | dict(changed)).items()
        self._shells = {key: shell for key, shell in shells if len(shell.triangles)}
        stale = self._plan.update(changed)
        self._tiles |= {key: self._plan.tile(key) for key in stale}
        if self._is_outdated_by(wanted):
            self.legend = self.legend if wanted.look == self.colouring.look else None
            self.colouring, stale = wanted, set(self._tiles)
        if stale and self._shells:
            some = list(self._shells.values())[:: 1 + len(self._shells) // _PROBE_CHUNKS]
            places = np.concatenate([shell.vertices for shell in some])
            roughness_deg = np.concatenate([shell.roughness_deg for shell in some])
            self.heights = legend.round_limits(places[:, 2].astype(np.float32), self.heights)
            values = self.colouring.values(places, roughness_deg).astype(np.float32)
            self.legend = None if np.isnan(values[0]) else self._legend(values)
        return {key: self._painted(key) for key in stale}

    def _is_outdated_by(self, wanted: Colouring) -> bool:
        now = self.colouring
        if now.vehicle and wanted.vehicle and self.legend:
            step_m = _STEP_SHARE * (self.legend.limits[1] - self.legend.limits[0])
            if math.dist(now.vehicle, wanted.vehicle) < step_m:
                wanted = replace(wanted, vehicle=now.vehicle)
        return wanted != now

    def _legend(self, values: Heights) -> Legend:
        shown, colouring = self.legend.limits if self.legend else None, self.colouring
        if colouring.vehicle:
            limits = legend.distance_limits(self._nearest_m(colouring.vehicle), shown)
            return Legend("dist", "Distance from the vehicle", "m", limits)
        if colouring.look == "rough":
            return Legend("rough", "Faces disagree by", "°", legend.turn_limits(values, shown))
        return legend.of_heights(values, shown, colouring.look, colouring.water_level_m)

    def _nearest_m(self, vehicle: Triple) -> float:
        keys, side_m = list(self._shells), CHUNK * self._cell_m
        apart_m = np.linalg.norm((np.array(keys) + 0.5) * side_m - vehicle, axis=1)
        near = (
            self._shells[keys[at]] for at in np.flatnonzero(apart_m < apart_m.min() + 2 * side_m)
        )
        return min(float(np.linalg.norm(each.vertices - vehicle, axis=1).min()) for each in near)

    def _painted(self, key: TileKey) -> PaintedFloor:
        tiles, cell_m = self._tiles, self._cell_m
        floor, ceiling, _, roughness_deg = tiles[key]
        up, across = np.mgrid[:TILE, :TILE] + 0.5
        places = np.dstack(
            [(key[0] * TILE + across) * cell_m, (key[1] * TILE + up) * cell_m, floor]
        )
        values = self.colouring.values(places.astype(float), roughness_deg.astype(float)).astype(
            np.float32
        )
        window = with_margin(lambda near: tiles[near].floor if near in tiles else None, key, 1)
        drawn = Drawn(floor, 0 * floor + 1, floor, np.zeros(floor.shape, np.uint8))
        return PaintedFloor(drawn, values, planes.shade(window, cell_m), ceiling - floor)
