"""The choices of an export, for the dock and the flags."""

from dataclasses import dataclass

from .kinds import Number, Text
from .spec import Declared, setting


def _check_crs(text: str) -> None:
    from pyproj import CRS  # slow to import, and --help needs none of it
    from pyproj.exceptions import CRSError

    try:
        crs = CRS(text)
    except CRSError:
        raise ValueError("must be a CRS that PROJ knows, such as EPSG:4326") from None
    if not (crs.is_projected or crs.is_geographic) or len(crs.axis_info) != 2:
        raise ValueError("must be a map's CRS with no height axis, as heights are not converted")


@dataclass(frozen=True, kw_only=True)
class ExportSettings(Declared):
    # fmt: off
    out_crs: str | None = setting(
        None, "out-crs", "Export CRS", "Export", Text("EPSG:4326", _check_crs),
        "The CRS of what is written, which may be in degrees or feet. Heights stay in metres.",
        unset="the surface's")
    contour_m: float | None = setting(
        None, "contour-interval", "Contour interval", "Export", Number(0.01, 1000, step=0.5),
        "The height from one exported contour to the next.", "m", unset="by the range")
    # fmt: on
