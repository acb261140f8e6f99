"""Line spacing that follows an earlier surface or a DEM."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from rasterio.transform import Affine
from rasterio.vrt import WarpedVRT
from rasterio.warp import Resampling
from scipy import ndimage

from ...errors import InputError, SettingError
from ...formatting import size_text
from ...kernel import Floats
from ..rasters import heights_band, in_metres, open_raster, water_level_m
from ..settings import PlanSettings
from ..shapes import Heading, Shape, joined
from .navigable_water import NavigableWater
from .route import check_run_count
from .swath import design_swath, width_m

Line = tuple[float, float, float]  # the offset across the bearing, and the start and end along it

_PIXELS, _STATIONS = 600, 300  # samples along the area: of the depths, and of a survey line
_STEP = 1 / 8  # of a doubling, between the spacings that are tried


class Depths:
    """The line spacing that each place needs. Unknown depths use the design distance."""

    def __init__(self, path: Path, settings: PlanSettings, waters: NavigableWater) -> None:
        west, south, east, north = waters.area.bounds
        self._corner, self._pixel_m = (west, north), max(east - west, north - south) / _PIXELS
        self._least_m = settings.least_spacing_m
        shape = math.ceil((north - south) / self._pixel_m), math.ceil((east - west) / self._pixel_m)
        distances = self._read(path, settings, waters.plane.crs, shape)
        rows, columns = (np.indices(shape) + 0.5) * self._pixel_m
        inside = shapely.contains_xy(waters.area, west + columns, north - rows)
        known = inside & np.isfinite(distances)
        if not known.any():
            raise InputError(f"{path} has no heights within the area.")
        dry, far = known & (distances <= 0), known & (distances >= settings.range_m)
        usable = known & ~dry & ~far
        if not usable.any():
            raise SettingError(
                f"In {path}, all of the area is dry or out of the sensor's range. Check Level "
                "(--level) and Range (--range)."
            )
        self.notes = []
        if far.any():
            far_size = size_text(far.sum() * self._pixel_m**2)
            self.notes.append(f"{far_size} of the area is too deep for the sensor's range.")
        needed_m = width_m(settings, distances) * (1 - settings.overlap_percent / 100)
        needed_m = np.where(usable | dry, needed_m, design_swath(settings).spacing_m)
        # Each pixel outside the area copies the nearest pixel inside it.
        nearest = ndimage.distance_transform_edt(~inside, return_indices=True)[1]
        self._needed_m = np.maximum(needed_m, self._least_m)[tuple(nearest)]
        self.limits_m = float(self._needed_m.min()), float(self._needed_m.max())
        self.usual_m = float(np.median(self._needed_m[inside]))

    def _read(self, path: Path, settings: PlanSettings, crs: str, shape: tuple[int, int]) -> Floats:
        """Returns the distance from the sensor down to the highest ground in each pixel."""
        west, north = self._corner
        grid: dict[str, Any] = {"crs": crs, "height": shape[0], "width": shape[1]}
        grid["transform"] = Affine(self._pixel_m, 0, west, 0, -self._pixel_m, north)
        with open_raster(path) as raster:
            band, level_m = heights_band(raster, path), settings.level_m
            if level_m is None:
                level_m = water_level_m(raster.tags(), path) or 0.0
            grid |= {"resampling": Resampling.max, "dtype": "float32", "nodata": np.nan}
            heights = np.full(shape, np.nan)
            for shift in _longitude_shifts(raster):
                shifted = Affine.translation(shift, 0) * raster.transform
                with WarpedVRT(raster, src_transform=shifted, **grid) as warped:
                    read_m = in_metres(warped.read([band])[0], raster, band, settings.raster_unit)
                    heights = np.fmax(heights, read_m)
        return np.asarray(level_m - heights, float)

    def needed_m(self, points: Floats) -> Floats:
        """x and y are the last axis."""
        rows = (self._corner[1] - points[..., 1]) // self._pixel_m
        columns = (points[..., 0] - self._corner[0]) // self._pixel_m
        height, width = self._needed_m.shape
        at = rows.clip(0, height - 1).astype(int), columns.clip(0, width - 1).astype(int)
        return np.asarray(self._needed_m[at])

    def lines(self, part: Shape, heading: Heading) -> Iterator[Line]:
        """Yields full lines, and shorter lines between them that halve the spacing in shallows.

        Each next line is chosen to give the least line length for the width that it covers.
        """
        west, across, east, top = part.bounds
        step_m = (east - west) / _STATIONS
        along = west + (np.arange(_STATIONS) + 0.5) * step_m
        least_m, most_m = self.limits_m
        widths = least_m * 2 ** np.arange(0, math.log2(most_m / least_m) + 1e-6, _STEP)
        most_halvings = np.floor(np.log2(widths / self._least_m) + 1e-6)[:, None]
        shapely.prepare(part)
        count, is_first = 0, True
        while True:
            offsets = np.concatenate([[0], widths])
            x, y = np.meshgrid(along, across + offsets)
            needed = self.needed_m(heading.to_plane(np.stack([x, y], axis=-1)))
            needed[~shapely.contains_xy(part, x, y)] = np.inf
            needed = np.minimum.accumulate(needed)[1:]
            with np.errstate(divide="ignore"):
                halvings = np.ceil(np.log2(widths[:, None] / needed) - 1e-6).clip(0)
            halvings = np.minimum(halvings, most_halvings)
            wet = np.isfinite(needed[-1])
            too_wide = (widths[:, None] / 2**halvings > needed * 1.001).any(axis=1)
            costs = np.where(too_wide, np.inf, (2**halvings)[:, wet].sum(axis=1) / widths)
            best = int(costs.argmin())
            width = widths[best]
            if is_first:  # the first line lies half a strip in from the edge
                across, is_first = across - width / 2, False
            for level in range(1, int(halvings[best].max()) + 1):
                shallow = along[halvings[best] >= level]
                spans = joined([(x - step_m, x + step_m) for x in shallow], 2 * width)
                for odd in range(1, 2**level, 2):
                    yield from ((across + width * odd / 2**level, *span) for span in spans)
                    count += len(spans)
            across += width
            if across >= top:
                return
            yield across, -math.inf, math.inf
            count += 1
            check_run_count(
                count, "Increase Minimum spacing (--min-spacing), or plan a smaller area."
            )


def depths_to_follow(settings: PlanSettings, waters: NavigableWater) -> Depths | None:
    """Returns None if a spacing is set, or for an aircraft, which keeps a constant height."""
    if not settings.depths or settings.spacing_m or settings.flies:
        return None
    return Depths(Path(settings.depths), settings, waters)


def _longitude_shifts(raster: Any) -> list[int]:
    """Returns the longitude shifts to read at. GDAL misses the part past the antimeridian."""
    if not (raster.crs and raster.crs.is_geographic):
        return [0]
    needed = {0: True, -360: raster.bounds.right > 180, 360: raster.bounds.left < -180}
    return [shift for shift, is_needed in needed.items() if is_needed]
