"""Counts what the engine does, and diagnoses why the surface does not grow. It only watches."""

import math
from collections import Counter

import numpy as np

from ... import events
from ...events import Link, Skip
from ...georeference import Datum, Soundings
from ...kernel import Bytes, Integers, kernel
from ...navigation import Frame, MapProjection, PointTimer, Vehicle
from ...navigation.static_transforms import OfferedMount, StaticTransforms
from ...sensors import PointStatus, Scan
from ...settings import Settings
from ...settings.groups.ping import PING_DEVICES
from ...surface import Surface
from ...surface.cave import Volume
from ..input_selection import InputSelection
from .clearance import ClearanceAlarm
from .corrections import CorrectionUse
from .link_health import LinkHealth
from .losses import Diagnosis, Loss, explain, last_step, thinning
from .rates import RateMeter, Rates
from .status import State, Status, Underway, VehiclePose
from .warnings import SurveyWarnings
from .waterline_check import WaterlineCheck
from .wording import Wording, wording_for

_SLOWEST_S = 30.0  # a longer gap between messages is an outage, not the sensor's period
_GRACE_S = 2.0  # one bad message among good ones does not change the state
_FRESH_FIX_S = 2.5
_NO_FAULT = (
    PointStatus.KEPT,
    PointStatus.REJECTED,
    PointStatus.FRAME_CHANGED,
    PointStatus.ABOVE_GROUND,
    PointStatus.ON_THE_WATER,
)
_REPLAYED_AFTER_A_CLEAR = events.LinkChange, events.Topics, StaticTransforms


