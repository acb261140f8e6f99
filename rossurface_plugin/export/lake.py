"""A lake map, which interpolates every unmeasured cell inside the shore."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
import shapely

from ..engine import Survey
from ..errors import ExportError
from ..kernel import Floats, Heights, Integers
from ..render.facets import Flags
from ..surface import TILE, TileKey
from ..surface.uncertainty import shared_part
from ..survey.areas import DEGREES, Area, reprojected
from ..survey.shapes import Shape, merged, polygons
from ..units import LengthUnit
from .lake_bed import Bed
from .lake_errors import InterpolationErrors
from .lake_shore import open_zone

FORMAT_VERSION = 1
_MOST_CELLS = 200_000_000
_CACHED_TILES = 4096
_BATCH_CELLS, _SAMPLED_TILES = 50_000, 256
_OF_ERRORS = ("uncertainty", "spread")
_CENTRES = np.indices((TILE, TILE))[::-1].transpose(1, 2, 0) + 0.5

NO_LEVEL = (
    "A lake map needs the water's level. "
    "Set Height source (--vertical) to water, or give a Water level (--water-level)."
)


class LakeMap:
    """Measured cells stay as they are, even those that lie outside the shore."""

    def __init__(
        self, survey: Survey, shore: Sequence[Area], open_shore: str | None = None
    ) -> None:
        if survey.water_level_m is None:
            raise ExportError(NO_LEVEL)
        self._surface, self._level_m = survey.surface, survey.water_level_m
        self._cell_m, crs = survey.surface.cell_m, survey.crs.to_wkt()
        self._beds: dict[TileKey, list[Bed]] = defaultdict(list)
        self._tile = lru_cache(_CACHED_TILES)(self._interpolate)
        self._errors = lru_cache(None)(InterpolationErrors)
        self._interpolation_m = lru_cache(_CACHED_TILES)(self._errors_in)
        self.warnings: list[str] = []
        water = merged(area.shape_in(crs) for area in shore)
        bodies, self._open_zone = polygons(water), open_zone(open_shore, water, crs)
        beds = self._fit(bodies)
        if not beds:
            raise ExportError("No sounding lies inside the shore. Check that it is the right lake.")
        if left_out := len(bodies) - len(beds):
            self.warnings.append(
                f"{left_out} of the {len(bodies)} bodies of water had no sounding, "
                "and are in neither the map nor the volume."
            )
        self.water = shapely.MultiPolygon([bed.water for bed in beds])
        self.banks = [line for bed in beds for line in _joined(bed.banks)]
        self.keys = list(self._beds)
        self.deepest_m = max(bed.deepest_m for bed in beds)
        self.farthest_m = max(bed.farthest_m for bed in beds)
        if not self.deepest_m:
            raise ExportError("Every sounding lies above the water. Check the level and the mount.")
        self.area_m2 = Area("", reprojected(self.water, crs, DEGREES)).area_m2
        self._add_up()

    def summary(self, unit: LengthUnit) -> tuple[str, ...]:
        length, decimals = unit.length_text, unit.capacity_decimals(self.volume_m3)
        area = f"{self.area_m2:,.0f} m²" if unit.is_metric else unit.area_text(self.area_m2)
        return (
            f"The lake holds {unit.capacity_text(self.volume_m3)} ± "
            f"{unit.capacity_text(self.uncertainty_m3, decimals)}, with "
            f"{self.measured:.1%} measured.",
            f"It covers {area}, is {length(self.volume_m3 / self.area_m2)} deep on average, and "
            f"{length(self.deepest_m)} at most. Depths are interpolated up to "
            f"{length(max(self.farthest_m, self._cell_m), 0)} from a sounding.",
        )

    @property
    def tags(self) -> dict[str, str]:
        return {
            "ROSSURFACE_LAKE_FORMAT": str(FORMAT_VERSION),
            "LAKE_VOLUME_M3": f"{self.volume_m3:.1f}",
            "LAKE_AREA_M2": f"{self.area_m2:.1f}",
            "LAKE_MEASURED_SHARE": f"{self.measured:.4f}",
            "LAKE_VOLUME_UNCERTAINTY_M3": f"{self.uncertainty_m3:.1f}",
            "LAKE_SOUNDING_UNCERTAINTY_M": f"{self._sounding_m:.3f}",
            "LAKE_SHARED_ERROR": f"{self._main_errors.shared:.3f}",
            "LAKE_ERROR_REACH_M": f"{self._main_errors.reach_m:.2f}",
        }

    @cached_property
    def uncertainty_m3(self) -> float:
        """At 95 %. It counts the soundings' shared error, and that of the interpolation."""
        total_m3 = squares_m4 = 0.0
        for key in self.keys:
            errors_m = self._interpolation_m(key).astype(float)
            total_m3 += np.nansum(errors_m) * self._cell_m**2
            squares_m4 += np.nansum(errors_m**2) * self._cell_m**2
        own_m3 = min(math.sqrt(squares_m4) * self._main_errors.reach_m, total_m3)
        shared_m3 = self._sounding_m * self.area_m2 + self._main_errors.shared * total_m3
        return math.hypot(shared_m3, own_m3)

    def uncertainty(self, key: TileKey) -> Heights:
        """Returns the TVU of the interpolated cells, and NaN in the others."""
        return np.hypot(self._interpolation_m(key), np.float32(self._sounding_m))

    def heights(self, key: TileKey) -> Heights:
        return self._tile(key)[0]

    def is_water(self, key: TileKey) -> Flags:
        return self._tile(key)[1]

    def land_depths(self, key: TileKey) -> Heights:
        """Returns 0 beyond a bank, so that contours close there, and NaN beyond an open shore."""
        depths, centres = np.zeros(TILE * TILE, np.float32), self._centres(key).reshape(-1, 2)
        for bed in () if self._open_zone.is_empty else self._beds.get(key, ()):
            depths[bed.is_beyond_open_shore(centres)] = np.nan
        return depths.reshape(TILE, TILE)

    def _fit(self, bodies: Sequence[Shape]) -> list[Bed]:
        """Returns a bed for each body of water that has soundings."""
        own = list(self._surface.tiles)
        squares = shapely.STRtree(self._squares(np.array(own)))
        near = [[own[at] for at in sorted(squares.query(body, "intersects"))] for body in bodies]
        reached = [(body, keys) for body, keys in zip(bodies, near, strict=True) if keys]
        if sum(body.area for body, _ in reached) > _MOST_CELLS * self._cell_m**2:
            raise ExportError(
                f"The lake has over {_MOST_CELLS:,} cells of {self._cell_m:g} m. Use larger cells."
            )
        beds = []
        for body, keys in reached:
            shapely.prepare(body)
            if (bed := Bed(body, self._cell_m, self._open_zone)).fit(self._soundings(body, keys)):
                beds.append(bed)
                # Contours must see the cells just beyond an open shore, to end there.
                reach = body if self._open_zone.is_empty else body.buffer(self._cell_m)
                for key in self._tiles_under(reach):
                    self._beds[key].append(bed)
        return beds

    def _soundings(self, body: Shape, keys: Sequence[TileKey]) -> Iterator[Floats]:
        batch, count = [], 0
        for key in keys:
            heights = self._measured(key)
            is_known = np.isfinite(heights)
            cells = np.column_stack(
                [self._centres(key)[is_known], self._level_m - heights[is_known]]
            )
            batch.append(cells[shapely.contains_xy(body, cells[:, :2])])
            count += len(batch[-1])
            if count > _BATCH_CELLS or (count and key == keys[-1]):
                yield np.concatenate(batch)
                batch, count = [], 0

    def _tiles_under(self, body: Shape) -> Iterator[TileKey]:
        west, south, east, north = (int(at // (TILE * self._cell_m)) for at in body.bounds)
        for row in range(south, north + 1):
            keys = np.column_stack(np.broadcast_arrays(np.arange(west, east + 1), row))
            for column, _ in keys[shapely.intersects(body, self._squares(keys))].tolist():
                yield column, row

    def _interpolate(self, key: TileKey) -> tuple[Heights, Flags]:
        heights, centres = self._measured(key), self._centres(key)
        is_water = np.zeros((TILE, TILE), bool)
        for bed in self._beds.get(key, ()):
            inside = shapely.contains_xy(bed.water, centres[..., 0], centres[..., 1])
            is_water |= inside
            if (wanted := inside & np.isnan(heights)).any():
                heights[wanted] = self._level_m - bed.depths(centres[wanted])
        return heights, is_water

    def _errors_in(self, key: TileKey) -> Heights:
        errors_m, centres = np.full((TILE, TILE), np.nan, np.float32), self._centres(key)
        is_empty = np.isnan(self._measured(key))
        for bed in self._beds.get(key, ()):
            if (wanted := is_empty & shapely.contains_xy(bed.water, *centres.T).T).any():
                errors_m[wanted] = self._errors(bed).at(centres[wanted])
        return errors_m

    @cached_property
    def _main_errors(self) -> InterpolationErrors:
        beds = (bed for beds in self._beds.values() for bed in beds)
        return self._errors(max(beds, key=lambda bed: bed.water.area))

    @cached_property
    def _sounding_m(self) -> float:
        """The usual error that the soundings share, or 0 if they state none."""
        keys = sorted(self._surface.tiles)
        some = keys[:: math.ceil(len(keys) / _SAMPLED_TILES)]
        shared_m = np.array([shared_part(*self._surface.read(_OF_ERRORS, key)) for key in some])
        return float(np.nanmedian(shared_m)) if np.isfinite(shared_m).any() else 0.0

    def _add_up(self) -> None:
        cells = measured = 0
        depths_m = 0.0
        for key in self.keys:
            heights, is_water = self._tile(key)
            depths_m += np.maximum(self._level_m - heights[is_water].astype(float), 0).sum()
            cells += int(is_water.sum())
            measured += int(np.isfinite(self._measured(key)[is_water]).sum())
        # The area is the ellipsoid's, so the volume is free of the projection's scale.
        self.cell_area_m2 = self.area_m2 / cells
        self.volume_m3, self.measured = depths_m * self.cell_area_m2, measured / cells
        if outside := self._surface.measured_cells - measured:
            self.warnings.append(
                f"Measured cells outside the shore: {outside:,}. "
                "They are in the map, but not in its contours or its volume."
            )

    def _measured(self, key: TileKey) -> Heights:
        if key in self._surface.tiles:
            return self._surface.band("elevation", key)
        return np.full((TILE, TILE), np.nan, np.float32)

    def _centres(self, key: TileKey) -> Floats:
        return (_CENTRES + np.array(key) * TILE) * self._cell_m

    def _squares(self, keys: Integers) -> Shape:
        return shapely.box(*np.hstack([keys, keys + 1]).T * TILE * self._cell_m)


def _joined(lines: Shape) -> list[Shape]:
    return [] if lines.is_empty else list(shapely.get_parts(shapely.line_merge(lines)))
