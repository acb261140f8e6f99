"""The pipeline: decode, filter, wait for the pose, place, accumulate."""

import copy
import math
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

import numpy as np
from pyproj import CRS

from ..errors import InputError, SettingError
from ..events import (
    Attitude,
    Depth,
    Event,
    Heartbeat,
    LineSpacing,
    Position,
    SensorMessage,
    TableRows,
    Triple,
)
from ..georeference import Georeferencer, datum_of
from ..georeference.observation import CalibrationObservation
from ..georeference.tpu import TpuModel
from ..georeference.tpu_conditions import conditions_of
from ..kernel import Bytes, Floats
from ..navigation import Frame, LocalProjection, MapProjection, PointTimer, TimedScan, Vehicle
from ..navigation.ros_poses import RosPoses
from ..recording.edits import Rejection
from ..sensors import PointStatus, Scan
from ..sensors.poses import pose_type
from ..settings import SPECS, Settings, SettingsInForce
from ..settings.schema import cells_to_fill
from ..surface import Surface
from ..surface.attributes import NO_ATTRIBUTES, SoundingAttributes
from ..surface.cave import TILES_A_CHUNK, Volume
from ..surface.spacing import Spacing
from . import transitions
from .automatic import SettingsChooser
from .diagnostics.clearance import ALARM, Alarm, look_below
from .diagnostics.corrections import CorrectionUse
from .diagnostics.monitor import Monitor
from .diagnostics.status import Status, VehiclePose
from .diagnostics.waterline_check import WaterlineCheck
from .preprocessing import ScanPreprocessor
from .rejections import Rejections
from .shoals import Returns, ShoalKeeper
from .survey import Survey
from .sweeps import Sweeps
from .tables import place_table, rounds

_VEHICLE_SETTINGS = {"links", "mavlink", "system_id", "pose", "pose_topics"}


