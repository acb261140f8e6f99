"""The autopilot's estimate of its own motion, before MAVLink rounds it."""

import math
from dataclasses import dataclass

import numpy as np

from ...events import GeodeticPosition, Triple
from ..rotations import rotated_components, turned
from ..scenario import Scenario
from ..site import SceneFrame
from .navigation_errors import errors_at
from .track import Mover

_AROUND_S = np.array([-1e-4, 0, 1e-4])


@dataclass(frozen=True)
class TrueState:
    place: GeodeticPosition
    local_enu: Triple  # in the site's frame
    velocity_ned: Triple
    euler_rad: Triple  # yaw is from true north
    rates_rad_s: Triple  # about the body's axes
    antenna: GeodeticPosition  # as the receiver finds it, whatever the barometer says


def state_at(time_s: float, mover: Mover, site: SceneFrame, scenario: Scenario) -> TrueState:
    before, now, after = mover.poses(time_s + _AROUND_S).tolist()
    errors = errors_at(time_s, now[5], scenario)
    east, north, up, roll, pitch, yaw = (a + b for a, b in zip(now, errors, strict=True))
    rates = [(b - a) / (2 * _AROUND_S[2].item()) for a, b in zip(before, after, strict=True)]
    eastward, northward, upward, rolling, pitching, yawing = rates
    sines, cosines = [math.sin(each) for each in now[3:]], [math.cos(each) for each in now[3:]]
    mast_north, mast_east, mast_down = rotated_components(sines, cosines, *scenario.antenna_frd)
    antenna = site.place(east + mast_east, north + mast_north, up - mast_down)
    up += scenario.baro_offset_m + scenario.baro_drift_m_h * time_s / 3600
    place, turn = site.place_and_turn(east, north, up)
    eastward, northward = turned(eastward, northward, turn)
    sin, cos = math.sin(roll), math.cos(roll)
    body_rates = (
        rolling - yawing * math.sin(pitch),
        pitching * cos + yawing * math.cos(pitch) * sin,
        yawing * math.cos(pitch) * cos - pitching * sin,
    )
    euler = roll, pitch, math.remainder(yaw + turn, math.tau)
    return TrueState(
        place, (east, north, up), (northward, eastward, -upward), euler, body_rates, antenna
    )
