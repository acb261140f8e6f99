"""Our own vehicle, paced by the wall clock. A `Sitl` can take its place."""

import math
import queue
import time

from ..survey.missions.mission import Mission
from .run import SimulatedRun
from .scenario import Scenario
from .station import StationLink
from .vehicle.autopilot import Autopilot

_LONGEST_CATCH_UP_S = 0.25  # of telemetry, before the sensors get a turn


class OwnVehicle:
    def __init__(self, scenario: Scenario, station: StationLink, speed: float) -> None:
        self.platform = SimulatedRun(scenario, endless=True)
        self.is_under_way = bool(self.platform.mission.items)
        self.missions: queue.SimpleQueue[Mission] = queue.SimpleQueue()
        self._autopilot = Autopilot(self.platform, speed)
        self._station = station
        self._speed = speed
        for channel in self.platform.channels:  # compiles the kernels, before the clock runs
            channel.measure(0)
        self._epoch_s = self._start_s = self.behind_s = math.nan

    def advance(self, until_s: float) -> float:
        """Waits until `until_s` or the autopilot's next step, and returns the time reached.

        On a busy computer the telemetry goes first, because the ground station sets its clock by
        it. A late sensor message still has a true stamp.
        """
        if math.isnan(self._start_s):
            self._epoch_s, self._start_s = time.time(), time.perf_counter()
        now_s = min(until_s, self._autopilot.next_s)
        self.behind_s = self._lateness_s(now_s)
        time.sleep(max(-self.behind_s, 0))
        for packet in self._station.received():
            self._autopilot.handle_event(packet)
        while not self.missions.empty():
            self.is_under_way = True
            self._autopilot.run(self.missions.get())
        if self.is_under_way or self._autopilot.runner.is_running:
            self.is_under_way = self.platform.track.end_s(now_s) > now_s
        latest_s = self._autopilot.next_s + _LONGEST_CATCH_UP_S * self._speed
        while (due_s := self._autopilot.next_s) <= now_s or (
            due_s < latest_s and self._lateness_s(due_s) >= 0
        ):
            for packet in self._autopilot.step(due_s):
                self._station.send(packet)
        return now_s

    def time_of_day(self, time_s: float) -> float:
        return self._epoch_s + time_s / self._speed

    def _lateness_s(self, time_s: float) -> float:
        return time.perf_counter() - self._start_s - time_s / self._speed
