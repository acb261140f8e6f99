"""Where the vehicle truly is at any instant: straight legs, with each corner eased.

A pose is east, north, up, roll, pitch and yaw. Being a formula of time, it is the same at any
speed of simulation, and for every ray of a scan.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...events import Triple
from ...kernel import Floats, kernel
from .kinds import VehicleKind

_SHORTEST_LEG_S = 0.1
_LEAST_HEADWAY_M = 0.2  # a shorter leg, or one straight up, keeps the heading
_GRAVITY_M_S2, _DRAG_PER_S = 9.81, 0.2


class Mover(Protocol):
    def poses(self, times_s: Floats) -> Floats:
        """Returns one pose for each time. The times must increase."""


@dataclass(frozen=True)
class Leg:
    item: int  # its number in the mission
    target: Triple
    speed_m_s: float
    least_s: float = 0.0  # for a wait


class SimulatedTrack:
    def __init__(self, kind: VehicleKind, start: Triple, yaw_rad: float, sway: Floats) -> None:
        self._kind, self._sway = kind, sway
        # A corner: its time and place; then the velocity, yaw and mission item that follow it.
        self._corners = np.array([[-1e3, *start, 0, 0, 0, yaw_rad, 0]], float)
        self._legs: Iterator[Leg] | None = None

    def follow(self, legs: Iterator[Leg], now_s: float) -> None:
        """Replaces the legs from `now_s` on. The earlier track does not change."""
        from_s = now_s + self._kind.turn_s / 2
        self._plan_until(from_s)
        kept = self._corners[self._corners[:, 0] < from_s]
        place = kept[-1, 1:4] + kept[-1, 4:7] * (from_s - kept[-1, 0])
        self._corners = np.vstack([kept, [from_s, *place, 0, 0, 0, kept[-1, 7], 0]])
        self._legs = legs

    def place_after_turn(self, now_s: float) -> Triple:
        from_s = now_s + self._kind.turn_s / 2
        self._plan_until(from_s)
        east, north, up = (np.interp(from_s, *self._corners[:, [0, n]].T) for n in (1, 2, 3))
        return float(east), float(north), float(up)

    def item_at(self, time_s: float) -> int:
        """Returns the number of the active mission item, or 0 if there is none."""
        self._plan_until(time_s)
        at = np.searchsorted(self._corners[:, 0], time_s + self._kind.turn_s / 2, "right") - 1
        return int(self._corners[at, 8])

    def end_s(self, latest_s: float) -> float:
        """Returns when the vehicle stops, or infinity if that is after `latest_s`."""
        self._plan_until(latest_s)
        end_s = max(float(self._corners[-1, 0]) + self._kind.turn_s / 2, 0.0)
        return math.inf if self._legs or end_s > latest_s else end_s

    def poses(self, times_s: Floats) -> Floats:
        self._plan_until(times_s[-1])
        return _poses(self._corners, times_s, self._kind.turn_s, self._sway, self._kind.leans)

    def _plan_until(self, time_s: float) -> None:
        last, added = self._corners[-1], []
        while self._legs and last[0] <= time_s + self._kind.turn_s:
            leg = next(self._legs, None)
            if leg is None:
                self._legs = None
                break
            east, north, up = step = np.subtract(leg.target, last[1:4])
            level_m = math.hypot(east, north)
            lasts_s = max(level_m / leg.speed_m_s, abs(up) / self._kind.climb_m_s)
            lasts_s = max(lasts_s, leg.least_s, _SHORTEST_LEG_S)
            if level_m > _LEAST_HEADWAY_M:
                last[7] += math.remainder(math.atan2(east, north) - last[7], math.tau)
            last[4:7], last[8] = step / lasts_s, leg.item
            last = np.array([last[0] + lasts_s, *leg.target, 0, 0, 0, last[7], 0], float)
            added.append(last)
        if added:
            self._corners = np.vstack([self._corners, *added])


@kernel
def _poses(corners: Floats, times: Floats, turn_s: float, sway: Floats, leans: bool) -> Floats:
    poses, lean = np.zeros((len(times), 6)), np.zeros(3)
    first, last = 0, len(corners) - 1
    while first < last:  # to the last corner that is over
        middle = (first + last + 1) // 2
        if corners[middle, 0] <= times[0] - turn_s / 2:
            first = middle
        else:
            last = middle - 1
    for at in range(len(times)):
        pose, time = poses[at], times[at]
        for axis in range(3):
            speed = corners[first, 4 + axis]
            pose[axis] = corners[first, 1 + axis] + speed * (time - corners[first, 0])
            lean[axis] = _DRAG_PER_S * speed
        pose[5] = corners[first, 7]
        for corner in range(first + 1, len(corners)):
            through = (time - corners[corner, 0]) / turn_s + 0.5
            if through <= 0:
                break
            # A step with no jerk at its ends, its integral and its slope.
            u = min(through, 1.0)
            eased = u**3 * (10 - 15 * u + 6 * u * u)
            travelled, slope = u**4 * (2.5 - 3 * u + u * u) + through - u, 30 * (u - u * u) ** 2
            for axis in range(3):
                change = corners[corner, 4 + axis] - corners[corner - 1, 4 + axis]
                pose[axis] += change * travelled * turn_s
                lean[axis] += change * (slope / turn_s + _DRAG_PER_S * eased)
            pose[5] += (corners[corner, 7] - corners[corner - 1, 7]) * eased
        if leans:
            sin, cos = math.sin(pose[5]), math.cos(pose[5])
            pose[3] = math.atan((lean[0] * cos - lean[1] * sin) / _GRAVITY_M_S2)
            pose[4] = -math.atan((lean[0] * sin + lean[1] * cos) / _GRAVITY_M_S2)
        for wave in range(len(sway)):
            pose[int(sway[wave, 0])] += sway[wave, 1] * math.sin(
                sway[wave, 2] * time + sway[wave, 3]
            )
    return poses
