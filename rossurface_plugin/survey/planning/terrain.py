"""The altitudes at which an aircraft keeps its height above the ground."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapely
from scipy import ndimage

from ...errors import SettingError, UnsafeRouteError
from ...kernel import Floats, Integers
from ..areas import Plane
from ..settings import PlanSettings
from ..shapes import path_shape
from .heights import HeightFile, HeightGrid, HeightSource

_CORRIDOR_M = 10.0  # to each side, for the errors of GPS and of the DEM, and for cut corners
_BRIDGED_M = 30.0  # a void or an edge takes the highest ground within this distance
_STEEPEST = 1.0  # metres of climb for a metre of flight
_TOLERANCE = 0.1  # of the altitude; it trades closeness to the ground against waypoints
_LEVEL_ERROR = 0.25  # of the altitude
_LEAST_ALTITUDE_M = 0.1  # ArduCopter reads an altitude of 0 as the present one
_FILL_VALUE_M = -999.0
_RETURN_M = 15.0  # ArduCopter's default height for a return by itself


@dataclass(frozen=True, eq=False)
class TerrainProfile:
    points: Floats
    altitudes_m: Floats  # above the launch point
    corners: Integers  # where the route's own points lie among these
    notes: tuple[str, ...] = ()


def profile_of(
    route: Floats,
    settings: PlanSettings,
    plane: Plane,
    launch: Floats | None,
    surface: HeightSource | None,
) -> TerrainProfile:
    """Follows the DEM, or else the `surface` of an infill. With neither, the flight is level."""
    source = HeightFile(Path(settings.depths), settings.raster_unit) if settings.depths else surface
    if source is None or not settings.flies:
        altitudes_m = np.full(len(route), settings.altitude_m if settings.flies else 0.0)
        return TerrainProfile(route, altitudes_m, np.arange(len(route)))
    if launch is None:
        raise UnsafeRouteError(
            f"To follow the ground in {source.name}, an aircraft needs a Launch point (--launch). "
            "Its altitudes are measured from there."
        )
    around = path_shape(np.vstack([launch, route])).envelope.buffer(2 * _BRIDGED_M)
    grid = source.read(around, plane.crs)
    if source.water_level_m is not None:
        grid = replace(grid, heights=np.maximum(grid.heights, source.water_level_m))
    grid = _without_fill_values(grid)
    along_m, points, corners = _stations(route, max(min(grid.cell_m) / 2, 1.0))
    ground_m = _highest_within(grid, _CORRIDOR_M).at(points)
    if (is_void := np.isnan(grid.at(points))).any():
        ground_m[is_void] = _highest_within(grid, _BRIDGED_M).at(points[is_void])
    unknown = np.isnan(ground_m)
    if unknown.any() and (source is not surface or unknown.all()):
        longitude, latitude = plane.degrees(points[unknown][:1])[0]
        raise UnsafeRouteError(
            f"{source.name} has no heights under the route at {latitude:.5f}, {longitude:.5f}. "
            "Give a DEM (--depths) that covers the area, the launch point and the way between."
        )
    notes = []
    if unknown.any():  # an infill must cross the gaps of its own surface
        ground_m[unknown] = np.nanmax(grid.heights)
        notes.append("Over wide gaps the aircraft keeps above the highest ground of the surface.")
    launch_m = _launch_height_m(source, launch, settings, plane)
    # Ground below both sea level and the launch point may be a sea bed, with water above it.
    ground_m = np.maximum(ground_m, min(launch_m, 0.0)) - launch_m
    if (rise_m := ground_m.max()) > _RETURN_M / 2:
        notes.append(
            f"The ground rises {rise_m:.0f} m above the launch point. An autopilot's own return "
            "flies straight, so set its return altitude well above that."
        )
    floor_m = _eased(along_m, ground_m + settings.altitude_m)
    kept = _bends(along_m, floor_m, corners, max(_TOLERANCE * settings.altitude_m, 0.5))
    altitudes_m = np.ceil(_lifted(along_m, floor_m, kept) * 100 - 1e-3) / 100
    altitudes_m[np.abs(altitudes_m) < _LEAST_ALTITUDE_M] = _LEAST_ALTITUDE_M
    return TerrainProfile(points[kept], altitudes_m, np.searchsorted(kept, corners), tuple(notes))


def _launch_height_m(
    source: HeightSource, launch: Floats, settings: PlanSettings, plane: Plane
) -> float:
    """Reads the height at full resolution, because too high a value would lower the flight."""
    grid = _without_fill_values(source.read(shapely.Point(launch).buffer(_CORRIDOR_M), plane.crs))
    ground_m, typed_m = float(grid.at(launch[None])[0]), settings.level_m
    if math.isnan(ground_m) and np.isfinite(grid.heights).any():
        ground_m = float(np.nanmin(grid.heights))
    if source.water_level_m is not None:
        ground_m = max(ground_m, source.water_level_m)
    elif typed_m is not None and ground_m < 0:  # it is launched from a boat, over a sea bed
        ground_m = min(max(typed_m, ground_m), 0.0)
    if typed_m is None and math.isnan(ground_m):
        raise UnsafeRouteError(
            f"The launch point has no height in {source.name}. Give that height as Level "
            "(--level), or give a DEM (--depths) that covers the launch point."
        )
    if typed_m is not None and abs(typed_m - ground_m) > _LEVEL_ERROR * settings.altitude_m:
        raise SettingError(
            f"Level (--level) is {typed_m:g} m, but the launch point lies at {ground_m:.1f} m "
            f"in {source.name}. Correct the launch point, or leave Level empty."
        )
    return ground_m if typed_m is None else typed_m


def _without_fill_values(grid: HeightGrid) -> HeightGrid:
    """A DEM may mark its voids with -9999 and not say so. The aircraft would dive into them."""
    return replace(grid, heights=np.where(grid.heights <= _FILL_VALUE_M, np.nan, grid.heights))


def _stations(route: Floats, step_m: float) -> tuple[Floats, Floats, Integers]:
    """Samples the route. Returns the distances, the points, and the indices of its corners."""
    lengths_m = np.hypot(*np.diff(route, axis=0).T)
    corners = np.concatenate([[0], np.cumsum(np.ceil(lengths_m / step_m))]).astype(int)
    steps, at_corners_m = np.arange(corners[-1] + 1), np.concatenate([[0], np.cumsum(lengths_m)])
    along_m, x, y = (np.interp(steps, corners, each) for each in (at_corners_m, *route.T))
    return along_m, np.column_stack([x, y]), corners


def _highest_within(grid: HeightGrid, distance_m: float) -> HeightGrid:
    size = [2 * math.ceil(distance_m / cell_m - 1e-3) + 1 for cell_m in grid.cell_m]
    highest = ndimage.maximum_filter(np.where(np.isnan(grid.heights), -np.inf, grid.heights), size)
    return replace(grid, heights=np.where(np.isfinite(highest), highest, np.nan))


def _eased(along_m: Floats, floor_m: Floats) -> Floats:
    """The climb begins well before a cliff, and the descent ends well after it."""
    slope_m = _STEEPEST * along_m
    after = np.maximum.accumulate(floor_m + slope_m) - slope_m
    before = np.maximum.accumulate((floor_m - slope_m)[::-1])[::-1] + slope_m
    return np.asarray(np.maximum(after, before))


def _bends(along_m: Floats, floor_m: Floats, corners: Integers, tolerance_m: float) -> Integers:
    """Returns the corners, and the stations that a straight leg would miss by too much."""
    kept, spans = set(corners.tolist()), list(pairwise(corners.tolist()))
    while spans:
        first, last = spans.pop()
        line_m = np.interp(along_m[first:last], along_m[[first, last]], floor_m[[first, last]])
        misses_m = np.abs(floor_m[first:last] - line_m)
        if misses_m.max() > tolerance_m:
            kept.add(worst := first + int(misses_m.argmax()))
            spans += [(first, worst), (worst, last)]
    return np.array(sorted(kept))


def _lifted(along_m: Floats, floor_m: Floats, kept: Integers) -> Floats:
    """Returns the altitudes at the kept stations, raised so that no leg is below the floor."""
    shortfalls_m = floor_m - np.interp(along_m, along_m[kept], floor_m[kept])
    by_leg_m = np.maximum.reduceat(shortfalls_m, kept)
    return np.asarray(floor_m[kept] + np.maximum(by_leg_m, np.roll(by_leg_m, 1)))
