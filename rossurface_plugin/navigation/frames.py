"""Which frame a message's points are in."""

import re
from enum import Enum
from functools import lru_cache

import numpy as np

from ..kernel import Floats
from ..sensors import Scan

_SLAM_FRAME = "camera_init"  # used by FAST-LIO and similar packages
_WORLD = re.compile(rf"(map|odom|world|earth|local_origin|{_SLAM_FRAME})(_enu|_ned)?")
_EARTH_RADII_M = (6.3e6, 6.4e6)
_PROBES = 256


class Frame(Enum):
    SENSOR = "sensor"
    ENU = "enu"
    NED = "ned"
    ECEF = "ecef"


def frame_of(scan: Scan, setting: str) -> Frame:
    if setting != "auto":
        return Frame(setting)
    name = _world_name(scan.frame_id)
    if not name:
        return Frame.SENSOR
    if name[0] == "earth" and _on_the_globe(scan.xyz):
        return Frame.ECEF
    return Frame.NED if name[2] == "_ned" else Frame.ENU


def is_slams_own(scan: Scan) -> bool:
    """Whether the frame is a SLAM's own, which is in true metres unlike the autopilot's."""
    return _short_name(scan.frame_id) == _SLAM_FRAME


@lru_cache(16)
def _world_name(frame_id: str) -> re.Match[str] | None:
    return _WORLD.fullmatch(_short_name(frame_id))


def _short_name(frame_id: str) -> str:
    """ROS 1 names may start with a slash, and a fleet puts each robot's name in front."""
    return frame_id.rpartition("/")[2].lower()


def probes(xyz: Floats) -> Floats:
    """Returns a few hundred evenly spread points, which show where most of the cloud is."""
    return xyz[:: 1 + len(xyz) // _PROBES]


def _on_the_globe(xyz: Floats) -> bool:
    radii = np.abs(xyz).max(axis=1)
    returns = probes(xyz[np.isfinite(radii) & (radii > 0)])
    with np.errstate(over="ignore"):
        radii = np.linalg.norm(returns, axis=1)
    return bool(len(radii) and _EARTH_RADII_M[0] < np.median(radii) < _EARTH_RADII_M[1])
