"""Lines and polygons with their attributes, from a GIS or CAD file or from GeoJSON text."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from pyproj.exceptions import ProjError

from ..errors import InputError
from .areas import DEGREES, MOST_AREAS, transformed
from .shapes import Shape
from .small_files import check_file, check_size

_SUFFIXES = (".geojson", ".json", ".gpkg", ".shp", ".zip", ".kml", ".kmz", ".dxf", ".gpx")
_NAME_FIELDS = ("name", "title", "label")


@dataclass(frozen=True)
class ShapeRecord:
    name: str  # may be empty
    shape: Shape  # lines or polygons, in `crs`
    crs: str
    fields: Mapping[str, Any]  # by their names in lower case, without the empty ones
    is_drawn: bool = False  # on the map, where QGIS's own datum shift has placed it

    @property
    def is_line(self) -> bool:
        return bool(shapely.get_dimensions(self.shape) == 1)

    def shape_in(self, crs: str) -> Shape:
        try:
            moved = shapely.transform(self.shape, lambda xy: transformed(xy, self.crs, crs))
        except ProjError:
            moved = None
        if moved is None or not np.isfinite(shapely.get_coordinates(moved)).all():
            raise InputError(f"{self.name or 'A shape'} lies far from the survey. Check its CRS.")
        return moved


def is_inline(source: str) -> bool:
    """Whether a setting holds GeoJSON itself, as for a line that was drawn on the map."""
    return source.lstrip().startswith("{")


def source_name(source: str) -> str:
    return "the chosen layer" if is_inline(source) else Path(source).name


def read_features(source: str, usual_crs: str) -> list[ShapeRecord]:
    """`source` is a path or GeoJSON. A DXF file states no CRS, so it is taken in `usual_crs`."""
    from pyogrio.errors import DataLayerError, DataSourceError  # it may load a second GDAL

    name, suffix = source_name(source), "" if is_inline(source) else Path(source).suffix.lower()
    if not is_inline(source):
        if suffix not in _SUFFIXES:
            raise InputError(f"Cannot read shapes from {name}. Use one of {', '.join(_SUFFIXES)}.")
        check_file(Path(source))
        if suffix != ".gpkg":
            check_size(Path(source), Path(source).stat().st_size)
    opened = source.encode() if is_inline(source) else str(Path(source).resolve())
    try:
        with warnings.catch_warnings(action="ignore"):
            features = list(_features(opened, usual_crs if suffix == ".dxf" else ""))
    except (DataSourceError, DataLayerError, shapely.errors.GEOSException, ValueError) as error:
        cause = str(error).partition(";")[0].rstrip(".")[:200]
        raise InputError(f"Cannot read {name}: {cause}.") from None
    if not features:
        raise InputError(f"There is no line or polygon in {name}.")
    if len(features) > MOST_AREAS:
        raise InputError(f"There are over {MOST_AREAS:,} shapes in {name}. Save fewer of them.")
    if not all(each.crs for each in features):
        raise InputError(f"{name} has no CRS. A Shapefile needs its .prj file beside it.")
    return features


def _features(opened: str | bytes, usual_crs: str) -> Iterator[ShapeRecord]:
    import pyogrio

    for layer, (_, kind) in enumerate(pyogrio.list_layers(opened)):
        if kind is None or "Point" in kind:
            continue
        about, _, shapes, columns = pyogrio.raw.read(opened, layer=layer, force_2d=True)
        crs = about["crs"] or usual_crs
        for row, shape in enumerate(shapely.from_wkb(shapes)):
            if shape is None or not shape.length:
                continue
            values = zip(about["fields"], (column[row] for column in columns), strict=True)
            fields = {key.lower(): value for key, value in values if not _is_empty(value)}
            typed = next((fields[each] for each in _NAME_FIELDS if each in fields), "")
            name = " ".join(str(typed).split())[:60]
            flat_crs = DEGREES if crs == "EPSG:4979" else crs
            yield ShapeRecord(name, shape, flat_crs, fields, isinstance(opened, bytes))


def _is_empty(value: Any) -> bool:
    return value is None or str(value).strip() in ("", "nan")
