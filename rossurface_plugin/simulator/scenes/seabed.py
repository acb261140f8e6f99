"""An invented bay, with a channel, a shoal, rocks and a wreck that the silt has rounded."""

import numpy as np

from ...events import GeodeticPosition
from ...kernel import Floats
from ..site import SceneFrame
from .ground import Ground
from .relief import bump
from .scene import Land, Scene

_ROCKS = (  # east, north, radius, height
    (-48.0, -16.0, 2.6, 1.7),
    (-41.0, -23.0, 1.8, 1.1),
    (-54.0, -25.0, 2.0, 1.3),
    (4.0, 28.0, 2.4, 1.5),
    (56.0, -14.0, 3.0, 1.9),
    (50.0, -21.0, 1.7, 1.0),
)


def seabed() -> Scene:
    site, land = SceneFrame(GeodeticPosition(45.4990, 10.6530, 65.0)), Land(Ground(_bed))
    return Scene("seabed", site, land, (-130, -75, 110, 75), (-66, -30, 66, 30), "boat")


def _bed(east: Floats, north: Floats) -> Floats:
    offshore = east + 112 + 9 * np.sin(north / 31) + 4 * np.sin(north / 13 + 1)
    up = -10.5 * np.tanh(offshore / 30) - 0.035 * offshore
    # An old river channel, winding across the bay.
    up -= 3.2 * bump(east - 24 - 13 * np.sin(north / 19), 0.0, 8.0)
    # A rocky shoal, and sand waves to its north.
    rock = 1 + 0.16 * np.sin(east * 0.83 + north * 0.31) * np.sin(north * 0.71 - east * 0.2)
    up += 4.2 * bump(east + 8, (north + 21) * 1.3, 12.0) * rock
    up += 0.4 * bump(east + 35, north - 22, 24.0) * np.sin(north * 0.75 + east * 0.35)
    # A wreck, 22 m long, with a wheelhouse.
    along = np.clip(0.6 * (east + 14) + 0.8 * (north - 6), -20, 20)
    across = np.clip(0.8 * (east + 14) - 0.6 * (north - 6), -8, 8)
    up += 2.0 * bump((along / 11) ** 3, (across / (3.3 - 0.07 * along)) ** 2, 1.0)
    up += 1.2 * bump(((along + 4) / 2.6) ** 2, (across / 1.7) ** 2, 1.0)
    for rock_east, rock_north, radius_m, height_m in _ROCKS:
        up += height_m * bump(east - rock_east, north - rock_north, radius_m)
    return up
