"""Follows the vehicle and its sensors, and hands each message to the one that it is for."""

import copy
from collections.abc import Sequence

from ..events import MOTIONS, Depth, Event, Motion, OnlyLink, Position, SensorMessage
from ..georeference import datum_of
from ..navigation import LocalProjection, MapProjection, PointTimer, Vehicle
from ..navigation.datum_shift import PositionDatums
from ..navigation.ros_poses import RosPoses
from ..sensors.channels import OfChannel
from ..sensors.poses import pose_type
from ..settings import Scope, Settings
from .diagnostics.monitor import Monitor
from .input_selection import InputSelection
from .position_sources import PositionSources
from .sensor_pipeline import SensorPipeline
from .sensor_set import SensorSet
from .unknown_values import lacks_tide_unit, unknown_settings


class Acquisition:
    """It lasts as long as one surface, and knows of that only whether it has cells."""

    def __init__(self, settings: Settings) -> None:
        """Raises SettingError."""
        is_local = settings.is_relative
        projection = LocalProjection(settings.pin) if is_local else MapProjection(settings.crs)
        datum, vehicle = datum_of(settings), Vehicle(projection)
        datum.hold(vehicle.start)
        self.settings, self.projection, self.vehicle = settings, projection, vehicle
        self._timer, self._inputs, self._ros_poses = PointTimer(), InputSelection(), RosPoses()
        self.monitor = Monitor(settings, vehicle, self._timer, projection, self._inputs)
        self.first = SensorPipeline(settings, vehicle, projection, datum, self._timer, self.monitor)
        self.sensors = SensorSet(settings, self.first, vehicle, projection)
        self.positions = PositionSources()
        self.frame_change = ""  # why new points cannot join the surface
        self._had_unitless_tide = False  # in an earlier session

    @property
    def link_events(self) -> list[Event]:
        return [*self.monitor.link_events, *self.sensors.link_events]

    def position_datums(self) -> PositionDatums:
        has_pings = any(each.has_placed_points for each in self.sensors.pipelines.values())
        return self.positions.datums(self.settings, self.monitor.warnings.fixes, has_pings)

    def unknown(self, has_surface: bool) -> tuple[str, ...]:
        sensors = (each.monitor.corrections for each in self.sensors.pipelines.values())
        return unknown_settings(sensors, self._has_unitless_tide(has_surface))

    def has_other_navigation(self, settings: Settings) -> bool:
        return settings.is_relative != isinstance(self.projection, LocalProjection)

    def handle_motion(self, event: Motion) -> None:
        self.monitor.observe_motion(event)
        self.vehicle.handle_motion(event)
        if self.sensors.listed:
            self.sensors.observe_motion(event)

    def handle_message(self, message: SensorMessage | Depth) -> None:
        if isinstance(message, SensorMessage) and pose_type(message.type_name):
            self._handle_ros_pose(message)
            return
        only_link = self._inputs.only_link(self.settings)
        if self.sensors.listed and self.sensors.take(message, only_link):
            return
        self.monitor.observe(message)
        used: Sequence[SensorMessage | Depth] = [message]
        if isinstance(message, Depth):
            used = self._inputs.select(message, self.settings)
        for each in used:
            self.monitor.count(each.sounder if isinstance(each, Depth) else each.topic)
            self.first.add(each, only_link)

    def handle_report(self, event: Event) -> None:
        """Takes any other event of the vehicle, a link or a file."""
        if isinstance(event, OfChannel):
            self.sensors.observe_link(event)
            return
        if isinstance(event, OnlyLink):
            self._inputs.link_of_files = event.link
        self.monitor.observe(event)
        self.vehicle.handle_report(event)
        self.first.observe(event)
        if self.sensors.listed:
            self.sensors.observe(event)

    def note_frame(self) -> None:
        is_other = self.has_other_navigation(self.settings)
        cause = f"The navigation is now {self.settings.navigation}" if is_other else ""
        self.frame_change = self.monitor.frame_change = self.vehicle.frame_change or cause

    def take_over(self, earlier: "Acquisition") -> None:
        """Goes on with the links of a surface that was cleared."""
        for event in earlier.link_events:
            if isinstance(event, OfChannel):
                self.sensors.observe_link(event)
            else:
                self.monitor.observe(event)
        if Scope.VEHICLE not in self.settings.scope_of_change(earlier.settings):
            self.vehicle.take_over(earlier.vehicle)
            self.sensors.observe_vehicle()

    def start_session(self, settings: Settings, after_a_clear: bool, has_surface: bool) -> None:
        is_same_vehicle = Scope.VEHICLE not in settings.scope_of_change(self.settings)
        datum = datum_of(settings)
        datum.continue_from(self.first.georeferencer.datum)
        self._had_unitless_tide = self._has_unitless_tide(has_surface)
        self.first.start_session(settings, datum)
        self.sensors.start_session(settings, datum)
        before = copy.copy(self.vehicle)
        self.vehicle.forget()
        if after_a_clear and is_same_vehicle:
            self.vehicle.take_over(before)
        self.sensors.observe_vehicle()
        self.settings, self._ros_poses = settings, RosPoses()
        self._forget_links()

    def reconnect(self) -> None:
        self.vehicle.reconnect()
        self._timer.forget_link()
        self._forget_links()

    def configure(self, settings: Settings, has_surface: bool) -> None:
        """Raises SettingError, and then changes nothing."""
        changed, scope = (
            settings.differences(self.settings),
            settings.scope_of_change(self.settings),
        )
        self.sensors.check(settings)
        self.first.configure(settings)
        self.sensors.configure(settings, has_surface)
        self.settings = settings
        if has_surface:
            self.monitor.warnings.observe_change(changed)
        if "pin" in changed and isinstance(self.projection, LocalProjection):
            self.projection.pin(settings.pin)
        if Scope.VEHICLE in scope:
            self.vehicle.reconnect()
            self._ros_poses = RosPoses()
        if Scope.SENSOR in scope:
            self.first.start_topic()
            self.monitor.forget_topic()
            self._timer.forget_link()
        if "time" in changed:
            self._timer.unsynced_by_s = None

    def _handle_ros_pose(self, message: SensorMessage) -> None:
        for event in self._ros_poses.handle_event(message):
            if isinstance(event, Position) and not self.settings.is_relative:
                self.first.georeferencer.datum.follow_ros_fixes()
            if isinstance(event, MOTIONS):
                self.handle_motion(event)
            else:
                self.handle_report(event)

    def _forget_links(self) -> None:
        self._inputs = InputSelection()
        self.monitor.forget_links(self._inputs)
        self.sensors.forget_links()

    def _has_unitless_tide(self, has_surface: bool) -> bool:
        is_now = has_surface and lacks_tide_unit(self.settings, self.projection.first_place)
        return self._had_unitless_tide or is_now
