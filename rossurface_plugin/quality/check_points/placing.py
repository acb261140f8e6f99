"""Puts a table's points into the survey's CRS and its heights."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pyproj import CRS
from pyproj.exceptions import ProjError

from ...errors import InputError
from ...kernel import Floats
from ...settings.checking import CheckSettings
from ...settings.export import ExportSettings
from ...survey.areas import DEGREES, transformed
from ...text.numbers import METRES_IN
from ...units import LengthUnit, unit_of_crs
from ...volumes.grids import GroundGrid
from .table import CheckTable, Lengths


@dataclass(frozen=True)
class PlacedPoints:
    places: Floats  # in the survey's CRS; infinite beyond its reach
    heights_m: Floats
    remark: str  # how the table was read


@dataclass(frozen=True)
class _Reading:
    crs: CRS
    is_swapped: bool
    places: Floats
    on_the_surface: int


def place_points(
    table: CheckTable, grid: GroundGrid, settings: CheckSettings, choices: ExportSettings
) -> PlacedPoints:
    reading = _best_reading(table, grid, settings.check_crs, choices)
    tolerance_m = settings.crs_tolerance_m or choices.crs_tolerance_m
    grid.check_datum(table.name, reading.crs, tolerance_m)
    unit = next(
        (each for each in (unit_of_crs(reading.crs), choices.unit) if not each.is_metric),
        choices.unit,
    )
    said = ["latitude and longitude" if table.are_degrees else reading.crs.name]
    if reading.is_swapped:
        said[0] += ", with the two coordinates in the other order"
    heights_m, what = _in_metres(table.heights, unit), "elevations"
    if table.are_depths:
        heights_m, what = _under_the_water(table, grid, heights_m, unit)
    elif not table.has_titles and grid.water_level_m is not None:
        raise InputError(
            f"{table.name} has no titles, so it may hold depths or elevations. Add a first line "
            "such as: name, easting, northing, depth."
        )
    said.append(f"{what} in {table.heights.unit or unit.plural}")
    remark = f"{table.name} was read with {'; '.join(said)}."
    return PlacedPoints(reading.places, heights_m, remark)


def _best_reading(
    table: CheckTable, grid: GroundGrid, typed_crs: str | None, choices: ExportSettings
) -> _Reading:
    """A wrong CRS or order of axes puts the points far from the survey."""
    readings = [
        _reading(table, grid, crs, is_swapped)
        for crs in _possible_crss(table, grid, typed_crs, choices)
        for is_swapped in (False, True)
    ]
    best = max(readings, key=lambda each: each.on_the_surface)
    if not best.on_the_surface:
        remedy = "Check that the table belongs to this site"
        if not table.are_degrees:
            remedy += f", and set CRS of the points (--check-crs) if it is not {best.crs.name}"
        raise InputError(f"No point of {table.name} lies on the surface. {remedy}.")
    other_order = next(each for each in readings if each.crs is best.crs and each is not best)
    if other_order.on_the_surface and not table.has_titles:
        raise InputError(
            f"{table.name} has no titles, and its points fit the survey with either coordinate "
            "first. Add a first line such as: name, easting, northing, elevation."
        )
    return other_order if best.is_swapped and other_order.on_the_surface else best


def _possible_crss(
    table: CheckTable, grid: GroundGrid, typed_crs: str | None, choices: ExportSettings
) -> Iterator[CRS]:
    if table.are_degrees:
        yield CRS(DEGREES)
    elif stated := typed_crs or table.crs:
        try:
            yield CRS(stated).to_2d()
        except ProjError:
            raise InputError(
                f"The CRS of {table.name}, {stated[:60]!r}, is not known. Write it as EPSG:25832."
            ) from None
    else:
        if choices.target_crs:
            yield CRS(choices.target_crs).to_2d()
        yield grid.crs
        if not table.has_titles:
            yield CRS(DEGREES)


def _reading(table: CheckTable, grid: GroundGrid, crs: CRS, is_swapped: bool) -> _Reading:
    places = table.places[:, ::-1] if is_swapped else table.places
    try:
        # pyproj takes an array of one for a number, so a point is added and dropped again.
        places = transformed(np.vstack([places, places[:1]]), crs.to_wkt(), grid.wkt)[:-1]
    except ProjError:
        raise InputError(f"{crs.name} cannot be transformed to the survey's CRS.") from None
    count = int(np.isfinite(grid.at(places, grid.wkt).heights).sum())
    return _Reading(crs, is_swapped, places, count)


def _under_the_water(
    table: CheckTable, grid: GroundGrid, depths_m: Floats, unit: LengthUnit
) -> tuple[Floats, str]:
    what = "depths"
    if (depths_m <= 0).all():
        depths_m, what = -depths_m, "negative depths"
    if levels := table.water_levels:
        levels = Lengths(levels.values, levels.unit or table.heights.unit)
        return _in_metres(levels, unit) - depths_m, f"{what} below each row's water level,"
    if "tide gauge" in grid.tags.get("VERTICAL_REFERENCE", ""):
        raise InputError(
            f"The survey has a tide, so the depths in {table.name} need the gauge's reading at "
            "each point. Add a column named water level. Enter 0 for a depth that is reduced."
        )
    if grid.water_level_m is None:
        raise InputError(
            f"{table.name} has depths, and the survey has no water level. Give elevations, or add "
            "a column named water level."
        )
    return grid.water_level_m - depths_m, f"{what} below the survey's water level,"


def _in_metres(lengths: Lengths, usual: LengthUnit) -> Floats:
    """A title that says feet means the job's kind of foot."""
    is_usual = lengths.unit is None or (lengths.unit == "ft" and not usual.is_metric)
    return lengths.values * (usual.metres if is_usual else METRES_IN[lengths.unit or ""])
