"""An echo sounder, a multibeam, a profiler, an imaging sonar and a sector-scanning sonar."""

import math

import numpy as np

from ...kernel import Floats
from . import messages
from .rig import Measurement, Rig, beams, ends
from .sound import SOUND_M_S, Sonar
from .water import LIVELY, MULTIBEAM, Disturbances

_HEAD_STEP_S = 0.012
_CHOPPY = Disturbances(
    noise_m=0.03, noise_share=0.002, bins=1200, dropouts=0.02, lone_bubbles=0.03, **LIVELY
)


class EchoSounder(Sonar):
    """Reports a Ping1D's cone of 25°, but measures along the axis only."""

    type, frame_id, swath_deg = "Range", "ping1d", 0.0

    def __init__(self, rig: Rig) -> None:
        levels = Disturbances(0.02, dropouts=0.01)
        super().__init__(rig, rig.scenario.down_mount_deg, (0.5, 100), levels)
        self._period_s = 1 / rig.scenario.sounder_rate_hz

    def measure(self, index: int, random: np.random.Generator) -> Measurement:
        ranges, truth = self._sound(self._now(index), np.zeros(1), random)
        fields = messages.single_range(ranges[0], math.radians(25), self._limits_m)
        return Measurement(fields, *truth)


class Multibeam(Sonar):
    """256 pencil beams."""

    swath_deg = 120.0

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig, rig.scenario.down_mount_deg, (0.5, 100), MULTIBEAM)

    def measure(self, index: int, random: np.random.Generator) -> Measurement:
        angles = self._fan(256)
        ranges, truth = self._sound(self._now(index), angles, random)
        fan = angles[0], angles[1] - angles[0]
        return Measurement(
            messages.laser_scan(ranges, *fan, self._limits_m, self._period_s), *truth
        )


class Profiler(Sonar):
    """Two circles of pencil beams: one across the vehicle for passages, one level for shafts."""

    type, frame_id, swath_deg = "PointCloud2", "profiler", 360.0

    def __init__(self, rig: Rig) -> None:
        levels = Disturbances(0.01, dropouts=0.005)
        super().__init__(rig, rig.scenario.profiler_mount_deg, (0.2, 30), levels)

    def measure(self, index: int, random: np.random.Generator) -> Measurement:
        angles = np.radians(np.arange(-180.0, 180.0))
        axes = np.vstack([beams(angles)[:, [2, 0, 1]], beams(angles)])
        ranges, truth = self._sound(self._now(index), np.tile(angles, 2), random, axes)
        return Measurement(messages.point_cloud(ends(0.0, axes, ranges)), *truth)


class ImagingSonar(Sonar):
    """Its beams are narrow across the track, and wide along it."""

    type = "PointCloud2"

    def __init__(self, rig: Rig) -> None:
        scenario = rig.scenario
        self.swath_deg, self._period_s = scenario.sonar_aperture_deg, 1 / scenario.sonar_rate_hz
        self._angles = self._fan(scenario.sonar_beams)
        limits_m = 0.5, scenario.sonar_range_m
        super().__init__(
            rig, scenario.down_mount_deg, limits_m, _CHOPPY, (0, scenario.sonar_fan_deg)
        )

    def measure(self, index: int, random: np.random.Generator) -> Measurement:
        ranges, truth = self._sound(self._now(index), self._angles, random)
        return Measurement(messages.point_cloud(ends(0.0, beams(self._angles), ranges)), *truth)


class SectorSonar(Sonar):
    """One beam a ping, from a head that steps back and forth. No message spans its turn."""

    def __init__(self, rig: Rig) -> None:
        scenario = rig.scenario
        self.swath_deg = scenario.sector_aperture_deg
        self._ping_s = 2 * scenario.sector_range_m / SOUND_M_S + _HEAD_STEP_S
        self._pings = round(self.swath_deg / scenario.sector_step_deg)  # in a sweep
        self._batch = max(round(scenario.sector_batch_s / self._ping_s), 1)
        limits_m = 0.75, scenario.sector_range_m
        widths = scenario.sector_beam_deg, scenario.sector_fan_deg
        super().__init__(rig, scenario.sector_mount_deg, limits_m, _CHOPPY, widths)

    def span_s(self, index: int) -> tuple[float, float]:
        times_s = self._schedule(index)[2]
        return float(times_s[0]), float(times_s[-1])

    def measure(self, index: int, random: np.random.Generator) -> Measurement:
        step_rad, angles, times_s = self._schedule(index)
        ranges, truth = self._sound(times_s, angles, random)
        beam_s = 0.0 if self._rig.scenario.sector_untimed else self._ping_s
        timing = len(angles) * self._ping_s, beam_s
        fields = messages.laser_scan(ranges, angles[0], step_rad, self._limits_m, *timing)
        return Measurement(fields, *truth)

    def _schedule(self, index: int) -> tuple[float, Floats, Floats]:
        sweep, batch = divmod(index, math.ceil(self._pings / self._batch))
        steps: Floats = np.arange(
            batch * self._batch, min((batch + 1) * self._batch, self._pings), 1.0
        )
        step_rad = math.radians(self._rig.scenario.sector_step_deg) * (-1) ** sweep
        times_s = (sweep * self._pings + steps) * self._ping_s
        return step_rad, (steps - self._pings / 2) * step_rad, times_s
