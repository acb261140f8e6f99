"""What an export holds for each cell, a tile at a time."""

from contextlib import ExitStack
from functools import lru_cache
from typing import Self

import numpy as np

from ..engine import Survey
from ..errors import ExportError
from ..kernel import Heights
from ..sources.reference import Reference
from ..surface import BANDS, TileKey, holes
from ..surface.cave.plan import Plan
from ..surface.relief import with_neighbours

_CACHED_TILES = 4096


class CaveBands:
    """As `TileBands`, for a volume."""

    names = ("floor", "ceiling", "headroom", "floors")

    def __init__(self, survey: Survey) -> None:
        self._plan = plan = Plan(survey.surface.cell_m)
        under = sorted(plan.update(survey.shells or {}))
        self.keys = [key for key in under if np.isfinite(plan.tile(key).floors).any()]
        if not self.keys:
            raise ExportError("The cave has only walls so far: export it as PLY or OBJ.")

    def of(self, key: TileKey) -> Heights:
        floor, ceiling, floors, _ = self._plan.tile(key)
        return np.array([floor, ceiling, ceiling - floor, floors])


class TileBands:
    """A filled cell has an elevation, a count of 0, and a 1 in the band `filled`."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._opened = survey, ExitStack()
        self._measured = lru_cache(_CACHED_TILES)(self._elevation)
        own = survey.surface.tiles
        # A gap between two tiles' cells can cut the corner of a third, where nothing fell.
        bridged = (key for key in with_neighbours(own) - own if self._is_bridged(key))
        self.keys = [*own, *bridged]
        has_depth, has_reference = survey.water_level_m is not None, bool(survey.settings.reference)
        self.names = (*BANDS, *["depth"] * has_depth, "filled", *["difference"] * has_reference)

    def __enter__(self) -> Self:
        path = self._survey.settings.reference
        self._reference = self._opened.enter_context(Reference(path)) if path else None
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def of(self, key: TileKey) -> Heights:
        """The bands in the order of `names`, each with its southern row first."""
        survey, surface = self._survey, self._survey.surface
        heights = self._filled(key)
        nothing = np.full_like(heights, np.nan)
        is_own = key in surface.tiles
        bands = {name: surface.band(name, key) if is_own else nothing for name in BANDS}
        bands["filled"] = np.where(np.isnan(heights), np.nan, np.isnan(bands["count"]))
        bands["count"] = np.where(bands["filled"] == 1, 0, bands["count"])
        bands["elevation"] = heights
        if survey.water_level_m is not None:
            bands["depth"] = survey.water_level_m - heights
        if self._reference:
            before = self._reference.heights(survey.crs, surface.cell_m, key)
            bands["difference"] = heights - before
        return np.array([bands[name] for name in self.names], np.float32)

    def _elevation(self, key: TileKey) -> Heights | None:
        surface = self._survey.surface
        return surface.band("elevation", key) if key in surface.tiles else None

    def _filled(self, key: TileKey) -> Heights:
        survey = self._survey
        return holes.filled(self._measured, key, survey.settings.fill_cells, survey.surface.cell_m)

    def _is_bridged(self, key: TileKey) -> bool:
        return bool(np.isfinite(self._filled(key)).any())
