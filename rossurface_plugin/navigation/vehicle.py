"""Turns telemetry into the vehicle's state."""

import math
from dataclasses import replace

import numpy as np

from .. import events
from ..events import GeodeticPosition
from ..kernel import Floats
from .clock import AutopilotClock, Restart
from .local_track import LocalTrack, TrackPoint
from .projection import LOCAL_ZERO, REACH_M, LocalProjection, MapProjection
from .series import Series
from .vehicle_state import BootState, Fix, Incidents, LinkState, VehicleState

_WRONG_CLOCK_S = 60.0
_LOCAL_AXES = np.eye(2)


class Vehicle:
    def __init__(self, grid: MapProjection) -> None:
        self._grid = grid
        self.link, self.boot, self.state = LinkState(), self._new_boot(), VehicleState()
        self.incidents = Incidents()
        self.frame_change = ""  # why new poses do not match earlier ones
        self.heard_s = self.fix_heard_s = -math.inf
        # The latest reports, which nothing resets.
        self.yaw_rad = 0.0
        self.geoid_m: float | None = None
        self.ekf_has_position: bool | None = None
        self.sends_local_position = False
        self._gps_has_fix = True
        self._just_reported: set[type] = set()  # since the last packet that carried the uptime

    @property
    def track(self) -> LocalTrack | None:
        return self.boot.track

    @property
    def wild_fixes(self) -> int:
        return (self.track or self.state).guard.wild_fixes + self.incidents.far_fixes

    @property
    def start(self) -> GeodeticPosition | None:
        """The place where the vehicle is assumed to have been at the water's surface."""
        if self.boot.track:
            return LOCAL_ZERO
        return None if self.link.readiness.is_waiting else self.boot.home or self.boot.implied_home

    @property
    def has_world_origin(self) -> bool:
        boot = self.boot
        return bool(boot.origin or boot.home_as_origin or self.link.local_frame.implied_origin())

    def world_origin(self) -> GeodeticPosition | None:
        """Returns the EKF origin, or else the one that the positions imply, or else home."""
        boot = self.boot
        if boot.origin is None:
            if implied := self.link.local_frame.implied_origin():
                return implied
            boot.home_as_origin = boot.home_as_origin or boot.home  # home may move later
        return boot.origin or boot.home_as_origin

    def local_correction(
        self, origin: GeodeticPosition, east: float, north: float
    ) -> tuple[float, float]:
        """Returns what to add to a cloud near this point of the local frame to get true metres."""
        local_frame, heartbeat = self.link.local_frame, self.state.heartbeat
        if self.boot.origin is None and local_frame.implied_origin():
            return 0.0, 0.0  # the implied origin includes the correction
        firmware = heartbeat.firmware if heartbeat else events.Firmware.OTHER
        return local_frame.correction(firmware, origin, east, north)

    def reconnect(self) -> None:
        """The links were closed for a while, and the autopilot may have rebooted meanwhile."""
        self.state.restarts.note_break(self.link.clock)
        self.link = LinkState()
        self.heard_s = self.fix_heard_s = -math.inf

    def forget(self) -> None:
        """Accepts whichever vehicle is heard next."""
        self._change_vehicle("")
        self.heard_s = self.fix_heard_s = -math.inf

    def take_over(self, other: "Vehicle") -> None:
        """After a Clear, keeps what a one-way link might never send again, and a reckoned track."""
        old, track = other.state, self.track
        self.state = VehicleState(old.heartbeat, old.utc_ahead_s)
        if track and other.track:
            track, self.state.restarts.uptime = other.track, old.restarts.uptime
            track.reckoned_s = track.guard.wild_fixes = 0
        self.boot = replace(other.boot, track=track, home_as_origin=None)
        self.heard_s, self.fix_heard_s = other.heard_s, other.fix_heard_s

    def handle_motion(self, event: events.Motion) -> None:
        self.heard_s = event.arrival_s
        if isinstance(event, events.Attitude):
            self.state.motion.observe_rates(event.rates_rad_s)
            if (uptime_s := self._uptime_of(event)) is not None:
                self.link.trajectory.attitudes.add(uptime_s, event.euler_rad, event.rates_rad_s)
                self.yaw_rad = event.euler_rad[2]
            return
        self.state.motion.observe_velocity(event.velocity_ned)
        if self.boot.track or isinstance(event, events.Position):
            if (uptime_s := self._uptime_of(event)) is not None:
                self._handle_position(uptime_s, event)
        elif isinstance(event, events.LocalPosition):
            self.sends_local_position = True
            self.link.local_frame.observe(event)

    def handle_report(self, event: events.Event) -> None:
        """Takes any other event than a motion."""
        match event:
            case events.Home():
                if not self.link.readiness.is_early_home(event.place.altitude_m):
                    self.boot.home = event.place
                    self._just_reported.add(events.Home)
            case events.Origin():
                self.boot.origin = event.place
                self._just_reported.add(events.Origin)
            case events.GpsStatus():
                self._handle_gps(event)
            case events.SystemTime() if event.is_sure or self.state.has_had_fix:
                ahead_s = event.unix_s - event.arrival_s
                self.state.utc_ahead_s = ahead_s if abs(ahead_s) > _WRONG_CLOCK_S else 0.0
            case events.EkfStatus():
                self.ekf_has_position = event.has_position
                self.link.readiness.observe_status(event.has_position)
                self._drop_early_home()
            case events.Heartbeat():
                system = self.state.heartbeat and self.state.heartbeat.system
                if system and event.system not in (0, system):
                    self._change_vehicle(f"Vehicle {event.system} has replaced {system}")
                self.state.heartbeat = event
            case _:
                return
        self.heard_s = event.arrival_s

    def _new_boot(self) -> BootState:
        return BootState(LocalTrack() if isinstance(self._grid, LocalProjection) else None)

    def _change_vehicle(self, frame_change: str) -> None:
        self.link, self.boot, self.state = LinkState(), self._new_boot(), VehicleState()
        self.frame_change = frame_change

    def _restart(self, restart: Restart) -> None:
        if restart is Restart.REBOOT:
            self.incidents.reboots += 1
            self.link = LinkState(AutopilotClock(before=self.link.clock))
            old, self.boot = self.boot, self._new_boot()
            # A home or an origin that came just before this packet belongs to the new boot.
            self.boot.home = old.home if events.Home in self._just_reported else None
            self.boot.origin = old.origin if events.Origin in self._just_reported else None
        elif self.track:
            self.boot.track = LocalTrack()
        if self.track:
            self.frame_change = self.frame_change or restart.value

    def _handle_gps(self, status: events.GpsStatus) -> None:
        self._gps_has_fix = status.has_fix
        self.state.has_had_fix |= status.has_fix
        self.link.readiness.receiver_altitude_m = status.altitude_m
        if self.geoid_m is None:
            self.geoid_m = status.geoid_m
        if status.antenna:
            self._add_rtk_fix(status.antenna, status.arrival_s)

    def _add_rtk_fix(self, antenna: events.Antenna, arrival_s: float) -> None:
        clock, trajectory, state = self.link.clock, self.link.trajectory, self.state
        if antenna.boot_ms is not None:
            uptime_s = state.restarts.uptime_of(antenna.boot_ms)
        else:
            uptime_s = clock.uptime_at(arrival_s) if clock.is_known else None
        # Drift is measured at the previous fix, because the position for it has arrived by now.
        previous = None if uptime_s is None else trajectory.rtk_fixes.add(uptime_s, antenna)
        is_sub = state.heartbeat and state.heartbeat.is_sub  # its antenna is at the surface
        if previous and not (self.track or is_sub):
            altitude_m = trajectory.positions.at(np.array([previous[0]])).item(2)
            state.drift.observe(previous[0], altitude_m, previous[1].place.altitude_m)

    def _uptime_of(self, event: events.Motion) -> float | None:
        """Follows the autopilot's clock. Returns None for a stale packet."""
        uptime_s, restart = self.state.restarts.read(event.boot_ms, event.arrival_s)
        if uptime_s is None:
            return None
        if restart:
            self._restart(restart)
        self._just_reported.clear()
        if step := self.link.clock.add(uptime_s, event.arrival_s):
            self.incidents.clock_steps.append(step)
        return uptime_s

    def _handle_position(
        self, uptime_s: float, event: events.LocalPosition | events.Position | events.Velocity
    ) -> None:
        if track := self.boot.track:
            self._extend_track(track, uptime_s, event)
        # With neither a fix nor an EKF position, ArduPilot repeats its last position.
        elif isinstance(event, events.Position) and (self._gps_has_fix or self.ekf_has_position):
            for ready in self.link.readiness.admit((uptime_s, event), self.state.heartbeat):
                accepted = self.state.guard.admit(ready)
                for index, fix in enumerate(accepted):
                    self._add_position(*fix, joined=index > 0 or len(accepted) == 1)
            self._drop_early_home()
        if jump := (track or self.state).guard.take_jump():
            self.incidents.jumps.append(jump)

    def _drop_early_home(self) -> None:
        """A home can arrive before the status that says that the EKF is not ready."""
        boot, readiness = self.boot, self.link.readiness
        if boot.home and readiness.is_early_home(boot.home.altitude_m):
            boot.home = boot.home_as_origin = None
        if readiness.is_starting:
            boot.implied_home = None

    def _extend_track(
        self,
        track: LocalTrack,
        uptime_s: float,
        event: events.LocalPosition | events.Position | events.Velocity,
    ) -> None:
        points = []
        if not isinstance(event, events.LocalPosition):
            points = track.reckon(uptime_s, event)
        elif math.hypot(*event.ned) <= REACH_M:
            points = track.report(uptime_s, event)
        else:
            self.incidents.far_fixes += 1
        self.frame_change, track.lost_zero = self.frame_change or track.lost_zero, ""
        for point in points:
            self._add_point(point, _LOCAL_AXES, event.arrival_s)

    def _add_position(self, uptime_s: float, position: events.Position, joined: bool) -> None:
        place, starts = position.place, self._grid.starts
        xy = self._grid.locate(place)
        if self._grid.starts > starts:  # the earlier positions are in another projection
            self.link.trajectory.positions = Series(3)
        if xy is None:
            self.incidents.far_fixes += 1
            return
        self.link.local_frame.observe(position)
        if (home_m := self.link.readiness.home_height_m(position)) is not None:
            self.boot.implied_home = GeodeticPosition(place.latitude, place.longitude, home_m)
        axes = self._grid.axes(place, xy)
        north, east, down = position.velocity_ned
        (x_east, x_north), (y_east, y_north) = axes.tolist()
        velocity = x_east * east + x_north * north, y_east * east + y_north * north, -down
        point = TrackPoint(uptime_s, (*xy, place.altitude_m), velocity, joined)
        self._add_point(point, axes, position.arrival_s)

    def _add_point(self, point: TrackPoint, axes: Floats, arrival_s: float) -> None:
        self.link.trajectory.add_position(point)
        self.state.fix, self.fix_heard_s = Fix(*point.place, axes), arrival_s
