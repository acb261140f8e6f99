"""All that telemetry has told of the vehicle."""

import math
from dataclasses import dataclass

import numpy as np

from .. import events
from ..events import Place
from ..kernel import Floats
from .clock import AutopilotClock, Uptime
from .grid import Grid
from .heave import Heave
from .jump_guard import JumpGuard, TimedPosition
from .rotations import quaternion, quaternion_rate
from .series import Series

_LOST_IN_A_REBOOT_S = 20.0


@dataclass(frozen=True)
class Fix:
    """Where the vehicle is, in the grid."""

    x: float
    y: float
    altitude_m: float  # the autopilot's
    axes: Floats  # from true east and north to x and y


class Vehicle:
    def __init__(self, grid: Grid) -> None:
        self.fix: Fix | None = None
        self.yaw_rad = 0.0
        self.home: Place | None = None
        self.origin: Place | None = None
        self.geoid_m: float | None = None
        self.home_as_origin: Place | None = None  # held from when a world frame first needed it
        self.reboots = 0
        self.heard_s = self.fix_heard_s = -math.inf
        self._newest: tuple[float, float] | None = None  # an uptime and its arrival
        self._before_break: tuple[float, float] | None = None
        self._grid = grid
        self._uptime = Uptime()
        self._guard = JumpGuard()
        self._out_of_reach = 0
        self._gps_has_fix = True  # until the vehicle says otherwise
        self._ekf_has_position = False
        self._just_told: set[type] = set()  # since the last packet that carried the uptime
        self._forget_motion()

    @property
    def attitude_interval_s(self) -> float:
        return self._attitudes.interval_s

    @property
    def position_interval_s(self) -> float:
        return self._positions.interval_s

    @property
    def wild_fixes(self) -> int:
        return self._guard.wild_fixes + self._out_of_reach

    def world_origin(self) -> Place | None:
        if self.origin is None:
            self.home_as_origin = self.home_as_origin or self.home
        return self.origin or self.home_as_origin

    def reconnect(self) -> None:
        """The links were closed for a while, in which the autopilot may have been rebooted."""
        self._before_break = self._newest
        self.heard_s = self.fix_heard_s = -math.inf
        self._forget_motion()

    def knows_pose_until(self, uptime_s: float) -> bool:
        return min(self._attitudes.newest_s, self._positions.newest_s) >= uptime_s

    def poses(self, uptimes_s: Floats) -> tuple[Floats, Floats]:
        """Positions (x, y, altitude) and attitude quaternions; NaN where they are unknown."""
        return self._positions.at(uptimes_s), self._attitudes.at(uptimes_s)

    def heaves(self, uptimes_s: Floats) -> Floats:
        """Heights over the mean water; NaN where they are unknown."""
        return self._heaves.at(uptimes_s)[:, 0]

    def explain_miss(self, first_s: float, last_s: float) -> str:
        """Why there is no pose between these uptimes, as it would follow "the points, as"."""
        for name, series in (("attitude", self._attitudes), ("position", self._positions)):
            if series.newest_s < series.oldest_s:
                return f"no {name} has come"
            if last_s > series.newest_s:
                return (
                    f"they are {(last_s - series.newest_s) * 1e3:,.0f} ms after the newest {name}"
                )
            if first_s < series.oldest_s:
                early_ms = (series.oldest_s - first_s) * 1e3
                return f"they are {early_ms:,.0f} ms before the oldest {name} that is kept"
        return "they fall in a gap of it"

    def hear(self, event: events.Event) -> None:
        match event:
            case events.Attitude() | events.Position():
                self._hear_motion(event)
            case events.Home():
                self.home = event.place
                self._just_told.add(events.Home)
            case events.Origin():
                self.origin = event.place
                self._just_told.add(events.Origin)
            case events.GpsStatus():
                self._gps_has_fix = event.has_fix
                if self.geoid_m is None:
                    self.geoid_m = event.geoid_m
            case events.EkfStatus():
                self._ekf_has_position = event.has_position
            case events.Heartbeat():
                pass
            case _:
                return
        self.heard_s = event.arrival_s

    def _hear_motion(self, event: events.Attitude | events.Position) -> None:
        steps_back = self._uptime.reboots
        uptime_s = self._uptime.read(event.boot_ms)
        if uptime_s is None:
            return
        before, self._before_break = self._before_break, None
        self._newest = uptime_s, event.arrival_s
        lost_s = (event.arrival_s - before[1]) - (uptime_s - before[0]) if before else 0.0
        if self._uptime.reboots > steps_back or lost_s > _LOST_IN_A_REBOOT_S:
            self.reboots, self.home_as_origin = self.reboots + 1, None
            self._forget_motion()
            self.home = self.home if events.Home in self._just_told else None
            self.origin = self.origin if events.Origin in self._just_told else None
        self._just_told.clear()
        self.clock.add(uptime_s, event.arrival_s)
        if isinstance(event, events.Attitude):
            attitude = quaternion(event.euler_rad)
            self._attitudes.add(uptime_s, attitude, quaternion_rate(attitude, event.rates_rad_s))
            self.yaw_rad = event.euler_rad[2]
        # With neither, ArduPilot goes on sending the last position that it had.
        elif self._gps_has_fix or self._ekf_has_position:
            believed = self._guard.admit((uptime_s, event))
            for index, fix in enumerate(believed):
                self._add_position(fix, joined=index > 0 or len(believed) == 1)

    def _add_position(self, timed: TimedPosition, joined: bool) -> None:
        uptime_s, position = timed
        starts = self._grid.starts
        xy = self._grid.locate(position.place)
        if self._grid.starts > starts:
            self._positions = Series(3)
        if xy is None:
            self._out_of_reach += 1
            return
        axes = self._grid.axes(position.place, xy)
        north, east, down = position.velocity_ned
        velocity = (*(axes @ np.array([east, north])).tolist(), -down)
        self._positions.add(uptime_s, (*xy, position.place.altitude_m), velocity, joined)
        if heave := self._heave.follow(uptime_s, -down):
            self._heaves.add(uptime_s, heave[:1], heave[1:])
        self.fix, self.fix_heard_s = Fix(*xy, position.place.altitude_m, axes), position.arrival_s

    def _forget_motion(self) -> None:
        self.clock = AutopilotClock()
        self._attitudes, self._positions = Series(4, either_sign=True), Series(3)
        self._heave, self._heaves = Heave(), Series(1)
