"""Decodes a sensor's messages, filters their points, and gives each scan its time."""

import copy
import math
from collections import deque
from dataclasses import replace

import numpy as np

from ..edits import is_editable
from ..errors import MessageError
from ..events import Depth, Link, SensorMessage, Skip
from ..kernel import Floats
from ..navigation import Frame, PointTimer, TimedScan, Vehicle, frame_of
from ..navigation.ros_poses import boot_ms_of
from ..navigation.rotations import sensor_to_body
from ..sensors import PointStatus, Scan, decode
from ..sensors.along_track import AlongTrack, Judgement
from ..sensors.filters import mark_invalid_and_out_of_range, sample
from ..sensors.repeats import Repeats
from ..sensors.scattered import ScatteredFilter
from ..sensors.sonar_ping import Installation, SonarPing
from ..sensors.spikes import mark_spikes
from ..sensors.water_column import WaterColumn
from ..settings import PROFILES, SettingsInForce
from . import backscatter, sonar_pings
from .automatic import SettingsChooser
from .automatic.sensor_facts import echo_sounder
from .diagnostics.monitor import Monitor
from .ping_numbers import PingId, PingNumbers
from .sweeps import Sweeps

_LEAST_DOWN = 0.5  # the downward part of a mount that is meant for an echo sounder
_NOT_STATED = Installation()
_BREAK_S = 5.0  # a single beam's track ends after this much silence


