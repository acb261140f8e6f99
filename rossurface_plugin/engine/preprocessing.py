"""From a message to a filtered scan that has its time, and waits for its pose."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from ..errors import MessageError
from ..events import Depth, Link, SensorMessage, Skip
from ..kernel import Floats
from ..navigation import Frame, PointTimer, TimedScan, Vehicle, frame_of
from ..navigation.ros_poses import boot_ms_of
from ..sensors import Scan, decode
from ..sensors.filters import mark_invalid_and_out_of_range, sample
from ..sensors.repeats import Repeats
from ..sensors.spikes import mark_spikes
from ..sensors.water_column import WaterColumn
from ..settings import Settings, SettingsInForce
from . import backscatter
from .automatic import SettingsChooser
from .automatic.sensor_facts import ECHO_SOUNDER
from .diagnostics.monitor import Monitor
from .single_beam import Pings, depth_scan
from .sweeps import Sweeps


class ScanPreprocessor:
    def __init__(
        self,
        vehicle: Vehicle,
        monitor: Monitor,
        timer: PointTimer,
        chooser: SettingsChooser,
        sweeps: Sweeps,
    ) -> None:
        self.sweeps, self._chooser = sweeps, chooser
        self._vehicle, self._monitor, self._timer = vehicle, monitor, timer
        self._random = np.random.default_rng(0)  # seeded, so that a rerun gives the same surface
        self._waiting: deque[TimedScan] = deque()
        self._water_column, self._pings, self._repeats = WaterColumn(), Pings(), Repeats()

    def waiting(self, now_s: float) -> deque[TimedScan]:
        """In order. The caller takes from its front."""
        self._waiting += self._pings.end(now_s)
        return self._waiting

    def forget_water(self) -> None:
        self._water_column, self._repeats = WaterColumn(), Repeats()

    def forget_sensor(self) -> None:
        self._waiting.clear()
        self._monitor.forget_topic()
        self.sweeps, self._water_column, self._pings = Sweeps(), WaterColumn(), Pings()

    def take_message(self, message: SensorMessage) -> None:
        monitor, arrival_s = self._monitor, message.arrival_s
        monitor.observe(message)
        monitor.count(message.topic)
        try:
            scan = decode(message.fields)
        except MessageError as error:
            monitor.skip(Skip.MALFORMED_MESSAGE, str(error))
            return
        if not len(scan.xyz):
            monitor.skip(Skip.EMPTY_MESSAGE)
            return
        frame = frame_of(scan, self._chooser.in_force.frame)
        self._chooser.observe_scan(message.topic, scan, frame)
        settings = self._chooser.in_force
        from_sensor = frame is Frame.SENSOR  # a distance from a world frame's zero is no range
        window_m = settings.range_m if from_sensor else (0.0, math.inf)
        ranges = mark_invalid_and_out_of_range(scan, window_m)
        is_ping = from_sensor and scan.cone_rad is not None and settings.profile != "aerial-lidar"
        if not is_ping:
            self._filter(scan, ranges if from_sensor else None, arrival_s, settings)
        if from_sensor and settings.backscatter_correction == "empirical":
            backscatter.correct(scan, settings)
        monitor.active_warnings.see_scan(scan, arrival_s, from_sensor)
        if self._ends_here(scan, frame, arrival_s):
            return
        # A ROS pose is stamped by the sensor's own clock, so ours need not agree with it.
        shares_clock = settings.time == "stamp" and monitor.only_link is Link.ROSBRIDGE
        uptime_s = self._vehicle.uptime_of(boot_ms_of(scan.stamp_s)) if shares_clock else None
        rate = self._vehicle.clock.rate
        timed = self._timer.time(scan, frame, arrival_s, settings, rate, uptime_s is None)
        if uptime_s is not None:
            timed = replace(timed, uptime_s=uptime_s + settings.lag_ms / 1000, lag_sign=1)
        self._wait(timed, is_ping, settings)

    def take_depth(self, depth: Depth) -> None:
        self._monitor.observe(depth)
        if not self._monitor.takes(depth):
            return
        self._chooser.observe_sensor(ECHO_SOUNDER)
        settings = self._chooser.in_force
        for ping in self._repeats.pings(depth):
            self._take_ping(ping, settings)

    def _take_ping(self, depth: Depth, settings: SettingsInForce) -> None:
        scan = depth_scan(depth, settings)
        mark_invalid_and_out_of_range(scan, settings.range_m)
        if self._ends_here(scan, Frame.SENSOR, depth.arrival_s):
            return
        rate = self._vehicle.clock.rate
        timed = self._timer.time(scan, Frame.SENSOR, depth.arrival_s, settings, rate, False)
        uptime_s = None if depth.boot_ms is None else self._vehicle.uptime_of(depth.boot_ms)
        if uptime_s is not None:
            timed = replace(timed, uptime_s=uptime_s - settings.lag_ms / 1000)
        self._wait(timed, True, settings)

    def _filter(
        self, scan: Scan, ranges: Floats | None, arrival_s: float, settings: Settings
    ) -> None:
        if settings.spikes == "off":
            self._monitor.spike_filter = "spike filter off"
        elif ranges is not None and (
            mark_spikes(scan, ranges)
            if settings.profile == "aerial-lidar"  # in the air, what is near and ragged is real
            else self._water_column.mark(scan, ranges, arrival_s)
        ):
            self._monitor.spike_filter = ""
        else:
            self._monitor.spike_filter = "spike filter idle: unordered points"
        if settings.points_per_message:
            sample(scan, settings.points_per_message, self._random)

    def _ends_here(self, scan: Scan, frame: Frame, arrival_s: float) -> bool:
        """The scope is shown every filtered scan. One with no point left goes no farther."""
        if frame is Frame.SENSOR:
            self.sweeps.add(scan, arrival_s)
        if is_empty := not (scan.kept or scan.shoals):
            self._monitor.tally(scan, frame, arrival_s)
        return is_empty

    def _wait(self, timed: TimedScan, is_ping: bool, settings: Settings) -> None:
        is_judged = is_ping and settings.spikes == "on"
        if is_ping:
            self._monitor.spike_filter = "" if is_judged else "spike filter off"
        self._waiting += self._pings.add(timed) if is_judged else [*self._pings.end(), timed]