class Engine:
    def __init__(self, settings: Settings) -> None:
        # Is given each message's points that went into the surface, and their Unix times.
        self.on_placed: Callable[[Floats, Floats], None] | None = None
        # Likewise for spikes that another line has confirmed. They come late, and out of order.
        self.on_restored: Callable[[Floats, Floats], None] | None = None
        self.on_observation: Callable[[CalibrationObservation], None] | None = (
            None  # of scans in a sensor's frame
        )
        self.scans_placed = 0
        self._rejections = Rejections()
        self._start_surface(settings, Sweeps())

    def _start_surface(self, settings: Settings, sweeps: Sweeps) -> None:
        grid = (
            LocalProjection(settings.pin) if settings.is_relative else MapProjection(settings.crs)
        )
        datum, vehicle = datum_of(settings), Vehicle(grid)
        datum.hold(vehicle.start)
        chooser = SettingsChooser(settings)
        in_force = chooser.in_force
        self._georeferencer = Georeferencer(
            in_force, vehicle, grid, datum
        )  # first, as it may refuse them
        self.settings, self._grid, self._datum, self._vehicle = settings, grid, datum, vehicle
        self._chooser, self.in_force = chooser, in_force  # `settings` stay as they were typed
        self._made_with = in_force  # they stay behind when the navigation changes
        self.surface = Surface(in_force.cell_m, estimator=settings.estimator)
        self._tpu = TpuModel(in_force)
        self.volume = Volume(in_force.cell_m) if settings.is_volume else None
        self._set_limits(settings)
        self._timer, self._ros_poses = PointTimer(), RosPoses()
        self._monitor = Monitor(in_force, vehicle, self._timer, grid)
        self._alarm, self._corrections, self._waterline = Alarm(), CorrectionUse(), WaterlineCheck()
        self._preprocessor = ScanPreprocessor(vehicle, self._monitor, self._timer, chooser, sweeps)
        self._shoals = ShoalKeeper(self._is_rejected)

    @property
    def sweeps(self) -> Sweeps:
        return self._preprocessor.sweeps

    @property
    def crs(self) -> CRS | None:
        return self._grid.crs

    @property
    def has_surface(self) -> bool:
        return bool(self.volume.triangles if self.volume else self.surface.measured_cells)

    @property
    def link_events(self) -> list[Event]:
        """What it must be fed after a `restart`, to know again how the links stand."""
        return self._monitor.link_events

    def resolve(self, settings: Settings) -> SettingsInForce:
        """Returns what would be in force with these settings, and changes nothing."""
        return self._chooser.resolve(settings)

    def reject(self, rejections: Sequence[Rejection]) -> None:
        """From now on. Cells that hold such soundings already stay as they are."""
        self._rejections = Rejections(rejections)

    def apply(self, settings: Settings) -> None:
        """Use other settings from the next message on."""
        changed, has_surface = settings.differences(self.settings), self.has_surface
        if held := [SPECS[name].label for name in sorted(changed) if SPECS[name].shapes_surface]:
            if has_surface:
                raise SettingError(f"{held[0]} cannot change under a surface: clear it first.")
            self.clear(settings)
            return
        if settings.is_relative == self._made_with.is_relative:
            self._georeferencer = self._georeferencer.successor(
                self._chooser.resolve(settings), self._datum
            )
        elif not has_surface:
            self.clear(settings)
            return
        self.settings = settings
        self._chooser.configure(settings)
        self._use_choices()
        self._set_limits(settings)
        self._watch_frame()
        if "pin" in changed:
            self._pin(settings.pin)
        if has_surface:
            self._monitor.active_warnings.see_change(changed)
        if changed & _VEHICLE_SETTINGS:
            self._vehicle.reconnect()
            self._ros_poses = RosPoses()
        if changed & {"links", "ros_url", "topic", "sounder"}:
            self._preprocessor.forget_sensor()
            self._timer.forget_link()
        if "time" in changed:
            self._timer.unsynced_by_s = None

    def resume(self, settings: Settings) -> None:
        """Carry on with the same surface over new links, perhaps with other settings."""
        self.apply(settings)
        self._vehicle.reconnect()
        self._timer.forget_link()
        self._monitor.forget_links()

    def clear(self, settings: Settings) -> None:
        """Start a new surface on the same links."""
        vehicle, link_events = self._vehicle, self._monitor.link_events
        is_same_vehicle = not settings.differences(self.settings) & _VEHICLE_SETTINGS
        self._start_surface(settings, self.sweeps)
        for event in link_events:
            self._monitor.observe(event)
        if is_same_vehicle:
            self._vehicle.take_over(vehicle)
            self._observe_vehicle()

    def restart(self, settings: Settings) -> None:
        """Start a new surface, and know nothing of the links or the vehicle."""
        self._start_surface(settings, self.sweeps)

    def join(self, settings: Settings, after_a_clear: bool = False) -> None:
        """Add another outing to the surface: perhaps another vehicle, on water at another level."""
        is_same_vehicle = not settings.differences(self.settings) & _VEHICLE_SETTINGS
        earlier, self._datum = self._datum, datum_of(settings)
        self._datum.go_on_from(earlier)
        self._made_with = self._chooser.resolve(settings)
        self._georeferencer = self._georeferencer.successor(self._made_with, self._datum)
        self.settings = settings
        self._chooser.configure(settings)
        self._chooser.forget_sensor()
        self._set_limits(settings)
        before = copy.copy(self._vehicle)
        self._vehicle.forget()
        if after_a_clear and is_same_vehicle:
            self._vehicle.take_over(before)
        self._watch_frame()
        self._tpu = TpuModel(self._made_with)
        self._observe_vehicle()
        self._monitor.forget_links()
        self._preprocessor.forget_water()
        self._ros_poses = RosPoses()

    def feed(self, event: Event) -> None:
        # Overdue scans go first, so that the surface does not depend on when a tick came.
        self._place_what_is_due(event.arrival_s)
        match event:
            case Attitude() | Position():  # most events
                self._handle_event(event)
            case SensorMessage() if pose_type(event.type_name):
                self._hear_pose(event)
            case SensorMessage():
                self._preprocessor.take_message(event)
                self._use_choices()
            case Depth():
                self._preprocessor.take_depth(event)
                self._use_choices()
            case LineSpacing():
                self._chooser.spacing = Spacing(event.along_m, event.across_m)
            case Heartbeat():
                self._handle_event(event)
                self._observe_vehicle()
            case TableRows():
                self._add_table(event)
            case transitions.Conditional():
                if event.applies(self.in_force):
                    self.feed(event.event)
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
            case transitions.EndOfInput():
                self.finish()
            case transitions.CheckCorrections():
                self.check_tide()
                self.check_corrections(event.names)
            case _:
                self._handle_event(event)
        self._place_what_is_due(event.arrival_s)

    def finish(self) -> None:
        """Place what still waits, as well as the telemetry so far allows."""
        self._place_what_is_due(math.inf)
        self._chooser.gaps.measure()

    def run(self, events: Iterable[Event]) -> None:
        for event in events:
            self.feed(event)
        self.finish()
        self.check_tide()

    def status(self) -> Status:
        monitor, chooser = self._monitor, self._chooser
        fill_cells = cells_to_fill(chooser.fill_m(), self.surface.cell_m)
        status = monitor.status(self.surface, self.volume, self._datum, self.vehicle_pose())
        faults = {"above the water": dry} if (dry := self._waterline.warning) else {}
        unused = {
            f"unused {n}": text for n, text in self._corrections.unused(self.settings).items()
        }
        status = replace(
            status,
            active_warnings={
                **faults,
                **status.active_warnings,
                **self._georeferencer.active_warnings(),
                **unused,
            },
            chosen=chooser.line(self.has_surface),
            fill_cells=fill_cells,
        )
        if monitor.frame_change:
            return status
        below = look_below(self._georeferencer, self.surface, monitor.now_s)
        alarm = self._alarm.check(below, self.settings.min_clearance_m, monitor.now_s)
        active_warnings = (
            {ALARM: alarm, **status.active_warnings} if alarm else status.active_warnings
        )
        return replace(status, below=below, active_warnings=active_warnings)

    def check_tide(self) -> None:
        """Raise if it has not spanned all the soundings."""
        if fault := self._datum.fault:
            raise InputError(fault)

    def check_corrections(self, names: Container[str]) -> None:
        """Raise if one of these settings was given, and no input could take it."""
        for name, refusal in self._corrections.unused(self.settings).items():
            if name in names:
                raise SettingError(refusal)

    def check_surface(self) -> None:
        """Raise the reason why no ground was measured, if so."""
        if fault := self._waterline.fault:
            raise InputError(fault)
        if not self.has_surface:
            raise InputError(f"There is no surface: {self._monitor.why_nothing()}")

    def survey(self) -> Survey:
        """A copy of the surface as it stands, to export while the engine goes on."""
        self.check_surface()
        shells = self.volume.shells() if self.volume else None
        cells, left_out = self.surface.copy(), self.status().left_out
        return replace(self.blank_survey(), surface=cells, shells=shells, left_out=left_out)

    def blank_survey(self) -> Survey:
        """With no cells: only what an export says of itself. A point must have been placed."""
        datum, nothing = self._datum, Surface(self.surface.cell_m)
        self._chooser.gaps.measure()
        settings = replace(self._made_with, fill_m=self._chooser.fill_m())
        return Survey(nothing, CRS(self.crs), datum.description, datum.water_level_m, settings)

    def _observe_vehicle(self) -> None:
        self._chooser.observe_vehicle(self._vehicle.heartbeat)
        self._use_choices()

    def _use_choices(self) -> None:
        """Hands the settings in force to each stage, if they have changed."""
        if (in_force := self._chooser.in_force) is self.in_force:
            return
        self.in_force = self._monitor.settings = in_force
        self._tpu.configure(in_force)
        if in_force.is_relative == self._made_with.is_relative:
            self._datum.configure(in_force, self._chooser.is_afloat)
            self._georeferencer, self._made_with = (
                self._georeferencer.successor(in_force, self._datum),
                in_force,
            )

    def _choose_cell(self, scan: Scan | None) -> None:
        if self.settings.cell_m is None and not self.has_surface:
            self._chooser.choose_cell(scan)
            self._use_choices()
            if self.surface.cell_m != self.in_force.cell_m:
                shoals = self.surface.shoals  # the first pings may all have been dropped
                self.surface = Surface(self.in_force.cell_m, estimator=self.settings.estimator)
                self.surface.shoals = shoals
                self._set_limits(self.settings)

    def _place_what_is_due(self, now_s: float) -> None:
        waiting = self._preprocessor.waiting(now_s)
        while waiting and (
            now_s >= waiting[0].deadline_s or self._georeferencer.is_ready(waiting[0])
        ):
            self._accumulate(timed := waiting.popleft())
            if timed.scan.shoals and not (self.volume or self._monitor.frame_change):
                confirmed = self._shoals.take_scan(
                    timed, self.surface, self._georeferencer, self._returns
                )
                self._restore(confirmed, self.settings.memory)

    def _set_limits(self, settings: Settings) -> None:
        self.surface.limit(settings.max_tiles)
        if self.volume:
            self.volume.max_chunks = settings.max_tiles // TILES_A_CHUNK
            self.volume.require(min(settings.min_samples, settings.memory or math.inf))

    def _pin(self, pin: tuple[float, ...] | None) -> None:
        if isinstance(self._grid, LocalProjection):
            self._grid.pin(pin)
            self._made_with = replace(self._made_with, pin=pin)
            (self.volume or self.surface).touch_all()  # whoever draws it starts again

    def _watch_frame(self) -> None:
        """Points of two frames never share a surface. With none at stake, nothing has changed."""
        vehicle, cause = self._vehicle, ""
        if vehicle.frame_change and not (self._monitor.frame_change or self.has_surface):
            vehicle.frame_change = ""
            self.volume = self.volume and Volume(self.in_force.cell_m)  # of stray returns
            self._set_limits(self.settings)
        if self.settings.is_relative != self._made_with.is_relative:
            now = "relative" if self.settings.is_relative else "absolute"
            cause = f"The navigation is now {now}"
        self._monitor.frame_change = vehicle.frame_change or cause

    def _handle_event(self, event: Event) -> None:
        self._monitor.observe(event)
        self._vehicle.handle_event(event)
        self._tpu.observe(event)
        if self._vehicle.frame_change:
            self._watch_frame()

    def _hear_pose(self, message: SensorMessage) -> None:
        for event in self._ros_poses.handle_event(message):
            if isinstance(event, Position) and not self.settings.is_relative:
                self._datum.follow_ros_fixes()
            self._handle_event(event)

    def _add_table(self, table: TableRows) -> None:
        self._place_what_is_due(math.inf)
        self._chooser.observe_table()
        self._choose_cell(None)
        self._use_choices()
        points, statuses, track = place_table(table, self.settings, self._grid, self._datum)
        kept = np.flatnonzero(statuses == PointStatus.KEPT)
        self._chooser.gaps.add_soundings(points[kept])
        self._corrections.observe_table(table.source, table.are_depths)
        attributes = SoundingAttributes(
            uncertainties=self._tpu.of_table(table), times_s=table.times_s
        )
        for rows in rounds(points, kept, self.surface.cell_m):
            judged, times_s = statuses[rows], table.times_s[rows]
            # A table is in no order of time that matters, so its cells forget nothing.
            self._add(
                points[rows], judged, np.nan_to_num(times_s), times_s, 0, attributes.part(rows)
            )
            statuses[rows] = judged
        self._monitor.tally_table(table.source, statuses)
        every = Returns(points, table.times_s, attributes, np.nan_to_num(table.times_s))
        self._restore(self._shoals.take_track(track, self.surface, every, statuses), 0)

    def _accumulate(self, timed: TimedScan) -> None:
        scan = timed.scan
        if self._monitor.frame_change:
            scan.drop(PointStatus.FRAME_CHANGED)
        if not scan.kept:
            self._monitor.tally(scan, timed.frame, timed.arrival_s)
            return
        self._choose_cell(scan)
        points, origins = (
            self._georeferencer.rays(timed)
            if self.volume
            else (self._georeferencer.place(timed), None)
        )
        if self.on_observation and len(points) and timed.frame is Frame.SENSOR:
            observation = self._georeferencer.observation(timed, points)
            rejected = self._rejections.of(points, timed.arrival_s, self.crs)
            self.on_observation(observation if rejected is None else observation.only(~rejected))
        times_s = self._times_s(timed) if self.on_placed else None
        attributes = NO_ATTRIBUTES
        if len(points):
            self._corrections.observe_scan(
                scan, timed.frame, self.in_force, self._chooser.is_afloat
            )
        if len(points) and not self.volume:
            viewpoint = self._georeferencer.viewpoint(timed, points)
            attributes = self._attributes(timed, points, viewpoint)
            self._observe_placed(timed, points, viewpoint)
            self._shoals.odometer.move(*viewpoint[:2])
        memory = self.settings.memory
        self.scans_placed += 1
        self._add(points, scan.statuses, timed.arrival_s, times_s, memory, attributes, origins)
        pose_miss = "" if len(points) else self._georeferencer.pose_miss(timed)
        self._monitor.tally(scan, timed.frame, timed.arrival_s, pose_miss)

    def _times_s(self, timed: TimedScan) -> Floats:
        offsets_s = timed.scan.offsets_s[timed.scan.statuses == PointStatus.KEPT] - timed.offset_s
        return timed.ground_s + offsets_s / self._vehicle.clock.rate

    def _returns(self, timed: TimedScan, points: Floats) -> Returns:
        times_s = self._times_s(timed)
        attributes = self._attributes(timed, points, self._georeferencer.viewpoint(timed, points))
        attributes = attributes._replace(time_s=math.nan, times_s=times_s)
        return Returns(points, times_s, attributes, np.full(len(points), timed.arrival_s))

    def _is_rejected(self, returns: Returns) -> bool:
        rejected = self._rejections.of(returns.points, returns.arrivals_s, self.crs)
        return rejected is not None and bool(rejected.all())

    def _restore(self, confirmed: Iterable[Returns], memory: int) -> None:
        """Put returns that were dropped as spikes into the surface after all."""
        for points, times_s, attributes, arrivals_s in confirmed:
            statuses = np.zeros(len(points), np.uint8)
            self._add(points, statuses, arrivals_s, None, memory, attributes)
            self._monitor.retally_spikes(statuses)
            if self.on_restored and (is_used := statuses == PointStatus.KEPT).any():
                self.on_restored(points[is_used], times_s[is_used])

    def _observe_placed(self, timed: TimedScan, points: Floats, viewpoint: Triple) -> None:
        chooser = self._chooser
        if timed.frame is not Frame.SENSOR:
            return
        if timed.scan.cone_rad is not None:
            chooser.gaps.add_soundings(points)
        elif chooser.has_sonar or timed.scan.is_fan:
            chooser.gaps.add_swath(timed.scan, points, viewpoint)
        if chooser.has_sonar and chooser.is_afloat:
            self._waterline.observe(points, viewpoint, self._georeferencer.water_m())

    def _attributes(
        self, timed: TimedScan, points: Floats, viewpoint: Triple
    ) -> SoundingAttributes:
        self._tpu.set_conditions(conditions_of(timed, self.in_force, self._datum, self._vehicle))
        uncertainties = self._tpu.of_points(points, viewpoint)
        if (intensities_db := timed.scan.intensities_db) is None:
            return SoundingAttributes(timed.ground_s, uncertainties)
        if len(intensities_db) != len(points):
            intensities_db = intensities_db[timed.scan.statuses == PointStatus.KEPT.value]
        return SoundingAttributes(timed.ground_s, uncertainties, intensities_db)

    def _add(
        self,
        points: Floats,
        statuses: Bytes,
        arrival_s: float | Floats,
        times_s: Floats | None,
        memory: int,
        attributes: SoundingAttributes,
        origins: Floats | None = None,
    ) -> None:
        """The one way into the surface. `points` are those of the verdicts that are still kept."""
        wanted: Any = slice(None)
        if (rejected := self._rejections.of(points, arrival_s, self.crs)) is not None:
            statuses[np.flatnonzero(statuses == PointStatus.KEPT)[rejected]] = PointStatus.REJECTED
            wanted = ~rejected
            attributes = attributes.part(wanted)
        points = points[wanted]
        if self.volume and origins is not None:
            found_room = self.volume.add(points, origins[wanted], memory)
        else:
            found_room = self.surface.add(points, memory, attributes)
        if np.count_nonzero(found_room) < len(found_room):
            statuses[np.flatnonzero(statuses == PointStatus.KEPT)[~found_room]] = (
                PointStatus.SURFACE_FULL
            )
        if self.on_placed and times_s is not None and found_room.any():
            self.on_placed(points[found_room], times_s[wanted][found_room])

    def _vehicle_height_m(self) -> float | None:
        gain, offset_m = self._datum.vehicle_height() or (1.0, 0.0)
        return gain * fix.altitude_m + offset_m if (fix := self._georeferencer.fix) else None

    def vehicle_pose(self) -> VehiclePose | None:
        fix, yaw_rad, height_m = (
            self._georeferencer.fix,
            self._georeferencer.yaw_rad,
            self._vehicle_height_m(),
        )
        if fix is None or height_m is None or self._vehicle.frame_change:
            return None
        x, y = fix.axes @ (math.sin(yaw_rad), math.cos(yaw_rad))
        heading_deg = math.degrees(math.atan2(x, y)) % 360
        return VehiclePose(fix.x, fix.y, height_m, heading_deg)
