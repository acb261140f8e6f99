"""Georeferences points that the vehicle has already put in a world frame.

PROJ places the middle of the cloud, and the rest follows by the grid's axes there. Over a cloud
2 km across, that is within a centimetre of projecting every point.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from pyproj import Transformer

from ..events import GeodeticPosition
from ..kernel import Bytes, Floats, kernel
from ..navigation.frames import Frame, probes
from ..navigation.projection import REACH_M, WGS84, MapProjection
from ..sensors import PointStatus, Scan

_EARTH_RADIUS_M = 6_371_000.0
_NED_TO_ENU = np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, -1]])
_FEW_POINTS = 5

Correction = Callable[[GeodeticPosition, float, float], tuple[float, float]]


@dataclass(frozen=True)
class Tangent:
    """A world frame near one of its points."""

    place: GeodeticPosition
    to_enu: Floats
    curvature: float = 0.0  # a level surface falls this × distance² below the frame's plane


def local_tangent(
    centre: Floats, frame: Frame, origin: GeodeticPosition, correction: Correction | None
) -> Tangent | None:
    """A local frame is flat: its z is height. With no `correction`, its metres are true."""
    to_enu = _NED_TO_ENU if frame is Frame.NED else np.eye(3)
    east, north, up = to_enu @ centre
    if math.hypot(east, north, up) > REACH_M:
        return None
    if correction:
        east, north = np.add((east, north), correction(origin, east, north))
    bearing = math.degrees(math.atan2(east, north))
    longitude, latitude, back = WGS84.fwd(
        origin.longitude, origin.latitude, bearing, math.hypot(east, north)
    )
    turn = math.radians(back + 180 - bearing)  # meridians converge on the way
    cos, sin = math.cos(turn), math.sin(turn)
    turned = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    return Tangent(GeodeticPosition(latitude, longitude, origin.altitude_m + up), turned @ to_enu)


def earth_tangent(centre: Floats) -> Tangent:
    """The altitude of the result is above the ellipsoid."""
    longitude, latitude, height = _ecef_to_geodetic().transform(*centre.tolist())
    lam, phi = math.radians(longitude), math.radians(latitude)
    east = np.array([-math.sin(lam), math.cos(lam), 0])
    up = np.array([math.cos(phi) * math.cos(lam), math.cos(phi) * math.sin(lam), math.sin(phi)])
    onto_ellipsoid = _EARTH_RADIUS_M / (_EARTH_RADIUS_M + height)
    to_enu = np.array([east * onto_ellipsoid, np.cross(up, east) * onto_ellipsoid, up])
    return Tangent(GeodeticPosition(latitude, longitude, height), to_enu, 0.5 / _EARTH_RADIUS_M)


@cache
def _ecef_to_geodetic() -> Transformer:
    return Transformer.from_crs("EPSG:4978", "EPSG:4979", always_xy=True)


class CloudCentre:
    """Finds the middle of each cloud, and marks points that lie wildly far from it."""

    def __init__(self) -> None:
        self._previous = np.full(3, np.inf)

    def find(self, scan: Scan, reach_m: float) -> Floats:
        some = probes(scan.xyz[scan.statuses == PointStatus.KEPT])
        centre: Floats = np.median(some, axis=0)
        if len(some) < _FEW_POINTS:  # too few to outvote a wild one: go by the message before
            _mark_far(scan.xyz, scan.statuses, self._previous, reach_m)
        else:
            usual_m = np.quantile(np.linalg.norm(some - centre, axis=1), 0.75, method="lower")
            _mark_far(scan.xyz, scan.statuses, centre, min(max(reach_m, 5 * usual_m), REACH_M))
        self._previous = centre
        return centre


def place(
    scan: Scan, centre: Floats, tangent: Tangent | None, projection: MapProjection, shift_m: float
) -> Floats | None:
    """Returns the points in the grid, or None if the cloud is out of the survey's reach."""
    if tangent is None or (xy := projection.locate(tangent.place)) is None:
        return None
    to_grid = tangent.to_enu.copy()
    to_grid[:2] = projection.axes(tangent.place, xy) @ to_grid[:2]
    at = np.array([*xy, tangent.place.altitude_m + shift_m])
    return _place(scan.xyz, scan.statuses, centre, to_grid, at, tangent.curvature)


def place_locally(scan: Scan, centre: Floats, frame: Frame, shift_m: float) -> Floats | None:
    """Does the same as `place`, where the grid is the vehicle's own local frame."""
    if frame is Frame.ECEF or np.linalg.norm(centre) > REACH_M:
        return None
    to_enu = _NED_TO_ENU if frame is Frame.NED else np.eye(3)
    at = to_enu @ centre + (0, 0, shift_m)
    return _place(scan.xyz, scan.statuses, centre, to_enu, at, 0.0)


@kernel
def _mark_far(xyz: Floats, statuses: Bytes, centre: Floats, reach_m: float) -> None:
    for point in range(len(xyz)):
        x, y, z = xyz[point, 0] - centre[0], xyz[point, 1] - centre[1], xyz[point, 2] - centre[2]
        if statuses[point] == PointStatus.KEPT.value and x * x + y * y + z * z > reach_m * reach_m:
            statuses[point] = PointStatus.WILD.value


@kernel
def _place(
    xyz: Floats, statuses: Bytes, centre: Floats, to_grid: Floats, at: Floats, curvature: float
) -> Floats:
    placed = np.full((len(xyz), 3), np.nan)
    for point in range(len(xyz)):
        if statuses[point] != PointStatus.KEPT.value:
            continue
        x, y, z = xyz[point, 0] - centre[0], xyz[point, 1] - centre[1], xyz[point, 2] - centre[2]
        for axis in range(3):
            row = to_grid[axis]
            placed[point, axis] = at[axis] + row[0] * x + row[1] * y + row[2] * z
        placed[point, 2] += curvature * (
            (placed[point, 0] - at[0]) ** 2 + (placed[point, 1] - at[1]) ** 2
        )
    return placed
