"""An area to survey, from a polygon in any CRS."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import accumulate

import numpy as np
import shapely
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from ..errors import InputError
from ..kernel import Floats
from ..navigation.datum_shift import DEGREES as DEGREES
from ..navigation.datum_shift import PLAIN_GPS_M, PositionDatums, installed_transformer, place_of
from ..navigation.projection import REACH_M, WGS84
from .shapes import NOTHING, Shape, edges_of, merged, polygons

NEAR_180 = 170.0
_PACIFIC = "EPSG:3832"  # a Mercator that is cut in the Atlantic
MOST_AREAS, _MOST_CORNERS = 1000, 500_000
_MOST_CROSSINGS = 10_000
_STRAIGHT_M = 100.0  # an edge about this long is straight to a few millimetres in any CRS


@dataclass(frozen=True)
class Area:
    name: str
    shape: Shape  # longitude and latitude; across the antimeridian, longitudes run past 180
    repair: str = ""  # a warning, if the polygon was repaired or holds an island
    keep_out: Shape = NOTHING  # exclusion fences and islands, which may also lie beside the area
    is_fence: bool = False
    fence: Shape = NOTHING  # if there is one, the vehicle must stay within it
    is_island: bool | None = None  # None means that it is an island if it lies inside another
    neighbours: tuple[Shape, ...] = field(default=(), compare=False)  # all the water of its file
    crs: str = field(default="", compare=False)  # of its file; empty if it was drawn on the map

    @cached_property
    def area_m2(self) -> float:  # on the ellipsoid
        rings_m2 = (
            [abs(WGS84.polygon_area_perimeter(*ring.xy)[0]) for ring in shapely.get_rings(part)]
            for part in polygons(self.shape)
        )
        return float(sum(shore - sum(islands) for shore, *islands in rings_m2))

    def shape_in(self, crs: str) -> Shape:
        """The shape is empty if it lies outside the valid range of the CRS."""
        return reprojected(self.shape, DEGREES, crs)


def make_area(name: str, shape: Shape, crs: str = DEGREES) -> Area:
    """Repairs an invalid polygon where possible, and otherwise raises InputError."""
    shape = shapely.MultiPolygon(polygons(shapely.force_2d(shape)))
    corners = shapely.get_coordinates(shape)
    if len(corners) > _MOST_CORNERS:
        raise InputError(f"{name} has over {_MOST_CORNERS:,} corners. Simplify it.")
    if not len(corners):
        raise InputError(f"{name} holds no polygon.")
    try:
        places = transformed(corners, crs, DEGREES)
    except ProjError:
        raise InputError(f"{name} has a CRS that is not tied to the Earth. Assign one.") from None
    if not (np.abs(places) <= (360, 90)).all():
        raise InputError(f"{name} lies off the Earth. Check its CRS and the order of its axes.")
    if CRS(crs).is_geographic and np.ptp(places[:, 0]) > 180:
        shape = shapely.transform(shape, _eastward)
    reach_m = WGS84.inv(*np.broadcast_to(places[0], places.shape).T, *places.T)[2].max()
    if reach_m > REACH_M:
        raise InputError(f"{name} is over {REACH_M / 1000:g} km across. Check its CRS.")
    repair, islands = "", NOTHING
    if not shape.is_valid:
        if _crosses_itself_too_often(shape):
            raise InputError(
                f"{name} crosses itself over {_MOST_CROSSINGS:,} times. Draw it again."
            )
        # An island drawn across the shore becomes a bay, which an overshoot would enter.
        islands = merged(_inside(ring) for part in polygons(shape) for ring in part.interiors)
        fault = shapely.is_valid_reason(shape).partition("[")[0].lower()
        repair, shape = (
            f"{name} was invalid ({fault}) and was repaired. Check it.",
            _repaired(shape),
        )
    if shape.is_empty or reach_m == 0:
        raise InputError(f"{name} encloses nothing. It needs three corners that are not in a line.")
    units_per_m = math.dist(shape.bounds[:2], shape.bounds[2:]) / reach_m  # roughly
    if shape.length > _MOST_CORNERS * _STRAIGHT_M * units_per_m:
        raise InputError(f"{name} has a very long outline. Check the order of its corners.")
    shape = shape.segmentize(_STRAIGHT_M * units_per_m)
    keep_out = reprojected(merged([islands - shape]), crs, DEGREES)
    return Area(name, reprojected(shape, crs, DEGREES), repair, keep_out)


def to_survey(areas: Sequence[Area]) -> list[Area]:
    """Leaves out islands and fences, unless there is no other area."""
    unfenced = [area for area in areas if not area.is_fence] or list(areas)
    return [area for area in unfenced if not area.is_island] or unfenced


def check_outlines(
    areas: Sequence[Area], datums: PositionDatums, tolerance_m: float | None
) -> None:
    """Raises DatumShiftError. An outline need not be placed better than a plain GPS can."""
    datums = replace(datums, error_m=max(datums.error_m, PLAIN_GPS_M))
    for crs, area in {each.crs: each for each in areas if each.crs}.items():
        datums.check(area.name, crs, place_of(DEGREES, *area.shape.bounds[:2]), tolerance_m)


@lru_cache(maxsize=16)
def transformer(source: str, target: str) -> Transformer:
    return installed_transformer(source, target)


def transformed(points: Floats, source: str, target: str) -> Floats:
    return np.column_stack(transformer(source, target).transform(*points.T))


def reprojected(shape: Shape, source: str, target: str) -> Shape:
    def move(points: Floats) -> Floats:
        moved = transformed(points, source, target)
        across_180 = target == DEGREES and len(moved) and np.ptp(moved[:, 0]) > 180
        return _eastward(moved) if across_180 else moved

    moved = shapely.transform(shape, move)
    if not np.isfinite(shapely.get_coordinates(moved)).all():
        return NOTHING
    return moved if moved.is_valid else _repaired(moved)  # rings that touched may now cross


def for_a_map(shapes: Sequence[Shape]) -> tuple[str, list[Shape]]:
    """Returns a CRS that keeps the shapes whole at the antimeridian, and the shapes in it."""
    longitudes = shapely.get_coordinates(list(shapes))[:, 0]
    if not len(longitudes) or (longitudes.max() <= 180 and np.ptp(longitudes) <= 2 * NEAR_180):
        return DEGREES, list(shapes)
    move = partial(transformed, source=DEGREES, target=_PACIFIC)
    return _PACIFIC, [shapely.transform(shape, move) for shape in shapes]


def _eastward(places: Floats) -> Floats:
    return np.column_stack([places[:, 0] % 360, places[:, 1]])


def _crosses_itself_too_often(shape: Shape) -> bool:
    """The crossings can grow as the square of the corners, and each is slow to repair."""
    edges = shapely.linestrings(edges_of(shape).reshape(-1, 2, 2))
    tree, step = shapely.STRtree(edges), 20
    found = (tree.query(edges[at : at + step], "crosses").size for at in range(0, len(edges), step))
    return any(total > 4 * _MOST_CROSSINGS for total in accumulate(found))  # a pair, each way


def _repaired(shape: Shape) -> Shape:
    """Repairs each ring separately, so that islands stay land and overlapping parts merge.

    A part that lies wholly within another is an island whose ring was written the wrong way.
    """
    parts = [_inside(p.exterior) - merged(map(_inside, p.interiors)) for p in polygons(shape)]
    _, inner = shapely.STRtree(parts).query(np.array(parts, object), "contains_properly")
    return merged([merged(parts) - merged(parts[n] for n in set(inner))])


def _inside(ring: Shape) -> Shape:
    return merged(polygons(shapely.make_valid(shapely.Polygon(ring))))


class Plane:
    """A local projection in metres, centred on the areas and aligned with true north."""

    def __init__(self, areas: Sequence[Area]) -> None:
        corners = shapely.get_coordinates([area.shape.envelope for area in areas])
        corners[:, 0] = np.unwrap(corners[:, 0], period=360)
        low, high = corners.min(axis=0), corners.max(axis=0)
        if WGS84.inv(*low, *high)[2] > 2 * REACH_M:
            raise InputError("The areas lie too far apart for one mission. Choose one of them.")
        longitude, latitude = (low + high) / 2
        longitude = (longitude + 180) % 360 - 180
        self.crs = f"+proj=tmerc +lat_0={latitude:.6f} +lon_0={longitude:.6f} +datum=WGS84"

    def point(self, latitude: float, longitude: float) -> Floats:
        return np.array(transformer(DEGREES, self.crs).transform(longitude, latitude))

    def degrees(self, points: Floats) -> Floats:
        """Returns longitudes and latitudes, in that order."""
        return transformed(points, self.crs, DEGREES)
