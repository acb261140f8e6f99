"""Writes a survey that is merged into a DEM, as a GeoTIFF."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.shutil

from .. import __version__
from ..disk import scratch_folder
from ..engine import Survey
from ..errors import ExportError
from ..export import export_survey
from ..export.files import as_export_error, replacing
from ..export.geotiff import NO_DATA
from ..export.raster_blocks import as_write_error
from ..progress import Progress, ignore_progress, part
from ..settings.export import ExportSettings
from ..settings.merging import MATCH, MergeSettings
from ..survey.areas import Area
from ..survey.rasters import open_raster
from ..units import HEIGHT_UNIT
from ..volumes.grids import RasterGrid
from .dem import open_dem
from .merge import CellSource, MergedDem, merge

FORMAT_VERSION = 1
_KEPT_TAGS = "CRS", "VERTICAL_REFERENCE", "VERTICAL_CRS", "WATER_LEVEL_M", "THINNED", "UNRECORDED"
# The overviews take the nearest cell, because a mean of two sources would be a third.
_COG = {
    "driver": "COG",
    "compress": "deflate",
    "predictor": "yes",
    "overview_resampling": "nearest",
}
_SOURCES = "1 measured, 2 interpolated within the survey, 3 blended, 4 the DEM"


@dataclass(frozen=True)
class MergeSummary:
    lines: list[str]
    warnings: list[str]
    figures: dict[str, Any]


def check_merged_format(path: Path) -> None:
    if path.suffix.lower() not in (".tif", ".tiff"):
        raise ExportError(f"Cannot write {path}. A merged DEM's name must end in .tif.")


def merge_survey(
    survey: Survey,
    choices: ExportSettings,
    shore: Sequence[Area],
    dems: Sequence[Path],
    settings: MergeSettings,
    path: Path,
    progress: Progress = ignore_progress,
) -> MergeSummary:
    """The survey is exported first, so that the result has an export's CRS, unit and datum."""
    check_merged_format(path)
    if survey.shells is not None:
        raise ExportError("A cave cannot be merged into a DEM.")
    with as_export_error(path), scratch_folder(path.parent) as scratch:
        own = scratch / "survey.tif"
        choices = replace(
            choices, crs_tolerance_m=settings.crs_tolerance_m or choices.crs_tolerance_m
        )
        exported = export_survey(survey.without_reference(), [own], choices, shore)
        if any(scratch.glob("*-part*.tif")):
            raise ExportError("The survey's parts lie far apart. Export them, and merge each one.")
        summary = merge_raster(own, dems, settings, path, progress)
    summary.warnings.extend(exported.warnings)
    return summary


def merge_raster(
    surface: Path,
    dems: Sequence[Path],
    settings: MergeSettings,
    path: Path,
    progress: Progress = ignore_progress,
) -> MergeSummary:
    check_merged_format(path)
    with open_raster(surface) as raster, open_dem(dems) as dem:
        survey, crs = RasterGrid(raster, surface), raster.crs
        # A shift that is good to one of the DEM's cells is good enough.
        survey.datums = replace(survey.datums, error_m=dem.cell_m)
        for tile in {each.wkt: each for each in dem.tiles}.values():
            survey.check_datum(tile.name, tile.crs, settings.crs_tolerance_m)
        merged = merge(survey, dem, settings, part(progress, 0, 0.9))
    progress(1)  # the last chance to stop with nothing written
    how = "to match the survey" if settings.dem_shift == MATCH else "as given"
    moved = f"{merged.shift_m:+.3f} m added to its heights, {how}"
    about = f"{dem.name}, with {moved}" if merged.shift_m else dem.name
    tags = {name: survey.tags[name] for name in _KEPT_TAGS if name in survey.tags} | {
        "ROSSURFACE_MERGED_FORMAT": str(FORMAT_VERSION),
        "TIFFTAG_SOFTWARE": f"ROS Surface {__version__}",
        HEIGHT_UNIT: survey.unit.key,
        "MERGED_DEM": about,
        "BLEND_M": f"{merged.blend_m:.3f}",
        "SOURCES": _SOURCES,
    }
    _write(merged, survey, crs, tags, path)
    rows, columns = merged.sources.shape
    lines = [
        f"{merged.offset.verdict} {merged.offset.measured}",
        f"The survey is merged into {about}. The edge is blended over {merged.blend_m:.3g} m.",
        f"Wrote {path}: {columns:,} × {rows:,} cells of {merged.cell_m:.3g} m",
    ]
    counts = np.bincount(merged.sources.ravel(), minlength=len(CellSource) + 1)
    figures = {name: getattr(merged, name) for name in ("shift_m", "blend_m", "cell_m")}
    figures |= {"offset_m": merged.offset.shift_m, "scatter_m": merged.offset.scatter_m}
    figures["cells"] = {each.name.lower(): int(counts[each]) for each in CellSource}
    warnings = [*survey.warnings, *merged.warnings]
    return MergeSummary([*map(survey.unit.restate, lines)], warnings, figures)


def _write(
    merged: MergedDem, survey: RasterGrid, crs: Any, tags: dict[str, str], path: Path
) -> None:
    rows, columns = merged.sources.shape
    grid = {"width": columns, "height": rows, "crs": crs, "transform": merged.transform}
    form = {"count": 2, "dtype": "float32", "nodata": NO_DATA, "tiled": True, "interleave": "band"}
    with replacing(path) as draft, as_write_error():
        blocks = draft.with_name("blocks.tif")
        with rasterio.open(blocks, "w", driver="GTiff", **grid, **form) as raster:
            raster.descriptions, raster.units = ("elevation", "source"), (survey.unit.in_files, "")
            raster.update_tags(**tags)
            for band, values in enumerate(
                (survey.unit.length(merged.heights_m), merged.sources), 1
            ):
                raster.write(np.where(merged.sources > 0, values, np.float32(NO_DATA)), band)
        rasterio.shutil.copy(blocks, draft, **_COG)
        with rasterio.open(draft) as raster:  # on a full disk, GDAL cuts a file short in silence
            raster.read(window=((rows - 1, rows), (columns - 1, columns)))
    # GDAL would show the old file's statistics for the new one.
    path.with_name(f"{path.name}.aux.xml").unlink(missing_ok=True)
