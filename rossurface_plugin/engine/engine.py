"""The engine takes events, and hands the soundings that they give to the surface and consumers."""

import copy
import math
from collections.abc import Container, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pyproj import CRS

from ..edits import EditHistory
from ..errors import InputError, SettingError
from ..events import (
    MOTIONS,
    Depth,
    Event,
    LineSpacing,
    Motion,
    OnlyLink,
    Position,
    SensorMessage,
    SwathPings,
    TableRows,
)
from ..georeference import Consumer, Soundings, datum_of
from ..georeference.adjustment import Adjustment
from ..georeference.height_correction import NO_HEIGHT_CORRECTION
from ..ground import GroundModel
from ..navigation import LocalProjection, MapProjection, PointTimer, Vehicle
from ..navigation.ros_poses import RosPoses
from ..recording.edits import Rejection
from ..sensors.channels import OfChannel
from ..sensors.poses import pose_type
from ..settings import SPECS, Scope, Settings, SettingsInForce
from ..surface import Surface
from ..surface.cave import Volume
from ..surface.spacing import Spacing
from . import transitions
from .diagnostics.monitor import Monitor
from .diagnostics.status import Status, VehiclePose
from .gridding import Gridder
from .ground import GroundClassifier
from .input_selection import InputSelection
from .joint_status import joint_status
from .look_ahead import read_ahead
from .ping_queue import PingQueue
from .position_sources import PositionSources
from .rejections import Rejections
from .sensor_pipeline import SensorPipeline
from .sensor_set import SensorSet
from .shoals import ShoalKeeper
from .sounding_store import SoundingStore
from .status_report import status_of, vehicle_pose
from .survey import Survey
from .sweeps import Sweeps
from .tables import TableShoals
from .unknown_values import lacks_tide_unit, unknown_settings

BATCH_POINTS = 65_536  # for work on files, where nobody watches each ping


