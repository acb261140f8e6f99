"""Opens a surface or a DEM, and reads its heights and water level."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import rasterio
from pyproj import CRS
from rasterio.errors import NotGeoreferencedWarning

from ..errors import InputError
from ..kernel import Floats
from ..units import LengthUnit, unit_named, unit_of_crs
from .small_files import check_file


def opened_raster(path: Path) -> Any:
    """The caller must close it. A `with` block would tie it to this thread and to a nesting."""
    check_file(path)
    with _as_input_error(path), ExitStack() as on_failure:
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            raster = rasterio.open(path.resolve())
        on_failure.callback(raster.close)
        _check_georeferencing(raster, path)
        on_failure.pop_all()
    return raster


@contextmanager
def open_raster(path: Path) -> Iterator[Any]:
    with _as_input_error(path), opened_raster(path) as raster:
        yield raster


def is_gdal_error(error: Exception) -> bool:
    """Some of the errors that rasterio raises are no RasterioError, and have no public class."""
    return type(error).__module__.startswith("rasterio")


@contextmanager
def _as_input_error(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_gdal_error(error):
            raise
        cause = str(error.__cause__ or error).rstrip(".")[:200]
        raise InputError(f"Cannot read {path} as a raster: {cause}.") from None


def band_number(raster: Any, description: str) -> int | None:
    names = [(name or "").lower() for name in raster.descriptions]
    return names.index(description) + 1 if description in names else None


def heights_band(raster: Any, path: Path) -> int:
    if band := band_number(raster, "elevation"):
        return band
    if raster.count >= 3 and raster.dtypes[0] == "uint8":
        raise InputError(f"{path} is a picture. Give a raster of heights.")
    return 1


def plane_crs(raster: Any) -> CRS:
    """Returns the CRS of x and y alone."""
    return CRS(raster.crs.to_wkt()).to_2d()


def metric_crs(crs: CRS) -> CRS:
    """Returns the same projection with its x and y in metres."""
    if crs.axis_info[0].unit_conversion_factor == 1:
        return crs
    definition = (crs.source_crs if crs.is_bound else crs).to_json_dict()  # type: ignore[union-attr]
    definition.pop("id", None)
    for axis in definition["coordinate_system"]["axis"]:
        axis["unit"] = "metre"
    return CRS(crs.to_json_dict() | {"source_crs": definition} if crs.is_bound else definition)


def height_unit(raster: Any, band: int, typed: str | None = None) -> LengthUnit:
    """Returns the unit that the file states, or else the typed one, or else that of x and y."""
    return _stated_unit(raster, band) or unit_named(typed) or _unit_of_wkt(raster.crs.to_wkt())


def unit_doubt(raster: Any, band: int, name: str) -> str:
    """Says why the unit is needed. Heights on a grid in feet are often left in metres."""
    if _stated_unit(raster, band) or height_unit(raster, band).is_metric:
        return ""
    return f"{name} states no unit for its heights, and its x and y are in feet."


def check_unit(doubt: str) -> None:
    if doubt:
        raise InputError(f"{doubt} Set the Raster unit (--raster-unit).")


def _stated_unit(raster: Any, band: int) -> LengthUnit | None:
    if stated := unit_named(raster.units[band - 1]):
        return stated
    wkt = raster.crs.to_wkt()
    return _unit_of_wkt(wkt) if wkt.startswith(("COMPD_CS", "COMPOUNDCRS")) else None


@lru_cache(maxsize=16)
def _unit_of_wkt(wkt: str) -> LengthUnit:
    return unit_of_crs(CRS(wkt))


def in_metres(stored: Floats, raster: Any, band: int, typed: str | None = None) -> Floats:
    metres = height_unit(raster, band, typed).metres
    return (stored * float(raster.scales[band - 1]) + float(raster.offsets[band - 1])) * metres


def water_level_m(tags: Mapping[str, str], path: Path) -> float | None:
    try:
        level_m = float(tags["WATER_LEVEL_M"]) if "WATER_LEVEL_M" in tags else None
    except ValueError:
        level_m = math.nan
    if level_m is not None and not math.isfinite(level_m):
        raise InputError(f"{path} holds a water level that is not a number.")
    return level_m


def _check_georeferencing(raster: Any, path: Path) -> None:
    if not raster.count:
        raise InputError(f"{path} holds several rasters. Save the heights as a file of their own.")
    if not raster.crs or raster.transform.is_identity:
        raise InputError(
            f"{path} is not on the map, because it has no CRS or no position. Assign them."
        )
    if not (raster.crs.is_projected or raster.crs.is_geographic):
        raise InputError(
            f"{path} is not georeferenced. Export it with a Pin (--pin), or give it a CRS."
        )
