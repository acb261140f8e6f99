"""Places the beams of a scan that is in the sensor's own frame, and bends them as sound bends."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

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
    batch_xyz: Floats | None = None  # of all the scans that were placed with it; `xyz` is a part


class BeamPlacer:
    def __init__(self, settings: SettingsInForce) -> None:
        self.refraction = Refraction(settings, casts) if (casts := casts_of(settings)) else None
        self._settings, self._arrays = settings, SonarArrays(settings)

    def place(
        self, scans: Sequence[PosedScan], knots: Sequence[Floats], speed_percent: float
    ) -> list[Beams]:
        """`speed_percent` is an adjustment's correction of the sound speed."""
        ends = list(accumulate((len(each.timed.scan.xyz) for each in scans), initial=0))
        whole, placed = np.empty((ends[-1], 3)), []
        for posed, own, (start, end) in zip(scans, knots, pairwise(ends), strict=True):
            xyz = whole[start:end]
            placed.append(Beams(xyz, own, self._fill(xyz, posed, own, speed_percent), whole))
        return placed

    def _fill(self, xyz: Floats, posed: PosedScan, knots: Floats, speed_percent: float) -> Floats:
        """Returns the beams' origins, if they are needed."""
        timed, scan, axes, settings = posed.timed, posed.timed.scan, posed.axes, self._settings
        refraction = (
            self.refraction if self.refraction and travels_as_sound(scan, settings) else None
        )
        edge_deg = settings.beam_edge_deg
        if scan.is_swath:
            origins = self._arrays.place(timed, knots, axes, xyz)
        else:
            sensor_points.place(timed, knots, xyz)
            is_bent = edge_deg or refraction or speed_percent
            origins = sensor_points.origins(timed, knots) if is_bent else NO_ORIGINS
        if edge_deg:
            sensor_points.lower(xyz, origins, math.radians(edge_deg))
        if refraction:
            time_s = timed.ground_s + posed.utc_ahead_s
            scale = math.hypot(*axes[0].tolist())
            refraction.correct(scan, xyz, origins, posed.water_m, time_s, scale)
        if speed_percent:
            refract(xyz, origins, speed_percent / 100)
        return sensor_points.origins(timed, knots) if settings.is_volume else NO_ORIGINS
