"""What the sonars share: a beam of some width, sent through water that is not clear."""

import math
from statistics import NormalDist

import numpy as np

from ...events import Triple
from ...kernel import Bytes, Floats
from .rig import Rig, beams, ends
from .water import Disturbances, Water

SOUND_M_S = 1480.0
_DETECTED_SHARE = 0.25  # of the echo's energy
# A beam's width is at half power. The two-way pattern is narrower than the one-way pattern.
_SIGMAS_A_WIDTH = math.sqrt(16 * math.log(2))


def _bundle(beam_deg: float, fan_deg: float) -> Floats:
    """Returns rays of equal energy, as angles in the sweep's plane and across it."""
    count, stride = (34, 13) if beam_deg else (14, 1) if fan_deg else (1, 1)
    spread = np.array([NormalDist().inv_cdf((ray + 0.5) / count) for ray in range(count)])
    shuffled = spread[(np.arange(count) * stride + stride // 2) % count]
    return np.radians([spread * beam_deg, shuffled * fan_deg]) / _SIGMAS_A_WIDTH


class Sonar:
    type, frame_id = "LaserScan", "sonar"
    swath_deg: float
    _period_s = 0.1

    def __init__(
        self,
        rig: Rig,
        mount_deg: Triple,
        limits_m: tuple[float, float],
        disturbances: Disturbances,
        widths_deg: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        self._rig, self.mount_deg, self._limits_m = rig, mount_deg, limits_m
        self._water, self._bundle = Water(rig, disturbances, self.swath_deg), _bundle(*widths_deg)

    def span_s(self, index: int) -> tuple[float, float]:
        return index * self._period_s, index * self._period_s

    def _sound(
        self,
        times_s: Floats,
        angles_rad: Floats,
        random: np.random.Generator,
        axes_flu: Floats | None = None,
    ) -> tuple[Floats, tuple[Bytes, Floats, Floats]]:
        """Returns the ranges and their truth. Each detection is put on its beam's axis."""
        rig, reach_m = self._rig, self._limits_m[1]
        rays_flu = (beams(angles_rad) if axes_flu is None else axes_flu)[None]
        if self._bundle.shape[1] > 1:
            across, along = self._bundle[:, :, None]
            rays_flu = np.concatenate([rays_flu, beams(angles_rad + across, along)])
        origins, directions = rig.rays(self.mount_deg, times_s, rays_flu)
        exact = rig.cast(origins, directions, reach_m)
        if rig.scene.has_water:  # sound does not leave it
            exact[origins[:, 2] + directions[..., 2] * np.minimum(exact, reach_m) > 0] = np.inf
        bundle = np.sort(exact[-self._bundle.shape[1] :], axis=0)
        detected = bundle[int(len(bundle) * _DETECTED_SHARE)]
        ranges, echoes = self._water.disturb(detected, times_s, angles_rad, reach_m, random)
        axes = origins, directions[0]
        return ranges, (echoes, ends(*axes, exact[0]), ends(*axes, ranges))

    def _fan(self, count: int) -> Floats:
        return np.radians(np.linspace(-0.5, 0.5, count) * self.swath_deg)

    def _now(self, index: int) -> Floats:
        return np.array([index * self._period_s])
