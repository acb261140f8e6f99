"""The projected CRS of the surface, and true east and north within it."""

import math
from typing import Any

import numpy as np
from pyproj import CRS, Geod

from ..events import GeodeticPosition
from ..kernel import Floats, kernel
from .datum_shift import DEGREES, installed_transformer
from .many_points import TOLERANCE_M, transformed

WGS84 = Geod(ellps="WGS84")
_LONGEST_DEGREE_M = 111_700.0  # of latitude, at the poles
_MARGIN_DEG = 3.0  # grids are often used a little beyond their zone
REACH_M = 200_000.0  # from the first fix; anything farther is no part of this survey
_AXES_HOLD_M = 50.0  # grid north turns by under 0.002° in this distance, up to 75° of latitude
_PROBES = 1000

LOCAL_ZERO = GeodeticPosition(0.0, 0.0, 0.0)  # replaces home without GPS; only its altitude is used
_UNPINNED = (
    'ENGCRS["Local zero (not georeferenced)",EDATUM["Local zero"],CS[Cartesian,2],'
    'AXIS["easting (X)",east],AXIS["northing (Y)",north],LENGTHUNIT["metre",1]]'
)
_AZIMUTH_DEG = 45.0  # any will do but 0 and 90, which some readers of this projection refuse


def utm_zone(place: GeodeticPosition) -> CRS:
    if not -80 <= place.latitude <= 84:
        return CRS.from_epsg(5041 if place.latitude > 0 else 5042)  # polar stereographic
    zone = int((place.longitude + 180) // 6) % 60 + 1
    return CRS.from_epsg((32600 if place.latitude >= 0 else 32700) + zone)


def distance_m(a: GeodeticPosition, b: GeodeticPosition) -> float:
    level_m = WGS84.inv(a.longitude, a.latitude, b.longitude, b.latitude)[2]
    return math.hypot(level_m, b.altitude_m - a.altitude_m)


def distance_at_most_m(a: GeodeticPosition, b: GeodeticPosition) -> float:
    """Is never less than `distance_m`, and much quicker."""
    degrees = math.hypot(b.latitude - a.latitude, b.longitude - a.longitude)
    return math.hypot(degrees * _LONGEST_DEGREE_M, b.altitude_m - a.altitude_m)


class MapProjection:
    """Projects into the given CRS, or else into the UTM zone of the first position.

    Until `is_held` is set, a far position restarts it, so a stale fix cannot anchor a survey.
    """

    def __init__(self, crs: str | None = None) -> None:
        self.is_held, self.is_georeferenced = False, True
        self.starts = 0
        self.first_place: GeodeticPosition | None = None
        self.crs = self._typed_crs = CRS(crs) if crs else None
        self._start = self._axes_at = (math.inf, math.inf)
        self._axes = np.eye(2)
        self._project: Any = None  # from longitude and latitude

    @property
    def scale(self) -> float:
        """Grid metres per ground metre at the latest position."""
        return math.sqrt(abs(np.linalg.det(self._axes)))

    def locate(self, place: GeodeticPosition) -> tuple[float, float] | None:
        """Returns x and y, or None for a place beyond the survey's reach."""
        if self.starts:
            xy = self._project(place.longitude, place.latitude)
            if math.dist(xy, self._start) <= REACH_M:
                return xy
        if self.is_held:
            return None
        self.crs, self.starts = self._typed_crs or utm_zone(place), self.starts + 1
        self._project = installed_transformer(DEGREES, self.crs).transform
        self.first_place = place
        self._start = self._project(place.longitude, place.latitude)
        self._axes_at = (math.inf, math.inf)
        return self._start if math.isfinite(sum(self._start)) else None

    def locate_all(self, longitudes: Floats, latitudes: Floats, columns: int = 2) -> Floats:
        """Returns rows of x and y, with NaN beyond the reach. Further columns are left unset.

        The median of some of the points starts the grid.
        """
        step = 1 + len(latitudes) // _PROBES
        middle = step * np.argsort(latitudes[::step])[len(latitudes[::step]) // 2]
        place = GeodeticPosition(float(latitudes[middle]), float(longitudes[middle]), 0.0)
        if start := self.locate(place):
            self.axes(place, start)
        x, y = transformed(self._project, longitudes, latitudes, TOLERANCE_M)
        return _within_reach(x, y, *self._start, columns)

    def axes(self, place: GeodeticPosition, xy: tuple[float, float]) -> Floats:
        """Returns the matrix from metres true east and north to grid x and y, near `place`."""
        if math.dist(xy, self._axes_at) > _AXES_HOLD_M:
            starts = [place.longitude] * 2, [place.latitude] * 2
            longitudes, latitudes, _ = WGS84.fwd(*starts, [90.0, 0.0], [1.0, 1.0])
            ends = np.array(self._project(longitudes, latitudes))
            self._axes, self._axes_at = ends - np.array(xy)[:, None], xy
        return self._axes


@kernel
def _within_reach(x: Floats, y: Floats, start_x: float, start_y: float, columns: int) -> Floats:
    rows = np.empty((len(x), columns))
    for at in range(len(x)):
        is_near = (x[at] - start_x) ** 2 + (y[at] - start_y) ** 2 <= REACH_M**2
        # Rounded, so that a point on a cell's edge in this CRS comes back to that edge.
        rows[at, 0] = np.rint(x[at] * 1e6) / 1e6 if is_near else np.nan
        rows[at, 1] = np.rint(y[at] * 1e6) / 1e6 if is_near else np.nan
    return rows


class LocalProjection(MapProjection):
    """The grid of a survey without GPS, in metres east and north of the vehicle's local zero.

    A pin only gives the grid a CRS and moves no point, so it can be changed at any time.
    """

    def __init__(self, pin: tuple[float, ...] | None) -> None:
        super().__init__()
        self.pin(pin)

    def pin(self, pin: tuple[float, ...] | None) -> None:
        """`pin` is the zero's latitude and longitude, and the bearing of the vehicle's north."""
        self.is_georeferenced = pin is not None
        if pin is None:
            self.crs = CRS(_UNPINNED)
            return
        latitude, longitude, heading_deg = pin
        centre = {"lat_0": latitude, "k": 1, "datum": "WGS84"}
        if heading_deg % 360:
            turn_deg = math.remainder(_AZIMUTH_DEG - heading_deg, 360)
            crs = CRS(proj="omerc", lonc=longitude, alpha=_AZIMUTH_DEG, gamma=turn_deg, **centre)
        else:
            crs = CRS(proj="tmerc", lon_0=longitude, **centre)
        name = f"Local zero at {latitude:.7f}, {longitude:.7f}, turned {heading_deg:g} degrees"
        self.crs = CRS.from_json_dict(crs.to_json_dict() | {"name": name})


def is_meant_for(crs: CRS, longitude: float, latitude: float) -> bool:
    if (area := crs.area_of_use) is None:
        return True
    width = (area.east - area.west) % 360 or 360
    is_abreast = area.south - _MARGIN_DEG <= latitude <= area.north + _MARGIN_DEG
    return is_abreast and (longitude - area.west + _MARGIN_DEG) % 360 <= width + 2 * _MARGIN_DEG
