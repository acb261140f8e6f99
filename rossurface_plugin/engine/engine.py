"""The engine takes events, and hands the soundings that they give to the surface and consumers."""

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
    SensorMessage,
    SwathPings,
    TableRows,
)
from ..georeference import Consumer, Soundings
from ..georeference.adjustment import Adjustment
from ..georeference.height_correction import NO_HEIGHT_CORRECTION
from ..ground import GroundModel
from ..navigation import LocalProjection
from ..recording.edits import Rejection
from ..settings import SPECS, Settings, SettingsInForce
from ..surface import Surface
from ..surface.cave import Volume
from ..surface.spacing import Spacing
from . import transitions
from .acquisition import Acquisition
from .diagnostics.status import Status, VehiclePose
from .gridding import Gridder
from .ground import GroundClassifier
from .joint_status import joint_status
from .look_ahead import read_ahead
from .ping_queue import PingQueue
from .rejections import Rejections
from .shoals import ShoalKeeper
from .sounding_store import SoundingStore
from .status_report import status_of, vehicle_pose
from .survey import Survey
from .sweeps import Sweeps
from .tables import TableShoals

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
            self._acquisition.handle_motion(event)
        else:
            self._handle(event)
        if self._acquisition.vehicle.frame_change:
            self._check_frame()
        if now_s >= self._pings.update():
            self._take_due_pings(now_s)

    def _handle(self, event: Event) -> None:
        acquisition = self._acquisition
        match event:
            case SensorMessage() | Depth():
                acquisition.handle_message(event)
            case TableRows():
                self._drain()
                acquisition.positions.observe(event)
                self._process(*acquisition.first.read_table(event))
            case SwathPings():
                self._drain()
                acquisition.positions.observe(event)
                self._process(acquisition.first.read_swaths(event))
            case LineSpacing():
                self._gridder.resolution.spacing = Spacing(event.along_m, event.across_m)
            case transitions.Conditional():
                if event.applies(self.in_force):
                    self.feed(event.event)
            case transitions.Transition():
                self._handle_transition(event)
            case _:
                acquisition.handle_report(event)

    def _process(self, soundings: Soundings, table_shoals: TableShoals | None = None) -> None:
        """This is the one way into the surface."""
        soundings = self.height_correction.applied_to(soundings)
        rejected = self._rejections.flag(soundings, self.crs)
        self._gridder.begin(soundings)
        self._ground.classify(soundings, self.settings, self.surface)
        edited = self._gridder.add(soundings)
        is_of_file = edited.messages and edited.messages[0].timed.scan.is_placed
        sensors, monitor = self._acquisition.sensors, self._acquisition.monitor
        channel = sensors.channel_of(soundings.source)
        if channel and edited.messages:
            sensors.observe_soundings(channel, edited)
        else:
            monitor.observe_soundings(replace(edited, messages=()) if is_of_file else edited)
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
            # Callers report progress only once there is a surface, so do not read past its start.
            if self._batch_points and self.has_surface and not self._acquisition.sensors.listed:
                ahead = read_ahead(unread, self._acquisition)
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
    def settings(self) -> Settings:
        """As the user typed them."""
        return self._acquisition.settings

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
        return self._acquisition.projection.crs

    @property
    def in_force(self) -> SettingsInForce:
        """The typed `settings`, with the values that were chosen for the sensor."""
        return self._acquisition.first.chooser.in_force

    @property
    def sweeps(self) -> Sweeps:
        return self._acquisition.first.preprocessor.sweeps

    @property
    def link_events(self) -> list[Event]:
        """After a `restart`, these tell the engine again how the links stand."""
        return self._acquisition.link_events

    def sensor_of(self, soundings: Soundings) -> str:
        """Returns the channel of the listed sensor that measured them, or else ""."""
        return self._acquisition.sensors.channel_of(soundings.source)

    def in_force_for(self, channel: str) -> SettingsInForce | None:
        pipeline = self._acquisition.sensors.pipelines.get(channel)
        return pipeline.chooser.in_force if pipeline else None

    def resolve(self, settings: Settings) -> SettingsInForce:
        """Returns what would be in force with these settings, and changes nothing."""
        return self._acquisition.first.chooser.resolve(settings)

    def status(self) -> Status:
        shared = self._gridder, self._ground, self.height_correction, self.vehicle_pose()
        sensors = self._acquisition.sensors
        statuses = {
            channel: status_of(each.monitor, each, *shared)
            for channel, each in sensors.pipelines.items()
        }
        status = joint_status(sensors, statuses) if sensors.listed else statuses[""]
        return replace(status, unknown=unknown) if (unknown := self.unknown) else status

    @property
    def unknown(self) -> tuple[str, ...]:
        """The names of the settings that the user must give before the heights are right."""
        return self._acquisition.unknown(self.has_surface)

    def vehicle_pose(self) -> VehiclePose | None:
        if self._acquisition.vehicle.frame_change:
            return None
        return vehicle_pose(self._acquisition.first.georeferencer, self.height_correction)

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
        georeferencer, cell_m = self._acquisition.first.georeferencer, self.surface.cell_m
        self._gridder.resolution.measure(self.in_force)
        fill_m = self._gridder.resolution.fill_m(self.in_force, cell_m)
        used = replace(georeferencer.settings, cell_m=cell_m, fill_m=fill_m, pin=self.settings.pin)
        datum = georeferencer.datum
        heights = datum.description, datum.water_level_m
        survey = Survey(Surface(cell_m), CRS(self.crs), *heights, used, datum_name=datum.name)
        datums = self._acquisition.position_datums()
        survey = replace(
            survey.stating(self.height_correction), unknown=self.unknown, datums=datums
        )
        if ground := self._ground.status(self.settings):
            is_automatic = self.settings.fill_m is None
            return replace(survey, ground_origin=ground.origin, fills_under_cover=is_automatic)
        return survey

    def check_tide(self) -> None:
        if fault := self._acquisition.first.georeferencer.datum.fault:
            raise InputError(fault)

    def check_corrections(self, names: Container[str]) -> None:
        """Raises if one of these settings was given, and no input could take it."""
        self._acquisition.sensors.check_corrections(names)

    def check_surface(self) -> None:
        """Raises the reason why no ground was measured."""
        self._acquisition.sensors.check_waterlines()
        if not self.has_surface:
            raise InputError(f"There is no surface: {self._acquisition.monitor.why_nothing()}")

    # Transitions. Each replaces the objects whose lifetime ends.

    def restart(self, settings: Settings) -> None:
        """Starts a new surface that knows nothing of the links or the vehicle."""
        self._acquisition = Acquisition(settings)  # first, because it may refuse the settings
        self._acquisition.first.adjust(self.adjustment)
        store = SoundingStore(*self._store_choices) if self._store_choices else None
        self._gridder = Gridder(settings, self.edits, store)
        self._gridder.executor = self._executor
        self._shoals = ShoalKeeper(self.edits)
        self._ground = GroundClassifier(self._ground_model)
        self.needs_rebuild = False  # a line that was switched bears on another line's shoals
        self._pings = PingQueue(self._acquisition.sensors, self._gridder, self._ground)

    def clear(self, settings: Settings) -> None:
        """Starts a new surface on the same links."""
        earlier = self._acquisition
        self.restart(settings)
        self._acquisition.take_over(earlier)

    def join(self, settings: Settings, after_a_clear: bool = False) -> None:
        """Adds another session to the surface, perhaps of another vehicle or water level."""
        self._flush()
        self._acquisition.start_session(settings, after_a_clear, self.has_surface)
        self._gridder.configure(settings)
        self._check_frame()

    def resume(self, settings: Settings) -> None:
        """Goes on with the same surface over new links."""
        self.apply(settings)
        self._acquisition.reconnect()

    def apply(self, settings: Settings) -> None:
        """Uses other settings from the next message on."""
        self._flush()
        changed = settings.differences(self.settings)
        held = [SPECS[name].label for name in sorted(changed) if SPECS[name].shapes_surface]
        if held and self.has_surface:
            raise SettingError(f"Changing {held[0]} needs a new surface. Clear this one first.")
        if not self.has_surface and (held or self._acquisition.has_other_navigation(settings)):
            self.clear(settings)
            return
        self._acquisition.configure(settings, self.has_surface)
        self._gridder.configure(settings)
        self._check_frame()
        if "pin" in changed and isinstance(self._acquisition.projection, LocalProjection):
            self._gridder.touch_all()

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
        self._acquisition.monitor.observe_edit(self._gridder.edit(edits))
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
                self._acquisition.first.adjust(event.adjustment)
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

    def _check_frame(self) -> None:
        """Points in two different frames never share a surface."""
        self._flush()
        acquisition = self._acquisition
        if acquisition.vehicle.frame_change and not (acquisition.frame_change or self.has_surface):
            acquisition.vehicle.frame_change = ""
            self._gridder.drop_stray_returns()
        acquisition.note_frame()

    def _take_due_pings(self, now_s: float) -> None:
        is_in_frame = not self._acquisition.frame_change
        for soundings in self._pings.due(now_s, is_in_frame, self._batch_points):
            self._process(soundings)

    def _flush(self) -> None:
        for soundings in self._pings.release():
            self._process(soundings)

    def _drain(self) -> None:
        self._take_due_pings(math.inf)
        self._flush()
