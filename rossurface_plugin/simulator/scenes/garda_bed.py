"""An invented bed for the south of Lake Garda. It is not survey data.

Metres east and north count from its south-west corner.
"""

from collections.abc import Sequence

import numpy as np

from ...events import Triple
from ...kernel import Floats
from .ground import Relief
from .relief import Roughness, bump, rise, scatter

_RELIEF, _ROCK = Roughness(2, 8, 420, 18), Roughness(3, 2, 4, 12)
_CREST = Roughness(4, 14, 60, 4)
_POCKMARKS = scatter(14, 1) * (600, 1300, 9, 1.2) + (1750, 350, 7, 0.8)  # and radius, depth
_RIMMED_POCKMARKS = ((205, 385, 5.0), (262, 500, 6.5), (478, 330, 4.5))
_PIN_RADIUS_M = 70.0


def moraine_east(north: Floats) -> Floats:
    return 800 + 0.12 * north + 45 * np.sin(north / 260)


def lake(pins: Sequence[Triple]) -> Relief:
    """Returns the bed, bent gently so that it passes through each of the pins."""
    east, north, up = np.array(pins).T

    def pulls(at_east: Floats, at_north: Floats) -> Floats:
        distances = np.hypot(at_east[:, None] - east, at_north[:, None] - north) / _PIN_RADIUS_M
        return (1 + distances) * np.exp(-distances)

    weights = np.linalg.solve(pulls(east, north), up - _basin(east, north))
    return lambda east, north: _basin(east, north) + (pulls(east, north) * weights).sum(1)


def _basin(east: Floats, north: Floats) -> Floats:
    offshore = east + 70 * np.sin(north / 330)
    up = -10 - 6.5 * rise(offshore - 370, 620) - 55.3 * rise(offshore - 1420, 1250)
    # A moraine ridge, an old channel and a rock shoal.
    up += 14 * bump(east - moraine_east(north) - 250, (north - 1150) * 0.16, 62)
    up -= (
        4.5
        * rise(1500 - east, 600)
        * bump(north - 820 - 0.2 * east - 60 * np.sin(east / 170), 0.0, 32)
    )
    shoal = bump(east - 560, north - 1560, 75)
    up += 9.6 * shoal
    # A slump on the slope: its scar, and the lobe below.
    up -= 5 * bump(bump(east - 1380, north - 520, 130) - 1, 0.0, 0.55) - 0.18
    up += 3.5 * bump((east - 1620) * 0.7, north - 500, 95)
    # Sand ripples in the shallows, and pockmarks in the mud.
    up += 0.05 * rise(170 - east, 120) * np.sin(east * 1.7 + 2 * np.sin(north / 9))
    if east.max(initial=0) > 1650:
        for mark_east, mark_north, radius_m, depth_m in _POCKMARKS:
            up -= depth_m * bump(east - mark_east, north - mark_north, radius_m)
    return up + 0.018 * _RELIEF(east, north)


def with_difficult_ground(bed: Relief) -> Relief:
    return lambda east, north: bed(east, north) + _difficult_ground(east, north)


def _difficult_ground(east: Floats, north: Floats) -> Floats:
    # A ridge north of the wreck, with a gully through it and a channel by its end.
    ridge = bump(north - 412 - 4 * np.sin(east / 23), 0.0, 10) * rise(105 - abs(east - 250), 30)
    ridge *= 1 - 0.85 * bump(east - 290 - 0.3 * (north - 412), 0.0, 4)
    channel = bump(east - 182 - 6 * np.sin(north / 14), 0.0, 6) * rise(55 - abs(north - 425), 40)
    up = ridge * (1 - channel) * (3.5 + 0.06 * _CREST(east, north)) - 1.3 * channel
    # A scarp, with the car below it.
    beyond = east - 398 - 7 * np.sin(north / 16)
    up -= 2.6 * rise(beyond, 3.5) * rise(470 - east, 60) * rise(75 - abs(north - 262), 50)
    pinnacle = bump(east - 352, north - 322, 6.5)
    up += 5.5 * pinnacle
    sand = rise(75 - np.hypot(east - 520, north - 490), 30) * rise(
        np.hypot(east - 485, north - 415) - 16, 12
    )
    up += 0.4 * sand * np.sin((0.9 * east + 0.436 * north) * 2 * np.pi / 14 + np.sin(north / 21))
    for mark_east, mark_north, radius_m in _RIMMED_POCKMARKS:
        away = np.hypot(east - mark_east, north - mark_north) / radius_m
        up += 0.45 * bump(away - 1.25, 0.0, 0.35) - 1.5 * bump(away, 0.0, 0.8)
    return up + 0.25 * np.minimum(1.5 * (ridge + pinnacle), 1) * _ROCK(east, north)
