"""Settings of an export."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import SettingError
from ..units import METRE, UNIT_LABELS, UNITS, LengthUnit, unit_of_crs
from .attachments import Attached, Attachment
from .checks import check_export_crs, check_vertical_crs
from .kinds import Choice, File, Number, Text
from .of_other_files import crs_tolerance
from .spec import Declared, setting

if TYPE_CHECKING:
    from ..site_grid import SiteGrid


class _Scale(Number):
    def read(self, value: Any) -> float:
        """Also takes 1:2,500 and 1 : 2 500."""
        text = re.sub(r"^1\s*[:/]\s*", "", str(value).strip())
        is_grouped = re.fullmatch(r"\d{1,3}([,. ]\d{3})+", text)
        return super().read(re.sub(r"\D", "", text) if is_grouped else text)


@dataclass(frozen=True, kw_only=True)
class ExportSettings(Declared):
    # fmt: off
    units: str | None = setting(
        None, "units", "Units", "Export", Choice(UNIT_LABELS),
        "The unit of heights, depths and other lengths. The unit of x and y is always that of the "
        "CRS.", unset="as in the CRS")
    out_crs: str | None = setting(
        None, "out-crs", "Export CRS", "Export", Text("EPSG:4326", check_export_crs),
        "The coordinate reference system of the exported files. It may be in degrees or feet.",
        unset="same as the surface")
    site_grid: Attachment | None = setting(
        None, "site-grid", "Site grid", "Export", Attached("control.csv", patterns="*.csv *.txt"),
        "A table of control points, with the columns name, latitude, longitude, site_x and "
        "site_y. The exported files are then in the site's own grid.", unset="none")
    crs_tolerance_m: float | None = crs_tolerance("Export")
    vertical_crs: str | None = setting(
        None, "vertical-crs", "Vertical CRS", "Export", Text("EPSG:5703", check_vertical_crs),
        "The datum that the water level, the tide or the geoid is in. It is written into the "
        "files, and converts nothing.", unset="from the tide or the geoid")
    contour_interval: float | None = setting(
        None, "contour-interval", "Contour interval", "Export", Number(0.01, 1000, step=0.5),
        "The height difference between two exported contours, in the chosen units.",
        unset="automatic")
    depth_level_m: float | None = setting(
        None, "depth-level", "Depths below", "Export", Number(-12_000, 9000, step=0.1),
        "The height that the exported depths count down from. Enter 0 for depths below the datum "
        "of your water level, such as chart datum.", "m", unset="the water level")
    contours: str = setting(
        "auto", "contours", "Contours", "Export",
        Choice({"auto": "Safe under water", "safe": "Safe (smoothed)", "plain": "Plain"}),
        "Safe contours are smoothed, and move only towards deeper water, so that no sounding is "
        "on their wrong side. Plain contours follow the surface exactly.")
    scale: int | None = setting(
        None, "scale", "Map scale", "Export", _Scale(10, 10_000_000, whole=True, step=250),
        "The scale that the selected soundings, the safe contours and the labels are made for. "
        "Enter 500 for 1:500.", unset="to fit the paper")
    sounding_spacing_mm: float = setting(
        12.0, "sounding-spacing", "Sounding spacing", "Export", Number(2, 200),
        "The least distance between two selected soundings, on the paper.", "mm")
    exported_points: str = setting(
        "cells", "export-points", "Exported points", "Export",
        Choice({"cells": "Every cell", "selected": "Selected soundings"}),
        "What a CSV, XYZ or LAZ file of the surface holds.")
    open_shore: str | None = setting(
        None, "open-shore", "Dams and open shore", "Export",
        File("quays.gpkg, or all", patterns="*.gpkg *.geojson *.shp *.kml *.dxf"),
        "Lines along the parts of a lake map's shore where the depth is not 0, such as a dam, a "
        "quay or open water. The word all means the whole shore.", unset="none")
    # fmt: on

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.out_crs and self.site_grid:
            raise SettingError(
                "Give an Export CRS (--out-crs) or a Site grid (--site-grid), and not both."
            )

    @property
    def files(self) -> list[Path]:
        """The files that these settings name, which no output may replace."""
        is_drawn = (self.open_shore or "").startswith("{")  # GeoJSON text
        names = self.site_grid, None if is_drawn else self.open_shore
        return [Path(name) for name in names if name]

    @property
    def fitted_grid(self) -> SiteGrid | None:
        """Raises InputError if the control points cannot be read, or do not fit."""
        if not self.site_grid:
            return None
        from ..site_grid import site_grid_of  # slow to import

        return site_grid_of(self.site_grid.name, self.site_grid.data, self.units)

    @property
    def target_crs(self) -> str | None:
        return grid.wkt if (grid := self.fitted_grid) else self.out_crs

    @cached_property
    def unit(self) -> LengthUnit:
        """The chosen unit, or else feet if one of the CRSs is in feet."""
        if self.units:
            return UNITS[self.units]
        from pyproj import CRS

        stated = (unit_of_crs(CRS(crs)) for crs in (self.vertical_crs, self.target_crs) if crs)
        return next((unit for unit in stated if not unit.is_metric), METRE)
