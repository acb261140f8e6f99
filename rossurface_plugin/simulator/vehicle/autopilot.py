"""The vehicle's autopilot. It streams as ArduPilot does: little or nothing, until asked."""

import math
from collections import deque
from functools import lru_cache, partial
from typing import Any

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ...survey.missions.mission import Mission
from ..run import SimulatedRun
from ..scenario import Scenario
from .mission_runner import MissionRunner
from .mission_store import FenceStore, MissionStore
from .state import state_at
from .telemetry import Telemetry

TICK_HZ = 40  # also the fastest that Rover streams anything
_SYSTEM = 1
# After an upload, the simulated pilot starts the mission once the station has been quiet so long.
_PILOT_WAITS_S, _PILOT_WAITS_AFTER_REWIND_S = 5.0, 2.0
_STREAMS = (
    "SYS_STATUS",
    "GPS_RAW_INT",
    "EKF_STATUS_REPORT",
    "ATTITUDE",
    "GLOBAL_POSITION_INT",
    "LOCAL_POSITION_NED",
    "MISSION_CURRENT",
    "DISTANCE_SENSOR",
)
_NAMES = {
    getattr(mavlink, f"MAVLINK_MSG_ID_{name}"): name
    for name in ("HEARTBEAT", *_STREAMS, "HOME_POSITION", "GPS_GLOBAL_ORIGIN")
}


class Radio:
    """Delays and loses packets, and never reorders them."""

    def __init__(self, scenario: Scenario) -> None:
        self.now_s = 0.0
        self._scenario = scenario
        self._random = np.random.default_rng([scenario.seed, 1])
        self._on_air: deque[tuple[float, bytes]] = deque()

    @property
    def next_s(self) -> float:
        return self._on_air[0][0] if self._on_air else math.inf

    def loses(self) -> bool:
        return self._random.random() * 100 < self._scenario.loss_percent

    def write(self, packet: bytes) -> None:
        """pymavlink sends through this."""
        delay_ms = self._scenario.delay_ms + self._random.exponential(self._scenario.jitter_ms)
        if not self.loses():
            self._on_air.append((self.now_s + delay_ms / 1000, bytes(packet)))

    def arrived(self, now_s: float) -> list[bytes]:
        packets = []
        while self.next_s <= now_s:
            packets.append(self._on_air.popleft()[1])
        return packets


