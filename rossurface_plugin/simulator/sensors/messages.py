"""The fields of the four ROS messages, without the header."""

from typing import Any

import numpy as np

from ...kernel import Floats, Integers

_FLOAT32, _UINT32 = 7, 6


def point_cloud(xyz: Floats, offsets_s: Floats | None = None) -> dict[str, Any]:
    columns = [(name, _FLOAT32, xyz[:, axis].astype("<f4")) for axis, name in enumerate("xyz")]
    if offsets_s is not None:
        columns.append(("offset_time", _UINT32, np.round(offsets_s * 1e9).astype("<u4")))
    data = np.column_stack([values.view("<u4") for *_, values in columns]).tobytes()
    return {
        "height": 1,
        "width": len(xyz),
        "fields": [
            {"name": name, "offset": 4 * at, "datatype": datatype, "count": 1}
            for at, (name, datatype, _) in enumerate(columns)
        ],
        "is_bigendian": False,
        "point_step": 4 * len(columns),
        "row_step": len(data),
        "data": data,
        "is_dense": bool(np.isfinite(xyz).all()),
    }


def laser_scan(
    ranges: Floats,
    first_rad: float,
    step_rad: float,
    limits_m: tuple[float, float],
    scan_s: float,
    beam_s: float = 0.0,
) -> dict[str, Any]:
    return {
        "angle_min": float(first_rad),
        "angle_max": float(first_rad + step_rad * (len(ranges) - 1)),
        "angle_increment": float(step_rad),
        "time_increment": beam_s,
        "scan_time": scan_s,
        "range_min": float(limits_m[0]),
        "range_max": float(limits_m[1]),
        "ranges": ranges.astype("<f4"),
        "intensities": np.zeros(0, "<f4"),
    }


def single_range(range_m: float, cone_rad: float, limits_m: tuple[float, float]) -> dict[str, Any]:
    return {
        "radiation_type": 0,  # sound
        "field_of_view": cone_rad,
        "min_range": float(limits_m[0]),
        "max_range": float(limits_m[1]),
        "range": float(range_m),
    }


def sonar_detections(
    times_s: Floats,
    angles_rad: Floats,
    levels_db: Floats,
    flags: Integers,
    frequency_hz: float,
    sound_m_s: float,
) -> dict[str, Any]:
    zeros, unknown = np.zeros(len(times_s), "<f4"), np.zeros(0, "<f4")
    return {
        "ping_info": {
            "frequency": frequency_hz,
            "sound_speed": sound_m_s,
            "tx_beamwidths": unknown,
            "rx_beamwidths": unknown,
        },
        "flags": [{"flag": flag} for flag in flags.tolist()],
        "two_way_travel_times": times_s.astype("<f4"),
        "tx_delays": zeros,
        "intensities": levels_db.astype("<f4"),
        "tx_angles": zeros,
        "rx_angles": angles_rad.astype("<f4"),
    }
