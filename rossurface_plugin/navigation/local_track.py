"""The track from the local zero: as the vehicle reports it, or else reckoned from its velocity."""

import math
from typing import NamedTuple

from ..events import LocalPosition, Position, Triple, Velocity
from .jump_guard import JumpGuard

# Before it has ever come, LOCAL_POSITION_NED may only be waiting to be asked for.
_FIRST_WAIT_S, _WAIT_S = 4.0, 1.1
_LONGEST_GAP_S = 5.0  # with no velocity for longer, the vehicle could be anywhere


class Step(NamedTuple):
    uptime_s: float
    place: Triple  # x, y, up
    velocity: Triple
    joined: bool = True  # to the step before


class LocalTrack:
    def __init__(self) -> None:
        self.guard = JumpGuard[LocalPosition](lambda a, b: math.dist(a.ned, b.ned))
        self.is_reckoning = False
        self.reckoned_s = 0.0  # in all
        self.lost_zero = ""  # why places from now on do not match earlier ones; reset it once read
        self._is_reported = False
        self._last: Step | None = None
        self._held: list[Step] = []  # reckoned, while a report may yet come
        self._home_m: float | None = 0.0  # the height of home; None until it is next worked out

    def report(self, uptime_s: float, event: LocalPosition) -> list[Step]:
        """The steps that can now be believed, oldest first."""
        believed = self.guard.admit((uptime_s, event))
        if not believed:
            return []
        if self.is_reckoning and not self._is_reported:
            self.lost_zero = (
                "A local position has taken over from dead reckoning, with another zero"
            )
        goes_on = len(believed) == 1 and not self.is_reckoning
        steps = [
            Step(at_s, _enu(each.ned), _enu(each.velocity_ned), goes_on or index > 0)
            for index, (at_s, each) in enumerate(believed)
        ]
        self.is_reckoning, self._is_reported = False, True
        self._last, self._held, self._home_m = steps[-1], [], None
        return steps

    def reckon(self, uptime_s: float, event: Position | Velocity) -> list[Step]:
        """As `report`. The height is the barometer's or the depth gauge's, which does not drift."""
        velocity, last = _enu(event.velocity_ned), self._last
        if last and uptime_s <= last.uptime_s:
            return []
        if last and uptime_s - last.uptime_s > _LONGEST_GAP_S:
            if self._is_reported:
                return []
            if self.is_reckoning:
                self.lost_zero = "Dead reckoning lost its place in a gap of the telemetry"
            last = None
        east = north = up = 0.0
        if last:
            east, north, up = (
                at + (before + now) / 2 * (uptime_s - last.uptime_s)
                for at, before, now in zip(last.place, last.velocity, velocity, strict=True)
            )
        if self._home_m is None:
            self._home_m = up - (event.over_home_m or 0.0)
        place = east, north, self._home_m + (event.over_home_m or 0.0)
        self._last = Step(uptime_s, place, velocity, last is not None)
        self._held.append(self._last)
        wait_s = _WAIT_S if self._is_reported else _FIRST_WAIT_S
        if not self.is_reckoning and uptime_s - self._held[0].uptime_s < wait_s:
            return []
        steps, self._held = self._held, []
        self.reckoned_s += uptime_s - (last if last and self.is_reckoning else steps[0]).uptime_s
        self.is_reckoning = True
        return steps


def _enu(ned: Triple) -> Triple:
    return ned[1], ned[0], -ned[2]
