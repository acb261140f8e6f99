"""The settings of volumes and sections, declared once for the dock, the flags and the job."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ..errors import SettingError
from ..settings.kinds import Choice, File, Number
from ..settings.of_other_files import crs_tolerance, raster_unit
from ..settings.spec import Declared, setting, specs_of
from ..units import METRE, UNIT_LABELS, UNITS

JOB_SECTION = "volumes"
_SHAPES = "*.gpkg *.geojson *.json *.shp *.zip *.kml *.kmz *.dxf"
_RASTERS = "*.tif *.tiff *.bag *.asc *.hgt"
_LEVEL, _SIZE = Number(-40_000, 30_000, step=0.1), Number(0.01, 10_000)
_UNCERTAINTY = Number(0, 100, step=0.01)

# The settings that each product takes.
OF_A_DESIGN = ("level", "depth", "design", "width", "side_slope", "overdredge", "design_units")
OF_THE_SURVEYS = (
    "shore",
    "against",
    "against_shift",
    "uncertainty",
    "against_uncertainty",
    "units",
    "raster_unit",
    "crs_tolerance_m",
)
OF_VOLUMES = ("area", *OF_THE_SURVEYS, *OF_A_DESIGN, "stockpile")
OF_CAPACITY = ("area", *OF_THE_SURVEYS, "full_level", "stage_step")
OF_SECTIONS = ("line", "interval", "section_width", *OF_THE_SURVEYS, *OF_A_DESIGN)
OF_A_REPORT = ("against", "against_shift", "raster_unit", *OF_A_DESIGN, "line", "interval")
LENGTHS = (
    *("against_shift", "uncertainty", "against_uncertainty", "level", "depth", "width"),
    *("overdredge", "interval", "section_width", "full_level", "stage_step"),
)


@dataclass(frozen=True, kw_only=True)
class VolumeSettings(Declared):
    """Lengths are as the user typed them, in `units`."""

    # fmt: off
    area: str | None = setting(
        None, "area", "Areas", "Volumes", File("areas.gpkg", patterns=f"{_SHAPES} *.plan *.poly"),
        "The polygons in which volumes are measured. Each one gets its own figures.",
        unset="the design, or all")
    against: str | None = setting(
        None, "against", "Earlier survey", "Volumes", File("before.tif", patterns=_RASTERS),
        "An earlier survey or any DEM. It may have another CRS and another cell size.",
        unset="none")
    against_shift: float | None = setting(
        None, "against-shift", "Datum shift", "Volumes", Number(-30_000, 30_000, step=0.01),
        "The height to add to the earlier survey, to bring it into this survey's vertical datum. "
        "0 confirms that the two datums are the same.", unset="none")
    stockpile: str = setting(
        "toe", "stockpile", "Stockpile base", "Volumes",
        Choice({"toe": "Follows the toe", "plane": "Plane through the toe",
                "lowest": "Lowest point of the toe"}),
        "The base that is fitted to each area's outline, if there is no design and no earlier "
        "survey. The lowest point suits a pile that leans on a wall.")
    uncertainty: float | None = setting(
        None, "uncertainty", "Uncertainty", "Volumes", _UNCERTAINTY,
        "The error that all of this survey's heights may share, at 95 %. Set it if check points "
        "have shown it.", unset="the survey's own")
    against_uncertainty: float | None = setting(
        None, "against-uncertainty", "Earlier uncertainty", "Volumes", _UNCERTAINTY,
        "The error that all of the earlier survey's heights may share, at 95 %.",
        unset="the file's own")
    units: str | None = setting(
        None, "units", "Units", "Volumes", Choice(UNIT_LABELS),
        "The unit of the results, and of every length in these settings. "
        "With feet, volumes are in cubic yards.", unset="the surface's")
    raster_unit: str | None = raster_unit("Volumes")
    crs_tolerance_m: float | None = crs_tolerance("Volumes")

    level: float | None = setting(
        None, "level", "Design level", "Design", _LEVEL,
        "The height of the design, in the survey's vertical datum.", unset="none")
    depth: float | None = setting(
        None, "depth", "Design depth", "Design", _LEVEL,
        "The depth of the design below the survey's water level. Give either this or the level.",
        unset="none")
    design: str | None = setting(
        None, "design", "Design shapes", "Design", File("channel.gpkg", patterns=_SHAPES),
        "Polygons that each have a level, or the centre lines of channels. A shape's own fields "
        "level, depth, end_level, end_depth, width, slope and overdredge override these settings.",
        unset="none")
    width: float | None = setting(
        None, "width", "Bottom width", "Design", _SIZE,
        "The width of a channel's bottom, from toe to toe.", unset="from the shape")
    side_slope: float | None = setting(
        None, "side-slope", "Side slope", "Design", Number(0, 50, step=0.5),
        "How far a channel's side runs outward for each unit that it rises. 3 is a slope of 1 in "
        "3, and 0 is a wall.", unset="from the shape")
    overdredge: float | None = setting(
        None, "overdredge", "Overdredge", "Design", Number(0, 100, step=0.1),
        "The thickness of the allowance below the design, in which dredging is still paid.",
        unset="from the shape, or 0")
    design_units: str | None = setting(
        None, "design-units", "Unit of the fields", "Design", Choice(UNIT_LABELS),
        "The unit of the lengths in the design shapes' own fields.", unset="same as Units")

    line: str | None = setting(
        None, "line", "Line", "Sections", File("line.gpkg", patterns=f"{_SHAPES} *.gpx"),
        "The lines to draw sections along. With a station interval, they are centre lines.",
        unset="the channel's centre line")
    interval: float | None = setting(
        None, "interval", "Station interval", "Sections", Number(0.1, 100_000, step=5),
        "The distance between two cross-sections along a centre line.",
        unset="automatic for a channel")
    section_width: float | None = setting(
        None, "section-width", "Section width", "Sections", Number(1, 30_000, step=10),
        "The full width of each cross-section.", unset="automatic")

    shore: str | None = setting(
        None, "shore", "Shore", "Reservoir", File("lake.gpkg", patterns=f"{_SHAPES} *.plan *.poly"),
        "The water's edge. The survey is extended to it as a lake map before it is measured. A "
        "single beam needs this, because it measures only along its lines.", unset="none")
    full_level: float | None = setting(
        None, "full-level", "Full level", "Reservoir", _LEVEL,
        "The highest stage in the capacity table.", unset="the water level")
    stage_step: float | None = setting(
        None, "stage-step", "Stage step", "Reservoir", Number(0.01, 1000, step=0.1),
        "The height between two rows of the capacity table.", unset="automatic")
    # fmt: on

    @classmethod
    def from_section(cls, section: Mapping[str, Any]) -> Self:
        if unknown := [name for name in section if name not in VOLUME_SPECS]:
            raise SettingError(f"The job's volumes have an unknown setting, {unknown[0][:60]!r}.")
        return cls(**section)

    def overridden(self, values: Mapping[str, Any]) -> Self:
        """A given level or depth replaces both. Given units do not change what was stored."""
        stored = self.in_units(VOLUME_SPECS["units"].read(values.get("units")) or self.units)
        levels: dict[str, Any] = {"level": None, "depth": None}
        return replace(stored, **{**(levels if values.keys() & levels.keys() else {}), **values})

    def in_units(self, key: str | None) -> Self:
        """Returns a job's settings with the same meaning in another unit."""
        old, new = (UNITS[each] if each else METRE for each in (self.units, key))
        if old == new:
            return self
        typed = {name: getattr(self, name) for name in LENGTHS}
        lengths = {name: round(new.length(old.in_metres(n)), 5) for name, n in typed.items() if n}
        of_fields = (self.design_units or old.key) if self.design else None
        return replace(self, units=key, design_units=of_fields, **lengths)

    @property
    def has_design(self) -> bool:
        return bool(self.design) or self.level is not None or self.depth is not None

    @property
    def is_reservoir(self) -> bool:
        return bool(self.shore or self.stage_step) or self.full_level is not None

    @property
    def has_results(self) -> bool:
        return self.has_design or self.is_reservoir or bool(self.against or self.area or self.line)

    @property
    def files(self) -> list[Path]:
        """A shape that was drawn on the map is GeoJSON text, and no file."""
        named = (self.area, self.against, self.design, self.line, self.shore)
        return [Path(text) for text in named if text and not text.startswith("{")]


VOLUME_SPECS = specs_of(VolumeSettings)
