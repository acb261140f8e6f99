"""The sensor's latest returns as it saw them, for the sweep scope and the mount preview."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from ..kernel import Bytes, Floats
from ..sensors import Scan, Verdict

FADE_LEVELS = 8
_DIRECTIONS_S = 10.0
_DIRECTIONS_EVERY_S, _DIRECTIONS_EACH = 0.1, 30
_RESOLUTION_PROBES = 4096


@dataclass(frozen=True)
class Sweep:
    """One message. Nothing changes it any more."""

    arrival_s: float
    scan: Scan
    verdicts: Bytes  # the filters' alone: whether a point found a pose is not the sensor's affair

    @property
    def resolution_deg(self) -> float | None:
        """From one beam to the next, about the sensor's z axis."""
        scan = self.scan
        if scan.fan_rad:
            return abs(float(np.degrees(scan.fan_rad[1])))
        returns = self.verdicts != Verdict.INVALID
        if scan.rings is not None and returns.any():
            returns &= scan.rings == scan.rings[returns][returns.sum() // 2]
        x, y, _ = scan.xyz[returns][:_RESOLUTION_PROBES].T
        steps = np.abs(np.diff(np.unwrap(np.arctan2(y, x))))
        return float(np.degrees(np.median(steps))) if len(steps) else None


@dataclass(frozen=True)
class SensorView:
    sweeps: tuple[Sweep, ...] = ()  # the oldest first
    directions: tuple[Floats, ...] = ()  # unit vectors of a cloud's recent returns


class Sweeps:
    def __init__(self) -> None:
        self.view = SensorView()  # replaced whole, so that any thread may read it
        self._directions: deque[tuple[float, Floats]] = deque()
        self._random = np.random.default_rng(0)

    def add(self, scan: Scan, arrival_s: float) -> None:
        directions = self._directions
        is_cloud = scan.fan_rad is None and scan.cone_rad is None
        if is_cloud and not (directions and arrival_s - directions[-1][0] < _DIRECTIONS_EVERY_S):
            some = self._random.integers(len(scan.xyz), size=_DIRECTIONS_EACH)
            xyz = scan.xyz[some[scan.verdicts[some] != Verdict.INVALID]]
            directions.append((arrival_s, xyz / np.linalg.norm(xyz, axis=1, keepdims=True)))
        while directions and not 0 <= arrival_s - directions[0][0] <= _DIRECTIONS_S:
            directions.popleft()
        sweeps = (*self.view.sweeps, Sweep(arrival_s, scan, scan.verdicts.copy()))
        self.view = SensorView(sweeps[-FADE_LEVELS:], tuple(each for _, each in directions))
