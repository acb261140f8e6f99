"""The pipeline: decode, filter, wait for the pose, place, accumulate."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pyproj import CRS

from ..errors import InputError, MessageError, SettingError
from ..events import Depth, Event, Link, Position, SensorMessage, Skip, Soundings
from ..kernel import Bytes, Floats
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
from ..navigation.ros_poses import RosPoses, boot_ms_of
from ..recording.edits import Rejection
from ..sensors import Scan, Verdict, decode
from ..sensors.filters import mark_invalid_and_out_of_range, sample
from ..sensors.poses import pose_type
from ..sensors.spikes import mark_spikes
from ..sensors.water_column import WaterColumn
from ..settings import SPECS, Settings
from ..surface import Surface
from ..surface.cave import TILES_A_CHUNK, ChunkKey, Shell, Volume
from .monitor import Monitor
from .rejections import Rejections
from .single_beam import Pings, depth_scan, depth_window_m
from .status import Status, VehiclePose
from .sweeps import Sweeps
from .tables import place_table, rounds

_VEHICLE_SETTINGS = {"links", "mavlink", "system_id", "pose", "pose_topics"}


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
        self._pings, self._ros_poses = Pings(), RosPoses()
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
            self._ros_poses = RosPoses()
        if changed & {"links", "ros_url", "topic", "sounder"}:
            self._pings = Pings()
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
        self._water_column, self._ros_poses = WaterColumn(), RosPoses()

    def feed(self, event: Event) -> None:
        # Overdue scans go first, so that the surface does not depend on when a tick came.
        self._place_what_is_due(event.arrival_s)
        match event:
            case SensorMessage() if pose_type(event.type_name):
                self._hear_pose(event)
            case SensorMessage():
                self._receive(event)
            case Depth():
                self._receive_depth(event)
            case Soundings():
                self._receive_table(event)
            case _:
                self._hear(event)
        self._place_what_is_due(event.arrival_s)

    def finish(self) -> None:
        """Place what still waits, as well as the telemetry so far allows."""
        self._waiting += self._pings.end()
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
        waiting += self._pings.end(now_s)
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

    def _hear(self, event: Event) -> None:
        self._monitor.see(event)
        self._vehicle.hear(event)
        if self._vehicle.frame_change:
            self._watch_frame()

    def _hear_pose(self, message: SensorMessage) -> None:
        for event in self._ros_poses.hear(message):
            if isinstance(event, Position) and not self.settings.is_relative:
                self._datum.follow_ros_fixes()
            self._hear(event)

    def _receive(self, message: SensorMessage) -> None:
        self._monitor.see(message)
        self._monitor.count(message.topic)
        try:
            scan = decode(message.fields)
        except MessageError as error:
            self._monitor.skip(Skip.MALFORMED_MESSAGE, str(error))
            return
        if not len(scan.xyz):
            self._monitor.skip(Skip.EMPTY_MESSAGE)
            return
        settings, frame = self.settings, frame_of(scan, self.settings.frame)
        from_sensor = frame is Frame.SENSOR  # a distance from a world frame's zero is no range
        ranges = mark_invalid_and_out_of_range(
            scan, settings.range_m if from_sensor else (0.0, math.inf)
        )
        is_ping = from_sensor and scan.cone_rad is not None and settings.profile != "aerial-lidar"
        if not is_ping:
            self._filter(scan, ranges, from_sensor, message.arrival_s)
        self._monitor.doubts.see_scan(scan, message.arrival_s)
        # A ROS pose is stamped by the sensor's own clock, so ours need not agree with it.
        shares_clock = settings.time == "stamp" and self._monitor.only_link is Link.ROSBRIDGE
        shares_clock = (
            shares_clock and self._vehicle.uptime_of(boot_ms_of(scan.stamp_s)) is not None
        )
        if timed := self._timed(scan, frame, message.arrival_s, has_stamp=not shares_clock):
            if shares_clock:
                timed = self._on_the_poses_clock(timed, boot_ms_of(scan.stamp_s), settings.lag_ms)
            self._wait(timed, is_ping)

    def _receive_depth(self, depth: Depth) -> None:
        self._monitor.see(depth)
        if not self._monitor.takes(depth):
            return
        settings = self.settings
        scan = depth_scan(depth, settings)
        mark_invalid_and_out_of_range(scan, depth_window_m(settings))
        if timed := self._timed(scan, Frame.SENSOR, depth.arrival_s):
            if depth.boot_ms is not None:
                timed = self._on_the_poses_clock(timed, depth.boot_ms, -settings.lag_ms)
            self._wait(timed, is_ping=True)

    def _receive_table(self, table: Soundings) -> None:
        self.finish()
        points, verdicts = place_table(table, self.settings, self._grid, self._datum)
        kept = np.flatnonzero(verdicts == Verdict.KEPT)
        for rows in rounds(points, kept, self.surface.cell_m):
            judged, times_s = verdicts[rows], table.times_s[rows]
            # A table is in no order of time that matters, so its cells forget nothing.
            self._add(points[rows], judged, np.nan_to_num(times_s), times_s, memory=0)
            verdicts[rows] = judged
        self._monitor.tally_table(table.source, verdicts)

    def _timed(
        self, scan: Scan, frame: Frame, arrival_s: float, has_stamp: bool = False
    ) -> TimedScan | None:
        """None for a scan with no point left, which ends here."""
        if frame is Frame.SENSOR:
            self.sweeps.add(scan, arrival_s)
        if not np.any(scan.verdicts == Verdict.KEPT):
            self._monitor.tally(scan, frame, arrival_s)
            return None
        rate = self._vehicle.clock.rate
        return self._timer.time(scan, frame, arrival_s, self.settings, rate, has_stamp)

    def _on_the_poses_clock(self, timed: TimedScan, boot_ms: int, later_ms: float) -> TimedScan:
        uptime_s = self._vehicle.uptime_of(boot_ms)
        return timed if uptime_s is None else replace(timed, uptime_s=uptime_s + later_ms / 1000)

    def _wait(self, timed: TimedScan, is_ping: bool) -> None:
        is_judged = is_ping and self.settings.spikes == "on"
        if is_ping:
            self._monitor.spike_filter = "" if is_judged else "spike filter off"
        self._waiting += self._pings.add(timed) if is_judged else [*self._pings.end(), timed]

    def _filter(self, scan: Scan, ranges: Floats, from_sensor: bool, arrival_s: float) -> None:
        settings = self.settings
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
        if not np.any(scan.verdicts == Verdict.KEPT):
            self._monitor.tally(scan, timed.frame, timed.arrival_s)
            return
        points, origins = (
            self._placer.rays(timed) if self.volume else (self._placer.place(timed), None)
        )
        times_s = None
        if self.on_placed:
            offsets_s = scan.offsets_s[scan.verdicts == Verdict.KEPT] - timed.offset_s
            times_s = timed.ground_s + offsets_s / self._vehicle.clock.rate
        self._add(points, scan.verdicts, timed.arrival_s, times_s, self.settings.memory, origins)
        if len(points) and not self.volume and (height_m := self._vehicle_height_m()) is not None:
            self._monitor.doubts.see_placed(points, height_m)
        pose_miss = "" if len(points) else self._placer.pose_miss(timed)
        self._monitor.tally(scan, timed.frame, timed.arrival_s, pose_miss)

    def _add(
        self,
        points: Floats,
        verdicts: Bytes,
        arrival_s: float | Floats,
        times_s: Floats | None,
        memory: int,
        origins: Floats | None = None,
    ) -> None:
        """The one way into the surface. `points` are those of the verdicts that are still kept."""
        wanted: Any = slice(None)
        if (rejected := self._rejections.of(points, arrival_s, self.crs)) is not None:
            verdicts[np.flatnonzero(verdicts == Verdict.KEPT)[rejected]] = Verdict.REJECTED
            wanted = ~rejected
        points = points[wanted]
        if self.volume and origins is not None:
            found_room = self.volume.add(points, origins[wanted], memory)
        else:
            found_room = self.surface.add(points, memory)
        if not found_room.all():
            verdicts[np.flatnonzero(verdicts == Verdict.KEPT)[~found_room]] = Verdict.SURFACE_FULL
        if self.on_placed and times_s is not None and found_room.any():
            self.on_placed(points[found_room], times_s[wanted][found_room])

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
