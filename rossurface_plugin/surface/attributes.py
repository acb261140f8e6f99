"""What may be known of soundings beside their place."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernel import Floats

UNCERTAINTY = np.dtype(
    [
        ("random", "f4"),  # the vertical variance that averages away, in m²
        ("systematic", "f4"),  # the vertical variance that a pass's soundings share
        ("horizontal", "f4"),  # the variance along one axis
        ("down", "f4"),  # how far below the sensor the sounding lies, in metres
    ]
)
Records = NDArray[Any]


class SoundingAttributes(NamedTuple):
    """Each array has one entry a point, or is empty where nothing is known."""

    time_s: float = math.nan  # of the whole message
    uncertainties: Records = np.zeros(0, UNCERTAINTY)
    intensities_db: NDArray[np.float32] = np.zeros(0, np.float32)  # NaN for a point with none
    times_s: Floats = np.zeros(0)  # in place of `time_s`, for the rows of a table

    def part(self, rows: Any) -> "SoundingAttributes":
        arrays: list[Any] = [each[rows] if len(each) else each for each in self[1:]]
        return SoundingAttributes(self.time_s, *arrays)


NO_ATTRIBUTES = SoundingAttributes()
