"""Where the vehicle was at each instant: its clock, its poses and the map projection."""

from .frames import Frame, frame_of
from .local_projection import LocalProjection
from .projection import MapProjection
from .timing import PointTimer, TimedScan
from .vehicle import Fix, Vehicle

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