class Engine:
    def __init__(self, settings: Settings, batch_points: int = 0) -> None:
        """Once a floor has begun, pings are held until they have `batch_points` together."""
        self.consumers: list[Consumer] = []  # each gets every batch, after the surface has it
        self.edits = EditHistory()
        self.adjustment: Adjustment | None = None
        self.height_correction = NO_HEIGHT_CORRECTION
        self._ground_model: GroundModel | None = None
        self._store_choices: tuple[Path, float] | None = None
        self._executor: Executor | None = None
        self._batch_points, self._rejections = batch_points, Rejections()
        self.restart(settings)

    def feed(self, event: Event) -> None:
        # Overdue pings go first, so that the surface does not depend on when a tick came.
        if (now_s := event.arrival_s) >= self._pings.due_s:
            self._take_due_pings(now_s)
        if isinstance(event, MOTIONS):  # most events
            self._handle_motion(event)
        else:
            self._handle(event)
        if now_s >= self._pings.update():
            self._take_due_pings(now_s)

    def _handle(self, event: Event) -> None:
        match event:
            case SensorMessage() if pose_type(event.type_name):
                self._handle_ros_pose(event)
            case SensorMessage() | Depth():
                self._handle_sensor(event)
            case TableRows():
                self._drain()
                self._positions.observe(event)
                self._process(*self._sensor.read_table(event))
            case SwathPings():
                self._drain()
                self._positions.observe(event)
                self._process(self._sensor.read_swaths(event))
            case LineSpacing():
                self._gridder.resolution.spacing = Spacing(event.along_m, event.across_m)
            case OfChannel():
                self._sensors.observe_link(event)
            case transitions.Conditional():
                if event.applies(self.in_force):
                    self.feed(event.event)
            case transitions.Transition():
                self._handle_transition(event)
            case _:
                self._handle_report(event)

    def _process(self, soundings: Soundings, table_shoals: TableShoals | None = None) -> None:
        """This is the one way into the surface."""
        soundings = self.height_correction.applied_to(soundings)
        rejected = self._rejections.flag(soundings, self.crs)
        self._gridder.begin(soundings)
        self._ground.classify(soundings, self.settings, self.surface)
        edited = self._gridder.add(soundings)
        is_of_file = edited.messages and edited.messages[0].timed.scan.is_placed
        channel = self._sensors.channel_of(soundings.source) if self._sensors.listed else ""
        if channel and edited.messages:
            self._sensors.observe_soundings(channel, edited)
        else:
            self._monitor.observe_soundings(replace(edited, messages=()) if is_of_file else edited)
        for consume in self.consumers:
            consume(edited)
        if not (soundings.is_restored or self.volume):
            surfaces = self.surface, self._gridder.unedited
            for restored in self._shoals.add(soundings, rejected, *surfaces, table_shoals, channel):
                self._process(restored)

    def finish(self) -> None:
        """Georeferences the pings that still wait, as well as the telemetry so far allows."""
        self._drain()
        self._gridder.resolution.measure(self.in_force)
        if self.store:
            self.store.flush()

    def looking_ahead(self, events: Iterable[Event]) -> Iterator[Event]:
        """Yields the events of files or recordings, so that `feed` takes them more quickly."""
        unread = iter(events)
        while True:
            if self._batch_points and not self._sensors.listed:
                ahead = read_ahead(unread, self._sensor, self._vehicle.state.heartbeat)
            else:
                ahead = list(islice(unread, 1))
            if not ahead:
                return
            yield from ahead

    def run(self, events: Iterable[Event]) -> None:
        for event in self.looking_ahead(events):
            self.feed(event)
        self.finish()
        self.check_tide()

    # What the engine has made.

    @property
    def surface(self) -> Surface:
        return self._gridder.surface

    @property
    def volume(self) -> Volume | None:
        return self._gridder.volume

    @property
    def store(self) -> SoundingStore | None:
        return self._gridder.store

    @property
    def has_surface(self) -> bool:
        return not self._gridder.is_empty

    @property
    def pings_placed(self) -> int:
        return self._pings.placed

    @property
    def crs(self) -> CRS | None:
        return self._projection.crs

    @property
    def in_force(self) -> SettingsInForce:
        """The typed `settings`, with the values that were chosen for the sensor."""
        return self._sensor.chooser.in_force

    @property
    def sweeps(self) -> Sweeps:
        return self._sensor.preprocessor.sweeps

    @property
    def link_events(self) -> list[Event]:
        """After a `restart`, these tell the engine again how the links stand."""
        return [*self._monitor.link_events, *self._sensors.link_events]

    def sensor_of(self, soundings: Soundings) -> str:
        """Returns the channel of the listed sensor that measured them, or else ""."""
        return self._sensors.channel_of(soundings.source)

    def in_force_for(self, channel: str) -> SettingsInForce | None:
        pipeline = self._sensors.pipelines.get(channel)
        return pipeline.chooser.in_force if pipeline else None

    def resolve(self, settings: Settings) -> SettingsInForce:
        """Returns what would be in force with these settings, and changes nothing."""
        return self._sensor.chooser.resolve(settings)

    def status(self) -> Status:
        shared = self._gridder, self._ground, self.height_correction, self.vehicle_pose()
        statuses = {
            channel: status_of(each.monitor, each, *shared)
            for channel, each in self._sensors.pipelines.items()
        }
        status = joint_status(self._sensors, statuses) if self._sensors.listed else statuses[""]
        return replace(status, unknown=unknown) if (unknown := self.unknown) else status

    @property
    def unknown(self) -> tuple[str, ...]:
        """The names of the settings that the user must give before the heights are right."""
        sensors = (each.monitor.corrections for each in self._sensors.pipelines.values())
        return unknown_settings(sensors, self._had_unitless_tide or self._has_unitless_tide())

    def vehicle_pose(self) -> VehiclePose | None:
        if self._vehicle.frame_change:
            return None
        return vehicle_pose(self._sensor.georeferencer, self.height_correction)

    def survey(self, is_last: bool = False) -> Survey:
        """Returns a copy of the surface, which can be exported while the engine goes on.

        If it `is_last`, the engine must get no more events, and the cells are not copied.
        """
        self.check_surface()
        shells = self.volume.shells() if self.volume else None
        cells, left_out = self.surface if is_last else self.surface.copy(), self.status().left_out
        return replace(self.blank_survey(), surface=cells, shells=shells, left_out=left_out)

    def blank_survey(self) -> Survey:
        """Returns a survey with no cells, for an export's tags. It needs one sounding first."""
        georeferencer, cell_m = self._sensor.georeferencer, self.surface.cell_m
        self._gridder.resolution.measure(self.in_force)
        fill_m = self._gridder.resolution.fill_m(self.in_force, cell_m)
        used = replace(georeferencer.settings, cell_m=cell_m, fill_m=fill_m, pin=self.settings.pin)
        datum = georeferencer.datum
        heights = datum.description, datum.water_level_m
        survey = Survey(Surface(cell_m), CRS(self.crs), *heights, used, datum_name=datum.name)
        has_pings = any(each.has_placed_points for each in self._sensors.pipelines.values())
        datums = self._positions.datums(self.settings, self._monitor.warnings.fixes, has_pings)
        survey = replace(
            survey.stating(self.height_correction), unknown=self.unknown, datums=datums
        )
        if ground := self._ground.status(self.settings):
            is_automatic = self.settings.fill_m is None
            return replace(survey, ground_origin=ground.origin, fills_under_cover=is_automatic)
        return survey

    def check_tide(self) -> None:
        if fault := self._sensor.georeferencer.datum.fault:
            raise InputError(fault)

    def check_corrections(self, names: Container[str]) -> None:
        """Raises if one of these settings was given, and no input could take it."""
        self._sensors.check_corrections(names)

    def check_surface(self) -> None:
        """Raises the reason why no ground was measured."""
        self._sensors.check_waterlines()
        if not self.has_surface:
            raise InputError(f"There is no surface: {self._monitor.why_nothing()}")

    # Transitions. Each replaces the objects whose lifetime ends.

    def restart(self, settings: Settings) -> None:
        """Starts a new surface that knows nothing of the links or the vehicle."""
        is_local = settings.is_relative
        projection = LocalProjection(settings.pin) if is_local else MapProjection(settings.crs)
        datum, vehicle, timer = datum_of(settings), Vehicle(projection), PointTimer()
        datum.hold(vehicle.start)
        inputs = InputSelection()
        monitor = Monitor(settings, vehicle, timer, projection, inputs)
        # This may refuse the settings, so nothing is replaced before it.
        first = SensorPipeline(settings, vehicle, projection, datum, timer, monitor)
        self._sensor, self._sensors = first, SensorSet(settings, first, vehicle, projection)
        self._sensor.adjust(self.adjustment)
        self.settings, self._projection, self._vehicle = settings, projection, vehicle
        self._timer, self._inputs, self._monitor = timer, inputs, monitor
        store = SoundingStore(*self._store_choices) if self._store_choices else None
        self._gridder = Gridder(settings, self.edits, store)
        self._gridder.executor = self._executor
        self._shoals, self._ros_poses = ShoalKeeper(self.edits), RosPoses()
        self._ground = GroundClassifier(self._ground_model)
        self.needs_rebuild = False  # a line that was switched bears on another line's shoals
        self._positions = PositionSources()
        self._had_unitless_tide = False  # in an earlier session of this surface
        self._pings, self._frame_change = PingQueue(self._sensors, self._gridder, self._ground), ""

    def clear(self, settings: Settings) -> None:
        """Starts a new surface on the same links."""
        vehicle, link_events = self._vehicle, self.link_events
        is_same_vehicle = Scope.VEHICLE not in settings.scope_of_change(self.settings)
        self.restart(settings)
        for event in link_events:
            if isinstance(event, OfChannel):
                self._sensors.observe_link(event)
            else:
                self._monitor.observe(event)
        if is_same_vehicle:
            self._vehicle.take_over(vehicle)
            self._sensors.observe_vehicle()

    def join(self, settings: Settings, after_a_clear: bool = False) -> None:
        """Adds another session to the surface, perhaps of another vehicle or water level."""
        self._flush()
        is_same_vehicle = Scope.VEHICLE not in settings.scope_of_change(self.settings)
        datum = datum_of(settings)
        datum.continue_from(self._sensor.georeferencer.datum)
        self._had_unitless_tide |= self._has_unitless_tide()
        self._sensor.start_session(settings, datum)
        self._sensors.start_session(settings, datum)
        before = copy.copy(self._vehicle)
        self._vehicle.forget()
        if after_a_clear and is_same_vehicle:
            self._vehicle.take_over(before)
        self._sensors.observe_vehicle()
        self._use(settings)
        self._ros_poses = RosPoses()
        self._open_links()

    def resume(self, settings: Settings) -> None:
        """Goes on with the same surface over new links."""
        self.apply(settings)
        self._vehicle.reconnect()
        self._timer.forget_link()
        self._open_links()

    def apply(self, settings: Settings) -> None:
        """Uses other settings from the next message on."""
        self._flush()
        changed = settings.differences(self.settings)
        scope = settings.scope_of_change(self.settings)
        held = [SPECS[name].label for name in sorted(changed) if SPECS[name].shapes_surface]
        if held and self.has_surface:
            raise SettingError(f"Changing {held[0]} needs a new surface. Clear this one first.")
        if not self.has_surface and (held or self._has_other_navigation(settings)):
            self.clear(settings)
            return
        self._sensors.check(settings)
        self._sensor.configure(settings)
        self._sensors.configure(settings, self.has_surface)
        self._use(settings)
        if self.has_surface:
            self._monitor.warnings.observe_change(changed)
        if "pin" in changed and isinstance(self._projection, LocalProjection):
            self._projection.pin(settings.pin)
            self._gridder.touch_all()
        if Scope.VEHICLE in scope:
            self._vehicle.reconnect()
            self._ros_poses = RosPoses()
        if Scope.SENSOR in scope:
            self._sensor.start_topic()
            self._monitor.forget_topic()
            self._timer.forget_link()
        if "time" in changed:
            self._timer.unsynced_by_s = None

    def reject(self, rejections: Sequence[Rejection]) -> None:
        """Rejects soundings from now on. Cells that already hold such soundings do not change."""
        self._flush()
        self._rejections = Rejections(rejections)

    def set_batch_points(self, batch_points: int) -> None:
        """With 0, each ping is gridded when it is due, as for a survey that somebody watches."""
        self._flush()
        self._batch_points = batch_points

    @contextmanager
    def gridding_on(self, executor: Executor) -> Iterator[None]:
        """Meanwhile, a large batch is gridded there while the next is made. No result changes."""
        self._executor = self._gridder.executor = executor
        try:
            yield
        finally:
            self._executor = self._gridder.executor = None
            self.surface.wait()

    def keep_soundings(self, folder: Path, most: float = math.inf) -> None:
        """Gives each later surface a `store` in this folder, and this one too if it has no rows."""
        self._store_choices = folder, most
        if self.store is not None:
            self.store.most_rows = most
        elif not (self.pings_placed or self.has_surface):
            self._gridder.store = SoundingStore(folder, most)

    def edit(self, edits: EditHistory) -> None:
        """Applies the edits to later soundings, and to those in the `store`."""
        self._flush()
        is_switch = any(each.spans for each in edits.differences(self.edits))
        evidence = self._shoals.evidence(self._gridder.unedited) if is_switch else None
        self._monitor.observe_edit(self._gridder.edit(edits))
        self._shoals.edit(edits, self.surface)
        self.needs_rebuild |= is_switch and evidence != self._shoals.evidence(
            self._gridder.unedited
        )
        self.edits = edits

    def _handle_transition(self, event: transitions.Transition) -> None:
        self._flush()
        match event:
            case transitions.NewSurface():
                self.restart(event.settings)
            case transitions.NewSession():
                with suppress(SettingError) if event.after_a_clear else nullcontext():
                    self.join(event.settings, event.after_a_clear)
            case transitions.Resume():
                self.resume(event.settings)
            case transitions.SettingsChanged():
                with suppress(SettingError):
                    self.apply(event.settings)
            case transitions.Clear():
                with suppress(SettingError):
                    self.clear(event.settings)
            case transitions.RejectionsChanged():
                self.reject(event.rejections)
            case transitions.EditsChanged():
                self.edit(event.edits)
            case transitions.AdjustmentChanged():
                self.adjustment = event.adjustment
                self._sensor.adjust(event.adjustment)
            case transitions.HeightCorrectionChanged():
                self.height_correction = event.correction
            case transitions.GroundFound():
                self._ground_model = event.model
                self._ground.use(event.model)
            case transitions.EndOfInput():
                self.finish()
            case transitions.CheckCorrections():
                self.check_tide()
                self.check_corrections(event.names)

    def _use(self, settings: Settings) -> None:
        self.settings = settings
        self._gridder.configure(settings)
        self._check_frame()

    def _open_links(self) -> None:
        self._inputs = InputSelection()
        self._monitor.forget_links(self._inputs)
        self._sensors.forget_links()

    def _has_unitless_tide(self) -> bool:
        return self.has_surface and lacks_tide_unit(self.settings, self._projection.first_place)

    def _has_other_navigation(self, settings: Settings) -> bool:
        return settings.is_relative != isinstance(self._projection, LocalProjection)

    def _check_frame(self) -> None:
        """Points in two different frames never share a surface."""
        self._flush()
        vehicle, cause = self._vehicle, ""
        if vehicle.frame_change and not (self._frame_change or self.has_surface):
            vehicle.frame_change = ""
            self._gridder.drop_stray_returns()
        if self._has_other_navigation(self.settings):
            cause = f"The navigation is now {self.settings.navigation}"
        self._frame_change = self._monitor.frame_change = vehicle.frame_change or cause

    # The steps of `feed`.

    def _handle_motion(self, event: Motion) -> None:
        self._monitor.observe_motion(event)
        self._vehicle.handle_motion(event)
        if self._sensors.listed:
            self._sensors.observe_motion(event)
        if self._vehicle.frame_change:
            self._check_frame()

    def _handle_report(self, event: Event) -> None:
        if isinstance(event, OnlyLink):
            self._inputs.link_of_files = event.link
        self._monitor.observe(event)
        self._vehicle.handle_report(event)
        self._sensor.observe(event)
        if self._sensors.listed:
            self._sensors.observe(event)
        if self._vehicle.frame_change:
            self._check_frame()

    def _handle_ros_pose(self, message: SensorMessage) -> None:
        for event in self._ros_poses.handle_event(message):
            if isinstance(event, Position) and not self.settings.is_relative:
                self._sensor.georeferencer.datum.follow_ros_fixes()
            if isinstance(event, MOTIONS):
                self._handle_motion(event)
            else:
                self._handle_report(event)

    def _handle_sensor(self, event: SensorMessage | Depth) -> None:
        sensors = self._sensors
        if sensors.listed and sensors.take(event, self._inputs.only_link(self.settings)):
            return
        self._monitor.observe(event)
        used: Sequence[SensorMessage | Depth] = [event]
        if isinstance(event, Depth):
            used = self._inputs.select(event, self.settings)
        for each in used:
            self._monitor.count(each.sounder if isinstance(each, Depth) else each.topic)
            self._sensor.add(each, self._inputs.only_link(self.settings))

    def _take_due_pings(self, now_s: float) -> None:
        for soundings in self._pings.due(now_s, not self._frame_change, self._batch_points):
            self._process(soundings)

    def _flush(self) -> None:
        for soundings in self._pings.release():
            self._process(soundings)

    def _drain(self) -> None:
        self._take_due_pings(math.inf)
        self._flush()
