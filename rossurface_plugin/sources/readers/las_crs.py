"""The CRS, the vertical datum and the units that the header of a LAS file states."""

from contextlib import suppress
from typing import Any

from pyproj import CRS
from pyproj.database import get_units_map
from pyproj.exceptions import ProjError

from ...events import ELLIPSOID
from ...text.numbers import METRES_IN

# The GeoTIFF keys, which hold the CRS before LAS 1.4, and their values that are EPSG codes.
_MODEL_KEY, _PROJECTED_KEY, _XY_UNIT_KEY, _VERTICAL_KEY, _Z_UNIT_KEY = 1024, 3072, 3076, 4096, 4099
_PROJECTED_MODEL = 1


def geotiff_keys(header: Any) -> dict[int, int]:
    """Returns none if the header says that its WKT is what counts."""
    if header.global_encoding.wkt:
        return {}
    directories = header.vlrs.get("GeoKeyDirectoryVlr")
    return {key.id: key.value_offset for each in directories for key in each.geo_keys}


def stated_crs(header: Any, keys: dict[int, int]) -> CRS | None:
    with suppress(ProjError):
        crs: CRS | None = header.parse_crs()
        # For a projection with no EPSG code, laspy returns only the geographic CRS under it.
        is_projected = _PROJECTED_KEY in keys or keys.get(_MODEL_KEY) == _PROJECTED_MODEL
        if crs and (crs.is_projected or (crs.is_geographic and not is_projected)):
            return crs
    return None


def _vertical_crs(crs: CRS, keys: dict[int, int]) -> CRS | None:
    if crs.is_compound:
        return crs.sub_crs_list[-1]
    with suppress(ProjError, KeyError):
        return CRS.from_epsg(keys[_VERTICAL_KEY])
    return None


def stated_datum(crs: CRS, keys: dict[int, int]) -> tuple[str, str]:
    """Returns what the heights count from: in words, and as `TableRows.datum_code` has it."""
    vertical = _vertical_crs(crs, keys)
    if vertical and vertical.is_bound:
        vertical = vertical.source_crs
    if vertical and vertical.is_vertical and vertical.datum:
        if (name := vertical.datum.name[:100]) == ELLIPSOID:
            return name, ELLIPSOID
        code = vertical.to_epsg()
        return ("" if "unknown" in name.lower() else name), f"EPSG:{code}" if code else ""
    if len(crs.axis_info) == 3 and not crs.is_compound:
        return ELLIPSOID, ELLIPSOID
    return "", ""


def stated_up_m(crs: CRS, keys: dict[int, int]) -> float | None:
    axes = crs.axis_info[2:]
    if not axes and (vertical := _vertical_crs(crs, keys)):
        axes = vertical.axis_info
    unit_m = _unit_m(keys.get(_Z_UNIT_KEY))
    for axis in axes:
        if axis.direction in ("up", "down"):
            return (unit_m or axis.unit_conversion_factor) * (1 if axis.direction == "up" else -1)
    return unit_m


def stated_xy_unit_m(keys: dict[int, int]) -> float | None:
    return _unit_m(keys.get(_XY_UNIT_KEY))


def _unit_m(epsg_code: int | None) -> float | None:
    units = get_units_map("EPSG", "linear").values()
    return next((each.conv_factor for each in units if each.code == str(epsg_code)), None)


def unit_name(metres: float) -> str:
    names = (name for name, each in METRES_IN.items() if abs(each / metres - 1) < 1e-4)
    return next(names, f"units of {metres:g} m")
