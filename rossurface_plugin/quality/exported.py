"""Reads an exported GeoTIFF back as the cells that it was written from."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.windows import Window

from ..errors import InputError, SettingError
from ..export.heights import is_length
from ..export.shoal_tag import ACCEPTED_TAG, SHOALS_TAG, read_accepted, read_shoals
from ..kernel import Heights
from ..settings import SPECS, Settings
from ..surface import BANDS, TILE, TileKey
from ..survey.rasters import height_unit, open_raster, plane_crs, water_level_m
from ..units import datum_in_metres
from .inputs import QUALITY_SETTINGS, QualityInputs

SUFFIXES = (".tif", ".tiff")
_SCAN_TILES = 8
_MOST_CELLS = 2**34
USE_THE_SOURCE = "Give the recording or the files that it was made from."
_USE_THE_ORIGINAL = "Give the original export."


@contextmanager
def geotiff_inputs(path: Path, values: Mapping[str, Any]) -> Iterator[QualityInputs]:
    """The cells can be read only inside the `with` block. `values` are settings by name."""
    with open_raster(path) as raster:
        cells = ExportedCells(raster, path)
        wanted = replace(cells.settings, **values)
        if fixed := [
            SPECS[name]
            for name in sorted(wanted.differences(cells.settings))
            if name not in QUALITY_SETTINGS and not SPECS[name].live_only
        ]:
            raise InputError(
                f"{fixed[0].label} (--{fixed[0].flag}) cannot change a finished GeoTIFF. "
                f"{USE_THE_SOURCE}"
            )
        thinned = cells.tags.get("THINNED", "")[:80]
        yield QualityInputs(
            cells,
            plane_crs(raster),
            datum_in_metres(cells.tags["VERTICAL_REFERENCE"]),
            water_level_m(cells.tags, path),
            wanted,
            [path.name],
            no_crossings="A GeoTIFF holds no separate survey lines. Use the recording instead.",
            warnings=[f"This export is thinned, with {thinned}."] if thinned else [],
            unit=cells.unit,
            is_bare_ground="GROUND" in cells.tags,
        )


class ExportedCells:
    """Filled cells count as empty."""

    def __init__(self, raster: Any, path: Path) -> None:
        self._raster, self._path, self.tags = raster, path, raster.tags()
        self.bands: tuple[str, ...] = tuple(name or "" for name in raster.descriptions)
        grid = raster.transform
        if not ({"SETTINGS", "VERTICAL_REFERENCE"} <= set(self.tags) and {*BANDS} <= {*self.bands}):
            raise InputError(f"{path} is not a floor exported by ROS Surface. {_USE_THE_ORIGINAL}")
        if "REPROJECTED_FROM" in self.tags:
            raise InputError(
                f"{path} was resampled to another CRS, so its cells are not the measured ones. "
                "Give an export in the surface's own CRS."
            )
        self.cell_m: float = self.settings.cell_m or grid.a
        self.unit = height_unit(raster, self.bands.index("elevation") + 1)
        self._holds_means = self.settings.estimator == "mean"
        corner = np.array([grid.c, grid.f]) / self.cell_m
        steps = np.array([grid.a, -grid.e, grid.b, grid.d]) / self.cell_m
        if np.abs([*(corner - corner.round()), *(steps - (1, 1, 0, 0))]).max() > 1e-4:
            raise InputError(f"{path} was resampled after its export. {_USE_THE_ORIGINAL}")
        if raster.width * raster.height > _MOST_CELLS:
            raise InputError(f"{path} has over {_MOST_CELLS:,} cells. {USE_THE_SOURCE}")
        self._west, self._north = (round(each) for each in corner)  # in cells
        self.shoal_clusters = read_shoals(self.tags.get(SHOALS_TAG, "[]"), path)
        self.accepted_tops = read_accepted(self.tags.get(ACCEPTED_TAG, "[]"), path)
        self.tiles = dict.fromkeys(self.tiles_with("count")).keys()

    @cached_property
    def cover(self) -> "ExportedCover | None":
        return ExportedCover(self) if "above_ground" in self.bands else None

    @property
    def settings(self) -> Settings:
        try:
            texts = json.loads(self.tags["SETTINGS"])
            return Settings(**{name: text for name, text in texts.items() if name in SPECS})
        except (ValueError, AttributeError, SettingError) as error:
            raise InputError(f"{self._path} holds settings that cannot be read: {error}") from None

    def read(self, names: Sequence[str], key: TileKey) -> Heights:
        wanted = {"count", *names, *(BANDS if "mean" in names else ())}
        own = [name for name in self.bands if name in wanted]
        found = dict(zip(own, self.square(own, key, 1), strict=True))
        if "mean" in names:
            found["mean"] = found["elevation"] if self._holds_means else _likely_means(found)
        bands = [np.where(found["count"] > 0, found.get(name, np.nan), np.nan) for name in names]
        return np.array(bands, np.float32)

    def tiles_with(self, band: str) -> list[TileKey]:
        """Returns the tiles in which this band is above 0 somewhere."""
        east, south = self._west + self._raster.width, self._north - self._raster.height
        columns = range(self._west // TILE, math.ceil(east / TILE), _SCAN_TILES)
        rows, keys = range(south // TILE, math.ceil(self._north / TILE), _SCAN_TILES), []
        for row, column in product(rows, columns):
            is_measured = self.square([band], (column, row), _SCAN_TILES) > 0
            held = is_measured.reshape(_SCAN_TILES, TILE, _SCAN_TILES, TILE).any(axis=(1, 3))
            keys += [(column + across, row + up) for up, across in np.argwhere(held).tolist()]
        return keys

    def square(self, names: Sequence[str], key: TileKey, tiles: int) -> Heights:
        """Reads a square whose south-west tile is `key`. A clipped file may end inside it."""
        raster, side = self._raster, tiles * TILE
        left, top = key[0] * TILE - self._west, self._north - key[1] * TILE - side
        rows = max(top, 0), min(top + side, raster.height)
        columns = max(left, 0), min(left + side, raster.width)
        numbers = [self.bands.index(name) + 1 for name in names]
        stored = raster.read(numbers, window=Window.from_slices(rows, columns))
        square = np.full((len(names), side, side), np.nan, np.float32)
        place = np.s_[:, rows[0] - top : rows[1] - top, columns[0] - left : columns[1] - left]
        square[place] = np.where(stored == raster.nodata, np.nan, stored)
        square[[is_length(name) for name in names]] *= self.unit.metres
        return square[:, ::-1]


class ExportedCover:
    def __init__(self, cells: ExportedCells) -> None:
        self._cells, self.tiles = cells, set(cells.tiles_with("above_ground"))

    def heights(self, key: TileKey) -> Heights:
        tops, above = self._cells.square(["top", "above_ground"], key, 1)
        return np.where(above > 0, tops, np.float32(np.nan))


def _likely_means(bands: Mapping[str, Heights]) -> Heights:
    """Estimates each cell's mean, where another estimator chose one of two levels.

    The spread shows what share of the soundings lies on the other level.
    """
    heights, counts, spreads, lowest, highest = (bands[name] for name in BANDS)
    with np.errstate(invalid="ignore", divide="ignore"):
        mixed = np.nan_to_num((spreads / (highest - lowest)) ** 2 * (counts - 1) / counts)
    fewer = (1 - np.sqrt(1 - 4 * mixed.clip(0, 0.25))) / 2  # as mixed = fewer * (1 - fewer)
    other = np.where(heights > (lowest + highest) / 2, lowest, highest)
    return np.asarray(heights + fewer * (other - heights))
