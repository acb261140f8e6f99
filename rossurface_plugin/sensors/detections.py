"""marine_acoustic_msgs/SonarDetections: one ping of a multibeam, as travel times and angles.

The message's frame is forward, right, down. The scan's is forward, left, up like every other
sensor's, so a mount of 0,0,0 looks down.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernel import Bytes, Floats, kernel
from .scan import MAX_POINTS, MAX_SPAN_S, Intensities, PointStatus, Scan

USUAL_SOUND_M_S = 1500.0
_SOUND_LIMITS_M_S = (1300.0, 1800.0)
_FLAGGED = PointStatus.FLAGGED.value

Singles = NDArray[np.float32]


def read(message: Mapping[str, Any], frame_id: str, stamp_s: float) -> Scan:
    beams = len(message["two_way_travel_times"])
    if beams > MAX_POINTS:
        raise ValueError(f"it has over {MAX_POINTS:,} beams")
    times_s, across, along, delays_s, levels = (
        _per_beam(name, np.array(message[name], np.float32), beams)  # JSON's null becomes NaN
        for name in ("two_way_travel_times", "rx_angles", "tx_angles", "tx_delays", "intensities")
    )
    if beams and not len(across):
        raise ValueError("it has no rx_angles")
    flags = _per_beam("flags", flag_bytes(message["flags"]), beams)
    said_m_s = _sound_speed(message["ping_info"])
    speed_m_s = said_m_s or USUAL_SOUND_M_S
    xyz, offsets_s, angles_rad, statuses = _beams(
        times_s, across, along, delays_s, flags, levels, speed_m_s, MAX_SPAN_S, _FLAGGED
    )
    return Scan(
        frame_id,
        stamp_s,
        xyz,
        offsets_s,
        statuses,
        None,
        is_swath=True,
        intensities_db=levels if len(levels) else None,
        angles_rad=angles_rad,
        sound_speed_m_s=speed_m_s,
        sound_speed_guessed=not said_m_s,
    )


def flag_bytes(flags: Any) -> Bytes:
    """rosbridge sends a little message for each beam, where a bag gives plain bytes."""
    if isinstance(flags, np.ndarray):
        return flags.astype(np.uint8)
    return np.frombuffer(bytearray([each["flag"] for each in flags]), np.uint8)


def _per_beam(name: str, values: NDArray[Any], beams: int) -> NDArray[Any]:
    """Returns a value for each beam. A sonar leaves an array empty if it has no values."""
    if values.ndim != 1:
        raise ValueError(f"its {name} are not a list of numbers")
    if len(values) not in (0, beams):
        raise ValueError(f"it has {len(values)} {name} for {beams} beams")
    return values


def _sound_speed(ping_info: Mapping[str, Any]) -> float | None:
    speed_m_s = float(ping_info["sound_speed"] or 0)
    if speed_m_s == 0 or math.isnan(speed_m_s):
        return None
    if not _SOUND_LIMITS_M_S[0] <= speed_m_s <= _SOUND_LIMITS_M_S[1]:
        raise ValueError(f"its sound_speed of {speed_m_s:g} m/s is not that of water")
    return speed_m_s


@kernel
def _beams(
    times_s: Singles,
    across: Singles,
    along: Singles,
    delays_s: Singles,
    flags: Bytes,
    levels: Intensities,
    speed_m_s: float,
    longest_s: float,
    flagged: int,
) -> tuple[Floats, Floats, Floats, Bytes]:
    """Each array steers a cone about itself, and the beam is where the two cones meet."""
    count = len(times_s)
    xyz, offsets_s, angles_rad = np.empty((count, 3)), np.zeros(count), np.empty(count)
    statuses = np.zeros(count, np.uint8)
    for beam in range(count):
        angle = np.float64(across[beam])
        distance = times_s[beam] * speed_m_s / 2 if times_s[beam] > 0 else np.nan
        forward = math.sin(np.float64(along[beam])) if len(along) else 0.0
        down = math.cos(angle)
        if forward != 0:
            down = math.copysign(np.sqrt(down * down - forward * forward), down)
        if len(delays_s) and abs(delays_s[beam]) <= longest_s:
            offsets_s[beam] = delays_s[beam]
        elif len(delays_s):
            distance = np.nan
        xyz[beam, 0] = distance * forward
        xyz[beam, 1] = -distance * math.sin(angle)
        xyz[beam, 2] = -distance * down
        angles_rad[beam] = angle
        if len(flags) and flags[beam]:
            statuses[beam] = flagged
        if len(levels) and math.isinf(levels[beam]):
            levels[beam] = np.nan
    return xyz, offsets_s, angles_rad, statuses
