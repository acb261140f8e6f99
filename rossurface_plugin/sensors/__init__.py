"""Turns a ROS message into a filtered scan."""

from .decode import SENSOR_TYPES, decode, sensor_type
from .scan import PointStatus, Scan

__all__ = ["SENSOR_TYPES", "PointStatus", "Scan", "decode", "sensor_type"]
