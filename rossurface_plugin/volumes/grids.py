"""A survey or a DEM as heights with their uncertainty, read one block of cells at a time."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from pyproj import CRS
from rasterio.transform import Affine
from rasterio.windows import Window

from ..engine import Survey
from ..errors import InputError
from ..events import ELLIPSOID
from ..export.bands import TileBands
from ..export.lake import LakeMap
from ..export.map_notes import survey_dates
from ..kernel import Floats
from ..navigation.datum_shift import PositionDatums, place_of
from ..navigation.projection import WGS84
from ..surface import TILE
from ..surface.tiles import TileBox
from ..surface.uncertainty import shared_part
from ..survey import rasters
from ..survey.areas import DEGREES, check_outlines, transformed
from ..survey.features import ShapeRecord
from ..survey.shapes import Shape
from ..units import METRE, LengthUnit
from .settings import VolumeSettings
from .shapes import read_volume_areas

BLOCK = 8 * TILE
ASSUMED_UNCERTAINTY_M = 0.2  # of a file that states none
_CACHED_BLOCKS = 48
_MOST_BLOCKS = 2**15  # two thousand million cells
_BANDS = ("elevation", "uncertainty", "spread", "filled")
_HOLE_CELLS = 4  # filled cells share their errors over about this distance

BlockKey = tuple[int, int]  # column, row


class GroundSamples(NamedTuple):
    """Each field has one value for each place. Uncertainties are in metres, at 95 %."""

    heights: Floats  # NaN where there is no data
    shared: Floats  # the part of the uncertainty that does not average out
    own: Floats  # the part that differs from cell to cell
    filled: Floats  # 1 where the height is interpolated
    reach: Floats  # the side of a square whose interpolated cells have one own error, in metres

    @classmethod
    def exact(cls, heights: Floats) -> "GroundSamples":
        return cls(heights, *np.zeros((4, len(heights))))

    def where(self, chosen: Any) -> "GroundSamples":
        return GroundSamples(*(values[chosen] for values in self))

    def variances(self, sizes_m2: Floats) -> Floats:
        """Returns what each cell's own error adds to the square of a volume's ±."""
        return np.asarray(sizes_m2 * np.maximum(sizes_m2, self.reach**2) * self.own**2)


class GroundGrid(ABC):
    """Use it on one thread."""

    def __init__(
        self, name: str, crs: CRS, transform: Affine, box: Shape, tags: Mapping[str, str]
    ) -> None:
        """`box` is the extent, in columns and rows."""
        self.name, self.transform, self.box, self.tags = name, transform, box, tags
        self.crs, self.wkt = crs, crs.to_wkt()
        self.unit: LengthUnit = METRE  # in which the user knows its heights
        self.vertical_crs = self.dates = ""
        self.water_level_m: float | None = None
        self.warnings: list[str] = []
        self.unit_doubt, self.datums = "", PositionDatums({self.wkt: name})
        self.shift_m = 0.0
        self.typed_uncertainty_m: float | None = None
        self.is_uncertainty_assumed = self.is_filling_unstated = False  # in what was read so far
        self._block = lru_cache(_CACHED_BLOCKS)(self._split_block)
        self.cell_m = math.sqrt(self.cell_area_m2(*box.centroid.coords[0]))

    @abstractmethod
    def _read(self, key: BlockKey) -> Floats:
        """Returns `_BANDS` in metres, with one more row and column than a block has."""

    def has_block(self, key: BlockKey) -> bool:
        return True

    @property
    def is_lake_map(self) -> bool:
        return "ROSSURFACE_LAKE_FORMAT" in self.tags

    @property
    def lake_area_m2(self) -> float:
        """The area within a lake map's shore, or NaN."""
        return _number(self.tags, "LAKE_AREA_M2", math.nan)

    def check_datum(self, what: str, crs: CRS | str, tolerance_m: float | None) -> None:
        """Raises DatumShiftError if `what`, which is in `crs`, cannot be laid over this grid."""
        place = place_of(self.wkt, *self.to_map(np.array(self.box.centroid.coords))[0])
        self.datums.check(what, crs, place, tolerance_m)

    def check_shapes(self, shapes: Sequence[ShapeRecord], tolerance_m: float | None) -> None:
        for crs, name in {each.crs: each.name for each in shapes if not each.is_drawn}.items():
            self.check_datum(name or "A shape", crs, tolerance_m)

    def blocks_in(self, box: Shape) -> list[BlockKey]:
        """`box` is in columns and rows."""
        west, south, east, north = (math.floor(each / BLOCK) for each in box.bounds)
        if (east - west + 1) * (north - south + 1) > _MOST_BLOCKS:
            raise InputError(f"The area spans too many cells of {self.name}. Choose a smaller one.")
        rows, columns = range(south, north + 1), range(west, east + 1)
        return [(column, row) for row, column in product(rows, columns)]

    def cells(self, key: BlockKey, rows: Any, columns: Any) -> GroundSamples:
        """The rows and the columns count from the block's corner."""
        return GroundSamples(*self._block(key)[:, rows, columns])

    def at(self, points: Floats, crs: str) -> GroundSamples:
        """Interpolates between the cells' centres. A place in an empty cell has no data."""
        places = self.to_cells(points if crs == self.wkt else transformed(points, crs, self.wkt))
        values = np.full((len(GroundSamples._fields), len(points)), np.nan)
        low, high = np.reshape(self.box.bounds, (2, 2))
        inside = np.flatnonzero(((places >= low) & (places <= high)).all(axis=1))
        corners, shares = np.divmod(places[inside] - 0.5, 1)
        keys, corners = np.divmod(corners.astype(np.int64), BLOCK)
        numbers = keys[:, 0] * 2**32 + keys[:, 1]
        order = np.argsort(numbers, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
            if len(group):
                block = self._block(tuple(keys[group[0]].tolist()))
                values[:, inside[group]] = _bilinear(block, corners[group], shares[group])
        return GroundSamples(*values)

    def to_cells(self, points: Floats) -> Floats:
        """Converts x and y to columns and rows."""
        with np.errstate(invalid="ignore"):  # PROJ gives infinity beyond a CRS's reach
            if self.crs.is_geographic:  # its longitudes may run past 180, or from 0 to 360
                middle = self.to_map(np.array(self.box.centroid.coords))[0, 0]
                turns = np.round((points[:, 0] - middle) / 360)
                points = points - np.outer(turns, (360, 0))
            return _moved(~self.transform, points)

    def to_map(self, places: Floats) -> Floats:
        return _moved(self.transform, places)

    def cell_area_m2(self, column: float, row: float) -> float:
        """Returns the true size of a cell, on the ellipsoid."""
        square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 4.0 + (column, row)
        degrees = transformed(self.to_map(square), self.wkt, DEGREES)
        area_m2 = abs(WGS84.polygon_area_perimeter(*degrees.T)[0]) / 64
        if not area_m2 > 0:
            raise InputError(f"{self.name} lies off the Earth. Check its CRS.")
        return float(area_m2)

    def _split_block(self, key: BlockKey) -> Floats:
        """Splits each cell's uncertainty into the part that cells share, and the cell's own."""
        heights, stated, spreads, filled = self._read(key)
        is_known, is_filled = np.isfinite(heights), filled > 0
        shared = shared_part(stated, spreads)
        own = np.sqrt(np.fmax(stated**2 - shared**2, 0))
        of_soundings = shared[is_known & ~is_filled & np.isfinite(stated)]
        usual_m = float(np.median(of_soundings)) if len(of_soundings) else math.nan
        if self.is_lake_map:
            usual_m = _number(self.tags, "LAKE_SOUNDING_UNCERTAINTY_M", usual_m)
        if self.typed_uncertainty_m is None and math.isnan(usual_m):
            self.is_uncertainty_assumed |= bool((is_known & np.isnan(stated)).any())
            usual_m = ASSUMED_UNCERTAINTY_M
        self.is_filling_unstated |= bool((is_known & is_filled & np.isnan(stated)).any())
        of_filling = np.sqrt(np.fmax(np.where(is_filled, stated**2 - usual_m**2, 0), 0))
        shared = np.where(np.isnan(stated), usual_m, shared)
        shared = np.where(is_filled, np.fmin(stated, usual_m), shared)
        if self.typed_uncertainty_m is not None:
            shared[:] = self.typed_uncertainty_m
        shared += of_filling * _number(self.tags, "LAKE_SHARED_ERROR", 0.0)
        own = np.where(is_filled, of_filling, own)
        reach = is_filled * _number(self.tags, "LAKE_ERROR_REACH_M", _HOLE_CELLS * self.cell_m)
        return np.where(is_known, [heights + self.shift_m, shared, own, is_filled, reach], np.nan)


class RasterGrid(GroundGrid):
    def __init__(self, raster: Any, path: Path, unit: str | None = None) -> None:
        crs, box = CRS(raster.crs.to_wkt()), shapely.box(0, 0, raster.width, raster.height)
        super().__init__(path.name, rasters.plane_crs(raster), raster.transform, box, raster.tags())
        self._raster, heights = raster, rasters.heights_band(raster, path)
        self._bands = [heights, *(rasters.band_number(raster, name) for name in _BANDS[1:])]
        self.unit = rasters.height_unit(raster, heights, unit)
        self.water_level_m = rasters.water_level_m(self.tags, path)
        if crs.is_compound:
            self.vertical_crs = getattr(crs.sub_crs_list[-1].datum, "name", "")
        elif len(crs.axis_info) == 3:
            self.vertical_crs = "the WGS 84 ellipsoid"
        if not unit and (doubt := rasters.unit_doubt(raster, heights, path.name)):
            self.unit_doubt = doubt
            self.warnings.append(f"{doubt} The heights are taken to be in feet too.")

    def _read(self, key: BlockKey) -> Floats:
        raster, left, top = self._raster, key[0] * BLOCK, key[1] * BLOCK
        rows = max(top, 0), min(top + BLOCK + 1, raster.height)
        columns = max(left, 0), min(left + BLOCK + 1, raster.width)
        block = np.full((len(_BANDS), BLOCK + 1, BLOCK + 1), np.nan)
        if rows[0] >= rows[1] or columns[0] >= columns[1]:
            return block
        place = np.s_[rows[0] - top : rows[1] - top, columns[0] - left : columns[1] - left]
        for values, band in zip(block, self._bands, strict=True):
            if band:
                stored = raster.read(band, window=Window.from_slices(rows, columns), masked=True)
                scale, offset = raster.scales[band - 1], raster.offsets[band - 1]
                values[place] = stored.astype(float).filled(np.nan) * scale + offset
        block[:3] *= self.unit.metres
        # No ground is this high or this low, so it is a no-data value that the file left unstated.
        block[0, ~(np.abs(block[0]) < 12_000) | (block[0] == -9999 * self.unit.metres)] = np.nan
        return block


class SurveyGrid(GroundGrid):
    """The survey as its GeoTIFF would hold it. A lake map ends at its shore."""

    def __init__(self, survey: Survey, name: str, lake: LakeMap | None = None) -> None:
        if survey.shells is not None:
            raise InputError("Volumes need a floor. Set Surface type (--surfaces) to Floor only.")
        if not survey.is_georeferenced:
            raise InputError("The survey is not georeferenced. Give it a Pin (--pin).")
        self._bands, self._lake = TileBands(survey, lake), lake
        self._keys = set(self._bands.keys)
        self._blocks = {(x * TILE // BLOCK, y * TILE // BLOCK) for x, y in self._keys}
        tags = {"VERTICAL_REFERENCE": survey.vertical_reference} | (lake.tags if lake else {})
        box = shapely.box(*TileBox.around(self._keys).bounds(1))
        super().__init__(name, survey.crs, Affine.scale(survey.surface.cell_m), box, tags)
        self.water_level_m, self.dates = survey.water_level_m, survey_dates(survey)
        self.datums = survey.datums

    def cell_area_m2(self, column: float, row: float) -> float:
        """A lake's cells add up to the area within its shore, as they do in its own volume."""
        return self._lake.cell_area_m2 if self._lake else super().cell_area_m2(column, row)

    def has_block(self, key: BlockKey) -> bool:
        return key in self._blocks

    def _read(self, key: BlockKey) -> Floats:
        tiles, names = BLOCK // TILE, self._bands.names
        block = np.full((len(_BANDS), BLOCK + TILE, BLOCK + TILE), np.nan)
        held = [at for at, name in enumerate(_BANDS) if name in names]
        for up, across in product(range(tiles + 1), repeat=2):
            if (tile := (key[0] * tiles + across, key[1] * tiles + up)) in self._keys:
                bands = self._bands.of(tile)[[names.index(_BANDS[at]) for at in held]]
                if self._lake:
                    bands = np.where(self._lake.is_water(tile), bands, np.nan)
                block[held, up * TILE : (up + 1) * TILE, across * TILE : (across + 1) * TILE] = (
                    bands
                )
        return block[:, : BLOCK + 1, : BLOCK + 1]


def survey_grid(
    survey: Survey,
    name: str,
    settings: VolumeSettings,
    open_shore: str | None = None,
    vertical_crs: str | None = None,
) -> SurveyGrid:
    """With a shore in the settings, the grid is the survey's lake map.

    `vertical_crs` names the datum of the heights, as it does in an export.
    """
    grid = SurveyGrid(survey, name)
    if settings.shore:
        shore = read_volume_areas(settings.shore, grid.wkt)
        check_outlines(shore, grid.datums, settings.crs_tolerance_m)
        grid = SurveyGrid(survey, name, lake := LakeMap(survey, shore, open_shore))
        grid.warnings += lake.warnings
    if vertical_crs and survey.datum_name not in (None, ELLIPSOID):
        grid.vertical_crs = getattr(CRS(vertical_crs).datum, "name", "")
    return grid


@contextmanager
def open_grid(path: Path | str, unit: str | None = None) -> Iterator[RasterGrid]:
    with rasters.open_raster(Path(path)) as raster:
        yield RasterGrid(raster, Path(path), unit)


def _bilinear(block: Floats, corners: Any, shares: Floats) -> Floats:
    (columns, rows), (right, lower) = corners.T, shares.T
    totals, weights = np.zeros((len(block), len(rows))), np.zeros(len(rows))
    for down, on in product((0, 1), repeat=2):
        values = block[:, rows + down, columns + on]
        weight = (lower if down else 1 - lower) * (right if on else 1 - right)
        is_known = np.isfinite(values[0])
        totals += np.where(is_known, values * weight, 0)
        weights += weight * is_known
    nearest = block[0, rows + (lower >= 0.5), columns + (right >= 0.5)]
    return np.asarray(totals / np.where(np.isfinite(nearest), weights, np.nan))


def _moved(transform: Affine, points: Floats) -> Floats:
    a, b, c, d, e, f = transform[:6]
    x, y = points.T
    return np.column_stack([a * x + b * y + c, d * x + e * y + f])


def _number(tags: Mapping[str, str], name: str, usual: float) -> float:
    try:
        number = float(tags.get(name, "nan"))
    except ValueError:
        return usual
    return number if math.isfinite(number) else usual
