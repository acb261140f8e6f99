"""Places the beams of a scan that is in the sensor's own frame, and bends them as sound bends."""

import math
from typing import NamedTuple

from ..kernel import Floats
from ..settings import SettingsInForce
from ..water import casts_of
from . import sensor_points
from .navigation_corrections import refract
from .refraction import Refraction, travels_as_sound
from .sensor_poses import PosedScan
from .sonar_arrays import SonarArrays
from .soundings import NO_ORIGINS


class Beams(NamedTuple):
    """The beams of one scan in the grid. Those that have no position are NaN."""

    xyz: Floats
    knots: Floats | None = None  # the sensor's transforms over the scan
    origins: Floats = NO_ORIGINS  # only a cave needs them


class BeamPlacer:
    def __init__(self, settings: SettingsInForce) -> None:
        self.refraction = Refraction(settings, casts) if (casts := casts_of(settings)) else None
        self._settings, self._arrays = settings, SonarArrays(settings)

    def place(self, posed: PosedScan, knots: Floats, speed_percent: float) -> Beams:
        """`speed_percent` is an adjustment's correction of the sound speed."""
        timed, scan, axes, settings = posed.timed, posed.timed.scan, posed.axes, self._settings
        refraction = (
            self.refraction if self.refraction and travels_as_sound(scan, settings) else None
        )
        edge_deg = settings.beam_edge_deg
        if scan.is_swath:
            xyz, origins = self._arrays.place(timed, knots, axes)
        else:
            xyz, is_bent = (
                sensor_points.place(timed, knots),
                edge_deg or refraction or speed_percent,
            )
            origins = sensor_points.origins(timed, knots) if is_bent else NO_ORIGINS
        if edge_deg:
            sensor_points.lower(xyz, origins, math.radians(edge_deg))
        if refraction:
            time_s = timed.ground_s + posed.utc_ahead_s
            scale = math.hypot(*axes[0].tolist())
            refraction.correct(scan, xyz, origins, posed.water_m, time_s, scale)
        if speed_percent:
            refract(xyz, origins, speed_percent / 100)
        if settings.is_volume:
            return Beams(xyz, knots, sensor_points.origins(timed, knots))
        return Beams(xyz, knots)