class Monitor:
    def __init__(
        self,
        settings: Settings,
        vehicle: Vehicle,
        timer: PointTimer,
        grid: MapProjection,
        inputs: InputSelection,
        first: "Monitor | None" = None,
    ) -> None:
        """A listed sensor's monitor asks the `first` sensor's about the telemetry."""
        self.settings, self._first = settings, first
        self.warnings = SurveyWarnings(vehicle, timer, grid)
        self.spike_filter = self.frame_change = ""
        self._vehicle, self._grid = vehicle, grid
        self._messages = 0
        self._points = np.zeros(len(PointStatus), np.int64)
        self._skipped: Counter[Skip] = Counter()
        self._details: dict[Loss | None, str] = {}
        self._in_world_frame = False
        self._tables: dict[str, None] = {}
        self._first_s, self._last_s = math.inf, -math.inf
        self.alarm = ClearanceAlarm()
        self.corrections = CorrectionUse()
        self.waterline = WaterlineCheck()
        self.forget_links(inputs)

    @property
    def link_events(self) -> list[events.Event]:
        """The events that give a new monitor the current state of the links."""
        links = self._links
        return [*links.changes.values(), *filter(None, [links.topics, links.transforms])]

    @property
    def offered_mount(self) -> OfferedMount | None:
        """What /tf_static says of the frame of the last message."""
        if isinstance(self._last, str) or not (transforms := self._links.transforms):
            return None
        scan, frame = self._last
        is_ros = frame is Frame.SENSOR and self._links.topic not in PING_DEVICES.values()
        return transforms.mount_of(scan.frame_id, scan.is_swath) if is_ros else None

    @property
    def is_listed(self) -> bool:
        return self._first is not None

    @property
    def now_s(self) -> float:
        return self._links.now_s

    @property
    def only_link(self) -> Link | None:
        return self._links.inputs.only_link(self.settings)

    @property
    def level_range_m(self) -> float | None:
        """An NMEA sounder's latest range, which needs no pose and has passed no filter."""
        return self._links.inputs.nmea.range_at(self.now_s)

    def forget_links(self, inputs: InputSelection) -> None:
        """Keeps the counts and the warnings."""
        self._links = LinkHealth(self._vehicle, inputs)
        self._battery: events.Battery | None = None
        self.forget_topic()

    def forget_topic(self) -> None:
        self._links.forget_topic()
        self._last: tuple[Scan, Frame] | str = ""  # or the names of tables
        self._meter = RateMeter()
        self._used_s = -math.inf
        self._loss: Loss | None = None  # why all of the last message was lost

    def observe_motion(self, event: events.Motion) -> None:
        links = self._links
        links.now_s = now_s = event.arrival_s
        if now_s < links.listening_s:
            links.listening_s = now_s
        if isinstance(event, events.Attitude):
            self.warnings.telemetry_delay.add(event.boot_ms / 1000, now_s)

    def observe(self, event: events.Event) -> None:
        """Takes any other event than a motion."""
        links = self._links
        links.now_s = event.arrival_s
        if not isinstance(event, events.SensorMessage):
            self._observe_report(event)
        if event.arrival_s < links.listening_s and not isinstance(event, _REPLAYED_AFTER_A_CLEAR):
            links.listening_s = event.arrival_s

    def _observe_report(self, event: events.Event) -> None:
        links = self._links
        self.warnings.observe(event)
        match event:
            case events.LinkChange():
                links.changes[event.link] = event
                if event.link in (Link.ROSBRIDGE, Link.PING):
                    links.listening_s = math.inf
            case events.NmeaLines():
                links.nmea.observe(event)
            case events.SonarTraffic():
                links.sonar = event
            case events.Topics():
                links.topics = event
            case StaticTransforms():
                links.transforms = event
            case events.Skipped():
                self._skipped[event.reason] += event.count
            case events.Battery():
                self._battery = event

    def count(self, topic: str) -> None:
        """Counts the event that was just observed as a message of the sensor."""
        links = self._links
        self._messages += 1
        gap_s = links.now_s - links.message_s
        links.period_s = gap_s if gap_s < _SLOWEST_S else 0.0
        links.topic, links.message_s = topic, links.now_s

    def observe_soundings(self, soundings: Soundings) -> None:
        if soundings.messages:
            self._count_pings(soundings)
            self._observe_times(*(soundings.messages[at].timed.arrival_s for at in (0, -1)))
            return
        times_s = soundings.times_s[np.isfinite(soundings.times_s)]
        if len(times_s):
            self._observe_times(float(times_s.min()), float(times_s.max()))
        self._points += _counted(soundings.statuses, len(self._points))
        if soundings.is_restored:
            self._points[PointStatus.SPIKE] -= len(soundings)
        else:
            self._tables[soundings.source] = None
            self._last = ", ".join(self._tables)

    def observe_listed(self, soundings: Soundings) -> None:
        """Adds the pings of another sensor to the totals."""
        self._points += _counted(soundings.statuses, len(self._points))
        self._observe_times(*(soundings.messages[at].timed.arrival_s for at in (0, -1)))

    def observe_edit(self, changes: Integers) -> None:
        """Takes how the count of each status has changed."""
        self._points += changes

    def skip(self, reason: Skip, detail: str = "") -> None:
        self._skipped[reason] += 1
        self._loss, self._details[reason] = reason, detail
        self._meter.add([self._links.now_s], np.zeros_like(self._points)[None])

    def _observe_times(self, first_s: float, last_s: float) -> None:
        self._first_s, self._last_s = min(self._first_s, first_s), max(self._last_s, last_s)

    def _count_pings(self, soundings: Soundings) -> None:
        pings = soundings.messages
        ends = np.array(soundings.ping_ends())
        counts = np.empty((len(ends), len(self._points)), np.int64)
        has_lost = _count_by_ping(soundings.statuses, ends, counts, self._points)
        self._meter.add([each.timed.arrival_s for each in pings], counts)
        lost = np.flatnonzero(~counts[:, _NO_FAULT].any(axis=1)).tolist() if has_lost else []
        for at in lost:
            self._loss = last_step(counts[at])
            self._details[self._loss] = pings[at].problem
        if len(lost) < len(pings):
            self._used_s = self._links.now_s
        if len(pings) - 1 not in lost:
            self._loss = None
        last = pings[-1]
        self._in_world_frame = last.timed.frame is not Frame.SENSOR
        self._last = last.timed.scan, last.timed.frame
        self._details[PointStatus.NO_POSE] = last.problem

    def status(
        self, surface: Surface, volume: Volume | None, datum: Datum, vehicle: VehiclePose | None
    ) -> Status:
        state, advice = self._diagnosis()
        topic = self._links.topic or self.settings.topic or ""
        wild = Counter({Skip.WILD_FIX: self._vehicle.wild_fixes})
        is_heard = self._links.is_vehicle_heard
        warnings = self.warnings.all(self._points, self.settings, self._wording())
        warnings |= self._links.inputs.nmea.warnings(self.settings)
        if (disagreement := surface.disagreement()) and disagreement.warning:
            warnings["passes"] = disagreement.warning
        if volume and surface.estimator != "mean":
            warnings["unused estimator"] = (
                "The estimator is not used, because a cave's voxels are averaged."
            )
        if left_out := self._skipped[Skip.BACKLOG]:
            warnings["thinned"] = thinning(left_out, self._messages, self.settings.record)
        return Status(
            state=state,
            advice=advice,
            link=self._links.line(self.settings),
            topic=topic,
            sensor=self._sensor_line() or topic,
            topics=self._links.topics.types if self._links.topics else None,
            messages=self._messages,
            points=dict(zip(PointStatus, self._points.tolist(), strict=True)),
            skipped=self._skipped + wild,
            rates=Rates() if self._links.is_sensor_silent else self._meter.rates(),
            spike_filter=self.spike_filter,
            is_volume=volume is not None,
            is_georeferenced=self._grid.is_georeferenced,
            is_pinned=self._grid.is_georeferenced and self._vehicle.track is not None,
            cells=surface.measured_cells,
            cell_m=surface.cell_m,
            tiles=len(surface.tiles),
            max_tiles=self.settings.max_tiles,
            room=surface.room,
            estimator=surface.estimator,
            disagreement=disagreement,
            chunks=volume.chunks if volume else 0,
            triangles=volume.triangles if volume else 0,
            vertical_reference=datum.description,
            water_level_m=datum.water_level_m,
            vehicle=vehicle,
            navigation=self._navigation(),
            gps=self.warnings.fixes.latest if is_heard and not self._vehicle.track else None,
            clock_rate=self._vehicle.link.clock.rate,
            battery_v=self._battery.volts if self._battery and is_heard else None,
            active_warnings=warnings,
            time_span_s=(self._first_s, self._last_s) if self._first_s <= self._last_s else None,
            remarks=tuple(self.warnings.remarks),
            underway=self._underway(),
            sentences=tuple(self._links.nmea.lines),
        )

    def why_nothing(self) -> str:
        """Says why there is no surface. The text follows a colon."""
        if not (self._messages or self._tables):
            advice = self._diagnosis()[1]
        elif self._points[PointStatus.KEPT]:
            advice = (
                "The returns are too few to mesh. Scan more, or lower the Minimum "
                "samples (--min-samples)."
            )
        elif self._points[PointStatus.ABOVE_GROUND]:
            advice = "No return is ground. Set Ground (--ground) to off, to use them all."
        elif self._points[PointStatus.NO_POSE] and (
            problem := self._links.telemetry_problem(self.settings, math.inf)
        ):
            advice = problem[1]
        else:
            advice = self._explain(last_step(self._points) or self._loss)[1]
        return advice[0].lower() + advice[1:] if advice[1].islower() else advice

    def _underway(self) -> Underway | None:
        if not self.now_s - self._vehicle.fix_heard_s < _FRESH_FIX_S:
            return None
        heading_deg = math.degrees(self._vehicle.yaw_rad) % 360
        return Underway(math.hypot(*self._vehicle.state.motion.velocity_ned[:2]), heading_deg)

    def _navigation(self) -> str:
        if track := self._vehicle.track:
            return f"relative ({'dead reckoning' if track.is_reckoning else 'local position'})"
        source = "NavSatFix" if self.only_link is Link.ROSBRIDGE else "GPS"
        return "fixed" if self.settings.pose else f"absolute ({source})"

    def _sensor_line(self) -> str:
        if isinstance(self._last, str):
            return self._last
        if self._links.topic in PING_DEVICES.values():
            return self._links.topic
        sounders = self._links.inputs.nmea.names or self._links.inputs.sounders
        if self.only_link is not Link.MAVLINK and not self._links.inputs.nmea.names:
            return _describe(self._links.topic, *self._last)
        others = ", ".join(sorted(sounders - {self._links.topic}))
        line = f"{self._links.topic} · echo sounder"
        return f"{line} · not used: {others}" if others else line

    def _diagnosis(self) -> Diagnosis:
        if self.frame_change:
            remedy = "Export the surface, and clear it to start a new one."
            return State.FRAME_CHANGED, f"{self.frame_change}. {remedy}"
        if problem := self._links.sensor_problem(self.settings):
            return problem
        if self._links.now_s - self._used_s < _GRACE_S or (
            self._used_s > -math.inf and not self._loss
        ):
            return State.ACCUMULATING, ""
        wants_pose = self._loss in (None, PointStatus.NO_POSE, PointStatus.NO_HOME)
        first = self._first or self
        if wants_pose and (problem := first._links.telemetry_problem(first.settings)):
            return problem
        if self._loss is None:
            return State.CONNECTING, "The first points are waiting for their pose."
        return self._explain(self._loss)

    def _explain(self, loss: Loss | None) -> Diagnosis:
        return explain(loss, self._details.get(loss, ""), self._in_world_frame, self._wording())

    def _wording(self) -> Wording:
        return wording_for((self._first or self).only_link, self._vehicle)


