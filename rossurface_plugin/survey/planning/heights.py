"""The known heights of the ground around a route, from a raster or from a live surface."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio import features
from rasterio.transform import Affine
from rasterio.windows import Window

from ...kernel import Floats, Heights
from ...navigation.datum_shift import OF_A_PLAIN_GPS, Place
from ...surface import TILE, TileKey
from ..areas import transformed
from ..rasters import (
    band_number,
    check_unit,
    heights_band,
    in_metres,
    open_raster,
    plane_crs,
    unit_doubt,
    water_level_m,
)
from ..shapes import Shape, merged

_MOST_CELLS = 4_000_000  # of a grid; a finer source is reduced to the highest in each block
_STRAIGHT_CELLS = 32  # an edge of this length stays straight from one CRS to another


@dataclass(frozen=True, eq=False)
class GridTransform:
    """Converts between a plan's metres and a grid's columns and rows."""

    transform: Affine
    crs: str
    plane_crs: str
    middle_deg: float | None = None  # the longitude of a geographic grid, which may lie past 180

    def to_cells(self, points: Floats) -> Floats:
        x, y = transformed(points, self.plane_crs, self.crs).T
        if self.middle_deg is not None:
            x = x + 360 * np.round((self.middle_deg - x) / 360)
        with np.errstate(invalid="ignore"):  # a place beyond the CRS is infinite
            return np.column_stack(~self.transform * (x, y))

    def to_plane(self, cells: Floats) -> Floats:
        return transformed(np.column_stack(self.transform * cells.T), self.crs, self.plane_crs)


@dataclass(frozen=True, eq=False)
class HeightGrid:
    """The highest ground in each cell, or NaN where it is unknown."""

    heights: Floats
    georeferencing: GridTransform

    @property
    def cell_m(self) -> tuple[float, float]:
        """The distance from one row to the next, and from one column to the next."""
        corner, down, across = self.georeferencing.to_plane(np.array([(0.0, 0), (0, 1), (1, 0)]))
        return math.dist(corner, down), math.dist(corner, across)

    def at(self, points: Floats) -> Floats:
        cells = np.floor(self.georeferencing.to_cells(points))
        inside = ((cells >= 0) & (cells < self.heights.shape[::-1])).all(axis=1)
        columns, rows = cells[inside].astype(int).T
        found = np.full(len(points), np.nan)
        found[inside] = self.heights[rows, columns]
        return found

    def outline(self, cells: NDArray[np.bool_]) -> Shape:
        traced = features.shapes(cells.astype(np.uint8), cells) if cells.any() else ()
        shapes = [shapely.geometry.shape(each).segmentize(_STRAIGHT_CELLS) for each, _ in traced]
        in_plane = (shapely.transform(each, self.georeferencing.to_plane) for each in shapes)
        return merged(shapely.make_valid(each) for each in in_plane)


@dataclass(frozen=True)
class HeightFile:
    """A DEM, or a surface that was exported."""

    path: Path
    unit: str | None = None  # of the heights, if the file states none

    def check(self, place: Place, tolerance_m: float | None) -> None:
        """Raises InputError if its heights or its shoals may be far from where they are read."""
        with open_raster(self.path) as raster:
            if not self.unit:
                check_unit(unit_doubt(raster, heights_band(raster, self.path), self.path.name))
            OF_A_PLAIN_GPS.check(self.path.name, plane_crs(raster), place, tolerance_m)

    @property
    def name(self) -> str:
        return str(self.path)

    @cached_property
    def water_level_m(self) -> float | None:
        with open_raster(self.path) as raster:
            return water_level_m(raster.tags(), self.path)

    @cached_property
    def is_our_survey(self) -> bool:
        with open_raster(self.path) as raster:
            return bool(band_number(raster, "count") and "SETTINGS" in raster.tags())

    def within(self, grid: HeightGrid) -> NDArray[np.bool_]:
        """Returns which cells of a grid that it gave lie within the file's edges."""
        with open_raster(self.path) as raster:
            to_file, size = ~raster.transform * grid.georeferencing.transform, raster.shape
        rows, columns = (np.arange(each) + 0.5 for each in grid.heights.shape)
        down, across = to_file.e * rows + to_file.f, to_file.a * columns + to_file.c
        return np.outer((down > 0) & (down < size[0]), (across > 0) & (across < size[1]))

    def read(self, around: Shape, plane_crs: str) -> HeightGrid:
        """Returns a grid that covers the shape. It is NaN where the file has no data."""
        with open_raster(self.path) as raster:
            bands = [heights_band(raster, self.path)]
            bands += filter(None, [band_number(raster, name) for name in ("highest", "top")])
            middle_deg = np.mean(raster.bounds[::2]) if raster.crs.is_geographic else None
            source = GridTransform(raster.transform, raster.crs.to_wkt(), plane_crs, middle_deg)
            blocks = _Blocks(source, around)
            left, right = max(blocks.left, 0), min(blocks.right, raster.width)
            top, bottom = max(blocks.top, 0), min(blocks.bottom, raster.height)
            step = max(_MOST_CELLS // max(right - left, 1), 1)
            for row in range(top, bottom if left < right else top, step):
                window = Window(left, row, right - left, min(step, bottom - row))
                for band in bands:
                    stored = raster.read(band, window=window, masked=True).astype(np.float32)
                    blocks.add(in_metres(stored.filled(np.nan), raster, band, self.unit), left, row)
        return blocks.grid()


@dataclass(frozen=True, eq=False)
class HeightTiles:
    """A surface that is still in memory. Each tile has its southern row first."""

    tiles: Mapping[TileKey, Heights]
    crs: str
    cell_m: float
    water_level_m: float | None
    name: str = "the surface"

    def read(self, around: Shape, plane_crs: str) -> HeightGrid:
        blocks = _Blocks(GridTransform(Affine.scale(self.cell_m), self.crs, plane_crs), around)
        for column, row in self.tiles:
            left, top = column * TILE, row * TILE
            if blocks.left - TILE < left < blocks.right and blocks.top - TILE < top < blocks.bottom:
                blocks.add(self.tiles[column, row], left, top)
        return blocks.grid()


HeightSource = HeightFile | HeightTiles


class _Blocks:
    """Collects the highest value in each square block of a source's cells, around a shape."""

    def __init__(self, source: GridTransform, around: Shape) -> None:
        box = around.envelope
        cells = source.to_cells(shapely.get_coordinates(box.segmentize(box.length / 40)))
        cells = cells if np.isfinite(cells).all() else np.full((1, 2), -9.0)  # beyond its CRS
        self.left, self.top = (math.floor(each) - 1 for each in cells.min(axis=0))
        self.right, self.bottom = (math.ceil(each) + 1 for each in cells.max(axis=0))
        height, width = self.bottom - self.top, self.right - self.left
        self._source, self._side = source, math.ceil(math.sqrt(height * width / _MOST_CELLS))
        shape = math.ceil(height / self._side), math.ceil(width / self._side)
        self._heights = np.full(shape, np.nan)

    def add(self, values: Heights | Floats, left: int, top: int) -> None:
        reduced, targets = np.where(np.isfinite(values), values, np.nan), []
        for axis, first in enumerate((top - self.top, left - self.left)):
            blocks = (first + np.arange(reduced.shape[axis])) // self._side
            numbers, starts = np.unique(blocks, return_index=True)
            inside = (numbers >= 0) & (numbers < self._heights.shape[axis])
            reduced = np.fmax.reduceat(reduced, starts, axis).compress(inside, axis)
            targets.append(numbers[inside])
        target = np.ix_(*targets)
        self._heights[target] = np.fmax(self._heights[target], reduced)

    def grid(self) -> HeightGrid:
        moved = Affine.translation(self.left, self.top) * Affine.scale(self._side)
        georeferencing = replace(self._source, transform=self._source.transform * moved)
        return HeightGrid(self._heights, georeferencing)
