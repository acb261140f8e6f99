"""marine_acoustic_msgs/SonarDetections: one ping of a multibeam, as travel times and angles.

The message's frame is forward, right, down. The scan's is forward, left, up like every other
sensor's, so a mount of 0,0,0 looks down.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernel import Bytes, Floats, fused_kernel
from .scan import MAX_POINTS, MAX_SPAN_S, Intensities, PointStatus, Scan
from .sines import sine_and_cosine

USUAL_SOUND_M_S = 1500.0
_SOUND_LIMITS_M_S = (1300.0, 1800.0)
_PER_BEAM = "two_way_travel_times", "rx_angles", "tx_angles", "tx_delays", "intensities"
_FLAGGED = PointStatus.FLAGGED.value

Singles = NDArray[np.float32]


def read(message: Mapping[str, Any], frame_id: str, stamp_s: float) -> Scan:
    beams = len(message["two_way_travel_times"])
    if beams > MAX_POINTS:
        raise ValueError(f"it has over {MAX_POINTS:,} beams")
    if beams and not len(message["rx_angles"]):
        raise ValueError("it has no rx_angles")
    rows = [_per_beam(name, message[name], beams) for name in _PER_BEAM]
    rows.append(_per_beam("flags", flag_bytes(message["flags"]), beams))
    try:
        table = np.array(rows, np.float32).reshape(len(rows), beams)  # JSON's null becomes NaN
    except ValueError:
        raise ValueError("one of its arrays is not a list of numbers") from None
    said_m_s = _sound_speed(message["ping_info"])
    speed_m_s = said_m_s or USUAL_SOUND_M_S
    xyz, offsets_s, angles_rad = np.empty((beams, 3)), np.empty(beams), np.empty(beams)
    statuses, levels = np.empty(beams, np.uint8), np.empty(beams, np.float32)
    _beams(table, speed_m_s, MAX_SPAN_S, _FLAGGED, xyz, offsets_s, angles_rad, statuses, levels)
    return Scan(
        frame_id,
        stamp_s,
        xyz,
        offsets_s,
        statuses,
        None,
        is_swath=True,
        intensities_db=levels if len(message["intensities"]) else None,
        angles_rad=angles_rad,
        sound_speed_m_s=speed_m_s,
        sound_speed_guessed=not said_m_s,
    )


def flag_bytes(flags: Any) -> Bytes:
    """rosbridge sends a little message for each beam, where a bag gives plain bytes."""
    if isinstance(flags, np.ndarray):
        return np.asarray(flags, np.uint8)
    return np.frombuffer(bytearray([each["flag"] for each in flags]), np.uint8)


def _per_beam(name: str, values: Any, beams: int) -> Any:
    """Returns a value for each beam. A sonar leaves an array empty if it has no values."""
    if len(values) == beams:
        return values
    if len(values):
        raise ValueError(f"it has {len(values)} {name} for {beams} beams")
    return np.zeros(beams, np.float32)


def _sound_speed(ping_info: Mapping[str, Any]) -> float | None:
    speed_m_s = float(ping_info["sound_speed"] or 0)
    if speed_m_s == 0 or math.isnan(speed_m_s):
        return None
    if not _SOUND_LIMITS_M_S[0] <= speed_m_s <= _SOUND_LIMITS_M_S[1]:
        raise ValueError(f"its sound_speed of {speed_m_s:g} m/s is not that of water")
    return speed_m_s


@fused_kernel
def _beams(
    table: Singles,
    speed_m_s: float,
    longest_s: float,
    flagged: int,
    xyz: Floats,
    offsets_s: Floats,
    angles_rad: Floats,
    statuses: Bytes,
    levels: Intensities,
) -> None:
    """Each array steers a cone about itself, and the beam is where the two cones meet.

    The loops are apart and have no branch, so that each runs several beams at a time.
    """
    times_s, across, along, delays_s = table[0], table[1], table[2], table[3]
    flat = xyz.ravel()
    for beam in range(len(times_s)):
        is_timed = (times_s[beam] > 0) & (abs(delays_s[beam]) <= longest_s)
        distance = times_s[beam] * speed_m_s / 2 if is_timed else np.nan
        forward = sine_and_cosine(np.float64(along[beam]))[0]
        right, cosine = sine_and_cosine(np.float64(across[beam]))
        down = math.copysign(np.sqrt(cosine * cosine - forward * forward), cosine)
        flat[3 * beam] = distance * forward
        flat[3 * beam + 1] = -distance * right
        flat[3 * beam + 2] = -distance * down
    for beam in range(len(times_s)):
        offsets_s[beam] = delays_s[beam] if abs(delays_s[beam]) <= longest_s else 0.0
        angles_rad[beam] = across[beam]
    given_db, flags = table[4], table[5]
    for beam in range(len(times_s)):
        levels[beam] = given_db[beam] if abs(given_db[beam]) < np.inf else np.float32(np.nan)
        statuses[beam] = flagged if flags[beam] else 0