class Autopilot:
    def __init__(self, simulation: SimulatedRun, speed: float = 1) -> None:
        self._vehicle, self._speed, self._radio = simulation, speed, Radio(simulation.scenario)
        self._link = mavlink.MAVLink(self._radio, _SYSTEM, mavlink.MAV_COMP_ID_AUTOPILOT1)
        self._link.robust_parsing = True
        self._telemetry = Telemetry(simulation)
        track, site, scenario = simulation.track, simulation.scene.site, simulation.scenario
        self._state_at = lru_cache(1)(lambda time_s: state_at(time_s, track, site, scenario))
        first = Mission(self._telemetry.home, simulation.mission.items)
        self.runner = MissionRunner(simulation)
        self.missions = MissionStore(self._link, first, self._load)
        self.fence = FenceStore(self._link)
        self._pilot_starts_s = math.inf  # by the ground station's clock
        self._every_ticks = {"HEARTBEAT": TICK_HZ}
        for name in _STREAMS:
            self.stream(name, simulation.kind.streams_hz)
        self._asked_once: list[str] = []
        self._tick = 0

    @property
    def next_s(self) -> float:
        return min(self._tick / TICK_HZ, self._radio.next_s)

    def stream(self, name: str, rate_hz: float) -> None:
        self._every_ticks[name] = max(round(TICK_HZ / rate_hz), 1) if rate_hz else 0

    def run(self, mission: Mission) -> None:
        self.missions.replace(mission)
        self.runner.set_current(1, self._now_s)
        self._start_as_the_pilot()

    def step(self, now_s: float) -> list[bytes]:
        """Run until now. Returns the packets that reach the ground."""
        while (time_s := self._tick / TICK_HZ) <= now_s:
            self._radio.now_s = time_s
            due = [name for name, n in self._every_ticks.items() if n and self._tick % n == 0]
            self._send(due + self._asked_once, time_s)
            self._asked_once.clear()
            for store in (self.missions, self.fence):
                store.keep_asking(time_s / self._speed)
            if time_s / self._speed >= self._pilot_starts_s:
                self._start_as_the_pilot()
            self._tick += 1
        return self._radio.arrived(now_s)

    def handle_event(self, data: bytes) -> None:
        for message in self._link.parse_buffer(data) or ():
            if getattr(message, "target_system", None) not in (0, _SYSTEM) or self._radio.loses():
                continue
            if message.get_type() in ("COMMAND_LONG", "COMMAND_INT"):
                sender = message.get_srcSystem(), message.get_srcComponent()
                self._link.command_ack_send(message.command, self._obey(message), 0, 0, *sender)
            elif message.get_type().startswith("MISSION_") and hasattr(message, "mission_type"):
                is_fence = message.mission_type == mavlink.MAV_MISSION_TYPE_FENCE
                store = self.fence if is_fence else self.missions
                self._delay_the_pilot(_PILOT_WAITS_S)
                store.handle_event(message, self._radio.now_s / self._speed)

    @property
    def _now_s(self) -> float:
        return self._tick / TICK_HZ

    def _load(self, mission: Mission) -> None:
        self.runner.load(mission, self._now_s)
        if not self.runner.is_running:
            self._pilot_starts_s = self._now_s / self._speed + _PILOT_WAITS_S

    def _delay_the_pilot(self, for_s: float) -> None:
        if math.isfinite(self._pilot_starts_s):
            self._pilot_starts_s = self._now_s / self._speed + for_s

    def _start_as_the_pilot(self) -> None:
        """Switches to Hold and then to Auto, which starts from the current item."""
        self._pilot_starts_s = math.inf
        if not self.runner.is_running:
            for mode in self._vehicle.kind.modes:
                self.runner.set_mode(mode, self._now_s)

    def _obey(self, command: Any) -> Any:
        if command.command == mavlink.MAV_CMD_DO_SET_MISSION_CURRENT:
            self._delay_the_pilot(_PILOT_WAITS_AFTER_REWIND_S)
            is_done = self.runner.set_current(command.param1, self._now_s)
            self._asked_once.append("MISSION_CURRENT")
        elif command.command == mavlink.MAV_CMD_DO_SET_MODE:
            self._pilot_starts_s = math.inf  # a real pilot has taken over
            is_done = self.runner.set_mode(command.param2, self._now_s)
            self._asked_once += ["HEARTBEAT", "MISSION_CURRENT"]
        else:
            return self._obey_request(command)
        return mavlink.MAV_RESULT_ACCEPTED if is_done else mavlink.MAV_RESULT_FAILED

    def _obey_request(self, command: Any) -> Any:
        once = command.command == mavlink.MAV_CMD_REQUEST_MESSAGE
        if not once and command.command != mavlink.MAV_CMD_SET_MESSAGE_INTERVAL:
            return mavlink.MAV_RESULT_UNSUPPORTED
        name, interval_us = _NAMES.get(command.param1), command.param2
        if name == "MISSION_CURRENT" and once:
            self._delay_the_pilot(_PILOT_WAITS_AFTER_REWIND_S)
        if name and once:
            self._asked_once.append(name)
        elif name and interval_us in (-1, 0):
            self.stream(name, 0 if interval_us else self._vehicle.kind.streams_hz)
        elif name and 1e6 / TICK_HZ <= interval_us < math.inf:
            self.stream(name, 1e6 / interval_us)
        else:
            return mavlink.MAV_RESULT_FAILED if once else mavlink.MAV_RESULT_DENIED
        return mavlink.MAV_RESULT_ACCEPTED

    def _send(self, names: list[str], time_s: float) -> None:
        if self._tick % (TICK_HZ // 10) == 0 and (reached := self.runner.update(time_s)):
            self._link.mission_item_reached_send(reached)
        state = partial(self._state_at, time_s)
        own = {"HEARTBEAT": self.runner.heartbeat, "MISSION_CURRENT": self.runner.mission_current}
        for name in names:
            values = own[name]() if name in own else self._telemetry.values(name, time_s, state)
            if values:
                getattr(self._link, f"{name.lower()}_send")(*values)
