"""The missions that a scene comes with."""

import math
from collections.abc import Sequence
from dataclasses import astuple
from itertools import pairwise

import numpy as np

from ...errors import SettingError
from ...events import Triple
from ...survey.missions.mission import MOST_ITEMS, AltitudeFrame, Command, Mission, MissionItem
from ..scenes import Box, Scene
from .kinds import VehicleKind

_OVERLAP = 0.3
_SINGLE_BEAM_SPACING_M = 4.0
_FOLLOWING_CLEARANCES = 2  # how far apart the waypoints are that follow the ground


def usual_spacing_m(scene: Scene, kind: VehicleKind, area: Box, swath_deg: float) -> float:
    """Returns the spacing that overlaps by 30 % in all but the shallowest tenth of the area."""
    if not swath_deg:
        return _SINGLE_BEAM_SPACING_M
    distance_m = kind.clearance_m
    if kind.floats:
        east, north = np.meshgrid(np.linspace(*area[::2], 12), np.linspace(*area[1::2], 12))
        depths = -scene.heights(east.ravel(), north.ravel())
        distance_m = float(np.quantile(depths[depths > 0], 0.1)) if np.any(depths > 0) else 0.0
    swath_m = 2 * distance_m * math.tan(math.radians(min(swath_deg, 120) / 2))
    return max(swath_m * (1 - _OVERLAP), 1.0)


def line_waypoints(
    scene: Scene, kind: VehicleKind, area: Box, spacing_m: float, double: bool
) -> list[Triple]:
    """The lines run north and south from the south-west. A double grid adds lines across."""
    west, south, east, north = area
    corners = _zigzag(west, east, (south, north), spacing_m)
    if double:
        first, last = (south, north) if corners[-1][1] == south else (north, south)
        across = _zigzag(first, last, (east, west), spacing_m)
        corners += [(x, y) for y, x in across]
    if kind.floats:
        return [(x, y, kind.rest_m) for x, y in corners]
    step_m = _FOLLOWING_CLEARANCES * kind.clearance_m
    counts = [max(math.ceil(math.dist(a, b) / step_m), 1) for a, b in pairwise(corners)]
    _check_size(sum(counts))
    lines = [
        np.linspace(a, b, n + 1)[1:] for (a, b), n in zip(pairwise(corners), counts, strict=True)
    ]
    places = np.vstack([corners[0], *lines])
    ground = scene.heights(*places.T)
    if scene.has_water:
        flies = kind.name == "copter"
        ground = np.fmax(ground, 0) if flies else np.fmin(ground, -kind.clearance_m - 0.5)
    ups = np.where(np.isnan(ground), np.fmax.reduce(ground, initial=0), ground) + kind.clearance_m
    return [(x, y, up) for (x, y), up in zip(places.tolist(), ups.tolist(), strict=True)]


def mission_through(scene: Scene, points: Sequence[Triple], endless: bool) -> Mission:
    """An endless mission returns along its own track, which is known to be clear."""
    if endless:
        points = [*points, *points[-2:0:-1]]
    places = (astuple(scene.site.place(*point)) for point in points)
    items = [MissionItem(Command.WAYPOINT, AltitudeFrame.SEA_LEVEL, (0.0,) * 4, *n) for n in places]
    if endless:
        items.append(MissionItem(Command.JUMP, AltitudeFrame.NONE, (1.0, -1.0, 0.0, 0.0)))
    return Mission(None, tuple(items))


def _zigzag(
    first: float, last: float, ends: tuple[float, float], spacing_m: float
) -> list[tuple[float, float]]:
    """The lines are centred between `first` and `last`."""
    count = math.floor(abs(last - first) / spacing_m + 1e-9) + 1
    _check_size(2 * count)
    step_m = math.copysign(spacing_m, last - first)
    start = (first + last - step_m * (count - 1)) / 2
    return [
        (start + line * step_m, end)
        for line in range(count)
        for end in (ends[::-1] if line % 2 else ends)
    ]


def _check_size(waypoints: int) -> None:
    if waypoints > MOST_ITEMS // 4:
        raise SettingError(
            "There are too many survey lines. Increase Line spacing (--spacing), or reduce Extent "
            "(--extent)."
        )
