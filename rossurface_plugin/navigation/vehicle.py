"""All that telemetry has told of the vehicle."""

import math
from dataclasses import dataclass

import numpy as np

from .. import events
from ..events import GeodeticPosition
from ..kernel import Floats
from .clock import AutopilotClock, Uptime
from .drift import AltitudeDrift
from .heave import Heave
from .jump_guard import JumpGuard
from .local_frame import LocalFrame
from .local_projection import LOCAL_ZERO, LocalProjection
from .local_track import LocalTrack, Step
from .projection import REACH_M, MapProjection, distance_m
from .readiness import Readiness
from .rotations import quaternion, quaternion_rate
from .rtk_fixes import RtkFixes
from .series import Series

_LOST_IN_A_REBOOT_S = 20.0
_SAME_CLOCK_S = 5.0
_WRONG_CLOCK_S = 60.0
_LOCAL_AXES = np.eye(2)


@dataclass(frozen=True)
class Fix:
    """Where the vehicle is, in the grid."""

    x: float
    y: float
    altitude_m: float  # the autopilot's
    axes: Floats  # from true east and north to x and y


class Vehicle:
    def __init__(self, grid: MapProjection) -> None:
        self.fix: Fix | None = None
        self.yaw_rad = 0.0
        self.home: GeodeticPosition | None = None
        self._home_by_altitude: GeodeticPosition | None = None  # only its height is home's
        self.origin: GeodeticPosition | None = None
        self.geoid_m: float | None = None
        self.home_as_origin: GeodeticPosition | None = (
            None  # held from when a world frame first needed it
        )
        self.heartbeat: events.Heartbeat | None = None
        self.utc_ahead_s = 0.0  # of our clock, where that is plainly wrong
        self.drift = AltitudeDrift()
        self.reboots = 0
        self.jumps: list[tuple[float, float]] = []  # when each came, and its metres
        self.clock_steps: list[tuple[float, float]] = []  # and its seconds
        self.track = LocalTrack() if isinstance(grid, LocalProjection) else None
        self.frame_change = ""  # why poses from now on do not match earlier ones
        self.ekf_has_position: bool | None = None
        self.tells_local_position = False
        self._system: int | None = None
        self.heard_s = self.fix_heard_s = -math.inf
        self._newest: tuple[float, float] | None = None  # an uptime and its arrival
        self._before_break: tuple[float, float] | None = None
        self._rate_before_break = 1.0
        self._grid = grid
        self._uptime = Uptime()
        self._guard = JumpGuard(_apart_m)
        self._out_of_reach = 0
        self._gps_has_fix = True  # until the vehicle says otherwise
        self._has_had_fix = False
        self._readiness = Readiness()
        self._just_told: set[type] = set()  # since the last packet that carried the uptime
        self._forget_motion()

    @property
    def attitude_interval_s(self) -> float:
        return self._attitudes.interval_s

    @property
    def position_interval_s(self) -> float:
        return self._positions.interval_s

    @property
    def heave(self) -> Heave:
        return self._heave

    @property
    def position_message(self) -> str:
        is_local = self.track and not self.track.is_reckoning
        return "LOCAL_POSITION_NED" if is_local else "GLOBAL_POSITION_INT"

    @property
    def wild_fixes(self) -> int:
        return (self.track.guard if self.track else self._guard).wild_fixes + self._out_of_reach

    @property
    def start(self) -> GeodeticPosition | None:
        """Where the vehicle is taken to have lain at the water's surface."""
        if self.track:
            return LOCAL_ZERO
        return None if self._readiness.is_in_doubt else self.home or self._home_by_altitude

    @property
    def awaits_ekf(self) -> bool:
        """Whether its positions are left out, as the EKF has not been ready since the boot."""
        return self._readiness.is_starting and not self.track

    def take_over(self, other: "Vehicle") -> None:
        """What a one-way link might never tell again, and a place that was reckoned."""
        self.home, self.origin, self._system = other.home, other.origin, other._system
        self._home_by_altitude = other._home_by_altitude
        self.heard_s, self.fix_heard_s = other.heard_s, other.fix_heard_s
        self.heartbeat, self.utc_ahead_s = other.heartbeat, other.utc_ahead_s
        if self.track and other.track:
            self.track, self._uptime = other.track, other._uptime
            self.track.reckoned_s = self.track.guard.wild_fixes = 0

    @property
    def has_world_origin(self) -> bool:
        return bool(self.origin or self.home_as_origin or self._local_frame.implied_origin())

    def world_origin(self) -> GeodeticPosition | None:
        """The EKF's own, or else the one that its positions imply, or else home."""
        if self.origin is None:
            if implied := self._local_frame.implied_origin():
                return implied
            self.home_as_origin = self.home_as_origin or self.home
        return self.origin or self.home_as_origin

    def local_correction(
        self, origin: GeodeticPosition, east: float, north: float
    ) -> tuple[float, float]:
        """What to add to a cloud around this point of the local frame, to get true metres."""
        if self.origin is None and self._local_frame.implied_origin():
            return 0.0, 0.0  # that origin has the correction in it
        firmware = self.heartbeat.firmware if self.heartbeat else events.Firmware.OTHER
        return self._local_frame.correction(firmware, origin, east, north)

    def reconnect(self) -> None:
        """The links were closed for a while, in which the autopilot may have been rebooted."""
        self._before_break = self._newest
        if self.clock.is_known:
            self._rate_before_break = self.clock.rate
        self.heard_s = self.fix_heard_s = -math.inf
        self._readiness = Readiness()
        self._forget_motion()

    def forget(self) -> None:
        """Whichever vehicle is heard next takes this one's place."""
        self._meet_another()
        self._system, self.frame_change = None, ""
        self._guard = JumpGuard(_apart_m)
        self.heard_s = self.fix_heard_s = -math.inf

    def uptime_of(self, boot_ms: int) -> float | None:
        """None unless it is near the telemetry's own time, and so surely on that clock."""
        uptime_s = self._uptime.peek(boot_ms)
        if uptime_s is None or self._newest is None:
            return None
        return uptime_s if abs(uptime_s - self._newest[0]) < _SAME_CLOCK_S else None

    @property
    def newest_pose_s(self) -> float:
        return min(self._attitudes.newest_s, self._positions.newest_s)

    def knows_pose_until(self, uptime_s: float) -> bool:
        return self.newest_pose_s >= uptime_s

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

    def handle_event(self, event: events.Event) -> None:
        match event:
            case events.Attitude() | events.Position():
                self._hear_motion(event)
            case events.LocalPosition() | events.Velocity() if self.track:
                self._hear_motion(event)
            case events.LocalPosition():
                self.tells_local_position = True
                self._local_frame.observe(event)
            case events.Velocity():
                pass
            case events.Home():
                if not self._readiness.is_early_home(event.place.altitude_m):
                    self.home = event.place
                    self._just_told.add(events.Home)
            case events.Origin():
                self.origin = event.place
                self._just_told.add(events.Origin)
            case events.GpsStatus():
                self._gps_has_fix = event.has_fix
                self._has_had_fix |= event.has_fix
                self._readiness.receiver_altitude_m = event.altitude_m
                if self.geoid_m is None:
                    self.geoid_m = event.geoid_m
                if event.antenna:
                    self._keep_rtk_fix(event.antenna, event.arrival_s)
            case events.SystemTime() if event.is_sure or self._has_had_fix:
                ahead_s = event.unix_s - event.arrival_s
                self.utc_ahead_s = ahead_s if abs(ahead_s) > _WRONG_CLOCK_S else 0.0
            case events.EkfStatus():
                self.ekf_has_position = event.has_position
                self._readiness.see_status(event.has_position)
                self._forget_early_home()
            case events.Heartbeat():
                if self._system and event.system not in (0, self._system):
                    self._meet_another()
                    self.frame_change = f"Vehicle {event.system} has replaced {self._system}"
                self._system, self.heartbeat = event.system, event
            case _:
                return
        self.heard_s = event.arrival_s

    def _keep_rtk_fix(self, antenna: events.Antenna, arrival_s: float) -> None:
        if antenna.boot_ms is not None:
            uptime_s = self.uptime_of(antenna.boot_ms)
        else:
            uptime_s = self.clock.uptime_at(arrival_s) if self.clock.is_known else None
        # The fix before it is the one for which there is a position by now.
        before = None if uptime_s is None else self.rtk_fixes.add(uptime_s, antenna)
        is_sub = self.heartbeat and self.heartbeat.is_sub  # whose fix is not of itself
        if before and not (self.track or is_sub):
            altitude_m = self._positions.at(np.array([before[0]])).item(2)
            self.drift.observe(before[0], altitude_m, before[1].place.altitude_m)

    def _hear_motion(self, event: events.Motion) -> None:
        steps_back = self._uptime.reboots
        silence_s = event.arrival_s - self._newest[1] if self._newest else math.inf
        uptime_s = self._uptime.read(event.boot_ms, max(silence_s, 0))
        if uptime_s is None:
            return
        before, self._before_break = self._before_break, None
        self._newest = uptime_s, event.arrival_s
        lost_s = (event.arrival_s - before[1]) - (uptime_s - before[0]) if before else 0.0
        if self._uptime.reboots > steps_back or lost_s > _LOST_IN_A_REBOOT_S:
            self.reboots, self.home_as_origin = self.reboots + 1, None
            self._forget_motion(AutopilotClock(before=self.clock))
            self._home_by_altitude, self._readiness = None, Readiness()
            self.home = self.home if events.Home in self._just_told else None
            self.origin = self.origin if events.Origin in self._just_told else None
            self._lose_zero("The autopilot has rebooted, with a new local zero")
        elif before and self.track:
            due_s = before[0] + (event.arrival_s - before[1]) * self._rate_before_break
            if uptime_s - due_s > _LOST_IN_A_REBOOT_S + (due_s - before[0]) / 10:
                self._lose_zero("Another vehicle answers, which has been running for longer")
        self._just_told.clear()
        if step := self.clock.add(uptime_s, event.arrival_s):
            self.clock_steps.append(step)
        if isinstance(event, events.Attitude):
            attitude = quaternion(event.euler_rad)
            self._attitudes.add(uptime_s, attitude, quaternion_rate(attitude, event.rates_rad_s))
            self.yaw_rad = event.euler_rad[2]
        elif self.track:
            self._follow(self.track, uptime_s, event)
        # With neither, ArduPilot goes on sending the last position that it had.
        elif isinstance(event, events.Position) and (self._gps_has_fix or self.ekf_has_position):
            for ready in self._readiness.admit((uptime_s, event), self.heartbeat):
                believed = self._guard.admit(ready)
                for index, fix in enumerate(believed):
                    self._add_position(*fix, joined=index > 0 or len(believed) == 1)
            self._forget_early_home()
        guard = self.track.guard if self.track else self._guard
        if guard.jump:
            self.jumps.append(guard.jump)
            guard.jump = None

    def _forget_early_home(self) -> None:
        """A home may come before the news that the EKF is not ready."""
        if self.home and self._readiness.is_early_home(self.home.altitude_m):
            self.home = self.home_as_origin = None
        if self._readiness.is_starting:
            self._home_by_altitude = None

    def _follow(
        self,
        track: LocalTrack,
        uptime_s: float,
        event: events.LocalPosition | events.Position | events.Velocity,
    ) -> None:
        if not isinstance(event, events.LocalPosition):
            steps = track.reckon(uptime_s, event)
        elif math.hypot(*event.ned) <= REACH_M:
            steps = track.report(uptime_s, event)
        else:
            steps, self._out_of_reach = [], self._out_of_reach + 1
        self.frame_change, track.lost_zero = self.frame_change or track.lost_zero, ""
        for step in steps:
            self._add_step(step, _LOCAL_AXES, event.arrival_s)

    def _add_position(self, uptime_s: float, position: events.Position, joined: bool) -> None:
        starts = self._grid.starts
        xy = self._grid.locate(position.place)
        if self._grid.starts > starts:
            self._positions = Series(3)
        if xy is None:
            self._out_of_reach += 1
            return
        self._local_frame.observe(position)
        if (home_m := self._readiness.home_height_m(position)) is not None:
            self._home_by_altitude = GeodeticPosition(
                position.place.latitude, position.place.longitude, home_m
            )
        axes = self._grid.axes(position.place, xy)
        north, east, down = position.velocity_ned
        (x_east, x_north), (y_east, y_north) = axes.tolist()
        x_m_s, y_m_s = x_east * east + x_north * north, y_east * east + y_north * north
        step = Step(uptime_s, (*xy, position.place.altitude_m), (x_m_s, y_m_s, -down), joined)
        self._add_step(step, axes, position.arrival_s)

    def _add_step(self, step: Step, axes: Floats, arrival_s: float) -> None:
        self._positions.add(*step)
        if heave := self._heave.follow(step.uptime_s, step.velocity[2]):
            self._heaves.add(step.uptime_s, heave[:1], heave[1:])
        self.fix, self.fix_heard_s = Fix(*step.place, axes), arrival_s

    def _meet_another(self) -> None:
        self.home = self.origin = self.home_as_origin = self.fix = self.heartbeat = None
        self._home_by_altitude, self._readiness = None, Readiness()
        self.utc_ahead_s, self._has_had_fix, self.drift = 0.0, False, AltitudeDrift()
        self._uptime, self._newest, self._before_break = Uptime(), None, None
        self.track = LocalTrack() if self.track else None
        self._forget_motion()

    def _lose_zero(self, cause: str) -> None:
        if self.track:
            self.track, self.frame_change = LocalTrack(), self.frame_change or cause

    def _forget_motion(self, clock: AutopilotClock | None = None) -> None:
        self.clock = clock or AutopilotClock()
        self._attitudes, self._positions = Series(4, either_sign=True), Series(3)
        self.rtk_fixes, self._local_frame = RtkFixes(), LocalFrame()
        self._heave, self._heaves = Heave(), Series(1)


def _apart_m(one: events.Position, other: events.Position) -> float:
    return distance_m(one.place, other.place)
