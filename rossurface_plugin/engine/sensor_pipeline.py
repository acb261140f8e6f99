"""Turns one sensor's messages into soundings: filter, wait for the pose, georeference, TPU."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..events import Depth, Event, GpsStatus, Heartbeat, Link, SensorMessage, SwathPings, TableRows
from ..georeference import Datum, Georeferencer, Soundings, sensor_points
from ..georeference.adjustment import Adjustment
from ..georeference.beams import Beams
from ..georeference.navigation_corrections import NO_CORRECTIONS, NavigationCorrections
from ..georeference.sensor_poses import PosedScan
from ..georeference.soundings import NO_INTENSITIES, LineCounter, Ping
from ..georeference.tpu import TpuModel, tpu_of_pings
from ..kernel import Bytes, Floats
from ..navigation import MapProjection, PointTimer, TimedScan, Vehicle
from ..sensors import PointStatus
from ..sensors.scan import has_status
from ..settings import Settings
from ..settings.listed_sensors import ListedSensor
from .automatic import SettingsChooser
from .automatic.sensor_facts import SWATH_FILE
from .diagnostics.monitor import Monitor
from .ping_batch import DuePing, PingBatch, placed, sensors_of, soundings_of
from .ping_numbers import PingId, PingNumbers
from .preprocessing import ScanPreprocessor
from .receive_attitude import ReceiveAttitudeTrial
from .swath_files import SwathPlacer
from .tables import TableShoals, table_soundings

_SPRAY_M, _CREST_SDS = 0.1, 3  # a lidar's return counts as the water's up to this height


class SensorPipeline:
    """It holds all that belongs to one sensor. Several can share a vehicle and a surface."""

    def __init__(
        self,
        settings: Settings,
        vehicle: Vehicle,
        projection: MapProjection,
        datum: Datum,
        timer: PointTimer,
        monitor: Monitor,
        listed: ListedSensor | None = None,
    ) -> None:
        """A `listed` sensor leaves the datum and the adjustment to the first."""
        self.chooser = SettingsChooser(settings)
        self.georeferencer = Georeferencer(self.chooser.in_force, vehicle, projection, datum)
        self._vehicle, self._projection = vehicle, projection
        self._timer, self._monitor, self._is_listed = timer, monitor, listed is not None
        self._tpu, self._lines = TpuModel(self.chooser.in_force), LineCounter()
        number = listed and listed.values["ping_number"]
        self._numbers = PingNumbers(f" #{number}" if number else "")
        self._corrections = NO_CORRECTIONS
        self._trial = ReceiveAttitudeTrial()
        self._batch = PingBatch()
        self._swaths: SwathPlacer | None = None
        self._latest: tuple[TimedScan, Beams] | None = None
        self.start_topic()
        self._use_choices()

    @property
    def monitor(self) -> Monitor:
        return self._monitor

    @property
    def has_placed_points(self) -> bool:
        return self._latest is not None

    def start_topic(self) -> None:
        if not self._trial.is_holding:
            self._trial, self.chooser.is_at_transmission = ReceiveAttitudeTrial(), False
        self.preprocessor = ScanPreprocessor(
            self._vehicle, self._monitor, self._timer, self.chooser, self._numbers
        )

    def start_session(self, settings: Settings, datum: Datum) -> None:
        self.georeferencer = self.georeferencer.successor(self.chooser.resolve(settings), datum)
        self._tpu = TpuModel(self.georeferencer.settings)
        self.chooser.forget_sensor()
        self._numbers.start_session()
        self.start_topic()
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Raises SettingError, and then changes nothing."""
        old = self.georeferencer
        if settings.is_relative == old.settings.is_relative:
            old.successor(self.chooser.resolve(settings), old.datum)
        self.chooser.configure(settings)
        self._use_choices()
        self._use_corrections()

    def adjust(self, adjustment: Adjustment | None) -> None:
        self._corrections = adjustment.corrections if adjustment else NO_CORRECTIONS
        self._use_corrections()

    def correct_like_the_vessel(self, first: NavigationCorrections) -> None:
        """Takes the corrections that the first sensor is georeferenced with."""
        self._corrections = first
        self._use_corrections()

    def observe_set_up(self, carries_sonar: bool) -> None:
        self.chooser.observe_set_up(carries_sonar)
        self._use_choices()

    def observe(self, event: Event) -> None:
        """Takes any other telemetry than a motion, after the vehicle has."""
        if isinstance(event, GpsStatus):
            self._tpu.observe_fix(event)
        elif isinstance(event, Heartbeat):
            self.observe_vehicle()

    def observe_vehicle(self) -> None:
        self.chooser.observe_vehicle(self._vehicle.state.heartbeat)
        self._use_choices()

    def add(self, event: SensorMessage | Depth, only_link: Link | None) -> None:
        if isinstance(event, Depth):
            self.preprocessor.add_depth(event)
        else:
            self.preprocessor.add_message(event, only_link)
        self._use_choices()

    def due_s(self) -> float:
        """Returns when `due` has something to do, unless another event comes first."""
        preprocessor = self.preprocessor
        if preprocessor.emptied or preprocessor.dropped:
            return -math.inf
        if not preprocessor.waiting:
            return min(preprocessor.track_end_s, self._trial.end_s)
        if self.georeferencer.is_ready(timed := preprocessor.waiting[0][1]):
            return -math.inf
        return min(preprocessor.track_end_s, self._trial.end_s, timed.deadline_s)

    def due(self, now_s: float, is_in_frame: bool, batch_points: int = 0) -> Iterator[Soundings]:
        """Yields the pings that have their pose by now, or that have waited long enough for it.

        It holds them until they have `batch_points` together, or until `release`.
        """
        if now_s >= self.preprocessor.track_end_s:
            self.preprocessor.end_track()
        emptied, waiting = self.preprocessor.emptied, self.preprocessor.waiting
        while emptied:
            yield from self.release()
            yield self._without_position(*emptied.popleft())
        dropped = self.preprocessor.dropped
        while dropped and self._is_due(dropped[0][1], now_s):
            yield from self.release()
            name, timed = dropped.popleft()
            yield (self._locate_dropped if is_in_frame else self._without_position)(name, timed)
        while waiting and self._is_due(waiting[0][1], now_s):
            name, timed = waiting.popleft()
            if is_in_frame:
                yield from self._take(name, timed, batch_points)
            else:
                yield from self.release()
                timed.scan.drop(PointStatus.FRAME_CHANGED)
                yield self._without_position(name, timed)
        if self._trial.is_holding:
            yield from self.release()
            yield from self._trial.due(now_s)
        self.chooser.is_at_transmission = self._trial.is_at_transmission

    def release(self) -> list[Soundings]:
        """Places the pings that are held for a batch."""
        if not (pings := self._batch.pings):
            return []
        self._batch = PingBatch()
        return [self._place(pings)]

    def deadlines_s(self) -> list[float]:
        """Returns the times at which `due` may yield more with no further event."""
        return [*self.preprocessor.deadlines_s(), self._trial.end_s]

    def read_table(self, table: TableRows) -> tuple[Soundings, TableShoals]:
        self.chooser.observe_table()
        self._use_choices()
        self._monitor.corrections.observe_table(table.source, table.are_depths)
        settings, datum = self.georeferencer.settings, self.georeferencer.datum
        soundings, shoals = table_soundings(table, settings, self._projection, datum)
        soundings.tpu, soundings.lines = self._tpu.of_table(table), self._lines.lines(soundings.xyz)
        soundings.pings = self._numbers.of_rows(table)
        self._corrections.apply_to_placed(soundings)
        return soundings, shoals

    def read_swaths(self, swaths: SwathPings) -> Soundings:
        self.chooser.observe_table(SWATH_FILE)
        self._use_choices()
        self._monitor.corrections.observe_swath_file(swaths.source)
        settings, datum = self.georeferencer.settings, self.georeferencer.datum
        if self._swaths is None or self._swaths.settings is not settings:
            self._swaths = SwathPlacer(self.chooser.typed, settings)
        soundings = self._swaths.soundings(swaths, self._projection, datum, self._lines)
        self._corrections.apply_to_placed(soundings)
        return soundings

    def latest_beams(self) -> tuple[float, Floats, Floats] | None:
        """Returns when the last ping arrived, and where its kept beams began and ended."""
        if self._latest is None:
            return None
        timed, beams = self._latest
        assert beams.knots is not None
        kept = timed.scan.statuses == PointStatus.KEPT
        return timed.arrival_s, sensor_points.origins(timed, beams.knots)[kept], beams.xyz[kept]

    def _use_choices(self) -> None:
        in_force, old = self.chooser.in_force, self.georeferencer
        self._monitor.settings = in_force
        if in_force is old.settings or in_force.is_relative != old.settings.is_relative:
            return
        self._tpu.configure(in_force)
        self.georeferencer = old.successor(in_force, old.datum)
        if self._is_listed:
            self._use_corrections()
        else:
            old.datum.configure(in_force, self.chooser.is_afloat)

    def _use_corrections(self) -> None:
        corrections = self._corrections
        if self._is_listed:
            corrections = corrections.for_another_sensor(self.chooser.has_sonar)
        elif not corrections.holds_with(self.chooser.typed):
            corrections = NO_CORRECTIONS
        self.georeferencer.correct(corrections)

    def _is_due(self, timed: TimedScan, now_s: float) -> bool:
        return now_s >= timed.deadline_s or self.georeferencer.is_ready(timed)

    def _may_be_at_transmission(self, timed: TimedScan) -> bool:
        has_fixed_beams = timed.scan.is_swath and not timed.scan.is_scattered
        return has_fixed_beams and self.chooser.typed.receive_attitude == "auto"

    def _take(self, name: PingId, timed: TimedScan, batch_points: int) -> Iterator[Soundings]:
        may_be_at_transmission = self._may_be_at_transmission(timed)
        if may_be_at_transmission and self._trial.is_at_transmission:
            timed = timed.at_transmission()
        ping = self._noted(name, timed)
        motion = self._vehicle.state.motion
        if may_be_at_transmission and self._trial.wants(timed, motion.tilt_rad_s):
            yield from self.release()
            other_way = partial(self._placed_at_transmission, timed)
            yield from self._trial.add(self._place([ping]), motion.tilt_rad_s, other_way)
            return
        if not self._batch.fits(ping):
            yield from self.release()
        self._batch.add(ping, len(timed.scan.xyz))
        # A shoal is judged against the surface as it is just after its ping.
        if self._batch.points >= batch_points or timed.scan.shoals:
            yield from self.release()

    def _placed_at_transmission(self, timed: TimedScan) -> Floats:
        scan = replace(timed.scan, statuses=timed.scan.statuses.copy())
        return (
            self._spare_georeferencer()
            .georeference(replace(timed, scan=scan).at_transmission())[0]
            .xyz
        )

    def _spare_georeferencer(self) -> Georeferencer:
        """Returns a copy, which leaves the datum alone."""
        georeferencer = copy.copy(self.georeferencer)
        georeferencer.datum = copy.copy(georeferencer.datum)
        return georeferencer

    def _locate_dropped(self, name: PingId, timed: TimedScan) -> Soundings:
        """Gives the points a place for the editor, and leaves the datum and the track alone."""
        georeferencer = self._spare_georeferencer()
        beams, ping = georeferencer.georeference(timed)
        soundings = self._unused(name, beams, timed)
        if ping.sensor and not georeferencer.settings.is_volume:
            soundings.tpu = self._tpu.of_points(beams.xyz, ping.sensor, self._vehicle.state.motion)
        return soundings

    def _noted(self, name: PingId, timed: TimedScan) -> DuePing:
        georeferencer, chooser, tpu = self.georeferencer, self.chooser, self._tpu
        scan = georeferencer.pose(timed)
        if isinstance(scan, PosedScan) or scan[1].sensor:
            tpu.set_conditions(timed, georeferencer.datum, self._vehicle)
        return DuePing(
            name,
            scan,
            georeferencer,
            self._vehicle.link.clock.rate,
            chooser.has_sonar,
            chooser.is_afloat,
            tpu.position_sd_m,
            tpu.inputs(self._vehicle.state.motion),
            self._wet_below_m() if chooser.scans_banks else None,
        )

    def _wet_below_m(self) -> float:
        if not (self.georeferencer.datum.vehicle_height() and self.georeferencer.fix):
            return -math.inf
        crests_m = _SPRAY_M + _CREST_SDS * self._vehicle.link.trajectory.heave.rms_m
        return self.georeferencer.water_m() + crests_m

    def _place(self, pings: Sequence[DuePing]) -> Soundings:
        scans = placed(pings)
        for due, (_, ping) in zip(pings, scans, strict=True):
            ping.is_sonar, ping.position_sd_m = due.is_sonar, due.position_sd_m
        names, rates = [each.name for each in pings], [each.clock_rate for each in pings]
        soundings, first = soundings_of(names, scans, rates, self._lines), pings[0]
        if not isinstance(first.scan, PosedScan):
            if soundings.messages[0].sensor is None:
                return soundings
            self._corrections.apply_to_placed(soundings)  # it is in a world frame
        if not first.georeferencer.settings.is_volume:
            counts = np.array([len(beams.xyz) for beams, _ in scans])
            sensors, inputs = sensors_of(soundings.messages), [each.tpu for each in pings]
            soundings.tpu = tpu_of_pings(soundings.xyz, counts, sensors, inputs)
        for due, (beams, _), (ping, rows) in zip(pings, scans, soundings.by_ping(), strict=True):
            statuses = soundings.statuses[rows]
            if due.wet_below_m is not None:
                # Under the water, the surface is the sonar's bed. So is the backscatter's scale.
                soundings.intensities_db = NO_INTENSITIES
                is_wet = (beams.xyz[:, 2] < due.wet_below_m) & (statuses == PointStatus.KEPT)
                statuses[is_wet] = PointStatus.ON_THE_WATER
            if has_status(statuses, PointStatus.KEPT):
                self._check(due, beams, ping, statuses)
        return soundings

    def _check(self, due: DuePing, beams: Beams, ping: Ping, statuses: Bytes) -> None:
        """Shows the diagnostics a ping that has kept points."""
        timed, settings = ping.timed, due.georeferencer.settings
        self._monitor.corrections.observe_scan(timed.scan, timed.frame, settings, due.is_afloat)
        if isinstance(due.scan, PosedScan) and ping.sensor:
            self._latest = timed, beams
            if due.is_sonar and due.is_afloat and not settings.is_volume:
                self._monitor.waterline.observe(beams.xyz, statuses, ping.sensor, due.scan.water_m)

    def _without_position(self, name: PingId, timed: TimedScan) -> Soundings:
        return self._unused(name, Beams(np.full_like(timed.scan.xyz, np.nan)), timed)

    def _unused(self, name: PingId, beams: Beams, timed: TimedScan) -> Soundings:
        rate = self._vehicle.link.clock.rate
        return soundings_of([name], [(beams, Ping(timed))], [rate], self._lines)
