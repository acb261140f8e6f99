"""Contours, selected soundings and their labels as a CAD drawing."""

import math
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..units import unit_of_crs
from . import map_features
from .chart.scale import on_the_ground_m
from .contents import Contents
from .drawing import BLACK, BLUE, CYAN, GRAY, RED, CadDrawing
from .map_notes import MapNotes

FORMAT_VERSION = 1

# These are sizes on the paper.
_TEXT_MM, _NOTE_MM = 2.0, 2.5
_LABEL_EVERY_MM, _SHORTEST_LABELLED_MM = 120, 20
_TRIED_PLACES = 15
_LABEL_ROOM_MM = 3.0  # no two labels lie in neighbouring squares of this size


def write_dxf(contents: Contents, path: Path) -> list[Path]:
    crs = contents.projection.crs
    drawing = CadDrawing(unit_of_crs(crs))
    millimetre = on_the_ground_m(1, contents.scale) / crs.axis_info[0].unit_conversion_factor
    if not _add_contours(drawing, contents, millimetre):
        contents.warnings.append(map_features.empty_warning(contents, path))
    if contents.has_soundings:
        _add_soundings(drawing, contents, millimetre)
    west, south = contents.projection.forward(contents.outline).min(axis=0).tolist()
    for number, note in enumerate(MapNotes(contents).all_lines(), 4):
        place = west, south - number * 1.8 * _NOTE_MM * millimetre
        drawing.text(drawing.layer("NOTES"), note, place, _NOTE_MM * millimetre, align="LEFT")
    drawing.save(path, {"ROSSURFACE_DRAWING_FORMAT": str(FORMAT_VERSION)} | contents.map_tags)
    return [path]


def _add_contours(drawing: CadDrawing, contents: Contents, millimetre: float) -> int:
    layers = drawing.layer("CONTOURS", CYAN, 0.18), drawing.layer("CONTOURS_INDEX", BLUE, 0.35)
    labels, count = drawing.layer("CONTOUR_LABELS", BLUE), 0
    soundings = contents.selected.xyz[:, :2] if contents.has_soundings else np.empty((0, 2))
    figures = KDTree(contents.projection.forward(soundings))
    taken: set[tuple[int, int]] = set()
    for features in map_features.contours(contents, contents.has_safe_contours):
        fields = features.fields
        shown = fields.get("depth", fields["elevation"])
        rows = features.placed(contents.projection), fields["elevation"], shown, fields["is_index"]
        for line, z, value, is_index in zip(*rows, strict=True):
            points = shapely.get_coordinates(shapely.force_3d(line, z), include_z=True)
            drawing.polyline(layers[int(is_index)], points)
            for x, y, angle_deg in _label_places(line, millimetre, figures, taken):
                drawing.text(labels, f"{value:g}", (x, y, z), _TEXT_MM * millimetre, angle_deg)
        count += len(features)
    return count


def _label_places(
    line: Any, millimetre: float, figures: Any, taken: set[tuple[int, int]]
) -> list[tuple[float, float, float]]:
    """Each label follows the line, is never upside down, and slides away from the soundings.

    It is left out if it would cover another. `taken` gets the squares around it.
    """
    if line.length < _SHORTEST_LABELLED_MM * millimetre:
        return []
    count, places = math.ceil(line.length / (_LABEL_EVERY_MM * millimetre)), []
    for part in range(count):
        tried = (part + np.linspace(0.25, 0.75, _TRIED_PLACES)) * line.length / count
        points = shapely.get_coordinates(shapely.line_interpolate_point(line, tried))
        squares = (points // (_LABEL_ROOM_MM * millimetre)).astype(int).tolist()
        is_free = [tuple(each) not in taken for each in squares]
        if not any(is_free):
            continue
        best = int(np.where(is_free, figures.query(points)[0], -1).argmax())
        along, (column, row) = tried[best], squares[best]
        taken.update(product(range(column - 1, column + 2), range(row - 1, row + 2)))
        steps = along + np.array([-1, 0, 1]) * _TEXT_MM * millimetre
        before, (x, y), after = shapely.get_coordinates(shapely.line_interpolate_point(line, steps))
        east, north = after - before
        places.append((x, y, (math.degrees(math.atan2(north, east)) + 90) % 180 - 90))
    return places


def _add_soundings(drawing: CadDrawing, contents: Contents, millimetre: float) -> None:
    features = map_features.soundings(contents)
    points, labels = drawing.layer("SOUNDINGS", GRAY), drawing.layer("SOUNDING_LABELS", BLACK)
    places = shapely.get_coordinates(features.placed(contents.projection)).tolist()
    columns = (features.fields[name] for name in ("elevation", "label", "confirmed"))
    for (x, y), z, label, is_confirmed in zip(places, *columns, strict=True):
        doubtful = "" if is_confirmed else drawing.layer("UNCONFIRMED_SHOALS", RED)
        drawing.point(doubtful or points, (x, y, z))
        drawing.text(doubtful or labels, label, (x, y, z), _TEXT_MM * millimetre)
