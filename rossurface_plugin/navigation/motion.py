"""How fast the vehicle moves and turns."""

import math
from dataclasses import dataclass

from ..events import Triple

_SMOOTHING = 0.05  # of each attitude's rates


@dataclass(slots=True)
class RecentMotion:
    velocity_ned: Triple = (0.0, 0.0, 0.0)
    rates_rad_s: Triple = (0.0, 0.0, 0.0)
    tilting: float = 0.0  # the mean square of the rate of roll or pitch, whichever is larger
    turning: float = 0.0  # and that of the rate of yaw

    @property
    def tilt_rad_s(self) -> float:
        return math.hypot(self.rates_rad_s[0], self.rates_rad_s[1])

    def observe_rates(self, rates_rad_s: Triple) -> None:
        roll, pitch, yaw = self.rates_rad_s = rates_rad_s
        roll, pitch, yaw = roll * roll, pitch * pitch, yaw * yaw
        if roll + pitch + yaw < math.inf:
            self.tilting += ((pitch if pitch > roll else roll) - self.tilting) * _SMOOTHING
            self.turning += (yaw - self.turning) * _SMOOTHING

    def observe_velocity(self, velocity_ned: Triple) -> None:
        if math.isfinite(sum(velocity_ned)):
            self.velocity_ned = velocity_ned
