"""A sensor with no vehicle. Its place is also used as home and as the origin."""

import math

import numpy as np

from ..errors import SettingError
from ..events import GeodeticPosition
from ..kernel import Floats
from ..navigation.projection import MapProjection
from ..navigation.rotations import quaternion
from ..navigation.vehicle_state import Fix


class FixedPose:
    def __init__(self, pose: tuple[float, ...], projection: MapProjection) -> None:
        self.place = GeodeticPosition(*pose[:3])
        self.euler_rad = [math.radians(angle) for angle in pose[3:]]
        xy = projection.locate(self.place)
        if xy is None:
            raise SettingError("The Fixed pose (--pose) lies too far from the survey or its CRS.")
        self.fix = Fix(*xy, self.place.altitude_m, projection.axes(self.place, xy))

    def pose(self) -> tuple[Floats, Floats]:
        position = [self.fix.x, self.fix.y, self.fix.altitude_m]
        return np.array([position]), np.array([quaternion(self.euler_rad)])