class ScanPreprocessor:
    """It lasts as long as one topic in one session."""

    def __init__(
        self,
        vehicle: Vehicle,
        monitor: Monitor,
        timer: PointTimer,
        chooser: SettingsChooser,
        numbers: PingNumbers,
    ) -> None:
        self.sweeps = Sweeps()
        self.emptied: deque[tuple[PingId, TimedScan]] = deque()  # these have no usable return
        self.dropped: deque[tuple[PingId, TimedScan]] = deque()  # the filters left them no point
        self.waiting: deque[tuple[PingId, TimedScan]] = deque()  # for a pose
        self._numbers = numbers
        self._vehicle, self._monitor, self._timer, self._chooser = vehicle, monitor, timer, chooser
        self._random = np.random.default_rng(0)  # seeded, so that a rerun gives the same surface
        self._water_column, self._repeats = WaterColumn(), Repeats()
        self._scattered = ScatteredFilter()
        self._along_track = AlongTrack[tuple[PingId, TimedScan]]()
        self.track_end_s = math.inf  # when a single beam has been silent for too long

    def deadlines_s(self) -> list[float]:
        """Returns the times at which a scan may become due with no further event."""
        firsts = (queue[0][1] for queue in (self.waiting, self.dropped) if queue)
        return [self.track_end_s, *(timed.deadline_s for timed in firsts)]

    def add_message(self, message: SensorMessage, only_link: Link | None) -> None:
        arrival_s = message.arrival_s
        if (scan := self._decoded(message)) is None:
            return
        ping = self._numbers.next(message.topic, message)
        frame = frame_of(scan, self._chooser.in_force.frame)
        installation = message.installation if isinstance(message, SonarPing) else _NOT_STATED
        self._chooser.observe_scan(message.topic, scan, frame, installation)
        settings, is_own_frame = self._chooser.in_force, frame is Frame.SENSOR
        if isinstance(message, SonarPing):
            heartbeat = self._vehicle.state.heartbeat
            is_level = heartbeat is not None and heartbeat.is_receiver
            scan = sonar_pings.prepared(scan, message, settings, is_level)
            self._monitor.warnings.observe(sonar_pings.mount_notice(message, self._chooser.typed))
        # The distance from the zero of a world frame is not a range.
        ranges = mark_invalid_and_out_of_range(
            scan, settings.range_m if is_own_frame else (0.0, math.inf)
        )
        in_water = PROFILES[settings.profile].is_sonar
        is_single_beam = is_own_frame and in_water and scan.cone_rad is not None
        if not is_single_beam:
            self._filter_swath(scan, ranges if is_own_frame else None, arrival_s, in_water)
        if is_own_frame and settings.backscatter_correction == "empirical":
            backscatter.correct(scan, settings)
        self._monitor.warnings.observe_scan(scan, arrival_s, is_own_frame)
        if not (timer := self._timer_for(ping, scan, frame, arrival_s)):
            return
        rate = self._vehicle.link.clock.rate
        if isinstance(message, SonarPing):
            timed = timer.time(scan, frame, arrival_s, settings, rate, False)
            self._queue(ping, sonar_pings.at_own_time(timed, message, settings), is_single_beam)
            return
        # A ROS pose is stamped by the sensor's own clock, so ours need not agree with it.
        shares_clock = settings.time == "stamp" and only_link is Link.ROSBRIDGE
        uptime_s = (
            self._vehicle.state.restarts.uptime_of(boot_ms_of(scan.stamp_s))
            if shares_clock
            else None
        )
        timed = timer.time(scan, frame, arrival_s, settings, rate, uptime_s is None)
        if uptime_s is not None:
            timed = replace(timed, uptime_s=uptime_s + settings.lag_ms / 1000, lag_sign=1)
        self._queue(ping, timed, is_single_beam)

    def add_depth(self, reading: Depth) -> None:
        self._chooser.observe_sensor(echo_sounder(reading.draft_m))
        settings, rate = self._chooser.in_force, self._vehicle.link.clock.rate
        for depth in self._repeats.pings(reading):
            scan = _depth_scan(depth, settings)
            ping = self._numbers.next(depth.sounder, depth)
            if not (timer := self._timer_for(ping, scan, Frame.SENSOR, depth.arrival_s)):
                continue
            timed = timer.time(scan, Frame.SENSOR, depth.arrival_s, settings, rate, False)
            uptime_s = (
                None
                if depth.boot_ms is None
                else self._vehicle.state.restarts.uptime_of(depth.boot_ms)
            )
            if uptime_s is not None:
                timed = replace(timed, uptime_s=uptime_s - settings.lag_ms / 1000)
            self._queue(ping, timed, True)

    def _decoded(self, message: SensorMessage) -> Scan | None:
        try:
            scan = decode(message.fields)
        except MessageError as error:
            self._monitor.skip(Skip.MALFORMED_MESSAGE, str(error))
            return None
        if not len(scan.xyz):
            self._monitor.skip(Skip.EMPTY_MESSAGE)
            return None
        return scan

    def _filter_swath(
        self, scan: Scan, ranges: Floats | None, arrival_s: float, in_water: bool
    ) -> None:
        settings = self._chooser.in_force
        if settings.spikes == "off":
            self._monitor.spike_filter = "spike filter off"
        elif settings.filters_ground and not (in_water or self._chooser.has_sonar):
            # A return through a gap in the leaves looks like a spike.
            self._monitor.spike_filter = "noise is left to the ground filter"
        elif scan.is_scattered and ranges is not None:
            self._scattered.mark(scan, ranges, arrival_s)
            self._monitor.spike_filter = ""
        else:
            # In the air, returns that are near and ragged are real. In water they are bubbles.
            is_ordered = ranges is not None and (
                self._water_column.mark(scan, ranges, arrival_s)
                if in_water
                else mark_spikes(scan, ranges)
            )
            self._monitor.spike_filter = "" if is_ordered else "spike filter idle: unordered points"
        if settings.points_per_message:
            sample(scan, settings.points_per_message, self._random)

    def _timer_for(
        self, ping: PingId, scan: Scan, frame: Frame, arrival_s: float
    ) -> PointTimer | None:
        """Returns None for a scan that needs no time, because no point of it can be used."""
        if frame is Frame.SENSOR:
            self.sweeps.add(scan, arrival_s)
        if scan.has_kept or scan.shoals:
            return self._timer
        if frame is Frame.SENSOR and is_editable(scan.statuses, scan.xyz).any():
            return copy.deepcopy(self._timer)  # a dropped scan must not change the others' times
        timed = TimedScan(scan, frame, arrival_s, arrival_s, 0.0, scan.span_s, arrival_s, 0)
        self.emptied.append((ping, timed))
        return None

    def _queue(self, ping: PingId, timed: TimedScan, is_single_beam: bool) -> None:
        if not (timed.scan.has_kept or timed.scan.shoals):
            self.dropped.append((ping, timed))
            return
        is_filtered = is_single_beam and self._chooser.in_force.spikes == "on"
        if is_single_beam:
            self._monitor.spike_filter = "" if is_filtered else "spike filter off"
        if is_filtered:  # the pings after it must show whether it is a spike
            self.track_end_s = timed.arrival_s + _BREAK_S
            self._release(self._along_track.add(math.hypot(*timed.scan.xyz[0]), (ping, timed)))
        else:
            self.end_track()
            self.waiting.append((ping, timed))

    def end_track(self) -> None:
        if self.track_end_s < math.inf:
            self.track_end_s = math.inf
            self._release(self._along_track.end())

    def _release(self, judged: list[tuple[tuple[PingId, TimedScan], Judgement]]) -> None:
        for (ping, timed), (is_spike, shoal) in judged:
            if shoal:
                timed.scan.shoals.append(shoal)
            if is_spike:
                timed.scan.drop(PointStatus.SPIKE)
            self.waiting.append((ping, timed))


def _depth_scan(depth: Depth, settings: SettingsInForce) -> Scan:
    """The autopilot says that the sounder looks down, even if the mount does not."""
    down = sensor_to_body(settings.mount_deg, (0, 0, 0))[2, :3]  # in the sensor's frame
    beam = np.array([1.0, 0, 0]) if down[0] > _LEAST_DOWN else down
    range_m = depth.range_m if depth.range_m > 0 else math.nan
    scan = Scan.of("", 0.0, beam[None] * range_m, cone_rad=depth.cone_rad)
    if depth.confidence < settings.min_confidence:
        scan.drop(PointStatus.LOW_CONFIDENCE)
    mark_invalid_and_out_of_range(scan, settings.range_m)
    return scan
