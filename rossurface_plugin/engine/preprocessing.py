"""Decodes a sensor's messages, filters their points, and gives each scan its time."""

import copy
import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..edits import is_editable
from ..errors import MessageError
from ..events import Depth, Link, SensorMessage, Skip
from ..navigation import Frame, PointTimer, TimedScan, Vehicle, frame_of
from ..navigation.ros_poses import boot_ms_of
from ..navigation.rotations import sensor_to_body
from ..sensors import PointStatus, Scan, decode
from ..sensors.along_track import AlongTrack, Judgement
from ..sensors.filters import mark_invalid_and_out_of_range
from ..sensors.repeats import Repeats
from ..sensors.sonar_ping import Installation, SonarPing
from ..settings import SettingsInForce
from . import sonar_pings
from .automatic import SettingsChooser
from .automatic.sensor_facts import echo_sounder
from .diagnostics.monitor import Monitor
from .ping_numbers import PingId, PingNumbers
from .scan_filters import FilteredScan, ScanFilters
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
        self._filters, self._repeats = ScanFilters(chooser), Repeats()
        self._ahead: deque[tuple[SensorMessage, FilteredScan]] = deque()
        self._along_track = AlongTrack[tuple[PingId, TimedScan]]()
        self.track_end_s = math.inf  # when a single beam has been silent for too long

    def deadlines_s(self) -> list[float]:
        """Returns the times at which a scan may become due with no further event."""
        firsts = (queue[0][1] for queue in (self.waiting, self.dropped) if queue)
        return [self.track_end_s, *(timed.deadline_s for timed in firsts)]

    def is_known(self, topic: str, scan: Scan) -> bool:
        """Whether this scan will leave the automatic settings as they are."""
        frame = frame_of(scan, self._chooser.in_force.frame)
        return len(scan.xyz) > 0 and self._chooser.knows(topic, scan, frame, _NOT_STATED)

    def filter_ahead(self, scans: Iterable[tuple[SensorMessage, Scan]]) -> None:
        """Takes known scans, whose messages will be the next that are added."""
        setting = self._chooser.in_force.frame
        self._ahead = deque(
            (message, self._filters.apply(scan, frame_of(scan, setting), message.arrival_s))
            for message, scan in scans
        )

    def add_message(self, message: SensorMessage, only_link: Link | None) -> None:
        if (filtered := self._filtered(message)) is None:
            return
        scan, frame, is_single_beam, spike_filter = filtered
        arrival_s, settings = message.arrival_s, self._chooser.in_force
        ping = self._numbers.next(message.topic, message)
        if not is_single_beam:
            self._monitor.spike_filter = spike_filter
        self._monitor.warnings.observe_scan(scan, arrival_s, frame is Frame.SENSOR)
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

    def _filtered(self, message: SensorMessage) -> FilteredScan | None:
        if self._ahead and self._ahead[0][0] is message:
            return self._ahead.popleft()[1]
        if (scan := self._decoded(message)) is None:
            return None
        frame = frame_of(scan, self._chooser.in_force.frame)
        installation = message.installation if isinstance(message, SonarPing) else _NOT_STATED
        self._chooser.observe_scan(message.topic, scan, frame, installation)
        if isinstance(message, SonarPing):
            heartbeat = self._vehicle.state.heartbeat
            is_level = heartbeat is not None and heartbeat.is_receiver
            scan = sonar_pings.prepared(scan, message, self._chooser.in_force, is_level)
            self._monitor.warnings.observe(sonar_pings.mount_notice(message, self._chooser.typed))
        return self._filters.apply(scan, frame, message.arrival_s)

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
