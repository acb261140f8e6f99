"""The simulator's own flat frame: metres east, north and up from a zero on the Earth."""

import math
from dataclasses import dataclass

from pyproj import CRS, Geod

from ..events import GeodeticPosition

_EARTH = Geod(ellps="WGS84")


@dataclass(frozen=True)
class SceneFrame:
    """Distances and bearings from the zero are true, and up is height."""

    zero: GeodeticPosition

    @classmethod
    def with_point_at(
        cls, east: float, north: float, up: float, place: GeodeticPosition
    ) -> "SceneFrame":
        """Returns the frame in which this point lies at `place`."""
        zero = GeodeticPosition(place.latitude, place.longitude, place.altitude_m - up)
        for _ in range(4):  # meridians converge, so each guess is a little off
            found_east, found_north, _ = cls(zero).local(place)
            zero = cls(zero).place(found_east - east, found_north - north, 0.0)
        return cls(zero)

    @property
    def crs(self) -> CRS:
        return CRS(proj="aeqd", lat_0=self.zero.latitude, lon_0=self.zero.longitude, datum="WGS84")

    def place(self, east: float, north: float, up: float) -> GeodeticPosition:
        return self.place_and_turn(east, north, up)[0]

    def place_and_turn(
        self, east: float, north: float, up: float
    ) -> tuple[GeodeticPosition, float]:
        """Also returns the true bearing of the frame's north at that place, in radians."""
        zero, bearing = self.zero, math.degrees(math.atan2(east, north))
        longitude, latitude, back = _EARTH.fwd(
            zero.longitude, zero.latitude, bearing, math.hypot(east, north)
        )
        turn = math.radians(math.remainder(back + 180 - bearing, 360))
        return GeodeticPosition(latitude, longitude, zero.altitude_m + up), turn

    def local(self, place: GeodeticPosition) -> tuple[float, float, float]:
        zero = self.zero
        bearing, _, distance = _EARTH.inv(
            zero.longitude, zero.latitude, place.longitude, place.latitude
        )
        east, north = math.sin(math.radians(bearing)), math.cos(math.radians(bearing))
        return distance * east, distance * north, place.altitude_m - zero.altitude_m
