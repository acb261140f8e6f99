"""The kinds of bed, and the backscatter strength of each by angle of incidence."""

from enum import IntEnum

import numpy as np

from ...kernel import Floats, Integers


class Bottom(IntEnum):
    MUD = 0
    SAND = 1
    GRAVEL = 2
    HARD = 3  # rock, and whatever lies on the bed


# A mirror-like peak at normal incidence and its width, over a floor that follows Lambert's law.
# Smooth mud has the sharpest peak and the lowest floor.
_PEAK_DB = np.array([-15.0, -10.0, -11.0, -9.0])
_PEAK_WIDTH_RAD = np.radians([5.0, 8.0, 12.0, 18.0])
_FLOOR_DB = np.array([-31.0, -24.0, -17.0, -10.0])


def sediments(east: Floats, north: Floats) -> Integers:
    """Returns the kind of bed, in winding patches, some tens of metres across."""
    grain = np.sin(east / 17 + 1.3 * np.sin(north / 23)) + np.sin(
        north / 13 + 1.1 * np.sin(east / 29 + 2)
    )
    return np.digitize(grain, (-0.5, 1.0))


def strength_db(bottoms: Integers, incidences_rad: Floats) -> Floats:
    peak = np.exp(-0.5 * (incidences_rad / _PEAK_WIDTH_RAD[bottoms]) ** 2)
    floor = np.maximum(np.cos(incidences_rad), 0.05) ** 2
    return 10 * np.log10(
        10 ** (_PEAK_DB[bottoms] / 10) * peak + 10 ** (_FLOOR_DB[bottoms] / 10) * floor
    )
