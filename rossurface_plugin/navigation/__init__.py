"""Where the vehicle was at each instant: its clock, its poses and the map projection."""

from .frames import Frame, frame_of
from .projection import LocalProjection, MapProjection
from .timing import PointTimer, TimedScan
from .vehicle import Vehicle
from .vehicle_state import Fix

__all__ = [
    "Fix",
    "Frame",
    "LocalProjection",
    "MapProjection",
    "PointTimer",
    "TimedScan",
    "Vehicle",
    "frame_of",
]
