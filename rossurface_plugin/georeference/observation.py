"""A scan as it was placed, for whoever wants to place it otherwise."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ..kernel import Floats, Integers
from ..sensors import Scan


@dataclass(frozen=True)
class CalibrationObservation:
    scan: Scan
    beams: Integers  # those of its points that were placed
    placed: Floats  # where they are in the grid
    stamp_s: float  # the autopilot's uptime at its stamp
    lag_gain: float  # how that changes with the lag
    poses: Callable[[Floats], Floats]  # the sensor's 3 × 4 transforms, at recent uptimes

    def only(self, which: Any) -> "CalibrationObservation":
        return replace(self, beams=self.beams[which], placed=self.placed[which])
