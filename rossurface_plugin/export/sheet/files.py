"""Writes the layers of a map sheet, and works out what the sheet says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import count
from pathlib import Path

import numpy as np

from ... import __version__
from ...engine import Survey
from ...errors import ExportError
from ...render.legend import round_step
from ...settings import PROFILES
from ...settings.export import ExportSettings
from ...settings.sheet import SheetSettings
from ...survey.areas import Area
from ...units import LengthUnit
from ..chart.scale import on_the_ground_m, scale_text
from ..contents import Contents, checked_contents
from ..files import as_export_error
from ..formats import Exported, check_choices
from ..geopackage import CONTOURS, DEPTH_AREAS, SAFE_CONTOURS, SOUNDINGS, write_geopackage
from ..geotiff import write_bands, write_geotiff
from ..map_notes import MapNotes
from ..ownership import FileOrigin, origin_of
from ..shading import Shaded
from .page import SheetPage

FORMAT_VERSION = 1
PROJECT_FILE = "sheet.qgz"  # which holds the layout if it was made with no project open

_SURFACE, _SHADING, _VECTORS = "surface.tif", "shading.tif", "map.gpkg"
_SHADING_PIXEL_MM, _GRID_MM = 0.25, 28


@dataclass(frozen=True)
class Sheet:
    """Places are in the sheet's CRS."""

    page: SheetPage
    crs: str
    bounds: tuple[float, float, float, float]
    grid_step: float
    unit: LengthUnit
    scale: int
    surfaces: Sequence[Path]
    shadings: Sequence[Path]
    vectors: Path
    layer_names: Sequence[str]  # in the GeoPackage: the soundings, the contours and any areas
    title: str
    kind: str
    legend_title: str
    facts: Sequence[tuple[str, str]]  # the rows of the title block
    notes: Sequence[str]
    exported: Exported


def folders_for(pdf: Path) -> Iterator[Path]:
    """Yields the folders that the layers may go into, because nothing in them would be lost."""
    spare = FileOrigin.NONE, FileOrigin.OURS
    for number in count(1):
        folder = pdf.with_name(f"{pdf.stem}-layers{number if number > 1 else ''}")
        files = (folder / name for name in (_SURFACE, _SHADING, _VECTORS, PROJECT_FILE))
        if not folder.is_file() and all(origin_of(file) in spare for file in files):
            yield folder


def write_sheet_layers(
    survey: Survey,
    folder: Path,
    choices: ExportSettings,
    wanted: SheetSettings,
    shore: Sequence[Area] = (),
    has_sensor: bool = False,
) -> Sheet:
    """`wanted` must have a title. A survey has a sensor unless it was made from tables."""
    contents = _contents_of(survey, choices, shore)
    unit_m = contents.projection.crs.axis_info[0].unit_conversion_factor
    outline = contents.projection.forward(contents.outline)
    width_m, height_m = np.ptp(outline, axis=0) * unit_m
    page = SheetPage.to_fit(wanted.paper_for(contents.unit), (width_m, height_m))
    fitting = page.round_scale((width_m, height_m), contents.unit)
    contents.scale = scale = choices.scale or fitting
    if scale < page.least_scale((width_m, height_m)):
        contents.warnings.append(
            f"At 1:{scale:,} the sheet shows only the middle of the survey. Choose a larger Paper, "
            f"or a Map scale of {scale_text(fitting, contents.unit)}."
        )
    with as_export_error(folder):
        folder.mkdir(exist_ok=True)
    (vectors,) = write_geopackage(contents, folder / _VECTORS)
    surfaces = write_geotiff(contents, folder / _SURFACE)
    shaded = Shaded(contents.bands, contents.cell_m, on_the_ground_m(_SHADING_PIXEL_MM, scale))
    tags = {"ROSSURFACE_SHADING_FORMAT": str(FORMAT_VERSION)}
    shadings = write_bands(shaded, shaded.cell_m, contents.projection, tags, folder / _SHADING)
    middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
    millimetre = on_the_ground_m(1, scale) / unit_m
    half = np.array([page.map.width, page.map.height]) / 2 * millimetre
    notes, is_wet = MapNotes(contents), contents.shown == "depth"
    return Sheet(
        page,
        contents.projection.crs.to_wkt(),
        (*(middle - half).tolist(), *(middle + half).tolist()),
        round_step(_GRID_MM * page.growth * millimetre),
        contents.unit,
        scale,
        surfaces,
        shadings,
        vectors,
        _layer_names(contents),
        title=wanted.title or "",
        kind="Bathymetric survey" if is_wet else "Topographic survey",
        legend_title=notes.units,
        facts=_facts(contents, wanted, has_sensor),
        notes=[*_lake_notes(contents), *notes.remarks, *["Not for navigation."] * is_wet],
        exported=Exported([folder], contents.warnings, (), is_whole=not shore),
    )


def _contents_of(survey: Survey, choices: ExportSettings, shore: Sequence[Area]) -> Contents:
    """A map in degrees has no one scale, so it is drawn in the surface's own CRS."""
    if survey.shells is not None:
        raise ExportError("A map sheet needs a floor, and this is a cave.")
    if not survey.is_georeferenced:
        raise ExportError("A map sheet needs a place on the globe. Give the survey a Pin (--pin).")
    check_choices(survey.settings, choices, bool(shore))
    contents = checked_contents(survey, choices, shore)
    if contents.projection.crs.is_geographic:
        return checked_contents(survey, replace(choices, out_crs=None), shore)
    return contents


def _lake_notes(contents: Contents) -> list[str]:
    """The ± is left to the capacity table, which works it out for each stage."""
    lake, unit = contents.lake, contents.unit
    if lake is None:
        return []
    return [
        f"The lake holds {unit.capacity_text(lake.volume_m3)}, covers "
        f"{unit.area_text(lake.area_m2)}, and is up to {unit.length_text(lake.deepest_m, 1)} deep."
    ]


def _layer_names(contents: Contents) -> list[str]:
    lines = SAFE_CONTOURS if contents.has_safe_contours else CONTOURS
    return [SOUNDINGS, lines, *[DEPTH_AREAS] * contents.has_depth_areas]


def _facts(contents: Contents, wanted: SheetSettings, has_sensor: bool) -> list[tuple[str, str]]:
    notes, profile = MapNotes(contents), PROFILES.get(contents.survey.settings.profile)
    sensor = ""
    if profile and has_sensor:
        sensor = "Sonar" if profile.is_sonar else "Lidar"
    return [
        ("Client", wanted.client or ""),
        *[("Surveyor", wanted.surveyor or "")] * bool(wanted.surveyor),
        ("Surveyed", wanted.dates or notes.dates),
        ("Equipment", wanted.equipment or sensor),
        ("CRS", notes.crs),
        ("Vertical datum", notes.vertical_datum),
        ("Units", notes.units),
        ("Drawn", f"{date.today():%Y-%m-%d}, ROS Surface {__version__}"),
    ]
