"""Events in, a surface and its status out. It has no thread, socket or clock of its own."""

from .diagnostics.status import State, Status, VehiclePose
from .engine import BATCH_POINTS, Engine
from .survey import Survey
from .warm_up import warm_up

__all__ = ["BATCH_POINTS", "Engine", "State", "Status", "Survey", "VehiclePose", "warm_up"]
