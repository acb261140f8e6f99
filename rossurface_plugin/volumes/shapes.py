"""The areas and the lines of volumes and sections, from files or as they were drawn."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import shapely
from shapely.geometry import mapping

from ..errors import InputError
from ..survey.area_files import SUFFIXES, read_areas, with_distinct_names
from ..survey.areas import DEGREES, Area, make_area, reprojected, to_survey
from ..survey.features import ShapeRecord, is_inline, read_features, source_name
from ..survey.shapes import Shape, merged

_STRAIGHT_M = 100.0


def read_volume_areas(source: str, crs: str) -> list[Area]:
    """`crs` is the survey's, in which a DXF file is taken to be."""
    if not is_inline(source) and Path(source).suffix.lower() in SUFFIXES:
        return to_survey(read_areas(source))
    features = enumerate(read_features(source, crs), 1)
    areas = [area for number, each in features if (area := as_area(each, f"Area {number}"))]
    if not areas:
        raise InputError(f"There is no polygon and no closed line in {source_name(source)}.")
    return with_distinct_names(areas)


def areas_as_geojson(areas: Sequence[Area]) -> str:
    features = [
        {"type": "Feature", "properties": {"name": each.name}, "geometry": mapping(each.shape)}
        for each in areas
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def as_area(feature: ShapeRecord, usual_name: str) -> Area | None:
    """Returns None for an open line. A closed line is a polygon, as CAD draws one."""
    shape = feature.shape
    if feature.is_line:
        lines = shapely.get_parts(shape)
        if not (shapely.is_closed(lines) & (shapely.get_num_points(lines) > 3)).all():
            return None
        shape = shapely.MultiPolygon([shapely.Polygon(line.coords) for line in lines])
    area = make_area(feature.name or usual_name, shape, feature.crs)
    return area if feature.is_drawn else replace(area, crs=feature.crs)


def lines_of(feature: ShapeRecord, crs: str) -> list[Shape]:
    """Joins the pieces of a line that follow each other, and keeps their direction."""
    return list(shapely.get_parts(shapely.line_merge(feature.shape_in(crs), directed=True)))


def true_scale_crs(feature: ShapeRecord) -> str:
    longitude, latitude = shapely.get_coordinates(feature.shape_in(DEGREES))[0]
    if abs(latitude) > 90:
        raise InputError(f"{feature.name or 'A shape'} lies off the Earth. Check its CRS.")
    return plane_at(longitude, latitude)


def plane_at(longitude: float, latitude: float) -> str:
    """Returns a CRS in true metres round this place."""
    return f"+proj=tmerc +lat_0={latitude:.6f} +lon_0={longitude:.6f} +datum=WGS84"


def in_crs(shape: Shape, plane: str, crs: str) -> Shape:
    """Moves a polygon from a CRS in metres to any other."""
    return merged([reprojected(shape.segmentize(_STRAIGHT_M), plane, crs)])
