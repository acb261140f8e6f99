"""Paints measured tiles, off the GUI thread."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from pyproj import CRS

from ...errors import InputError
from ...events import Triple
from ...kernel import Heights
from ...render.band_modes import BAND_MODES
from ...render.cave_painter import CavePainter, Colouring
from ...render.legend import Legend, Limits
from ...render.painter import Painted, Painter
from ...render.relief import Drawn, Relief
from ...sources.reference import Reference
from ...surface import TILE, TileKey
from ...surface.cave import ChunkKey, TriangleMesh
from ...surface.tile_cache import LazyMapping
from ...surface.tiles import Measured
from ..translation import tr, translated

_CACHED_TILES = 2048


@dataclass(frozen=True)
class RenderOptions:
    fill_cells: int
    min_samples: float
    look: str
    water_level_m: float | None
    reference: str | None
    terrain: str | None


@dataclass(frozen=True)
class RenderResult:
    tiles: Mapping[TileKey, Painted]  # all tiles; the renderer keeps updating them
    changed: Mapping[TileKey, Painted]
    recipe: RenderOptions
    legend: Legend | None
    lack: str  # why there is no legend
    heights: Limits | None
    buried_m: float | None  # the most that the terrain lies above the surface
    summary: str
    shells: Mapping[ChunkKey, TriangleMesh] = field(default_factory=dict)  # those that changed
    colouring: Colouring | None = None  # of a cave


class TileRenderer:
    def __init__(self, crs_wkt: str, cell_m: float) -> None:
        self._crs_wkt = crs_wkt
        self._relief = Relief(cell_m, 0)
        self._painter = Painter(self._relief, "height")
        self._recipe: RenderOptions | None = None
        self._opened = ExitStack()
        self._terrain: Callable[[TileKey], Heights] | None = None
        self._buried_m = np.nan
        self._problems: dict[str | None, str] = {}

    def paint(
        self,
        changed: Mapping[TileKey, Measured],
        recipe: RenderOptions,
        vehicle: Triple | None,
        cancelled: Callable[[], bool],
    ) -> RenderResult:
        relief = self._relief
        if (relief.fill_cells, relief.min_samples) != (recipe.fill_cells, recipe.min_samples):
            relief.fill_cells, relief.min_samples = recipe.fill_cells, recipe.min_samples
            relief.measured.update(changed)
            changed = LazyMapping(relief.measured, relief.measured.__getitem__)
        redrawn = relief.update(changed, cancelled)
        if recipe != self._recipe:
            self._configure(recipe)
            redrawn = relief.tiles
        painted = self._painter.update(redrawn, vehicle, cancelled)
        buried_m = self._bury(redrawn)
        legend, heights = self._painter.legend, self._painter.heights
        lack = "" if legend or not heights else self._lack(recipe)
        shown = legend, lack, heights, buried_m, relief.summary()
        return RenderResult(self._painter.tiles, painted, recipe, *shown)

    def close(self) -> None:
        self._opened.close()

    def _bury(self, redrawn: Mapping[TileKey, Drawn]) -> float | None:
        if self._terrain:
            for key, tile in redrawn.items():
                above = self._terrain(key) - tile.heights
                self._buried_m = float(np.fmax.reduce(above, axis=None, initial=self._buried_m))
        return None if np.isnan(self._buried_m) else self._buried_m

    def _configure(self, recipe: RenderOptions) -> None:
        self._opened.close()
        self._recipe, self._problems, self._buried_m = recipe, {}, np.nan
        self._terrain = reference = self._open(recipe.terrain)
        if recipe.look == "difference" and recipe.reference:
            reference = self._open(recipe.reference)
        self._painter = Painter(self._relief, recipe.look, recipe.water_level_m, reference)

    def _open(self, path: str | None) -> Callable[[TileKey], Heights] | None:
        if path is None:
            return None
        crs = CRS(self._crs_wkt)
        try:
            raster = self._opened.enter_context(Reference(path))
        except InputError as error:
            self._problems[path] = str(error)
            return None

        @lru_cache(_CACHED_TILES)
        def heights(key: TileKey) -> Heights:
            try:
                return raster.heights(crs, self._relief.cell_m, key)
            except InputError as error:
                self._problems[path] = str(error)
                return np.full((TILE, TILE), np.nan, np.float32)

        return heights

    def _lack(self, recipe: RenderOptions) -> str:
        if look := BAND_MODES.get(recipe.look):
            return translated(look.lack)
        if recipe.look == "dist":
            return tr("The vehicle's position is not known.")
        if (path := recipe.reference or recipe.terrain) is None:
            return tr("Choose a reference surface or a terrain on the View page.")
        return self._problems.get(path, tr("The reference surface does not cover this area."))


class CaveRenderer(TileRenderer):
    """Paints the cave's floor, as seen from above."""

    def __init__(self, crs_wkt: str, cell_m: float) -> None:
        super().__init__(crs_wkt, cell_m)
        self._cave = CavePainter(cell_m)
        self._floors: dict[TileKey, Painted] = {}

    def paint(
        self,
        changed: Mapping[Any, Any],
        recipe: RenderOptions,
        vehicle: Triple | None,
        cancelled: Callable[[], bool],
    ) -> RenderResult:
        cave = self._cave
        painted = cave.update(changed, Colouring(recipe.look, recipe.water_level_m, vehicle))
        self._floors |= painted
        redone = painted
        if recipe != self._recipe:
            self._configure(recipe)
            redone = self._floors
        redrawn = {key: tile.drawn for key, tile in redone.items()}
        lack = "" if cave.legend or not cave.heights else self._lack(recipe)
        shown = cave.legend, lack, cave.heights, self._bury(redrawn), tr("the map shows the floor")
        return RenderResult(self._floors, painted, recipe, *shown, dict(changed), cave.colouring)

    def _lack(self, recipe: RenderOptions) -> str:
        return (
            super()._lack(recipe)
            if recipe.look == "dist"
            else tr("A cave has no such display mode.")
        )
