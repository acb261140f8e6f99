"""The sensors of one set-up. They share the vehicle, the datum and the surface."""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import chain

from .. import events
from ..errors import InputError, SettingError
from ..events import Depth, Event, Link, SensorMessage, Tick
from ..georeference import Datum, Soundings
from ..georeference.navigation_corrections import NO_CORRECTIONS
from ..navigation import MapProjection, PointTimer, Vehicle
from ..sensors.channels import OfChannel, channel_of
from ..settings import Scope, Settings
from ..settings.listed_sensors import SENSOR_SPECS, ListedSensor
from .automatic import SettingsChooser
from .automatic.sensor_facts import is_sonar_by_settings
from .diagnostics.monitor import Monitor
from .diagnostics.outages import Outages
from .input_selection import InputSelection
from .sensor_pipeline import SensorPipeline

# These are about the first sensor's links or about the files, and the first monitor reports them.
_NOT_SHARED = (
    events.LinkChange,
    events.Topics,
    events.SonarTraffic,
    events.Skipped,
    events.Notice,
    events.Remark,
    events.NmeaLines,
)


@dataclass
class _Listed:
    pipeline: SensorPipeline
    timer: PointTimer
    sources: set[str] = field(default_factory=set)  # as its soundings name them


class SensorSet:
    """The engine drives the first sensor itself, so that one sensor alone pays for nothing here."""

    def __init__(
        self, settings: Settings, first: SensorPipeline, vehicle: Vehicle, projection: MapProjection
    ) -> None:
        self.first, self.outages = first, Outages()
        self.listed: dict[str, _Listed] = {}  # by channel
        self._vehicle, self._projection = vehicle, projection
        self._corrections, self._carries_sonar = NO_CORRECTIONS, False
        self.configure(settings)

    @property
    def pipelines(self) -> dict[str, SensorPipeline]:
        """By channel. The first sensor's is empty."""
        return {"": self.first} | {channel: each.pipeline for channel, each in self.listed.items()}

    @property
    def link_events(self) -> list[Event]:
        return [
            OfChannel(event.arrival_s, channel, event)
            for channel, each in self.listed.items()
            for event in each.pipeline.monitor.link_events
        ]

    def channel_of(self, source: str) -> str:
        """Returns the channel of the sensor whose soundings have this source."""
        return next((name for name, each in self.listed.items() if source in each.sources), "")

    @staticmethod
    def check(settings: Settings) -> None:
        """Raises SettingError if a listed sensor's settings cannot be used."""
        for sensor in settings.sensors or ():
            try:
                SettingsChooser(settings.of_sensor(sensor))
            except SettingError as error:
                raise SettingError(f"{sensor.name}: {error}") from None

    def configure(self, settings: Settings, has_surface: bool = False) -> None:
        """Call it after the first sensor has these settings."""
        self.check(settings)
        before, self.listed = self.listed, {}
        for sensor in settings.sensors or ():
            if kept := before.get(sensor.channel):
                self._reconfigure(kept, settings.of_sensor(sensor), has_surface)
            self.listed[sensor.channel] = kept or self._new(sensor, settings)
        self.outages.follow(self.pipelines)
        self._share()

    def start_session(self, settings: Settings, datum: Datum) -> None:
        for sensor in settings.sensors or ():
            if kept := self.listed.get(sensor.channel):
                kept.pipeline.start_session(settings.of_sensor(sensor), datum)
        self.configure(settings)

    def forget_links(self) -> None:
        for each in self.listed.values():
            each.pipeline.monitor.forget_links(InputSelection())
            each.timer.forget_link()

    def observe_vehicle(self) -> None:
        for each in self.pipelines.values():
            each.observe_vehicle()

    def observe(self, event: Event) -> None:
        """Takes any other telemetry than a motion, after the vehicle and the first sensor have."""
        shared = Tick(event.arrival_s) if isinstance(event, _NOT_SHARED) else event
        for each in self.listed.values():
            each.pipeline.monitor.observe(shared)
            each.pipeline.observe(shared)

    def observe_motion(self, event: events.Motion) -> None:
        for each in self.listed.values():
            each.pipeline.monitor.observe_motion(event)

    def observe_link(self, event: OfChannel) -> None:
        if each := self.listed.get(event.channel):
            each.pipeline.monitor.observe(event.event)

    def observe_soundings(self, channel: str, soundings: Soundings) -> None:
        self.listed[channel].pipeline.monitor.observe_soundings(soundings)
        self.first.monitor.observe_listed(soundings)

    def take(self, event: SensorMessage | Depth, only_link: Link | None) -> bool:
        """Returns False if the message is the first sensor's."""
        channel = channel_of(event) if isinstance(event, SensorMessage) else ""
        own, tick = self.listed.get(channel), Tick(event.arrival_s)
        if isinstance(event, SensorMessage) or only_link in (Link.MAVLINK, Link.NMEA):
            self.outages.observe(channel if own else "", event.arrival_s)
        for each in self.listed.values():
            each.pipeline.monitor.observe(tick)
        if own is None or isinstance(event, Depth):
            return False
        self.first.monitor.observe(tick)
        own.pipeline.monitor.count(event.topic)
        own.pipeline.add(event, only_link)
        return True

    def due(self, now_s: float, is_in_frame: bool) -> Iterator[Soundings]:
        """It stops at each deadline before now, so that no tick changes the sensors' turns."""
        self._share()
        pipelines, reached_s = self.pipelines.values(), -math.inf
        while reached_s < now_s:
            deadlines_s = chain.from_iterable(each.deadlines_s() for each in pipelines)
            reached_s = min([now_s, *(each for each in deadlines_s if each > reached_s)])
            yield from self.first.due(reached_s, is_in_frame)
            for each in self.listed.values():
                for soundings in each.pipeline.due(reached_s, is_in_frame):
                    each.sources.add(soundings.source)
                    yield soundings
            if math.isnan(reached_s):
                return

    def unused_corrections(self, channel: str) -> dict[str, str]:
        """A shared setting, such as the sound speed, needs only one sensor that uses it."""
        found = {
            name: each.monitor.corrections.unused(each.chooser.typed)
            for name, each in self.pipelines.items()
            if name in ("", channel) or each.has_placed_points
        }
        return {
            name: text
            for name, text in found[channel].items()
            if name in SENSOR_SPECS
            or (not channel and all(name in each for each in found.values()))
        }

    def check_corrections(self, names: Container[str]) -> None:
        """Raises if one of these settings was given, and no input could take it."""
        for channel, each in self.pipelines.items():
            for name, refusal in self.unused_corrections(channel).items():
                if ("sensors" if channel else name) in names:
                    raise SettingError(self._named(each, refusal))

    def check_waterlines(self) -> None:
        for each in self.pipelines.values():
            if fault := each.monitor.waterline.fault:
                raise InputError(self._named(each, fault))

    def _named(self, pipeline: SensorPipeline, text: str) -> str:
        return f"{pipeline.chooser.typed.sensor_label}: {text}" if self.listed else text

    def _new(self, sensor: ListedSensor, settings: Settings) -> _Listed:
        own, timer, first = settings.of_sensor(sensor), PointTimer(), self.first
        vehicle, projection, datum = self._vehicle, self._projection, first.georeferencer.datum
        monitor = Monitor(own, vehicle, timer, projection, InputSelection(), first.monitor)
        pipeline = SensorPipeline(own, vehicle, projection, datum, timer, monitor, sensor)
        pipeline.observe_vehicle()
        pipeline.observe_set_up(self._carries_sonar)
        pipeline.correct_like_the_vessel(self._corrections)
        return _Listed(pipeline, timer)

    @staticmethod
    def _reconfigure(listed: _Listed, own: Settings, has_surface: bool) -> None:
        pipeline, before = listed.pipeline, listed.pipeline.chooser.typed
        changed = own.differences(before) & SENSOR_SPECS.keys()
        pipeline.configure(own)
        if has_surface:
            pipeline.monitor.warnings.observe_change(changed)
        if Scope.SENSOR in own.scope_of_change(before) and changed:
            pipeline.start_topic()
            pipeline.monitor.forget_topic()
            listed.timer.forget_link()
        if "time" in changed:
            listed.timer.unsynced_by_s = None

    def _share(self) -> None:
        """Tells each sensor what it needs to know of the others."""
        pipelines = self.pipelines.values()
        carries_sonar = bool(self.listed) and any(map(_is_sonar, pipelines))
        if carries_sonar != self._carries_sonar:
            self._carries_sonar = carries_sonar
            for each in pipelines:
                each.observe_set_up(carries_sonar)
        if (corrections := self.first.georeferencer.corrections) is not self._corrections:
            self._corrections = corrections
            for listed in self.listed.values():
                listed.pipeline.correct_like_the_vessel(corrections)


def _is_sonar(pipeline: SensorPipeline) -> bool:
    chooser = pipeline.chooser
    return chooser.has_sonar if chooser.sensor.type_name else is_sonar_by_settings(chooser.typed)
