"""The pipeline: decode, filter, wait for the pose, place, accumulate."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pyproj import CRS

from ..errors import InputError, MessageError, SettingError
from ..events import Event, SensorMessage, Skip
from ..kernel import Floats
from ..navigation import (
    Datum,
    Frame,
    Grid,
    LocalGrid,
    Placer,
    PointTimer,
    TimedScan,
    Vehicle,
    frame_of,
)
from ..recording.edits import Rejection
from ..sensors import Scan, Verdict, decode
from ..sensors.filters import mark_invalid_and_out_of_range, sample
from ..sensors.spikes import mark_spikes
from ..sensors.water_column import WaterColumn
from ..settings import SPECS, Settings
from ..surface import Surface
from ..surface.cave import TILES_A_CHUNK, ChunkKey, Shell, Volume
from .monitor import Monitor
from .rejections import Rejections
from .status import Status, VehiclePose
from .sweeps import Sweeps

_VEHICLE_SETTINGS = {"mavlink", "system_id", "pose"}


@dataclass(frozen=True)
class Survey:
    """A surface with all that an export must say about it. Nothing changes it any more."""

    surface: Surface
    crs: CRS
    vertical_reference: str
    water_level_m: float | None
    settings: Settings
    shells: Mapping[ChunkKey, Shell] | None = None  # of a volume, whose `surface` is empty

    @property
    def is_georeferenced(self) -> bool:
        return not self.crs.is_engineering

    def without_reference(self) -> "Survey":
        """For an export that must not fail over another file."""
        return replace(self, settings=replace(self.settings, reference=None))


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.sweeps = Sweeps()
        # Is given each message's points that went into the surface, and their Unix times.
        self.on_placed: Callable[[Floats, Floats], None] | None = None
        self._rejections = Rejections()
        self._start_surface(settings)

    def _start_surface(self, settings: Settings) -> None:
        grid = LocalGrid(settings.pin) if settings.is_relative else Grid(settings.crs)
        datum, vehicle = Datum(settings), Vehicle(grid)
        datum.hold(vehicle.start)
        self._placer = Placer(settings, vehicle, grid, datum)  # first, as it may refuse them
        self.settings, self._grid, self._datum, self._vehicle = settings, grid, datum, vehicle
        self._made_with = settings  # they stay behind when the navigation changes
        self.surface = Surface(settings.cell_m)
        self.volume = Volume(settings.cell_m) if settings.is_volume else None
        self._set_limits(settings)
        self._random = np.random.default_rng(0)  # seeded, so that a rerun gives the same surface
        self._waiting: deque[TimedScan] = deque()
        self._timer, self._water_column = PointTimer(), WaterColumn()
        self._monitor = Monitor(settings, vehicle, self._timer, grid)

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
            self._placer = Placer(settings, self._vehicle, self._grid, self._datum)
            self._made_with = settings
        elif not has_surface:
            self.clear(settings)
            return
        self.settings = self._monitor.settings = settings
        self._set_limits(settings)
        self._watch_frame()
        if "pin" in changed:
            self._pin(settings.pin)
        if has_surface:
            self._monitor.doubts.see_change(changed)
        if changed & _VEHICLE_SETTINGS:
            self._vehicle.reconnect()
        if changed & {"ros_url", "topic"}:
            self._waiting.clear()
            self._monitor.forget_topic()
            self.sweeps, self._water_column = Sweeps(), WaterColumn()
        if "time" in changed:
            self._timer.unsynced_by_s = None

    def resume(self, settings: Settings) -> None:
        """Carry on with the same surface over new links, perhaps with other settings."""
        self.apply(settings)
        self._vehicle.reconnect()
        self._monitor.forget_links()

    def clear(self, settings: Settings) -> None:
        """Start a new surface on the same links."""
        vehicle, link_events = self._vehicle, self._monitor.link_events
        is_same_vehicle = not settings.differences(self.settings) & _VEHICLE_SETTINGS
        self._start_surface(settings)
        for event in link_events:
            self._monitor.see(event)
        if is_same_vehicle:
            self._vehicle.take_over(vehicle)

    def restart(self, settings: Settings) -> None:
        """Start a new surface, and know nothing of the links or the vehicle."""
        self._start_surface(settings)

    def join(self, settings: Settings) -> None:
        """Add another outing to the surface: perhaps another vehicle, on water at another level."""
        self._datum = self._datum.on_another_day(settings)
        self._placer = Placer(settings, self._vehicle, self._grid, self._datum)
        self.settings = self._made_with = self._monitor.settings = settings
        self._set_limits(settings)
        self._vehicle.forget()
        self._monitor.forget_links()
        self._water_column = WaterColumn()

    def feed(self, event: Event) -> None:
        # Overdue scans go first, so that the surface does not depend on when a tick came.
        self._place_what_is_due(event.arrival_s)
        self._monitor.see(event)
        if isinstance(event, SensorMessage):
            self._receive(event)
        else:
            self._vehicle.hear(event)
            if self._vehicle.frame_change:
                self._watch_frame()
        self._place_what_is_due(event.arrival_s)

    def finish(self) -> None:
        """Place what still waits, as well as the telemetry so far allows."""
        while self._waiting:
            self._accumulate(self._waiting.popleft())

    def run(self, events: Iterable[Event]) -> None:
        for event in events:
            self.feed(event)
        self.finish()

    def status(self) -> Status:
        return self._monitor.status(self.surface, self.volume, self._datum, self._vehicle_pose())

    def check_surface(self) -> None:
        """Raise the reason why nothing was measured, if so."""
        if not self.has_surface:
            raise InputError(f"There is no surface: {self._monitor.why_nothing()}")

    def survey(self) -> Survey:
        """A copy of the surface as it stands, to export while the engine goes on."""
        self.check_surface()
        shells = self.volume.shells() if self.volume else None
        return replace(self.blank_survey(), surface=self.surface.copy(), shells=shells)

    def blank_survey(self) -> Survey:
        """With no cells: only what an export says of itself. A point must have been placed."""
        datum, nothing = self._datum, Surface(self.surface.cell_m)
        return Survey(
            nothing, CRS(self.crs), datum.description, datum.water_level_m, self._made_with
        )

    def _place_what_is_due(self, now_s: float) -> None:
        waiting = self._waiting
        while waiting and (now_s >= waiting[0].deadline_s or self._placer.is_ready(waiting[0])):
            self._accumulate(waiting.popleft())

    def _set_limits(self, settings: Settings) -> None:
        self.surface.max_tiles = settings.max_tiles
        if self.volume:
            self.volume.max_chunks = settings.max_tiles // TILES_A_CHUNK
            self.volume.require(min(settings.min_samples, settings.memory or math.inf))

    def _pin(self, pin: tuple[float, ...] | None) -> None:
        if isinstance(self._grid, LocalGrid):
            self._grid.pin(pin)
            self._made_with = replace(self._made_with, pin=pin)
            (self.volume or self.surface).touch_all()  # whoever draws it starts again

    def _watch_frame(self) -> None:
        """Points of two frames never share a surface. With none at stake, nothing has changed."""
        vehicle, cause = self._vehicle, ""
        if vehicle.frame_change and not (self._monitor.frame_change or self.has_surface):
            vehicle.frame_change = ""
            self.volume = self.volume and Volume(self.settings.cell_m)  # of stray returns
            self._set_limits(self.settings)
        if self.settings.is_relative != self._made_with.is_relative:
            now = "relative" if self.settings.is_relative else "absolute"
            cause = f"The navigation is now {now}"
        self._monitor.frame_change = vehicle.frame_change or cause

    def _receive(self, message: SensorMessage) -> None:
        try:
            scan = decode(message.fields)
        except MessageError as error:
            self._monitor.skip(Skip.MALFORMED_MESSAGE, str(error))
            return
        if not len(scan.xyz):
            self._monitor.skip(Skip.EMPTY_MESSAGE)
            return
        frame = frame_of(scan, self.settings.frame)
        self._filter(scan, frame, message.arrival_s)
        self._monitor.doubts.see_scan(scan, message.arrival_s)
        if frame is Frame.SENSOR:
            self.sweeps.add(scan, message.arrival_s)
        if not np.any(scan.verdicts == Verdict.KEPT):
            self._monitor.tally(scan, frame, message.arrival_s)
            return
        rate = self._vehicle.clock.rate
        self._waiting.append(self._timer.time(scan, frame, message.arrival_s, self.settings, rate))

    def _filter(self, scan: Scan, frame: Frame, arrival_s: float) -> None:
        settings = self.settings
        from_sensor = frame is Frame.SENSOR  # a distance from a world frame's zero is no range
        window_m = settings.range_m if from_sensor else (0.0, math.inf)
        ranges = mark_invalid_and_out_of_range(scan, window_m)
        if settings.spikes == "off":
            self._monitor.spike_filter = "spike filter off"
        elif from_sensor and self._mark_spikes(scan, ranges, arrival_s):
            self._monitor.spike_filter = ""
        else:
            self._monitor.spike_filter = "spike filter idle: the scan has no order"
        if settings.points_per_message:
            sample(scan, settings.points_per_message, self._random)

    def _mark_spikes(self, scan: Scan, ranges: Floats, arrival_s: float) -> bool:
        if self.settings.profile == "aerial-lidar":  # in the air, what is near and ragged is real
            return mark_spikes(scan, ranges)
        return self._water_column.mark(scan, ranges, arrival_s)

    def _accumulate(self, timed: TimedScan) -> None:
        scan = timed.scan
        if self._monitor.frame_change:
            scan.drop(Verdict.FRAME_CHANGED)
            self._monitor.tally(scan, timed.frame, timed.arrival_s)
            return
        if self.volume:
            points, origins = self._placer.rays(timed)
            wanted = self._unrejected(points, timed)
            points = points[wanted]
            found_room = self.volume.add(points, origins[wanted], self.settings.memory)
        else:
            points = self._placer.place(timed)
            points = points[self._unrejected(points, timed)]
            found_room = self.surface.add(points, self.settings.memory)
            if len(points) and (height_m := self._vehicle_height_m()) is not None:
                self._monitor.doubts.see_placed(points, height_m)
        if not found_room.all():
            kept = np.flatnonzero(scan.verdicts == Verdict.KEPT)
            scan.verdicts[kept[~found_room]] = Verdict.SURFACE_FULL
        if self.on_placed and found_room.any():
            offsets_s = scan.offsets_s[scan.verdicts == Verdict.KEPT] - timed.offset_s
            times_s = timed.ground_s + offsets_s / self._vehicle.clock.rate
            self.on_placed(points[found_room], times_s)
        pose_miss = "" if len(points) else self._placer.pose_miss(timed)
        self._monitor.tally(scan, timed.frame, timed.arrival_s, pose_miss)

    def _unrejected(self, points: Floats, timed: TimedScan) -> Any:
        """An index of the placed points. The others get their verdict."""
        if (rejected := self._rejections.of(points, timed.arrival_s, self.crs)) is None:
            return slice(None)
        verdicts = timed.scan.verdicts
        verdicts[np.flatnonzero(verdicts == Verdict.KEPT)[rejected]] = Verdict.REJECTED
        return ~rejected

    def _vehicle_height_m(self) -> float | None:
        gain, offset_m = self._datum.vehicle_height() or (1.0, 0.0)
        return gain * fix.altitude_m + offset_m if (fix := self._placer.fix) else None

    def _vehicle_pose(self) -> VehiclePose | None:
        fix, yaw_rad, height_m = self._placer.fix, self._placer.yaw_rad, self._vehicle_height_m()
        if fix is None or height_m is None or self._vehicle.frame_change:
            return None
        x, y = fix.axes @ (math.sin(yaw_rad), math.cos(yaw_rad))
        heading_deg = math.degrees(math.atan2(x, y)) % 360
        return VehiclePose(fix.x, fix.y, height_m, heading_deg)
