"""Relates the metres of an autopilot's local frame to true metres.

An autopilot treats the Earth as a sphere, so its local positions are up to 6.7 m a kilometre
off. A cloud that was georeferenced with such a position shares that error, but keeps its own scale.
"""

import math
from collections.abc import Callable

from pyproj import Geod

from ..events import Firmware, GeodeticPosition, LocalPosition, Position, Triple
from .projection import WGS84

EastNorth = tuple[float, float]
Degrees = tuple[float, float]  # longitude, latitude
EarthModel = Callable[[GeodeticPosition, float, float], Degrees]

_ARDUPILOT_M_PER_DEG = 111_318.845
_PX4_SPHERE = Geod(a=6_371_000, f=0)
_SAME_MOMENT_MS = 300
_FITS_M, _CLEARLY_M = 0.3, 0.05
_SENSOR_REACH_M = 300.0


def _on_ellipsoid(
    origin: GeodeticPosition, east: float, north: float, earth: Geod = WGS84
) -> Degrees:
    bearing = math.degrees(math.atan2(east, north))
    return earth.fwd(origin.longitude, origin.latitude, bearing, math.hypot(east, north))[:2]


def _as_px4(origin: GeodeticPosition, east: float, north: float) -> Degrees:
    return _on_ellipsoid(origin, east, north, _PX4_SPHERE)


def _as_ardupilot(origin: GeodeticPosition, east: float, north: float) -> Degrees:
    latitude = origin.latitude + north / _ARDUPILOT_M_PER_DEG
    scale = max(math.cos(math.radians(origin.latitude + latitude) / 2), 0.01)
    return origin.longitude + east / _ARDUPILOT_M_PER_DEG / scale, latitude


_MODELS: dict[Firmware, EarthModel] = {
    Firmware.OTHER: _on_ellipsoid,
    Firmware.ARDUPILOT: _as_ardupilot,
    Firmware.PX4: _as_px4,
}


def _local_enu(local: LocalPosition, position: Position) -> Triple:
    """Returns the local position, moved on to the time of the global one."""
    ahead_s = (position.boot_ms - local.boot_ms) / 1000
    moves = zip(local.ned, local.velocity_ned, strict=True)
    north, east, down = (at + speed * ahead_s for at, speed in moves)
    return east, north, -down


class LocalFrame:
    """Uses the firmware's Earth model, unless the local and global positions fit another better."""

    def __init__(self) -> None:
        self._local: LocalPosition | None = None
        self._global: Position | None = None
        self._pair: tuple[LocalPosition, Position] | None = None  # the last simultaneous pair

    def observe(self, event: LocalPosition | Position) -> None:
        if isinstance(event, LocalPosition):
            self._local = event
        else:
            self._global = event
        local, other = self._local, self._global
        if local and other and abs(local.boot_ms - other.boot_ms) <= _SAME_MOMENT_MS:
            self._pair = local, other

    def implied_origin(self) -> GeodeticPosition | None:
        """Returns the last global position minus the last local one, in true metres."""
        if self._pair is None:
            return None
        (east, north, up), place = _local_enu(*self._pair), self._pair[1].place
        bearing, turn = math.degrees(math.atan2(east, north)), 0.0
        for _ in range(2):  # meridians converge on the way
            longitude, latitude, onward = WGS84.fwd(
                place.longitude, place.latitude, bearing + 180 + turn, math.hypot(east, north)
            )
            turn += bearing - onward
        return GeodeticPosition(latitude, longitude, place.altitude_m - up)

    def correction(
        self, firmware: Firmware, origin: GeodeticPosition, east: float, north: float
    ) -> EastNorth:
        """Returns what to add to a cloud near this point to get true metres from the origin."""
        model = _MODELS[firmware]
        if self._pair:
            at, position = _local_enu(*self._pair)[:2], self._pair[1]
            place = position.place.longitude, position.place.latitude
            misses_m = {each: WGS84.inv(*each(origin, *at), *place)[2] for each in _MODELS.values()}
            best = min(misses_m, key=misses_m.__getitem__)
            if misses_m[best] < min(_FITS_M, misses_m[model] - _CLEARLY_M):
                model = best
            if math.dist(at, (east, north)) < _SENSOR_REACH_M:  # it was seen from the vehicle
                east, north = at
        if model is _on_ellipsoid:
            return 0.0, 0.0
        bearing, _, distance_m = WGS84.inv(
            origin.longitude, origin.latitude, *model(origin, east, north)
        )
        bearing = math.radians(bearing)
        return distance_m * math.sin(bearing) - east, distance_m * math.cos(bearing) - north
