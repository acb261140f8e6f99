"""The width of the sensor's swath, and the line spacing that follows from it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import SettingError
from ..settings import PlanSettings


@dataclass(frozen=True)
class Swath:
    width_m: float
    spacing_m: float


def width_m(settings: PlanSettings, distance_m: Any) -> Any:
    """The angle limits the width in shallow water, and the range in deep. It accepts arrays."""
    by_angle = distance_m * math.tan(math.radians(settings.swath_angle_deg / 2))
    by_range = np.sqrt(np.maximum(settings.range_m**2 - np.square(distance_m), 0))
    return 2 * np.minimum(by_angle, by_range)


def spaced(settings: PlanSettings, spacing_m: float) -> Swath:
    return Swath(spacing_m / (1 - settings.overlap_percent / 100), spacing_m)


def design_swath(settings: PlanSettings) -> Swath:
    if settings.spacing_m:
        return spaced(settings, settings.spacing_m)
    if settings.range_m <= settings.distance:
        raise SettingError(
            f"A Range (--range) of {settings.range_m:g} m does not reach beyond the ground. "
            f"Increase it, or reduce Distance to ground (--distance) from {settings.distance:g} m."
        )
    width = float(width_m(settings, settings.distance))
    return Swath(width, width * (1 - settings.overlap_percent / 100))
