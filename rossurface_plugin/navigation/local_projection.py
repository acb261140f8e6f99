"""The grid of a survey without GPS: metres east and north of the vehicle's local zero.

A pin moves no point. It only gives the grid a CRS, so it can be set or corrected at any time.
"""

import math

from pyproj import CRS

from ..events import GeodeticPosition
from .projection import MapProjection

LOCAL_ZERO = GeodeticPosition(
    0.0, 0.0, 0.0
)  # it stands in for home, of which only the altitude is used

_UNPINNED = (
    'ENGCRS["Local zero (not georeferenced)",EDATUM["Local zero"],CS[Cartesian,2],'
    'AXIS["easting (X)",east],AXIS["northing (Y)",north],LENGTHUNIT["metre",1]]'
)
_AZIMUTH_DEG = 45.0  # any will do but 0 and 90, which some readers of this projection refuse


class LocalProjection(MapProjection):
    def __init__(self, pin: tuple[float, ...] | None) -> None:
        super().__init__()
        self.pin(pin)

    def pin(self, pin: tuple[float, ...] | None) -> None:
        """The zero's latitude and longitude, and the true bearing of the vehicle's north."""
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
