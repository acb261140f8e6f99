"""Keeps a poor datum shift from moving an export, or what is drawn into it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pyproj import CRS

from ..engine import Survey
from ..errors import DatumShiftError
from ..navigation.datum_shift import DEGREES, place_of
from ..settings.export import ExportSettings
from ..survey.areas import Area, check_outlines
from ..survey.rasters import open_raster, plane_crs


def datum_of_export(survey: Survey, choices: ExportSettings) -> CRS | str:
    """A site grid is as true as the CRS that its control points were given in."""
    if grid := choices.fitted_grid:
        return grid.control_crs or DEGREES
    return choices.out_crs or survey.crs


def checked_choices(
    survey: Survey, choices: ExportSettings, near: tuple[float, float], shore: Sequence[Area] = ()
) -> ExportSettings:
    """Raises DatumShiftError. With no CRS given, files that would need a poor shift keep theirs."""
    if not (survey.is_georeferenced and survey.datums.crss):
        return choices
    datums, place, tolerance_m = survey.datums, place_of(survey.crs, *near), choices.crs_tolerance_m
    check_outlines(shore, datums, tolerance_m)
    if reference := survey.settings.reference:
        with open_raster(Path(reference)) as raster:
            datums.check(Path(reference).name, plane_crs(raster), place, tolerance_m)
    what = grid.name if (grid := choices.fitted_grid) else "The export"
    try:
        datums.check(what, datum_of_export(survey, choices), place, tolerance_m)
    except DatumShiftError:
        if choices.target_crs or survey.settings.crs:
            raise
        own = CRS(next(iter(datums.crss))).to_2d()
        if datums.shifts_to(own, place):  # the inputs have several datums
            raise
        return replace(choices, out_crs=own.to_wkt())
    return choices