@kernel
def _counted(statuses: Bytes, kinds: int) -> Integers:
    counts, dropped = np.zeros(kinds, np.int64), 0
    for status in statuses:
        if status:  # adding up the kept ones one by one would stall on each
            counts[status] += 1
            dropped += 1
    counts[0] = len(statuses) - dropped
    return counts


@kernel
def _count_by_ping(statuses: Bytes, ends: Integers, counts: Integers, totals: Integers) -> bool:
    """Fills in `counts`, and adds them to `totals`. Returns whether a ping has no kept point."""
    start, has_lost = 0, False
    for ping in range(len(ends)):
        own, start = _counted(statuses[start : ends[ping]], len(totals)), ends[ping]
        has_lost |= own[0] == 0
        for kind in range(len(totals)):
            counts[ping, kind] = own[kind]
            totals[kind] += own[kind]
    return has_lost


def _describe(topic: str, scan: Scan, frame: Frame) -> str:
    treated = "sensor" if frame is Frame.SENSOR else f"world, {frame.name}"
    line = f"{topic} · {scan.type_name} · frame {scan.frame_id[:60]!r} ({treated})"
    first_s, last_s = scan.span_s
    if frame is Frame.SENSOR and last_s > first_s:
        line += f" · each point at its own time, over {last_s - first_s:.2g} s"
    return line
