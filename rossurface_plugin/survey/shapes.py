"""Small helpers over shapely. Plane coordinates are metres east and north."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely

from ..kernel import Floats

Shape = Any  # a shapely geometry
Span = tuple[float, float]
NOTHING: Shape = shapely.Polygon()


def polygons(shape: Shape) -> list[Shape]:
    if isinstance(shape, shapely.Polygon):
        return [] if shape.is_empty else [shape]
    has_polygons = isinstance(shape, shapely.MultiPolygon | shapely.GeometryCollection)
    return [each for part in shape.geoms for each in polygons(part)] if has_polygons else []


def merged(shapes: Iterable[Shape]) -> Shape:
    return shapely.MultiPolygon(polygons(shapely.union_all(list(shapes))))


def without_holes(shape: Shape) -> Shape:
    return merged(shapely.Polygon(part.exterior) for part in polygons(shape))


def grown(shape: Shape, distance_m: float) -> Shape:
    """Buffers with mitred corners, so that a route round a corner needs only one waypoint."""
    return shape.buffer(distance_m, join_style="mitre", mitre_limit=1.5)


def path_shape(points: Floats) -> Shape:
    """Returns a line, or a point if the path has no length, because GEOS fails on such a line."""
    return shapely.LineString(points) if np.ptp(points, axis=0).any() else shapely.Point(points[0])


def legs_of(points: Floats) -> Any:
    return shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1))


def nearest_point(shape: Shape, point: Floats) -> Floats:
    return np.array(shapely.shortest_line(shape, shapely.Point(point)).coords[0])


def length_of(points: Floats) -> float:
    return float(np.hypot(*np.diff(points, axis=0).T).sum())


class Heading:
    """Axes that lie along a bearing and across it."""

    def __init__(self, bearing_deg: float) -> None:
        east, north = math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg))
        self._axes = np.array([[east, north], [-north, east]])

    def aligned(self, shape: Shape) -> Shape:  # x lies along the bearing
        return shapely.transform(shape, self.from_plane)

    def from_plane(self, points: Floats) -> Floats:
        return points @ self._axes.T

    def to_plane(self, points: Any) -> Floats:
        return np.asarray(points, float) @ self._axes


def main_bearings(shape: Shape, count: int) -> list[float]:
    """Returns the bearings of the longest sides of the convex hull, from 0° to 180°."""
    sides = np.diff(shapely.get_coordinates(shape.convex_hull), axis=0)
    longest = sides[np.argsort(-np.hypot(*sides.T))[:count]]
    return [math.degrees(math.atan2(east, north)) % 180 for east, north in longest]


def edges_of(shape: Shape) -> Floats:
    """Returns one row for each edge: the x and y of its start, and then of its end."""
    points, rings = shapely.get_coordinates(shapely.get_rings(polygons(shape)), return_index=True)
    return np.hstack([points[:-1], points[1:]])[rings[:-1] == rings[1:]]


class Slicer:
    """Cuts polygons along a heading, a hundred times faster than an intersection does."""

    def __init__(self, shape: Shape, heading: Heading) -> None:
        ends = heading.from_plane(edges_of(shape).reshape(-1, 2))
        self._x0, self._y0, self._x1, self._y1 = ends.reshape(-1, 4).T.copy()

    def spans(self, across: float, within: Span = (-math.inf, math.inf)) -> list[Span]:
        cut = np.flatnonzero((self._y0 > across) != (self._y1 > across))
        x0, y0, x1, y1 = self._x0[cut], self._y0[cut], self._x1[cut], self._y1[cut]
        along = np.sort(x0 + (across - y0) * (x1 - x0) / (y1 - y0)).clip(*within).tolist()
        return [
            (low, high) for low, high in zip(along[::2], along[1::2], strict=True) if low < high
        ]


def joined(spans: list[Span], within_m: float) -> list[Span]:
    found: list[Span] = []
    for low, high in sorted(spans):
        if found and low <= found[-1][1] + within_m:
            found[-1] = found[-1][0], max(high, found[-1][1])
        else:
            found.append((low, high))
    return found
