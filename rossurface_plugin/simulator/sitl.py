"""The true pose from an outside ArduPilot SITL, whose telemetry is passed on both ways."""

import math
import time
from collections import deque
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ..errors import LinkError
from ..events import GeodeticPosition, Triple
from ..kernel import Floats
from ..settings.addresses import mavlink_address
from ..sources.links.ports import open_port
from .platform import SimulatedPlatform, kind_for, scene_around
from .scenario import Scenario
from .site import SceneFrame
from .station import StationLink

PATIENCE_S = 10.0
_WANTED = (
    mavlink.MAVLINK_MSG_ID_ATTITUDE,
    mavlink.MAVLINK_MSG_ID_SIMSTATE,
    mavlink.MAVLINK_MSG_ID_SIM_STATE,
)
_INTERVAL_US, _ASK_S = 25_000, 2.0
_KEPT_SAMPLES = 1000
_LONGEST_STEP_S = 5.0  # a longer one, or one back, is a reboot


@dataclass(frozen=True)
class _TruePose:
    arrival_s: float
    place: GeodeticPosition
    euler_rad: Triple


class Sitl:
    """SIM_STATE has no time stamp, so it is timed by the ATTITUDE messages around it."""

    def __init__(self, scenario: Scenario, station: StationLink) -> None:
        self._address, self._station = str(scenario.sitl), station
        self._port = open_port(mavlink_address(self._address))
        self._link = mavlink.MAVLink(None, 252, mavlink.MAV_COMP_ID_USER2)
        self._link.robust_parsing = True
        self._peer: Any = None
        self._degrees = (0.0, 0.0)  # from the last SIMSTATE
        self._undated: deque[_TruePose] = deque(maxlen=10)
        self._last_attitude: tuple[float, int, float] | None = None  # arrival, boot_ms, our time
        self._asked_s = -math.inf
        self._first: GeodeticPosition | None = None
        # Each row is our time, the time of day, and a pose.
        self._samples: deque[list[float]] = deque(maxlen=_KEPT_SAMPLES)
        self._site: SceneFrame | None = None
        try:
            self.platform = self._make_platform(scenario, self._first_place())
            self._site = self.platform.scene.site
        except BaseException:
            self.close()
            raise

    def advance(self, until_s: float) -> float:
        """Waits briefly for the SITL, and returns the latest time that has a known pose."""
        self._listen()
        return self._samples[-1][0] if self._samples else -math.inf

    def time_of_day(self, time_s: float) -> float:
        ours, days = np.array([sample[:2] for sample in self._samples]).T
        return float(np.interp(time_s, ours, days))

    def poses(self, times_s: Floats) -> Floats:
        since_s = times_s[0] - _LONGEST_STEP_S
        rows = [each for each in self._samples if each[0] >= since_s] or [self._samples[-1]]
        ours, _, *columns = np.array(rows).T
        columns[3:] = np.unwrap(columns[3:])
        return np.column_stack([np.interp(times_s, ours, column) for column in columns])

    def close(self) -> None:
        self._port.close()

    def _first_place(self) -> GeodeticPosition:
        deadline_s = time.monotonic() + PATIENCE_S
        while not self._first:
            if time.monotonic() > deadline_s:
                raise LinkError(
                    f"{self._address} sends no SIM_STATE. Check that it is an ArduPilot SITL."
                )
            self._listen()
        return self._first

    def _make_platform(self, scenario: Scenario, start: GeodeticPosition) -> SimulatedPlatform:
        """Raises or lowers a built-in scene so that the vehicle rests on it."""
        moved, scene = scene_around(scenario, start)
        kind = kind_for(moved, scene)
        east, north, up = scene.site.local(start)
        if not scenario.home:
            lift_m = up - scene.top(east, north) - kind.rest_m
            home = scene.site.place(*np.add(scene.home, (0, 0, lift_m)).tolist())
            moved, scene = scene_around(replace(scenario, home=astuple(home)), start)
        return SimulatedPlatform(moved, scene, kind, scene.site.local(start), self)

    def _listen(self) -> None:
        try:
            data, peer = self._port.read()
            now_s, self._peer = time.time(), peer or self._peer
            for packet in (*self._station.received(), *self._requests()):
                self._port.write(packet, self._peer)
        except OSError as error:
            raise LinkError(
                f"The SITL at {self._address} was lost ({error.strerror or error})."
            ) from None
        for message in self._link.parse_buffer(data) or ():
            match message.get_type():
                case "BAD_DATA":
                    continue
                case "SIMSTATE":
                    self._degrees = message.lat / 1e7, message.lng / 1e7
                case "SIM_STATE":
                    self._handle_sim_state(message, now_s)
                case "ATTITUDE":
                    self._handle_attitude(message.time_boot_ms, now_s)
            self._station.send(message.get_msgbuf())

    def _requests(self) -> list[bytes]:
        """The requests are repeated, because a ground station or a reboot may slow the streams."""
        if time.monotonic() - self._asked_s < _ASK_S:
            return []
        self._asked_s, link = time.monotonic(), self._link
        command = mavlink.MAV_CMD_SET_MESSAGE_INTERVAL
        return [
            link.command_long_encode(0, 0, command, 0, each, _INTERVAL_US, 0, 0, 0, 0, 0).pack(link)
            for each in _WANTED
        ]

    def _handle_sim_state(self, message: Any, now_s: float) -> None:
        # Its own lat and lon are too coarse, and older versions have nothing finer but SIMSTATE.
        whole = message.lat_int / 1e7, message.lon_int / 1e7
        degrees = whole if any(whole) else self._degrees
        euler = message.roll, message.pitch, message.yaw
        if any(degrees) and abs(degrees[0]) < 89 and math.isfinite(message.alt + sum(euler)):
            place = GeodeticPosition(degrees[0], degrees[1], message.alt)
            self._undated.append(_TruePose(now_s, place, euler))
            self._first = self._first or place

    def _handle_attitude(self, boot_ms: int, now_s: float) -> None:
        last_arrival_s, last_ms, last_s = self._last_attitude or (now_s, boot_ms, 0.0)
        step_s = (boot_ms - last_ms) / 1000
        step_s = step_s if 0 <= step_s <= _LONGEST_STEP_S else _INTERVAL_US / 1e6
        self._last_attitude = now_s, boot_ms, last_s + step_s
        # If two attitudes came in one read, the poses between them cannot be timed.
        if now_s > last_arrival_s:
            for truth in self._undated:
                share = (truth.arrival_s - last_arrival_s) / (now_s - last_arrival_s)
                self._add(truth, last_s + step_s * share)
        self._undated.clear()

    def _add(self, truth: _TruePose, time_s: float) -> None:
        site, (roll, pitch, yaw) = self._site, truth.euler_rad
        if site and not (self._samples and time_s <= self._samples[-1][0]):
            local = site.local(truth.place)
            yaw -= site.place_and_turn(*local)[1]
            self._samples.append([time_s, truth.arrival_s, *local, roll, pitch, yaw])
