"""Where the known depths are too shallow for a boat."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio import features
from scipy import ndimage

from ...errors import InputError
from ...formatting import size_text
from ...kernel import Floats
from ..settings import PlanSettings
from ..shapes import Shape, merged
from .chart_limits import ChartLimits
from .heights import HeightFile, HeightGrid, HeightSource

_MOST_SHOALS = 200  # with the pools among them; the router's work grows as the square of this
_WET_SHARE = 0.5  # of the area; a file that has depths for more than this is a grid of depths
_JOINING_CELLS = (3, 5, 9, 17, 33, 65, 129)


class Shoals:
    """The shoals in the depths, in the chart, and in the `surface` whose gaps are to be filled."""

    def __init__(
        self,
        settings: PlanSettings,
        surface: HeightSource | None,
        area: Shape,
        around: Shape,
        plane_crs: str,
    ) -> None:
        self._grids: list[HeightGrid] = []
        self.notes: list[str] = []
        self.has_empty_cells = False  # that count as land
        self.charted = ChartLimits(settings, area, around, plane_crs)
        shapes = [self.charted.shape]
        for source, level_m in [] if settings.flies else _sources_with_levels(settings, surface):
            grid = source.read(around, plane_crs)
            self._grids.append(grid)
            too_shallow = grid.heights > level_m - settings.least_depth_m
            if isinstance(source, HeightFile) and source is not surface:
                too_shallow |= self._empty_land(source, grid, area, level_m, settings.no_height)
            shapes.append(grid.outline(_joined(too_shallow, source.name)))
        self.shape = merged([merged(shapes) & around])

    def is_deep(self, place: Floats) -> bool:
        """Whether the depth at this place is known, and is enough."""
        is_known = any(np.isfinite(grid.at(place[None])[0]) for grid in self._grids)
        return is_known and not shapely.intersects_xy(self.shape, *place)

    def _empty_land(
        self, file: HeightFile, grid: HeightGrid, area: Shape, level_m: float, choice: str
    ) -> NDArray[np.bool_]:
        """A grid of depths leaves out islands and piers, and a DEM of the land leaves out water."""
        in_cells = shapely.transform(area, grid.georeferencing.to_cells)
        in_area = features.rasterize([in_cells], grid.heights.shape, all_touched=True) > 0
        known = np.isfinite(grid.heights)
        if not known[in_area].any():
            raise InputError(f"{file.name} has no heights within the area.")
        in_file = in_area & file.within(grid)
        empty = in_file & ~known
        if choice == "auto":
            is_of_depths = np.sum(grid.heights[in_file] < level_m) > _WET_SHARE * in_file.sum()
            choice = "land" if is_of_depths and not file.is_our_survey else "water"
        if empty.any():
            size = size_text(max(empty.sum() * math.prod(grid.cell_m), 1))
            self.notes.append(
                f"{file.path.name} has no heights in {size} of the area, which counts as {choice}. "
                "If that is wrong, set Cells with no height (--no-height)."
            )
        self.has_empty_cells = choice == "land" and bool(empty.any())
        return empty & self.has_empty_cells


def _sources_with_levels(
    settings: PlanSettings, surface: HeightSource | None
) -> Sequence[tuple[HeightSource, float]]:
    found: list[tuple[HeightSource, float]] = []
    typed_m = settings.level_m
    if settings.depths:
        depths = HeightFile(Path(settings.depths), settings.raster_unit)
        found.append((depths, (depths.water_level_m or 0.0) if typed_m is None else typed_m))
        typed_m = None  # it is in the datum of that file, which the surface may not share
    if surface and (level_m := surface.water_level_m if typed_m is None else typed_m) is not None:
        found.append((surface, level_m))
    return found


def _joined(shallow: NDArray[np.bool_], name: str) -> NDArray[np.bool_]:
    """Where there are very many shoals, the water between close ones counts as shallow too."""
    joined = shallow
    for side in _JOINING_CELLS:
        if ndimage.label(joined)[1] + ndimage.label(~joined)[1] <= _MOST_SHOALS:
            return joined
        joined = ndimage.minimum_filter(ndimage.maximum_filter(shallow, side), side)
    raise InputError(
        f"{name} has over {_MOST_SHOALS} separate shoals around the area. Plan a smaller area, or "
        "lower Least depth (--least-depth)."
    )
