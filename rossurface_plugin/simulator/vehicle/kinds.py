"""The three vehicles."""

import math
from dataclasses import dataclass

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ...events import Triple
from ...kernel import Floats

_UP, _ROLL, _PITCH, _YAW = 2, 3, 4, 5  # columns of a pose
_WAVES_RAD_S = np.array([0.9, 1.3, 1.7, 2.2])  # a lake's chop, of 3 to 7 s
_WAVE_SHARES = np.sqrt(2 * np.array([0.1, 0.3, 0.4, 0.2]))  # amplitudes, for an RMS of 1


@dataclass(frozen=True)
class VehicleKind:
    name: str
    mav_type: int
    modes: tuple[int, int]  # ArduPilot's numbers for keeping station, and for AUTO
    streams_hz: float  # until a ground station asks for more
    sensor: str
    lever_frd: Triple
    rest_m: float  # the autopilot over the water or the ground, at home
    clearance_m: float  # over the ground on its own survey lines; 0 for one that floats
    cruise_m_s: float
    climb_m_s: float
    turn_s: float  # how long a change of course or speed takes
    wobble_deg: float = 0.0
    leans: bool = False  # into its acceleration and the wind of its own speed

    @property
    def floats(self) -> bool:
        return not self.clearance_m

    def sway(self, waves_m: float, seed: int) -> Floats:
        """Returns a row for each sine wave: pose column, amplitude, angular frequency, phase."""
        tilt_deg = 10 * math.tanh(waves_m / 0.65) if self.floats else self.wobble_deg
        tilt = math.radians(tilt_deg)
        sizes = {_UP: waves_m / 4 * self.floats, _ROLL: tilt, _PITCH: tilt / 2, _YAW: tilt / 5}
        random = np.random.default_rng([seed, 0])
        return np.array(
            [
                (column, size * share, rate * random.uniform(0.93, 1.07), random.uniform(0, 7))
                for column, size in sizes.items()
                for share, rate in zip(_WAVE_SHARES, _WAVES_RAD_S, strict=True)
            ]
        )


# fmt: off
KINDS = {
    "copter": VehicleKind(
        "copter", mavlink.MAV_TYPE_QUADROTOR, modes=(5, 3), streams_hz=0, sensor="lidar",
        lever_frd=(0.05, 0, 0.12), rest_m=0.3, clearance_m=20, cruise_m_s=8, climb_m_s=3,
        turn_s=4, wobble_deg=1, leans=True),
    "boat": VehicleKind(
        "boat", mavlink.MAV_TYPE_SURFACE_BOAT, modes=(4, 10), streams_hz=1, sensor="multibeam",
        lever_frd=(0.5, 0, 0.5), rest_m=0.2, clearance_m=0, cruise_m_s=2, climb_m_s=math.inf,
        turn_s=4),
    "rov": VehicleKind(
        "rov", mavlink.MAV_TYPE_SUBMARINE, modes=(16, 3), streams_hz=2, sensor="multibeam",
        lever_frd=(0.15, 0, 0.1), rest_m=0, clearance_m=6, cruise_m_s=0.5, climb_m_s=0.5,
        turn_s=5, wobble_deg=1.5),
}
# fmt: on
